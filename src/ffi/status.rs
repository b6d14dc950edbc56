//! Status codes, and each thread's last error.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::handles::rgctx_object;
use super::pointers::{Fault, give, required, rgctx_text};
use crate::{Error, Exception};

/// How a call ended. Later versions may add codes.
#[derive(Clone, Copy)]
#[repr(C)]
pub enum rgctx_status {
    Ok = 0,
    /// A pointer is null, or a string or a number is not valid.
    InvalidArgument = 1,
    /// An assembly or a type is missing or invalid.
    Load = 2,
    /// A name belongs to no type or member, or to several.
    NotFound = 3,
    /// A value does not fit its managed type.
    Mismatch = 4,
    /// A handle belongs to another runtime.
    WrongRuntime = 5,
    /// A handle's runtime has been freed.
    Dropped = 6,
    /// Managed code threw an exception.
    Exception = 7,
    /// An exception ended a managed thread, and with it the runtime.
    Unhandled = 8,
    /// Managed code called `Environment.Exit`, which ended the runtime.
    Exited = 9,
    Interrupted = 10,
    TimedOut = 11,
    /// From `rgctx_fail`.
    Host = 12,
    /// A defect in rgctx.
    Panic = 13,
}

thread_local! {
    /// The last error, then its description, and its exception's type, message and stack trace.
    static LAST: RefCell<Option<(Error, [CString; 4])>> = const { RefCell::new(None) };
}

fn exception_of(error: &Error) -> Option<&Exception> {
    if let Error::Exception(exception) | Error::Unhandled(exception) = error { Some(exception) } else { None }
}

fn status_of(error: &Error) -> rgctx_status {
    match error {
        Error::Load(_) => rgctx_status::Load,
        Error::NotFound(_) => rgctx_status::NotFound,
        Error::Mismatch(_) | Error::Invalid(_) => rgctx_status::Mismatch,
        Error::WrongRuntime => rgctx_status::WrongRuntime,
        Error::Dropped => rgctx_status::Dropped,
        Error::Exception(_) => rgctx_status::Exception,
        Error::Unhandled(_) => rgctx_status::Unhandled,
        Error::Exited(_) => rgctx_status::Exited,
        Error::Interrupted => rgctx_status::Interrupted,
        Error::TimedOut => rgctx_status::TimedOut,
        Error::Host(_) => rgctx_status::Host,
    }
}

/// The body of every function that returns a status.
pub fn guard(body: impl FnOnce() -> Result<(), Fault>) -> rgctx_status {
    let (status, error) = match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => return rgctx_status::Ok,
        Ok(Err(Fault::Call(error))) => (status_of(&error), error),
        Ok(Err(Fault::Argument(why))) => (rgctx_status::InvalidArgument, Error::Host(why.into())),
        Err(_) => (rgctx_status::Panic, Error::Host("The runtime panicked.".into())),
    };
    let (description, exception) = (error.to_string(), exception_of(&error));
    let [class, message, trace] =
        exception.map_or([""; 3], |e| [e.type_name(), e.message(), e.stack_trace()]);
    let texts = [&description, class, message, trace];
    let texts = texts.map(|text| CString::new(text.replace('\0', " ")).unwrap_or_default());
    // A thread that is exiting has nowhere to keep it.
    drop(LAST.try_with(|last| last.replace(Some((error, texts)))));
    status
}

fn with_last<R>(read: impl FnOnce(&Error, &[CString; 4]) -> Option<R>) -> Option<R> {
    LAST.try_with(|last| last.borrow().as_ref().and_then(|(error, texts)| read(error, texts))).ok()?
}

pub fn last_error() -> Option<Error> {
    with_last(|error, _| Some(error.clone()))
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
