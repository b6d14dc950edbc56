//! Definitions of types.

use std::sync::atomic::AtomicBool;

use once_cell::race::{OnceBool, OnceRef};

use super::params::{as_types, read_params};
use crate::loader::members::slots::Virtuals;
use crate::loader::{
    Assembly, FieldDef, GenericParam, LoadError, Loader, MethodDef, Primitive, Result, Scope, Type, TypeData,
    TypeKind, Types, by_address,
};
use crate::metadata::flags::{FieldFlags, TypeFlags};
use crate::metadata::{TableId, Token, TypeDefRow};

/// The kind of type that a definition defines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Category {
    Class,
    Interface,
    Struct,
    Enum(Primitive),
    Primitive(Primitive),
    Void,
}

/// A row of the type definition table.
pub struct TypeDef {
    pub assembly: &'static Assembly,
    pub token: Token,
    pub namespace: &'static str,
    pub name: &'static str,
    pub flags: TypeFlags,
    pub category: Category,
    /// The number of generic parameters, those of enclosing types included.
    pub arity: usize,
    extends: Token,
    as_type: OnceRef<'static, TypeData>,
    seen_inside: OnceRef<'static, TypeData>,
    pub(super) params: OnceRef<'static, Vec<GenericParam>>,
    interfaces: OnceRef<'static, Vec<Type>>,
    pub(super) methods: OnceRef<'static, Vec<MethodDef>>,
    pub(super) fields: OnceRef<'static, Vec<FieldDef>>,
    pub(in crate::loader) virtuals: OnceRef<'static, Virtuals>,
    /// Whether it has been [validated](TypeDef::validate).
    pub(in crate::loader) is_valid: AtomicBool,
    pub(in crate::loader) is_by_ref_like: OnceBool,
}

by_address!(TypeDef, |this| this);

impl TypeDef {
    pub(in crate::loader) fn read(assembly: &'static Assembly, number: u32) -> Result<Self> {
        let image = &assembly.image;
        let token = Token::new(TableId::TypeDef, number);
        let row = image.type_def(number)?;
        Ok(Self {
            assembly,
            token,
            namespace: row.namespace,
            name: row.name,
            flags: row.flags,
            category: categorize(assembly, token, &row)?,
            arity: image.generic_params(token)?.len(),
            extends: row.extends,
            as_type: OnceRef::new(),
            seen_inside: OnceRef::new(),
            params: OnceRef::new(),
            interfaces: OnceRef::new(),
            methods: OnceRef::new(),
            fields: OnceRef::new(),
            virtuals: OnceRef::new(),
            is_valid: AtomicBool::new(false),
            is_by_ref_like: OnceBool::new(),
        })
    }

