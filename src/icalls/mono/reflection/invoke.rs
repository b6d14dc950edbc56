//! Invoking methods, and making objects.
//!
//! The library wraps whatever is thrown here in a `TargetInvocationException`, so a refusal that should not be wrapped
//! goes back in an argument.

use super::objects::Info;
use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::reflection::error::{Error, Result, raise};
use crate::icalls::common::reflection::invoke::{check, dispatch};
use crate::loader::{Method, Type, mono};
use crate::vm::{Array, ByRef, Fault, Object, Thread, Thrown};

pub const BINDINGS: &[Class] = bindings! {
    "System.RuntimeType" {
        "CreateInstanceInternal(Type)" => create_instance,
    }
    "System.Reflection.RuntimeMethodInfo" {
        "InternalInvoke(object, object[], Exception&)" => internal_invoke,
    }
    "System.Reflection.RuntimeConstructorInfo" {
        "InternalInvoke(object, object[], Exception&)" => internal_invoke,
    }
    "System.Runtime.Remoting.Activation.ActivationServices" {
        "AllocateUninitializedClassInstance(Type)" => allocate,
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

fn allocate(thread: &Thread, Info(ty): Info<Type>) -> Result<Object> {
    if ty == ty.loader.basics().string {
        return Err(raise(Fault::Argument, "Uninitialized Strings cannot be created."));
    }
    let object = thread.new_object(ty.nullable_value().unwrap_or(ty))?;
    thread.vm.initializers.run(thread, ty)?;
    Ok(object)
}

/// What the library makes of a value for a variable of type `ty`: it widens numbers, and refuses the rest.
pub fn convert(thread: &Thread, ty: Type, value: Option<Object>) -> Result<Option<Object>> {
    let check = thread.known(mono::RuntimeType::CheckValue)?;
    let (binder, culture, flags) = (None::<Object>, None::<Object>, 0u32);
    Ok(thread.call_on(check, thread.type_object(ty)?, &[&value, &binder, &culture, &flags])?)
}

fn internal_invoke(
    thread: &Thread,
    Info(method): Info<Method>,
    target: Option<Object>,
    args: Option<Array>,
    refusal: ByRef<Option<Object>>,
) -> Result<Option<Object>> {
    refusal.set(thread, None);
    match check(method, target, args).map_err(|error| error.into_thrown(thread)) {
        Ok(()) => {}
        Err(Thrown::Exception(exception)) => {
            refusal.set(thread, Some(exception));
            return Ok(None);
        }
        Err(halt) => return Err(Error::Thrown(halt)),
    }
    dispatch(thread, method, target, args)
}
