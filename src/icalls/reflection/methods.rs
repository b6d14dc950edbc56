//! Methods and constructors.

use super::{Result, raise};
use crate::icalls::{Class, bindings};
use crate::loader::{Method, Type};
use crate::vm::{Fault, Object, Thread};

pub const BINDINGS: &[Class] = bindings! {};

/// The method that a `MethodBase` stands for.
pub fn method_of(thread: &Thread, object: Object) -> Result<Method> {
    let method: Option<Method> = object.get(thread, "mhandle")?;
    method.ok_or_else(|| raise(Fault::Argument, "The method was not made by the runtime."))
}

pub fn reflected_type(thread: &Thread, method: Object) -> Result<Type> {
    match method.get(thread, "reftype")? {
        Some(ty) => Ok(thread.type_of(ty)?),
        None => Ok(method_of(thread, method)?.owner),
    }
}