    pub fn loader(&self) -> &'static Loader {
        self.assembly.loader
    }

    /// Whether this is the core library's type of that name.
    pub fn is(&self, namespace: &str, name: &str) -> bool {
        self.assembly.is_core && self.name == name && self.namespace == namespace
    }

    /// The type itself or, if it is generic, its definition as reflection shows it: `List<T>`.
    pub fn as_type(&'static self) -> Result<Type> {
        let make = || self.instantiate(&as_types(self.params()?)?).map(Type::data);
        self.as_type.get_or_try_init(make).map(Type::from)
    }

    /// The type as its own members mention it: `List<!0>`.
    pub fn as_seen_inside(&'static self) -> Result<Type> {
        if self.arity == 0 {
            return self.as_type();
        }
        let vars = (0..self.arity as u32).map(|index| self.loader().intern(TypeKind::Var(index)));
        let make = || self.instantiate(&vars.collect::<Result<Types>>()?).map(Type::data);
        self.seen_inside.get_or_try_init(make).map(Type::from)
    }

    pub fn params(&'static self) -> Result<&'static [GenericParam]> {
        if self.arity == 0 {
            return Ok(&[]);
        }
        Ok(self.loader().cached(&self.params, || read_params(self, None))?)
    }

    /// The class that it extends.
    pub(in crate::loader) fn base(&self) -> Result<Option<Type>> {
        if self.extends.is_null() { Ok(None) } else { self.assembly.ty(self.extends).map(Some) }
    }

    /// The interfaces that it lists itself.
    pub fn listed_interfaces(&self) -> Result<&'static [Type]> {
        let assembly = self.assembly;
        let read = || assembly.image.interfaces_of(self.token)?.map(|token| assembly.ty(token?)).collect();
        Ok(self.loader().cached(&self.interfaces, read)?)
    }

    pub fn enclosing(&self) -> Result<Option<&'static TypeDef>> {
        let outer = self.assembly.image.enclosing_type(self.token)?;
        outer.map(|outer| self.assembly.type_def(outer)).transpose()
    }

    pub fn nested_types(&self) -> Result<Vec<&'static TypeDef>> {
        let rows = self.assembly.image.nested_types(self.token)?;
        rows.into_iter()
            .map(|row| self.assembly.type_def(row))
            .chain(self.added_types().into_iter().map(Ok))
            .collect()
    }

    pub fn methods(&'static self) -> Result<&'static [MethodDef]> {
        let rows = || self.assembly.image.methods_of(self.token);
        Ok(self.loader().cached(&self.methods, || {
            // A definition is large, so the list is not left to grow.
            let mut methods = Vec::with_capacity(rows()?.len().min(u16::MAX.into()));
            for row in rows()? {
                methods.push(MethodDef::read(self, row)?);
            }
            Ok(methods)
        })?)
    }

    pub fn fields(&'static self) -> Result<&'static [FieldDef]> {
        let rows = || self.assembly.image.fields_of(self.token);
        let read = |(index, row)| FieldDef::read(self, index, row);
        Ok(self.loader().cached(&self.fields, || rows()?.enumerate().map(read).collect())?)
    }

    pub fn static_constructor(&'static self) -> Result<Option<&'static MethodDef>> {
        Ok(self.methods()?.iter().find(|method| method.name == ".cctor" && method.is_static()))
    }
}

/// Tells a definition's category by the name of its base, which therefore need not be loaded.
fn categorize(assembly: &Assembly, token: Token, row: &TypeDefRow<'_>) -> Result<Category> {
    let image = &assembly.image;
    if row.flags.contains(TypeFlags::INTERFACE) {
        return Ok(Category::Interface);
    }
    let base_is_core = assembly.is_core || row.extends.table() == Some(TableId::TypeRef);
    let own_name = Some(row.name).filter(|_| assembly.is_core && row.namespace == "System");
    Ok(match (image.type_name(row.extends)?.filter(|_| base_is_core), own_name) {
        (Some(("System", "Enum")), _) => Category::Enum(underlying_type(assembly, token)?),
        (Some(("System", "ValueType")), Some("Enum")) => Category::Class,
        (Some(("System", "ValueType")), Some("Void")) => Category::Void,
        (Some(("System", "ValueType")), own) => {
            let primitive = Primitive::ALL.iter().find(|primitive| own == Some(primitive.name()));
            primitive.map_or(Category::Struct, |&primitive| Category::Primitive(primitive))
        }
        _ => Category::Class,
    })
}

fn underlying_type(assembly: &Assembly, token: Token) -> Result<Primitive> {
    let image = &assembly.image;
    for row in image.fields_of(token)? {
        if !image.field(row)?.flags.contains(FieldFlags::STATIC)
            && let Some(&element_type) = image.signature(Token::new(TableId::Field, row))?.last()
            && let Some(primitive) = Primitive::from_element_type(element_type)
        {
            return Ok(primitive);
        }
    }
    let (_, name) = assembly.image.type_name(token)?.unwrap_or_default();
    Err(LoadError::type_load(format!("The enum '{name}' has no underlying integer type.")))
}
