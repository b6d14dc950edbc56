//! The thread's copy of `errno`, which the runtime's own system calls leave alone.

use std::cell::Cell;

thread_local! {
    static LAST_ERROR: Cell<i32> = const { Cell::new(0) };
}

pub fn get() -> i32 {
    LAST_ERROR.get()
}

pub fn set(error: i32) {
    LAST_ERROR.set(error);
}
