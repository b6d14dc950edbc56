//! Types: interned, and complete only as far as someone has asked.

use std::hash::BuildHasher;
use std::ops::Deref;
use std::sync::atomic::{AtomicU8, AtomicUsize};

use once_cell::race::OnceRef;
use smallvec::SmallVec;

use crate::abi::VTable;
use crate::loader::{
    Category, GenericParam, Layout, LayoutClass, LoadError, Loader, Primitive, Result, Statics, TypeDef,
    by_address,
};
use crate::metadata::flags::TypeFlags;

/// How deeply type arguments and element types may nest. Endless generic expansion is refused here.
pub const MAX_NESTING: u16 = 512;
/// How many types a type may mention when it is written out in full.
pub const MAX_MENTIONS: u32 = 1 << 16;
/// How many ancestors a class may have.
const MAX_ANCESTORS: usize = 1024;
/// How many dimensions an array may have.
const MAX_RANK: u32 = 32;

/// A short list of types.
pub type Types = SmallVec<[Type; 4]>;

/// A type.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Type(&'static TypeData);

by_address!(Type, |this| this.0);

/// What a type is made of.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum TypeKind<'a> {
    /// A class, interface or value type, with its type arguments.
    Class(&'static TypeDef, &'a [Type]),
    /// A one-dimensional array that starts at zero.
    Vector(Type),
    /// Any other array, with its rank.
    Array(Type, u32),
    Pointer(Type),
    ByRef(Type),
    /// In a definition, its class's generic parameter at this position.
    Var(u32),
    /// In a definition, its method's generic parameter at this position.
    MethodVar(u32),
    /// A generic parameter as reflection shows it, with its owner.
    Param(&'static GenericParam),
    /// In shared code, a reference type that is known only at run time.
    Hole(u32),
    /// In shared code, a value type of which only the layout is known before run time.
    ValueHole(u32, &'static LayoutClass),
}

/// How a value of a type is held.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Storage {
    Void,
    /// Also enums and unmanaged pointers.
    Primitive(Primitive),
    Reference,
    ByRef,
    Struct,
}

bitflags::bitflags! {
    /// The kinds of placeholder that occur in a type.
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub(in crate::loader) struct Placeholders: u8 {
        const VAR = 1;
        const PARAM = 2;
        const HOLE = 4;
    }
}

/// The record behind a [`Type`].
pub struct TypeData {
    pub loader: &'static Loader,
    pub kind: TypeKind<'static>,
    pub storage: Storage,
    pub(in crate::loader) placeholders: Placeholders,
    /// How much of it has been [validated](Type::validate).
    pub(in crate::loader) checked: AtomicU8,
    pub(in crate::loader) nesting: u16,
    mentions: u32,
    ancestors: OnceRef<'static, &'static [Type]>,
    pub(in crate::loader) interfaces: OnceRef<'static, &'static [Type]>,
    pub(in crate::loader) layout: OnceRef<'static, Layout>,
    pub(in crate::loader) layout_class: OnceRef<'static, LayoutClass>,
    pub(in crate::loader) statics: OnceRef<'static, Statics>,
    /// For the VM: the vtable.
    pub vtable: OnceRef<'static, VTable>,
    /// For the VM: the address of the `System.Type`, or zero.
    pub reflection: AtomicUsize,
    /// For the VM: the address of the static fields, or zero.
    pub static_base: AtomicUsize,
}

impl Deref for Type {
    type Target = TypeData;
    #[inline]
    fn deref(&self) -> &TypeData {
        self.0
    }
}

impl From<&'static TypeData> for Type {
    fn from(data: &'static TypeData) -> Self {
        Type(data)
    }
}

impl<'a> TypeKind<'a> {
    /// The type arguments, or the element type.
    pub fn parts(&self) -> &[Type] {
        match self {
            TypeKind::Class(_, args) => args,
            TypeKind::Vector(part)
            | TypeKind::Array(part, _)
            | TypeKind::Pointer(part)
            | TypeKind::ByRef(part) => std::slice::from_ref(part),
            _ => &[],
        }
    }

