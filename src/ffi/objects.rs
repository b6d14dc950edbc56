//! Objects, boxes and arrays.

use std::ffi::c_void;
use std::mem::MaybeUninit;

use super::handles::{rgctx_object, rgctx_type};
use super::pointers::{give, required, rgctx_text, slice};
use super::status::{guard, rgctx_status};
use super::value::{Dynamic, rgctx_value};
use crate::api::convert::{Load, Scratch, Store, Variable};
use crate::api::link::Step;
use crate::api::object::instance_field;
use crate::api::types::closed;
use crate::{Error, Object, loader, vm};

fn as_array(object: vm::Object<'_>) -> Step<vm::Array<'_>> {
    Ok(object.as_array().ok_or_else(|| Error::Mismatch(format!("A '{}' is not an array.", object.ty())))?)
}

/// The size of a value type that has no references.
fn plain_size(ty: loader::Type) -> Step<usize> {
    let layout = closed(ty)?.value_layout()?;
    if !ty.is_value_type() || !layout.references.is_empty() || layout.size == 0 || ty.is_by_ref_like()? {
        return Err(Error::Mismatch(format!("A '{ty}' is not plain bytes.")).into());
    }
    Ok(layout.size as usize)
}

/// The memory of an array's elements or of a box's value, which must be `length` plain bytes.
fn plain_bytes(object: vm::Object, length: usize) -> Step<*mut u8> {
    let (ty, count, start) = match object.as_array() {
        Some(array) => (array.element_type(), array.len(), array.range(0, 0)),
        None => (object.ty(), 1, Some(object.value())),
    };
    let size = plain_size(ty)? * count;
    let wrong = || Error::Mismatch(format!("The '{}' has {size} bytes, not {length}.", object.ty()));
    Ok(std::ptr::with_exposed_provenance_mut(start.filter(|_| size == length).ok_or_else(wrong)?.address()))
}

/// Frees the handle, so that it no longer keeps the object alive.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_object_free(object: Option<Box<rgctx_object>>) {
    drop(object);
}

/// Another handle to the same object.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_object_clone(
    object: Option<&rgctx_object>,
    clone: Option<&mut MaybeUninit<*mut rgctx_object>>,
) -> rgctx_status {
    guard(|| give(clone, rgctx_object(required(object)?.0.clone())))
}

/// The object's exact type.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_object_type(
    object: Option<&rgctx_object>,
    ty: Option<&mut MaybeUninit<*mut rgctx_type>>,
) -> rgctx_status {
    guard(|| give(ty, rgctx_type(required(object)?.0.get_type()?)))
}

/// Reads an instance field.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_object_get(
    object: Option<&rgctx_object>,
    field: rgctx_text,
    value: Option<&mut MaybeUninit<rgctx_value>>,
) -> rgctx_status {
    guard(|| {
        let name = field.get()?;
        required(object)?
            .0
            .enter(|call, object| Dynamic::load(call, instance_field(object, name)?))?
            .give(value)
    })
}

/// Writes an instance field.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_object_set(
    object: Option<&rgctx_object>,
    field: rgctx_text,
    value: rgctx_value,
) -> rgctx_status {
    guard(|| {
        let (name, value) = (field.get()?, value.read()?);
        Ok(required(object)?.0.enter(|call, object| call.assign(instance_field(object, name)?, &value))?)
    })
}

/// Puts a value in a box of this type.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_object_box(
    ty: Option<&rgctx_type>,
    value: rgctx_value,
    object: Option<&mut MaybeUninit<*mut rgctx_object>>,
) -> rgctx_status {
    guard(|| {
        let value = value.read()?;
        let boxed = required(ty)?.0.0.enter(|call, ty| {
            let mut room = Scratch::EMPTY;
            let variable = Variable::temporary(call, closed(ty)?, &mut room)?;
            value.store(call, variable).and_then(|()| Object::load(call, variable))
        })?;
        give(object, rgctx_object(boxed))
    })
}

/// The number in a box, or the text of a string.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_object_unbox(
    object: Option<&rgctx_object>,
    value: Option<&mut MaybeUninit<rgctx_value>>,
) -> rgctx_status {
    guard(|| required(object)?.0.enter(|call, object| call.contents::<Dynamic>(object))?.give(value))
}

/// Makes a box of a struct that has no references, or an array of such values, from their bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rgctx_object_from_bytes(
    ty: Option<&rgctx_type>,
    bytes: *const c_void,
    length: usize,
    object: Option<&mut MaybeUninit<*mut rgctx_object>>,
) -> rgctx_status {
    guard(|| {
        // SAFETY: the caller passes that many.
        let bytes = unsafe { slice(bytes.cast::<u8>(), length) }?;
        let made = required(ty)?.0.0.enter(|call, ty| {
            let made = match ty.kind {
                loader::TypeKind::Vector(element) => {
                    *call.thread.new_vector(element, length / plain_size(element)?)?
                }
                _ => call.object(&call.new_blank(ty)?)?,
            };
            // SAFETY: the object has that many bytes, and any will do.
            unsafe { plain_bytes(made, length)?.copy_from(bytes.as_ptr(), length) };
            call.root(made)
        })?;
        give(object, rgctx_object(made))
    })
}

/// Copies out the bytes of such a box or array. `length` must be their number.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rgctx_object_to_bytes(
    object: Option<&rgctx_object>,
    bytes: *mut c_void,
    length: usize,
) -> rgctx_status {
    guard(|| {
        let to = required(std::ptr::NonNull::new(bytes.cast::<u8>()))?.as_ptr();
        Ok(required(object)?.0.enter(|_, object| {
            // SAFETY: the object has that many bytes, and the caller has room for them.
            unsafe { to.copy_from(plain_bytes(object, length)?, length) };
            Ok(())
        })?)
    })
}

/// A new array with elements of this type.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rgctx_array_new(
    element: Option<&rgctx_type>,
    values: *const rgctx_value,
    count: usize,
    array: Option<&mut MaybeUninit<*mut rgctx_object>>,
) -> rgctx_status {
    guard(|| {
        // SAFETY: the caller passes that many.
        let values = unsafe { rgctx_value::read_all(values, count) }?;
        let made =
            required(element)?.0.0.enter(|call, ty| call.root(call.new_array(closed(ty)?, &values)?))?;
        give(array, rgctx_object(made))
    })
}

/// The number of an array's elements.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_array_length(
    array: Option<&rgctx_object>,
    length: Option<&mut MaybeUninit<usize>>,
) -> rgctx_status {
    guard(|| {
        required(length)?.write(required(array)?.0.enter(|_, array| Ok(as_array(array)?.len()))?);
        Ok(())
    })
}

/// Reads an element.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_array_get(
    array: Option<&rgctx_object>,
    index: usize,
    value: Option<&mut MaybeUninit<rgctx_value>>,
) -> rgctx_status {
    guard(|| {
        let array = &required(array)?.0;
        array
            .enter(|call, array| Dynamic::load(call, Variable::element(as_array(array)?, index)?))?
            .give(value)
    })
}

/// Writes an element.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_array_set(
    array: Option<&rgctx_object>,
    index: usize,
    value: rgctx_value,
) -> rgctx_status {
    guard(|| {
        let (array, value) = (&required(array)?.0, value.read()?);
        Ok(array.enter(|call, array| call.assign(Variable::element(as_array(array)?, index)?, &value))?)
    })
}
