//! Questions about types, answered without a `System.Type` where that can be done.

use crate::ir::Cond;
use crate::jit::import::errors::invalid;
use crate::jit::import::importer::Importer;
use crate::jit::import::state::item::{Deferred, Item, KnownClass};
use crate::loader::{Method, Result, Type};

pub fn type_of_object(importer: &mut Importer<'_>, _: Method) -> Result<()> {
    let deferred = match importer.stack.pop()? {
        Item::Deferred(Deferred::Box(ty, _)) => Deferred::TypeOf(ty),
        other => {
            importer.push(other)?;
            match importer.pop_object()? {
                (_, KnownClass::Exactly(ty)) => Deferred::TypeOf(ty),
                (object, _) => Deferred::TypeOfVTable(importer.ir.vtable_of(object)),
            }
        }
    };
    importer.push_deferred(deferred)
}

fn pop_known_type(importer: &mut Importer<'_>) -> Result<Type> {
    match importer.stack.pop()? {
        Item::Deferred(Deferred::Token(ty) | Deferred::TypeOf(ty)) => Ok(ty),
        other => Err(other.mismatch("a type")),
    }
}

pub fn type_of_token(importer: &mut Importer<'_>, _: Method) -> Result<()> {
    let ty = pop_known_type(importer)?;
    importer.push_deferred(Deferred::TypeOf(ty))
}

/// There is one object per type, so types are equal when their references are.
pub fn equality(importer: &mut Importer<'_>, method: Method) -> Result<()> {
    importer.compare(if method.def.name == "op_Equality" { Cond::Eq } else { Cond::Ne })
}

pub fn is_value_type(importer: &mut Importer<'_>, _: Method) -> Result<()> {
    let ty = pop_known_type(importer)?;
    importer.push_bool(ty.is_value_type())
}

pub fn has_references(importer: &mut Importer<'_>, method: Method) -> Result<()> {
    let ty = method.args.first().ok_or_else(|| invalid("the method is not generic"))?;
    importer.push_bool(!ty.value_layout()?.references.is_empty())
}
