//! Types and methods.

use std::mem::MaybeUninit;

use super::handles::{rgctx_method, rgctx_object, rgctx_type};
use super::pointers::{Fault, give, required, rgctx_text, slice};
use super::status::{guard, rgctx_status};
use super::value::{Dynamic, rgctx_value};
use crate::api::convert::{Load, Store, Variable};
use crate::api::types::static_field;
use crate::{Error, Type};

/// # Safety
/// Unless it is null, the pointer is to `count` handles.
unsafe fn types<'a>(start: *const *mut rgctx_type, count: usize) -> Result<Vec<&'a Type>, Fault> {
    // SAFETY: the caller's promise.
    unsafe { slice(start, count)?.iter().map(|ty| Ok(&required(ty.as_ref())?.0)).collect() }
}

/// Frees the handle.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_type_free(ty: Option<Box<rgctx_type>>) {
    drop(ty);
}

/// The type's full name.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_type_name(
    ty: Option<&rgctx_type>,
    name: Option<&mut MaybeUninit<rgctx_value>>,
) -> rgctx_status {
    guard(|| Dynamic::String(required(ty)?.0.to_string()).give(name))
}

/// The generic type with these type arguments.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rgctx_type_instantiate(
    ty: Option<&rgctx_type>,
    arguments: *const *mut rgctx_type,
    count: usize,
    instance: Option<&mut MaybeUninit<*mut rgctx_type>>,
) -> rgctx_status {
    // SAFETY: the caller passes that many.
    guard(|| give(instance, rgctx_type(required(ty)?.0.instantiate(&unsafe { types(arguments, count) }?)?)))
}

/// The type of a one-dimensional array of this type.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_type_array(
    ty: Option<&rgctx_type>,
    array: Option<&mut MaybeUninit<*mut rgctx_type>>,
) -> rgctx_status {
    guard(|| give(array, rgctx_type(required(ty)?.0.array()?)))
}

/// The method of this name, which must have no overloads. A constructor is named ".ctor".
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_type_method(
    ty: Option<&rgctx_type>,
    name: rgctx_text,
    method: Option<&mut MaybeUninit<*mut rgctx_method>>,
) -> rgctx_status {
    guard(|| give(method, rgctx_method(required(ty)?.0.method(name.get()?)?)))
}

/// The overload with exactly these parameter types.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rgctx_type_overload(
    ty: Option<&rgctx_type>,
    name: rgctx_text,
    parameters: *const *mut rgctx_type,
    count: usize,
    method: Option<&mut MaybeUninit<*mut rgctx_method>>,
) -> rgctx_status {
    guard(|| {
        // SAFETY: the caller passes that many.
        let parameters = unsafe { types(parameters, count) }?;
        give(method, rgctx_method(required(ty)?.0.overload(name.get()?, &parameters)?))
    })
}

/// Reads a static field.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_type_get(
    ty: Option<&rgctx_type>,
    field: rgctx_text,
    value: Option<&mut MaybeUninit<rgctx_value>>,
) -> rgctx_status {
    guard(|| {
        let (ty, name) = (&required(ty)?.0.0, field.get()?);
        ty.enter(|call, ty| Dynamic::load(call, Variable::static_field(call, static_field(ty, name)?)?))?
            .give(value)
    })
}

/// Writes a static field that is not read-only.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_type_set(
    ty: Option<&rgctx_type>,
    field: rgctx_text,
    value: rgctx_value,
) -> rgctx_status {
    guard(|| {
        let (name, value) = (field.get()?, value.read()?);
        Ok(required(ty)?.0.0.enter(|call, ty| call.set_static(ty, name, &value))?)
    })
}

/// Frees the handle.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_method_free(method: Option<Box<rgctx_method>>) {
    drop(method);
}

/// The generic method with these type arguments.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rgctx_method_instantiate(
    method: Option<&rgctx_method>,
    arguments: *const *mut rgctx_type,
    count: usize,
    instance: Option<&mut MaybeUninit<*mut rgctx_method>>,
) -> rgctx_status {
    guard(|| {
        // SAFETY: the caller passes that many.
        let arguments = unsafe { types(arguments, count) }?;
        give(instance, rgctx_method(required(method)?.0.instantiate(&arguments)?))
    })
}

/// The name of the machine code that the method runs. Methods of one shape share it.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_method_shape(
    method: Option<&rgctx_method>,
    shape: Option<&mut MaybeUninit<rgctx_value>>,
) -> rgctx_status {
    guard(|| Dynamic::String(required(method)?.0.shape()?).give(shape))
}

/// Calls a method, virtually if it is virtual. `this` is the first argument. `result` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rgctx_method_call(
    method: Option<&rgctx_method>,
    arguments: *const rgctx_value,
    count: usize,
    result: Option<&mut MaybeUninit<rgctx_value>>,
) -> rgctx_status {
    guard(|| {
        // SAFETY: the caller passes that many.
        let values = unsafe { rgctx_value::read_all(arguments, count) }?;
        let arguments: Vec<_> = values.iter().map(|value| value as &dyn Store).collect();
        let value: Dynamic =
            required(method)?.0.0.enter(|call, method| call.invoke_dynamic(method, &arguments))?;
        result.map_or(Ok(()), |result| value.give(Some(result)))
    })
}

/// A new object, or a new box, on which this constructor has run.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rgctx_method_construct(
    constructor: Option<&rgctx_method>,
    arguments: *const rgctx_value,
    count: usize,
    object: Option<&mut MaybeUninit<*mut rgctx_object>>,
) -> rgctx_status {
    guard(|| {
        // SAFETY: the caller passes that many.
        let values = unsafe { rgctx_value::read_all(arguments, count) }?;
        let made = required(constructor)?.0.0.enter(|call, method| {
            if method.def.name != ".ctor" {
                return Err(Error::Mismatch(format!("'{method}' is not a constructor.")).into());
            }
            let this = call.new_blank(method.owner)?;
            let mut arguments: Vec<&dyn Store> = vec![&this];
            arguments.extend(values.iter().map(|value| value as &dyn Store));
            call.end_construction(&this, call.invoke_dynamic(method, &arguments))?;
            Ok(this)
        })?;
        give(object, rgctx_object(made))
    })
}
