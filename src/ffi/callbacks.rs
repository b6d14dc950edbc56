//! C functions as internal calls and delegates.

use std::ffi::c_void;
use std::mem::MaybeUninit;

use super::handles::{rgctx_method, rgctx_object, rgctx_type};
use super::pointers::{give, required};
use super::status::{OK, callback_failure, guard, rgctx_status};
use super::value::{Dynamic, rgctx_value, rgctx_value_clear};
use crate::api::callback::Closure;
use crate::api::convert::{Load, Store};
use crate::api::link::{Call, Step};
use crate::api::types::delegate_invoke;

/// Where a callback puts its result, with `rgctx_reply_set`.
pub struct rgctx_reply(Dynamic);

/// Called by managed code, on any thread. It borrows the arguments, and may call into any runtime. Any status
/// but `RGCTX_STATUS_OK` throws the thread's last error. It must not unwind or `longjmp`.
pub type rgctx_callback = Option<
    unsafe extern "C" fn(
        data: *mut c_void,
        arguments: *const rgctx_value,
        count: usize,
        reply: *mut rgctx_reply,
    ) -> rgctx_status,
>;

/// Binds an instantiation of a generic internal call, whose handle it borrows. In all else it is as a callback.
pub type rgctx_binder =
    Option<unsafe extern "C" fn(data: *mut c_void, instance: *const rgctx_method) -> rgctx_status>;

/// Called once, on any thread, when `data` is no longer needed: also if it could not be registered. May be null.
pub type rgctx_release = Option<unsafe extern "C" fn(data: *mut c_void)>;

/// A pointer of the host's, which is released when this is dropped.
pub struct HostData {
    data: usize,
    release: rgctx_release,
}

impl HostData {
    /// # Safety
    /// Any thread may call `release` with `data`, once.
    pub unsafe fn new(data: *mut c_void, release: rgctx_release) -> Self {
        Self { data: data.expose_provenance(), release }
    }

    #[inline]
    pub fn pointer(&self) -> *mut c_void {
        std::ptr::with_exposed_provenance_mut(self.data)
    }
}

impl Drop for HostData {
    fn drop(&mut self) {
        if let Some(release) = self.release {
            // SAFETY: the promise to `new`. Nothing uses the pointer after this.
            unsafe { release(self.pointer()) };
        }
    }
}

/// A function of the host's, with the pointer that it takes.
struct HostFunction {
    callback: rgctx_callback,
    data: HostData,
}

impl HostFunction {
    /// # Safety
    /// Any thread may call the functions with `data`, as the header describes, until `release` has been called.
    unsafe fn new(callback: rgctx_callback, data: *mut c_void, release: rgctx_release) -> Self {
        // SAFETY: the caller's promise.
        Self { callback, data: unsafe { HostData::new(data, release) } }
    }

    /// Says whether the call has succeeded.
    fn call(&self, arguments: &[rgctx_value], reply: &mut rgctx_reply) -> bool {
        let Some(callback) = self.callback else { return false };
        // SAFETY: the promise to `new`. The arguments and the reply outlast the call.
        unsafe { callback(self.data.pointer(), arguments.as_ptr(), arguments.len(), reply) == OK }
    }
}

fn closure(call: Call<'_>, function: HostFunction) -> Closure {
    Closure::new(call, move |call, incoming| {
        let load = |index| Dynamic::load(call, incoming.value(index)?);
        let values = (0..incoming.count()).map(load).collect::<Step<Vec<_>>>()?;
        let mut values: Vec<_> = values.into_iter().map(rgctx_value::from).collect();
        let mut reply = rgctx_reply(Dynamic::Null);
        let has_succeeded = call.in_host(|| function.call(&values, &mut reply));
        for value in &mut values {
            // SAFETY: the library made the value.
            unsafe { rgctx_value_clear(Some(value)) };
        }
        if !has_succeeded {
            return Err(callback_failure().into());
        }
        reply.0.store(call, incoming.result())
    })
}

/// Makes a copy of `value` the callback's result.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_reply_set(reply: Option<&mut rgctx_reply>, value: rgctx_value) -> rgctx_status {
    guard(|| {
        required(reply)?.0 = value.read()?;
        Ok(())
    })
}

/// Makes a function the body of an internal call, from the next call on. For a generic one without its type arguments, it
/// serves each instantiation that has no other.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rgctx_method_bind(
    method: Option<&rgctx_method>,
    callback: rgctx_callback,
    data: *mut c_void,
    release: rgctx_release,
) -> rgctx_status {
    // SAFETY: the header asks that of the caller.
    let function = unsafe { HostFunction::new(callback, data, release) };
    guard(|| {
        let method = &required(method)?.0.0;
        required(callback)?;
        Ok(method.enter(|call, method| call.bind_internal_call(method, closure(call, function)))?)
    })
}

/// For a generic internal call without its type arguments: has `binder` run when an instantiation is called that is not
/// bound.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rgctx_method_bind_each(
    method: Option<&rgctx_method>,
    binder: rgctx_binder,
    data: *mut c_void,
    release: rgctx_release,
) -> rgctx_status {
    // SAFETY: the header asks that of the caller.
    let data = unsafe { HostData::new(data, release) };
    guard(|| {
        let binder = required(binder)?;
        Ok(required(method)?.0.bind_each(move |instance| {
            // SAFETY: as above. The handle outlasts the call.
            let status = unsafe { binder(data.pointer(), &rgctx_method(instance.clone())) };
            if status == OK { Ok(()) } else { Err(callback_failure()) }
        })?)
    })
}

/// A new delegate of this type, which calls a function.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rgctx_delegate_new(
    ty: Option<&rgctx_type>,
    callback: rgctx_callback,
    data: *mut c_void,
    release: rgctx_release,
    object: Option<&mut MaybeUninit<*mut rgctx_object>>,
) -> rgctx_status {
    // SAFETY: the header asks that of the caller.
    let function = unsafe { HostFunction::new(callback, data, release) };
    guard(|| {
        let ty = &required(ty)?.0.0;
        required(callback)?;
        let made = ty.enter(|call, ty| {
            delegate_invoke(ty)?;
            call.new_delegate(ty, closure(call, function))
        })?;
        give(object, rgctx_object(made))
    })
}
