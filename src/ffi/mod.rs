//! The C interface. `scripts/generate-header` makes include/rgctx.h from these files, comments included.
//!
//! A pointer from C arrives as an `Option` of a reference or a box, so a null one is an error and most of the
//! code is safe. No panic leaves a function.

#![allow(non_camel_case_types, reason = "these are the names that C sees")]

mod callbacks;
mod members;
mod objects;
mod runtime;
mod status;
mod value;

use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;

use status::Fault;

/// UTF-8 that ends in NUL. The library keeps no pointer to it.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct rgctx_text(*const c_char);

impl rgctx_text {
    fn get(&self) -> Result<&str, Fault> {
        // SAFETY: only C makes one of these, and the header says what it must point to.
        let text = (!self.0.is_null()).then(|| unsafe { CStr::from_ptr(self.0) });
        text.and_then(|text| text.to_str().ok()).ok_or(Fault::Argument("A string is null, or is not UTF-8."))
    }
}

fn required<T>(pointer: Option<T>) -> Result<T, Fault> {
    pointer.ok_or(Fault::Argument("A pointer is null."))
}

/// Hands C a new handle.
fn give<T>(to: Option<&mut MaybeUninit<*mut T>>, handle: T) -> Result<(), Fault> {
    required(to)?.write(Box::into_raw(Box::new(handle)));
    Ok(())
}

/// # Safety
/// Unless it is null, the pointer is to `count` items.
unsafe fn slice<'a, T>(start: *const T, count: usize) -> Result<&'a [T], Fault> {
    // SAFETY: the caller's promise.
    let items = (!start.is_null()).then(|| unsafe { std::slice::from_raw_parts(start, count) });
    required(items.or((count == 0).then_some(&[])))
}
