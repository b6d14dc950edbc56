//! The methods that a run has compiled, under names that another run can follow.
//!
//! A name is only ever a hint at what to compile. The code always comes from the assemblies that are loaded.

use hashbrown::HashMap;
use once_cell::sync::OnceCell;
use serde::{Deserialize, Serialize};

use crate::loader::{Assembly, Loader, Method, Origin, Type, TypeKind, Types};

/// A type that nests deeper is left out.
const MAX_DEPTH: u16 = 32;

/// Each number is an index into one of these, a row of a table, or the place of a method in its class.
#[derive(Default, Serialize, Deserialize)]
pub struct List {
    /// The name and the module's id, which each build of an assembly has anew.
    assemblies: Vec<(String, [u8; 16])>,
    types: Vec<TypeName>,
    /// The class, the place, and the type arguments, in the order of first calls.
    methods: Vec<(u32, u32, Vec<u32>)>,
}

#[derive(Serialize, Deserialize)]
enum TypeName {
    Class(u32, u32, Vec<u32>),
    Vector(u32),
    Array(u32, u32),
    Pointer(u32),
    Hole(u32),
    AnyHole(u32),
}

#[derive(Default)]
pub struct Writer {
    pub list: List,
    assemblies: HashMap<&'static Assembly, u32>,
    types: HashMap<Type, u32>,
}

fn append<T>(list: &mut Vec<T>, item: T) -> u32 {
    list.push(item);
    list.len() as u32 - 1
}

/// Whether another run may have the same assembly.
fn recurs(assembly: &Assembly) -> bool {
    !matches!(assembly.origin, Origin::Dynamic | Origin::Inspection)
}

impl Writer {
    /// `None` if the method has no such name.
    pub fn add(&mut self, method: Method) -> Option<()> {
        let siblings = method.def.owner.methods().ok()?;
        let place = method.def.token.rid().checked_sub(siblings.first()?.token.rid())?;
        if siblings.get(place as usize)? != method.def {
            return None;
        }
        let name = (self.ty(method.owner, 0)?, place, self.types(method.args, 0)?);
        self.list.methods.push(name);
        Some(())
    }

    fn types(&mut self, types: &[Type], depth: u16) -> Option<Vec<u32>> {
        types.iter().map(|&ty| self.ty(ty, depth)).collect()
    }

    fn ty(&mut self, ty: Type, depth: u16) -> Option<u32> {
        if let Some(&index) = self.types.get(&ty) {
            return Some(index);
        }
        let name = match ty.kind {
            _ if depth == MAX_DEPTH => return None,
            TypeKind::Class(def, args) => {
                TypeName::Class(self.assembly(def.assembly)?, def.token.rid(), self.types(args, depth + 1)?)
            }
            TypeKind::Vector(element) => TypeName::Vector(self.ty(element, depth + 1)?),
            TypeKind::Array(element, rank) => TypeName::Array(self.ty(element, depth + 1)?, rank),
            TypeKind::Pointer(target) => TypeName::Pointer(self.ty(target, depth + 1)?),
            TypeKind::Hole(number) => TypeName::Hole(number),
            TypeKind::AnyHole(number) => TypeName::AnyHole(number),
            _ => return None,
        };
        Some(*self.types.entry(ty).or_insert(append(&mut self.list.types, name)))
    }

    fn assembly(&mut self, assembly: &'static Assembly) -> Option<u32> {
        if let Some(&index) = self.assemblies.get(&assembly) {
            return Some(index);
        } else if !recurs(assembly) {
            return None;
        }
        let name = (assembly.name.name.to_owned(), assembly.image.module_id().ok()?);
        Some(*self.assemblies.entry(assembly).or_insert(append(&mut self.list.assemblies, name)))
    }
}

/// Finds the methods of a list among the assemblies that are loaded.
pub struct Reader {
    loader: &'static Loader,
    list: List,
    assemblies: Vec<OnceCell<&'static Assembly>>,
    types: Vec<OnceCell<Type>>,
}

impl Reader {
    pub fn new(loader: &'static Loader, list: List) -> Self {
        let assemblies = vec![OnceCell::new(); list.assemblies.len()];
        Self { loader, assemblies, types: vec![OnceCell::new(); list.types.len()], list }
    }

    pub fn method_count(&self) -> usize {
        self.list.methods.len()
    }

    /// Looks for the assemblies that have been missing so far.
    pub fn find_assemblies(&self) {
        for assembly in self.loader.assemblies().into_iter().filter(|assembly| recurs(assembly)) {
            let is_it = |(name, id): &(String, _)| {
                name == assembly.name.name && assembly.image.module_id().ok() == Some(*id)
            };
            if let Some(index) = self.list.assemblies.iter().position(is_it) {
                self.assemblies[index].get_or_init(|| assembly);
            }
        }
    }

    /// `None` if one of its assemblies has not been found, or the name means nothing.
    pub fn method(&self, index: usize) -> Option<Method> {
        let (owner, place, args) = &self.list.methods[index];
        let (owner, args) = (self.ty(*owner, 0)?, self.types(args, 0)?);
        owner.def()?.methods().ok()?.get(*place as usize)?.instantiate(owner, &args).ok()
    }

    fn types(&self, indexes: &[u32], depth: u16) -> Option<Types> {
        indexes.iter().map(|&index| self.ty(index, depth)).collect()
    }

    fn ty(&self, index: u32, depth: u16) -> Option<Type> {
        let (cell, args) = (self.types.get(index as usize)?, &mut Types::new());
        if let Some(&ty) = cell.get() {
            return Some(ty);
        }
        let kind = match self.list.types[index as usize] {
            _ if depth == MAX_DEPTH => return None,
            TypeName::Class(assembly, row, ref indexes) => {
                let def = self.assemblies.get(assembly as usize)?.get()?.type_def(row).ok()?;
                *args = self.types(indexes, depth + 1)?;
                TypeKind::Class(def, args)
            }
            TypeName::Vector(element) => TypeKind::Vector(self.ty(element, depth + 1)?),
            TypeName::Array(element, rank) => TypeKind::Array(self.ty(element, depth + 1)?, rank),
            TypeName::Pointer(target) => TypeKind::Pointer(self.ty(target, depth + 1)?),
            TypeName::Hole(number) => TypeKind::Hole(number),
            TypeName::AnyHole(number) => TypeKind::AnyHole(number),
        };
        let ty = self.loader.intern(kind).ok()?;
        Some(*cell.get_or_init(|| ty))
    }
}