    /// The same kind, made of as many other parts.
    pub fn with_parts<'b>(&self, parts: &'b [Type]) -> TypeKind<'b> {
        match *self {
            TypeKind::Class(def, _) => TypeKind::Class(def, parts),
            TypeKind::Vector(_) => TypeKind::Vector(parts[0]),
            TypeKind::Array(_, rank) => TypeKind::Array(parts[0], rank),
            TypeKind::Pointer(_) => TypeKind::Pointer(parts[0]),
            TypeKind::ByRef(_) => TypeKind::ByRef(parts[0]),
            TypeKind::Var(index) => TypeKind::Var(index),
            TypeKind::MethodVar(index) => TypeKind::MethodVar(index),
            TypeKind::Param(param) => TypeKind::Param(param),
            TypeKind::Hole(index) => TypeKind::Hole(index),
            TypeKind::ValueHole(index, class) => TypeKind::ValueHole(index, class),
        }
    }

    fn storage(&self) -> Storage {
        match self {
            TypeKind::Class(def, _) => match def.category {
                Category::Class | Category::Interface => Storage::Reference,
                Category::Struct => Storage::Struct,
                Category::Enum(primitive) | Category::Primitive(primitive) => Storage::Primitive(primitive),
                Category::Void => Storage::Void,
            },
            TypeKind::Pointer(_) => Storage::Primitive(Primitive::U),
            TypeKind::ByRef(_) => Storage::ByRef,
            TypeKind::ValueHole(_, class) => class.storage,
            _ => Storage::Reference,
        }
    }

    fn own_placeholder(&self) -> Placeholders {
        match self {
            TypeKind::Var(_) | TypeKind::MethodVar(_) => Placeholders::VAR,
            TypeKind::Param(_) => Placeholders::PARAM,
            TypeKind::Hole(_) | TypeKind::ValueHole(..) => Placeholders::HOLE,
            _ => Placeholders::empty(),
        }
    }

    /// Why no such type can exist.
    fn defect(&self) -> Option<String> {
        let unusable =
            self.parts().iter().find(|part| matches!(part.storage, Storage::Void | Storage::ByRef));
        match (self, unusable) {
            (TypeKind::Class(def, args), _) if args.len() != def.arity => {
                Some(format!("'{def}' takes {} type arguments, not {}.", def.arity, args.len()))
            }
            (TypeKind::Class(def, _), Some(part)) => {
                Some(format!("'{part}' cannot be a type argument of '{def}'."))
            }
            (TypeKind::Vector(_) | TypeKind::Array(..), Some(part)) => {
                Some(format!("There are no arrays of '{part}'."))
            }
            (TypeKind::Array(_, rank), _) if !(1..=MAX_RANK).contains(rank) => {
                Some(format!("An array has 1 to {MAX_RANK} dimensions, not {rank}."))
            }
            (TypeKind::ByRef(part) | TypeKind::Pointer(part), _) if part.storage == Storage::ByRef => {
                Some(format!("There are no pointers to '{part}'."))
            }
            _ => None,
        }
    }
}

impl Loader {
    /// The one type of this kind.
    pub fn intern(&'static self, kind: TypeKind<'_>) -> Result<Type> {
        let hash = self.hasher.hash_one(kind);
        let mut types = self.types.lock();
        if let Some(&known) = types.find(hash, |ty| ty.kind == kind) {
            return Ok(known);
        }
        if let Some(defect) = kind.defect() {
            return Err(LoadError::type_load(defect));
        }
        let parts = kind.parts();
        let nesting = 1 + parts.iter().map(|part| part.nesting).max().unwrap_or(0);
        let mentions = parts.iter().fold(1u32, |sum, part| sum.saturating_add(part.mentions));
        if nesting > MAX_NESTING || mentions > MAX_MENTIONS {
            return Err(LoadError::type_load(format!(
                "A generic type expands without end: a type may nest {MAX_NESTING} deep and mention \
                 {MAX_MENTIONS} types."
            )));
        }
        let ty = Type(self.arena.alloc(TypeData {
            loader: self,
            kind: kind.with_parts(self.arena.slice(parts)),
            storage: kind.storage(),
            placeholders: parts.iter().fold(kind.own_placeholder(), |all, part| all | part.placeholders),
            checked: AtomicU8::new(0),
            nesting,
            mentions,
            ancestors: OnceRef::new(),
            interfaces: OnceRef::new(),
            layout: OnceRef::new(),
            layout_class: OnceRef::new(),
            statics: OnceRef::new(),
            vtable: OnceRef::new(),
            reflection: AtomicUsize::new(0),
            static_base: AtomicUsize::new(0),
        }));
        types.insert_unique(hash, ty, |ty| self.hasher.hash_one(ty.kind));
        Ok(ty)
    }
}

impl TypeDef {
    pub fn instantiate(&'static self, args: &[Type]) -> Result<Type> {
        self.loader().intern(TypeKind::Class(self, args))
    }
}

impl Type {
    /// The type at `address`.
    ///
    /// # Safety
    /// The address came from [`Type::address`], in a runtime that is still alive.
    pub unsafe fn from_address(address: usize) -> Self {
        // SAFETY: the caller's promise.
        Type(unsafe { &*std::ptr::with_exposed_provenance(address) })
    }

    /// The type that a vtable was built for.
    pub fn of(vtable: &VTable) -> Self {
        // SAFETY: the VM builds every vtable from a type of the same runtime, and records it there.
        unsafe { Self::from_address(vtable.owner) }
    }

