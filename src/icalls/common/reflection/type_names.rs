//! The names of types, in the forms that `Type.GetType` reads back.

use super::error::Result;
use super::generics;
use super::types::{element, home};
use crate::loader::{Type, TypeDef, TypeKind};
use crate::metadata::type_name::DELIMITERS;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// As `ToString` gives it.
    Plain,
    /// With the assemblies of its arguments.
    Full,
    /// With its own assembly too.
    Qualified,
}

fn escape(identifier: &str) -> String {
    identifier.chars().flat_map(|c| DELIMITERS.contains(&c).then_some('\\').into_iter().chain([c])).collect()
}

/// What follows the name of the element type.
fn suffix(ty: Type) -> String {
    match ty.kind {
        TypeKind::Array(_, 1) => "[*]".into(),
        TypeKind::Array(_, rank) => format!("[{}]", ",".repeat(rank as usize - 1)),
        TypeKind::Pointer(_) => "*".into(),
        TypeKind::ByRef(_) => "&".into(),
        _ => "[]".into(),
    }
}

pub fn simple_name(ty: Type) -> String {
    match (ty.def(), element(ty)) {
        (Some(def), _) => escape(def.name),
        (_, Some(element)) => simple_name(element) + &suffix(ty),
        _ => ty.to_string(),
    }
}

fn definition_name(def: &'static TypeDef) -> String {
    let dotted = |def: &TypeDef| match def.namespace {
        "" => escape(def.name),
        namespace => format!("{}.{}", escape(namespace), escape(def.name)),
    };
    let mut names: Vec<_> = def.nesting().map(dotted).collect();
    names.reverse();
    names.join("+")
}

pub fn spell(ty: Type, form: Form) -> Result<String> {
    if let Some(def) = home(ty).filter(|_| form == Form::Qualified) {
        return Ok(format!("{}, {}", spell(ty, Form::Full)?, def.assembly.name));
    } else if let Some(element) = element(ty) {
        return Ok(spell(element, form)? + &suffix(ty));
    }
    let Some(def) = ty.def() else { return Ok(ty.to_string()) };
    if ty.args().is_empty() || form == Form::Full && generics::is_definition(ty) {
        return Ok(definition_name(def));
    }
    let argument = |&arg: &Type| match form {
        Form::Plain => spell(arg, form),
        _ => Ok(format!("[{}]", spell(arg, Form::Qualified)?)),
    };
    let args = ty.args().iter().map(argument).collect::<Result<Vec<_>>>()?;
    Ok(format!("{}[{}]", definition_name(def), args.join(",")))
}
