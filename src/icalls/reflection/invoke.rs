//! Calling a method with its arguments as objects, and making objects.

use super::{Info, Result, raise};
use crate::icalls::{Class, bindings};
use crate::loader::Type;
use crate::vm::{Fault, Object, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "System.RuntimeType" {
        "CreateInstanceInternal(Type)" => create_instance,
    }
};

fn create_instance(thread: &Thread, Info(ty): Info<Type>) -> Result<Option<Object>> {
    let constructor =
        ty.constructor(&[]).ok().filter(|found| found.def.flags.is_public() && !ty.is_abstract());
    Ok(match constructor {
        Some(constructor) => Some(thread.construct(constructor, &[])?),
        None if ty.nullable_value().is_some() => None,
        None if ty.is_value_type() => Some(thread.new_object(ty)?),
        None => {
            return Err(raise(Fault::MissingMethod, format!("Default constructor not found for type {ty}")));
        }
    })
}