    pub fn data(self) -> &'static TypeData {
        self.0
    }

    pub fn def(self) -> Option<&'static TypeDef> {
        match self.kind {
            TypeKind::Class(def, _) => Some(def),
            _ => None,
        }
    }

    /// The type arguments of a class, interface or value type.
    pub fn args(self) -> &'static [Type] {
        match self.kind {
            TypeKind::Class(_, args) => args,
            _ => &[],
        }
    }

    /// The type of an array's elements.
    pub fn array_element(self) -> Option<Type> {
        match self.kind {
            TypeKind::Vector(element) | TypeKind::Array(element, _) => Some(element),
            _ => None,
        }
    }

    pub fn vector(self) -> Result<Type> {
        self.loader.intern(TypeKind::Vector(self))
    }

    pub fn by_ref(self) -> Result<Type> {
        self.loader.intern(TypeKind::ByRef(self))
    }

    /// Whether it has no placeholder of any kind, so that it can have instances.
    pub fn is_closed(self) -> bool {
        self.placeholders.is_empty()
    }

    /// Whether this is the core library's type of that name, or an instantiation of it.
    pub fn is(self, namespace: &str, name: &str) -> bool {
        self.def().is_some_and(|def| def.is(namespace, name))
    }

    pub fn is_reference(self) -> bool {
        self.storage == Storage::Reference
    }

    /// Whether it is a struct, an enum or a primitive.
    pub fn is_value_type(self) -> bool {
        self.def().is_some() && !self.is_reference() || self.is_value_hole()
    }

    pub fn is_interface(self) -> bool {
        self.def().is_some_and(|def| def.category == Category::Interface)
    }

    pub fn is_enum(self) -> bool {
        self.def().is_some_and(|def| matches!(def.category, Category::Enum(_)))
    }

    pub fn is_abstract(self) -> bool {
        self.def().is_some_and(|def| def.flags.intersects(TypeFlags::ABSTRACT | TypeFlags::INTERFACE))
    }

    /// Whether no class can derive from it.
    pub fn is_sealed(self) -> bool {
        self.is_value_type() || self.def().is_some_and(|def| def.flags.contains(TypeFlags::SEALED))
    }

    pub fn is_delegate(self) -> bool {
        let delegate = self.loader.basics().delegate;
        self.ancestors().is_ok_and(|ancestors| ancestors.len() > 2 && ancestors[1] == delegate)
    }

    /// Whether its values can only be on the stack.
    pub fn is_by_ref_like(self) -> Result<bool> {
        let Some(def) = self.def().filter(|_| self.storage == Storage::Struct) else { return Ok(false) };
        let marker = def.assembly.image.attribute(
            def.token,
            "System.Runtime.CompilerServices",
            "IsByRefLikeAttribute",
        );
        Ok(marker?.is_some() || self == self.loader.basics().typed_reference)
    }

    /// `T`, if this is `Nullable<T>`.
    pub fn nullable_value(self) -> Option<Type> {
        self.args()
            .first()
            .copied()
            .filter(|_| self.storage == Storage::Struct && self.is("System", "Nullable`1"))
    }

    /// The class that it extends. An interface has none.
    pub fn parent(self) -> Result<Option<Type>> {
        Ok(self.ancestors()?.last().copied())
    }

    /// The classes that it extends, `Object` first. Their number is the type's depth.
    pub fn ancestors(self) -> Result<&'static [Type]> {
        let list = self.ancestors.get_or_try_init(|| {
            let mut chain = SmallVec::<[Type; 8]>::new();
            while let Some(parent) = chain.last().unwrap_or(&self).declared_parent()? {
                if chain.len() == MAX_ANCESTORS {
                    return Err(LoadError::type_load(format!(
                        "'{}' inherits from itself.",
                        self.short_name()
                    )));
                }
                chain.push(parent);
            }
            let (parent, arena) = (chain.first().copied(), self.loader.arena);
            chain.reverse();
            Ok(*self.loader.lineages.lock().entry(parent).or_insert_with(|| arena.alloc(arena.slice(&chain))))
        })?;
        Ok(list)
    }

    /// The type itself, then its ancestors, nearest first.
    pub fn lineage(self) -> Result<impl Iterator<Item = Type> + Clone> {
        Ok(std::iter::once(self).chain(self.ancestors()?.iter().rev().copied()))
    }

    /// The instantiation of `def` that this type is or extends.
    pub fn as_instance_of(self, def: &TypeDef) -> Result<Option<Type>> {
        if self.def() == Some(def) {
            return Ok(Some(self));
        }
        Ok(self.ancestors()?.iter().copied().find(|ancestor| ancestor.def() == Some(def)))
    }

    fn declared_parent(self) -> Result<Option<Type>> {
        let basics = self.loader.basics();
        let def = match self.kind {
            TypeKind::Class(def, _) if def.category != Category::Interface => def,
            TypeKind::Vector(_) | TypeKind::Array(..) => return Ok(Some(basics.array)),
            TypeKind::Hole(_) | TypeKind::Param(_) => return Ok(Some(basics.object)),
            TypeKind::ValueHole(..) => return Ok(Some(basics.value_type)),
            _ => return Ok(None),
        };
        let Some(base) = def.base()? else {
            return Ok((self != basics.object).then_some(basics.object));
        };
        if base.def().is_none() || base.is_interface() || base.is_sealed() || base.has_params() {
            return Err(LoadError::type_load(format!("'{def}' cannot extend '{base}'.")));
        }
        base.substitute(self.generics()).map(Some)
    }
}
