//! Status codes, and each thread's last error.

use std::cell::RefCell;
use std::ffi::{CString, c_char, c_int};
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};

use self::rgctx_status_code::*;
use super::handles::rgctx_object;
use super::pointers::{Fault, give, required, rgctx_text};
use crate::{Error, Exception};

/// How a call ended: an `rgctx_status_code`.
pub type rgctx_status = c_int;

pub(super) const OK: rgctx_status = RGCTX_STATUS_OK as c_int;

/// Later versions may add codes.
/// cbindgen:rename-all=None
#[derive(Clone, Copy)]
#[repr(C)]
pub enum rgctx_status_code {
    RGCTX_STATUS_OK = 0,
    /// A pointer is null, or a string or a number is not valid.
    RGCTX_STATUS_INVALID_ARGUMENT = 1,
    /// An assembly or a type is missing or invalid.
    RGCTX_STATUS_LOAD = 2,
    /// A name belongs to no type or member, or to several.
    RGCTX_STATUS_NOT_FOUND = 3,
    /// A value does not fit its managed type.
    RGCTX_STATUS_MISMATCH = 4,
    /// A handle belongs to another runtime.
    RGCTX_STATUS_WRONG_RUNTIME = 5,
    /// A handle's runtime has been freed.
    RGCTX_STATUS_DROPPED = 6,
    /// Managed code threw an exception.
    RGCTX_STATUS_EXCEPTION = 7,
    /// An exception ended a managed thread, and with it the runtime.
    RGCTX_STATUS_UNHANDLED = 8,
    /// Managed code called `Environment.Exit`, which ended the runtime.
    RGCTX_STATUS_EXITED = 9,
    RGCTX_STATUS_INTERRUPTED = 10,
    RGCTX_STATUS_TIMED_OUT = 11,
    /// From `rgctx_fail`.
    RGCTX_STATUS_HOST = 12,
    /// A defect in rgctx.
    RGCTX_STATUS_PANIC = 13,
    /// A new build of an assembly cannot be applied. The old code runs on.
    RGCTX_STATUS_RELOAD = 14,
}

thread_local! {
    /// The last error, then its description, and its exception's type, message and stack trace.
    static LAST: RefCell<Option<(Error, [CString; 4])>> = const { RefCell::new(None) };
}

fn exception_of(error: &Error) -> Option<&Exception> {
    if let Error::Exception(exception) | Error::Unhandled(exception) = error { Some(exception) } else { None }
}

fn status_of(error: &Error) -> rgctx_status_code {
    match error {
        Error::Load(_) => RGCTX_STATUS_LOAD,
        Error::NotFound(_) => RGCTX_STATUS_NOT_FOUND,
        Error::Mismatch(_) | Error::Invalid(_) => RGCTX_STATUS_MISMATCH,
        Error::WrongRuntime => RGCTX_STATUS_WRONG_RUNTIME,
        Error::Dropped => RGCTX_STATUS_DROPPED,
        Error::Exception(_) => RGCTX_STATUS_EXCEPTION,
        Error::Unhandled(_) => RGCTX_STATUS_UNHANDLED,
        Error::Exited(_) => RGCTX_STATUS_EXITED,
        Error::Interrupted => RGCTX_STATUS_INTERRUPTED,
        Error::TimedOut => RGCTX_STATUS_TIMED_OUT,
        Error::Host(_) => RGCTX_STATUS_HOST,
        Error::Reload(_) => RGCTX_STATUS_RELOAD,
    }
}

/// The body of every function that returns a status.
#[inline(always)]
pub fn guard(body: impl FnOnce() -> Result<(), Fault>) -> rgctx_status {
    let body = AssertUnwindSafe(
        #[inline(always)]
        || match body() {
            Ok(()) => OK,
            Err(fault) => record_fault(fault),
        },
    );
    catch_unwind(body)
        .unwrap_or_else(|_| record_as(RGCTX_STATUS_PANIC, Error::Host("The runtime panicked.".into())))
}

#[cold]
#[inline(never)]
fn record_fault(fault: Fault) -> rgctx_status {
    match fault {
        Fault::Call(error) => record(error),
        other => record_as(RGCTX_STATUS_INVALID_ARGUMENT, other.into_error()),
    }
}

/// Makes this the thread's last error.
pub fn record(error: Error) -> rgctx_status {
    record_as(status_of(&error), error)
}

#[cold]
#[inline(never)]
fn record_as(code: rgctx_status_code, error: Error) -> rgctx_status {
    let (description, exception) = (error.to_string(), exception_of(&error));
    let [class, message, trace] =
        exception.map_or([""; 3], |e| [e.type_name(), e.message(), e.stack_trace()]);
    let texts = [&description, class, message, trace];
    let texts = texts.map(|text| CString::new(text.replace('\0', " ")).unwrap_or_default());
    // A thread that is exiting has nowhere to keep it.
    drop(LAST.try_with(|last| last.replace(Some((error, texts)))));
    code as c_int
}

fn with_last<R>(read: impl FnOnce(&Error, &[CString; 4]) -> Option<R>) -> Option<R> {
    LAST.try_with(|last| last.borrow().as_ref().and_then(|(error, texts)| read(error, texts))).ok()?
}

/// The error of a function of the host's that has failed: the thread's last.
#[cold]
pub fn callback_failure() -> Error {
    with_last(|error, _| Some(error.clone())).unwrap_or_else(|| Error::Host("The callback failed.".into()))
}

fn last_text(index: usize) -> *const c_char {
    with_last(|_, texts| Some(texts[index].as_ptr())).unwrap_or(c"".as_ptr())
}

/// Describes this thread's last error. This text and the three below are never null, and last until its next.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_error_text() -> *const c_char {
    last_text(0)
}

/// The full name of the class of the last error's exception.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_error_exception_type() -> *const c_char {
    last_text(1)
}

/// The message of the last error's exception.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_error_exception_message() -> *const c_char {
    last_text(2)
}

/// The stack trace of the last error's exception.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_error_stack_trace() -> *const c_char {
    last_text(3)
}

/// The object that was thrown, after `RGCTX_STATUS_EXCEPTION`.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_error_exception(object: Option<&mut MaybeUninit<*mut rgctx_object>>) -> rgctx_status {
    let thrown = with_last(|error, _| exception_of(error)?.object().cloned());
    guard(|| give(object, rgctx_object(thrown.ok_or(Fault::Argument("No object was thrown."))?)))
}

/// The exit code, after `RGCTX_STATUS_EXITED`.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_error_exit_code() -> i32 {
    with_last(|error, _| if let Error::Exited(code) = error { Some(*code) } else { None }).unwrap_or(0)
}

/// A status with which a callback throws an `InvalidOperationException`.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_fail(message: rgctx_text) -> rgctx_status {
    guard(|| Err(Error::Host(message.get()?.into()).into()))
}

/// A status with which a callback throws this object.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_throw(exception: Option<&rgctx_object>) -> rgctx_status {
    guard(|| Err(Error::throw(&required(exception)?.0).into()))
}
