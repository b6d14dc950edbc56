//! Objects that own data of the host's, and weak handles.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::sync::Arc;

use super::callbacks::{HostData, rgctx_release};
use super::functions::handle_of;
use super::handles::rgctx_object;
use super::pointers::{give, required};
use super::status::{guard, rgctx_status};
use crate::WeakObject;

/// A reference that does not keep its object from being collected.
pub struct rgctx_weak(WeakObject);

/// Makes the object own `data`, in place of any other. That is released when the runtime is freed, or else on the
/// finalisers' thread once the object has been collected.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rgctx_object_set_data(
    object: Option<&rgctx_object>,
    data: *mut c_void,
    release: rgctx_release,
) -> rgctx_status {
    // SAFETY: the header asks that of the caller.
    let data = Arc::new(unsafe { HostData::new(data, release) });
    guard(|| Ok(required(object)?.0.set_data(data.clone())?))
}

/// The data that the object owns. It is `RGCTX_STATUS_MISMATCH` if there is none.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_object_data(
    object: Option<&rgctx_object>,
    data: Option<&mut MaybeUninit<*mut c_void>>,
) -> rgctx_status {
    guard(|| {
        required(data)?.write(required(object)?.0.data::<HostData>()?.pointer());
        Ok(())
    })
}

/// Releases the object's data, as for a `Dispose`: at once, or when the last function that was passed it has returned.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_object_clear_data(object: Option<&rgctx_object>) -> rgctx_status {
    guard(|| Ok(required(object)?.0.take_data::<HostData>().map(drop)?))
}

/// A weak handle to the object.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_weak_new(
    object: Option<&rgctx_object>,
    weak: Option<&mut MaybeUninit<*mut rgctx_weak>>,
) -> rgctx_status {
    guard(|| give(weak, rgctx_weak(required(object)?.0.downgrade()?)))
}

/// The object, or null if a collection has found it unreachable.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_weak_object(
    weak: Option<&rgctx_weak>,
    object: Option<&mut MaybeUninit<*mut rgctx_object>>,
) -> rgctx_status {
    guard(|| {
        required(object)?.write(handle_of(required(weak)?.0.upgrade()?));
        Ok(())
    })
}

/// Frees the handle.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_weak_free(weak: Option<Box<rgctx_weak>>) {
    drop(weak);
}
