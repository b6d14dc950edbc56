//! Invoking methods, and making objects.
//!
//! The library wraps whatever is thrown here in a `TargetInvocationException`, so a refusal that should not be wrapped
//! goes back in an argument.

use super::objects::Info;
use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::reflection::error::{Result, raise};
use crate::icalls::common::reflection::invoke::{check, dispatch};
use crate::loader::{Method, Type, mono};
use crate::vm::{Array, ByRef, Fault, Object, Thread};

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

fn create_instance(thread: &Thread, Info(ty): Info<Type>) -> Result<Option<Object<'_>>> {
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

fn allocate(thread: &Thread, Info(ty): Info<Type>) -> Result<Object<'_>> {
    if ty == ty.loader.basics().string {
        return Err(raise(Fault::Argument, "Uninitialized Strings cannot be created."));
    }
    let object = thread.new_object(ty.nullable_value().unwrap_or(ty))?;
    thread.vm.initializers.run(thread, ty)?;
    Ok(object)
}

/// What the library makes of a value for a variable of type `ty`: it widens numbers, and refuses the rest.
pub fn convert<'t>(thread: &'t Thread, ty: Type, value: Option<Object<'t>>) -> Result<Option<Object<'t>>> {
    let check = thread.known(mono::RuntimeType::CheckValue)?;
    let (binder, culture, flags) = (None::<Object>, None::<Object>, 0u32);
    Ok(thread.call_on(check, thread.type_object(ty)?, &[&value, &binder, &culture, &flags])?)
}

fn internal_invoke<'t>(
    thread: &'t Thread,
    Info(method): Info<Method>,
    target: Option<Object<'t>>,
    args: Option<Array<'t>>,
    refusal: ByRef<'t, Option<Object<'t>>>,
) -> Result<Option<Object<'t>>> {
    refusal.set(thread, None);
    if let Err(error) = check(method, target, args) {
        let thrown = error.into_thrown(thread);
        refusal.set(thread, Some(thrown.exception(thread).ok_or(thrown)?));
        return Ok(None);
    }
    dispatch(thread, method, target, args)
}
