//! C functions as internal calls and delegates.

use std::ffi::{c_int, c_void};
use std::mem::MaybeUninit;

use super::members::{rgctx_method, rgctx_type};
use super::objects::rgctx_object;
use super::status::{guard, last_error, rgctx_status};
use super::value::{Dynamic, rgctx_value, rgctx_value_clear};
use super::{give, required};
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
    extern "C" fn(
        data: *mut c_void,
        arguments: *const rgctx_value,
        count: usize,
        reply: *mut rgctx_reply,
    ) -> c_int,
>;

/// Called once, on any thread, when `data` is no longer needed: also if it could not be registered. May be null.
pub type rgctx_release = Option<extern "C" fn(data: *mut c_void)>;

/// The host's pointer, which the header lets any thread use.
pub struct Data(usize, rgctx_release);

impl Data {
    pub fn new(pointer: *mut c_void, release: rgctx_release) -> Self {
        Self(pointer.expose_provenance(), release)
    }

    pub fn pointer(&self) -> *mut c_void {
        std::ptr::with_exposed_provenance_mut(self.0)
    }
}

impl Drop for Data {
    fn drop(&mut self) {
        self.1.inspect(|release| release(self.pointer()));
    }
}

type Function = extern "C" fn(*mut c_void, *const rgctx_value, usize, *mut rgctx_reply) -> c_int;

fn closure(call: Call<'_>, function: Function, data: Data) -> Closure {
    Closure::new(call, move |call, arguments, result| {
        let values =
            arguments.iter().map(|&argument| Dynamic::load(call, argument)).collect::<Step<Vec<_>>>()?;
        let mut values: Vec<_> = values.into_iter().map(rgctx_value::from).collect();
        let mut reply = rgctx_reply(Dynamic::Null);
        let status = call.in_host(|| function(data.pointer(), values.as_ptr(), values.len(), &mut reply));
        // SAFETY: the library made these values.
        values.iter_mut().for_each(|value| unsafe { rgctx_value_clear(Some(value)) });
        if status != rgctx_status::Ok as c_int {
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
pub extern "C" fn rgctx_method_bind(
    method: Option<&rgctx_method>,
    callback: rgctx_callback,
    data: *mut c_void,
    release: rgctx_release,
) -> rgctx_status {
    let data = Data::new(data, release);
    guard(|| {
        let (method, function) = (&required(method)?.0.0, required(callback)?);
        Ok(method.enter(|call, method| call.bind_internal_call(method, closure(call, function, data)))?)
    })
}

/// A new delegate of this type, which calls a function.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_delegate_new(
    ty: Option<&rgctx_type>,
    callback: rgctx_callback,
    data: *mut c_void,
    release: rgctx_release,
    object: Option<&mut MaybeUninit<*mut rgctx_object>>,
) -> rgctx_status {
    let data = Data::new(data, release);
    guard(|| {
        let (ty, function) = (&required(ty)?.0.0, required(callback)?);
        let made = ty.enter(|call, ty| {
            delegate_invoke(ty)?;
            call.new_delegate(ty, closure(call, function, data))
        })?;
        give(object, rgctx_object(made))
    })
}
