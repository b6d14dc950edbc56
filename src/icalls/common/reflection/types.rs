//! What reflection says about the loader's types, where the loader has no use for the answer.

use super::error::Result;
use super::generics;
use crate::loader::{Assembly, Category, MethodDef, Type, TypeDef, TypeKind};
use crate::metadata::{TableId, Token};

/// Every definition of the last build, but the one that holds the global members.
pub fn definitions(assembly: &'static Assembly) -> impl Iterator<Item = Result<&'static TypeDef>> {
    let reloaded = assembly.reloaded_types();
    let rows = if reloaded.is_empty() { assembly.image.row_count(TableId::TypeDef) } else { 0 };
    (2..=rows).map(|row| Ok(assembly.type_def(row)?)).chain(reloaded.into_iter().map(Ok))
}

pub fn same_ignoring_case(a: &str, b: &str) -> bool {
    a.chars().flat_map(char::to_lowercase).eq(b.chars().flat_map(char::to_lowercase))
}

/// The virtual slot of a class's method, if it has one.
pub fn slot(def: &MethodDef) -> Result<Option<u32>> {
    let has_slot = def.is_virtual() && !def.is_static() && !def.owner.as_type()?.is_interface();
    Ok(has_slot.then(|| def.slot()).transpose()?)
}

/// Whether a type is public in the assembly or the type that has it.
pub fn is_public(def: &TypeDef) -> bool {
    const VISIBILITY: u32 = 0x7;
    const PUBLIC_OR_NESTED_PUBLIC: [u32; 2] = [0x1, 0x2];
    PUBLIC_OR_NESTED_PUBLIC.contains(&(def.flags.bits() & VISIBILITY))
}

/// The type that holds a module's global functions and fields.
pub fn globals(assembly: &'static Assembly) -> Result<Type> {
    Ok(assembly.type_def(1)?.as_type()?)
}

pub fn is_constructor(def: &MethodDef) -> bool {
    matches!(def.name, ".ctor" | ".cctor")
}

/// What an array holds or a pointer points to.
pub fn element(ty: Type) -> Option<Type> {
    ty.kind.parts().first().copied().filter(|_| ty.def().is_none())
}

/// The definition that gives a type its namespace and its assembly.
pub fn home(ty: Type) -> Option<&'static TypeDef> {
    match ty.kind {
        TypeKind::Class(def, _) => Some(def),
        TypeKind::Param(param) => Some(param.class),
        _ => home(element(ty)?),
    }
}

pub fn token(ty: Type) -> Token {
    match ty.kind {
        TypeKind::Class(def, _) => def.token,
        TypeKind::Param(param) => param.token,
        _ => Token::new(TableId::TypeDef, 0),
    }
}

/// The code that starts the type in a signature (ECMA-335 II.23.1.16).
pub fn element_code(ty: Type) -> u8 {
    let basics = ty.loader.basics();
    match ty.kind {
        _ if ty == basics.string => 0x0e,
        _ if ty == basics.typed_reference => 0x16,
        _ if ty == basics.object => 0x1c,
        TypeKind::Class(_, [_, ..]) if !generics::is_definition(ty) => 0x15,
        TypeKind::Class(def, _) => match def.category {
            Category::Void => 0x01,
            Category::Primitive(primitive) => primitive.element_type(),
            Category::Struct | Category::Enum(_) => 0x11,
            Category::Class | Category::Interface => 0x12,
        },
        TypeKind::Pointer(_) => 0x0f,
        TypeKind::ByRef(_) => 0x10,
        TypeKind::Array(..) => 0x14,
        TypeKind::Vector(_) => 0x1d,
        TypeKind::Param(param) if param.method.is_some() => 0x1e,
        TypeKind::Param(_) | TypeKind::Var(_) | TypeKind::MethodVar(_) => 0x13,
        TypeKind::Hole(_) | TypeKind::ValueHole(..) | TypeKind::AnyHole(_) => 0x13,
    }
}

pub fn attributes(ty: Type) -> u32 {
    const PUBLIC: u32 = 0x1;
    const SEALED_AND_SERIALIZABLE: u32 = 0x2100;
    match ty.kind {
        TypeKind::Class(def, _) => def.flags.bits(),
        TypeKind::Vector(_) | TypeKind::Array(..) => PUBLIC | SEALED_AND_SERIALIZABLE,
        _ => PUBLIC,
    }
}

pub fn is_assignable(to: Type, from: Type) -> Result<bool> {
    Ok(match (to.kind, from.kind) {
        (TypeKind::ByRef(to), TypeKind::ByRef(from)) | (TypeKind::Pointer(to), TypeKind::Pointer(from)) => {
            from.unboxes_as(to)
        }
        _ => to.nullable_value() == Some(from) || from.is_subtype_of(to)?,
    })
}

pub fn assembly(ty: Type) -> &'static Assembly {
    home(ty).map_or(ty.loader.core(), |def| def.assembly)
}
