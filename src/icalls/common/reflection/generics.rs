//! Instantiating a generic type within its constraints.

use super::error::{Result, raise};
use crate::loader::{GenericParam, Generics, Type, TypeDef, Types, check_constraints};
use crate::vm::{Array, Fault, Object, Thread};

pub fn is_definition(ty: Type) -> bool {
    !ty.args().is_empty() && ty.def().is_some_and(|def| def.as_type().is_ok_and(|own| own == ty))
}

/// The types in a `Type[]`.
pub fn types_in(thread: &Thread, array: Array) -> Result<Types> {
    let ty = |object: Option<Object>| {
        Ok(thread.type_of(object.ok_or_else(|| thread.fault(Fault::ArgumentNull))?)?)
    };
    array.iter().map(ty).collect()
}

pub fn instantiate(def: &'static TypeDef, args: &[Type]) -> Result<Type> {
    check(def.params()?, args, Generics { class: args, method: None })?;
    Ok(def.instantiate(args)?.validate()?)
}

pub fn check(params: &[GenericParam], args: &[Type], generics: Generics<'_>) -> Result<()> {
    if params.len() != args.len() {
        return Err(raise(
            Fault::Argument,
            "The number of type arguments is not that of the generic parameters.",
        ));
    }
    if let Some(arg) = args.iter().find(|arg| arg.is_by_ref_like().unwrap_or(false)) {
        return Err(raise(Fault::Argument, format!("'{arg}' cannot be a type argument.")));
    }
    check_constraints(params, args, generics).map_err(|error| raise(Fault::Argument, error.to_string()))
}
