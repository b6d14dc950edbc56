//! C functions as internal calls and delegates.

use std::ffi::{c_int, c_void};
use std::mem::MaybeUninit;

use super::handles::{rgctx_method, rgctx_object, rgctx_type};
use super::pointers::{give, required};
use super::status::{guard, last_error, rgctx_status};
use super::value::{Dynamic, rgctx_value, rgctx_value_clear};
use crate::Error;
use crate::api::callback::Closure;
use crate::api::convert::{Load, Store};
use crate::api::link::{Call, Step};
use crate::api::types::delegate_invoke;

/// Where a callback puts its result, with `rgctx_reply_set`.
pub struct rgctx_reply(Dynamic);

/// Called by managed code, on any thread. It borrows the arguments, and may call into any runtime. It returns
/// an `rgctx_status`: any but `RGCTX_STATUS_OK` throws the thread's last error. It must not unwind or `longjmp`.
pub type rgctx_callback = Option<
    unsafe extern "C" fn(
        data: *mut c_void,
        arguments: *const rgctx_value,
        count: usize,
        reply: *mut rgctx_reply,
    ) -> c_int,
>;

/// Called once, on any thread, when `data` is no longer needed: also if it could not be registered. May be null.
pub type rgctx_release = Option<unsafe extern "C" fn(data: *mut c_void)>;

/// A function of the host's, with the pointer that it takes.
struct HostFunction {
    callback: rgctx_callback,
    data: usize,
    release: rgctx_release,
}

impl HostFunction {
    /// # Safety
    /// Any thread may call the functions with `data`, as the header describes, until `release` has been called.
    unsafe fn new(callback: rgctx_callback, data: *mut c_void, release: rgctx_release) -> Self {
        Self { callback, data: data.expose_provenance(), release }
    }

    fn data(&self) -> *mut c_void {
        std::ptr::with_exposed_provenance_mut(self.data)
    }

    /// Says whether the call has succeeded.
    fn call(&self, arguments: &[rgctx_value], reply: &mut rgctx_reply) -> bool {
        let Some(callback) = self.callback else { return false };
        // SAFETY: the promise to `new`. The arguments and the reply outlast the call.
        let status = unsafe { callback(self.data(), arguments.as_ptr(), arguments.len(), reply) };
        status == rgctx_status::Ok as c_int
    }
}

impl Drop for HostFunction {
    fn drop(&mut self) {
        if let Some(release) = self.release {
            // SAFETY: the promise to `new`. Nothing uses the pointer after this.
            unsafe { release(self.data()) };
        }
    }
}

fn closure(call: Call<'_>, function: HostFunction) -> Closure {
    Closure::new(call, move |call, arguments, result| {
        let values =
            arguments.iter().map(|&argument| Dynamic::load(call, argument)).collect::<Step<Vec<_>>>()?;
        let mut values: Vec<_> = values.into_iter().map(rgctx_value::from).collect();
        let mut reply = rgctx_reply(Dynamic::Null);
        let has_succeeded = call.in_host(|| function.call(&values, &mut reply));
        for value in &mut values {
            // SAFETY: the library made the value.
            unsafe { rgctx_value_clear(Some(value)) };
        }
        if !has_succeeded {
            return Err(last_error().unwrap_or_else(|| Error::Host("The callback failed.".into())).into());
        }
        reply.0.store(call, result)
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

/// Makes a function the body of an internal call, from the next call on.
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
