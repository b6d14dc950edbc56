//! The thread's copies of `errno`, which the runtime's own system calls leave alone.

use std::cell::Cell;

use crate::abi::thread::ErrorCodes;

thread_local! {
    /// That of the last platform invoke which asked for it.
    static LAST_ERROR: Cell<i32> = const { Cell::new(0) };
    /// `errno` as managed code sees it. C gets this for each call, and leaves its own here.
    static SYSTEM_ERROR: Cell<i32> = const { Cell::new(0) };
}

pub fn get() -> i32 {
    LAST_ERROR.get()
}

pub fn set(error: i32) {
    LAST_ERROR.set(error);
}

pub fn system() -> i32 {
    SYSTEM_ERROR.get()
}

pub fn set_system(error: i32) {
    SYSTEM_ERROR.set(error);
}

/// Makes a call of C, with the `errno` that managed code sees.
#[inline]
pub fn shared_with<R>(call: impl FnOnce() -> R) -> R {
    // SAFETY: the address is that of this thread's `errno`.
    let errno = unsafe { &*libc::__errno_location().cast::<Cell<i32>>() };
    errno.set(system());
    let result = call();
    set_system(errno.get());
    result
}

/// For compiled code, which does the same.
pub(super) fn addresses() -> ErrorCodes {
    // SAFETY: this only asks for an address.
    let real = unsafe { libc::__errno_location() }.expose_provenance();
    ErrorCodes { real, managed: SYSTEM_ERROR.with(Cell::as_ptr).expose_provenance() }
}
