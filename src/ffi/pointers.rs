//! The pointers that C passes, and the faults that they can have.

use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;

use crate::Error;

pub enum Fault {
    Argument(&'static str),
    /// The same, with a text that was made for it.
    Text(String),
    Call(Error),
}

impl Fault {
    pub fn into_error(self) -> Error {
        match self {
            Fault::Argument(why) => Error::Host(why.into()),
            Fault::Text(why) => Error::Host(why),
            Fault::Call(error) => error,
        }
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Fault::Call(error)
    }
}

/// UTF-8 that ends in NUL. The library keeps no pointer to it.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct rgctx_text(*const c_char);

impl rgctx_text {
    /// # Safety
    /// Unless it is null, the pointer is to bytes that end in NUL, and they stay while the result is used.
    pub unsafe fn new(start: *const c_char) -> Self {
        Self(start)
    }

    pub fn get(&self) -> Result<&str, Fault> {
        let invalid = Fault::Argument("A string is null, or is not UTF-8.");
        if self.0.is_null() {
            return Err(invalid);
        }
        // SAFETY: whoever made this has promised it: C by the header, and Rust by `new`.
        unsafe { CStr::from_ptr(self.0) }.to_str().map_err(|_| invalid)
    }
}

pub fn required<T>(pointer: Option<T>) -> Result<T, Fault> {
    pointer.ok_or(Fault::Argument("A pointer is null."))
}

/// Hands C a new handle.
pub fn give<T>(to: Option<&mut MaybeUninit<*mut T>>, handle: T) -> Result<(), Fault> {
    required(to)?.write(Box::into_raw(Box::new(handle)));
    Ok(())
}

/// The same, or null.
pub fn give_if_any<T>(to: Option<&mut MaybeUninit<*mut T>>, handle: Option<T>) -> Result<(), Fault> {
    required(to)?.write(handle.map_or(std::ptr::null_mut(), |handle| Box::into_raw(Box::new(handle))));
    Ok(())
}

/// # Safety
/// Unless it is null, the pointer is to `count` items.
pub unsafe fn slice<'a, T>(start: *const T, count: usize) -> Result<&'a [T], Fault> {
    if count == 0 {
        return Ok(&[]);
    }
    let start = required(std::ptr::NonNull::new(start.cast_mut()))?;
    // SAFETY: the caller's promise.
    Ok(unsafe { std::slice::from_raw_parts(start.as_ptr(), count) })
}
