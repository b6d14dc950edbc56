//! The thread's copy of `errno`, which the runtime's own system calls leave alone.

use std::cell::Cell;

use crate::icalls::{Class, bindings};
use crate::vm::Thread;

pub const BINDINGS: &[Class] = bindings! {
    "System.Runtime.InteropServices.Marshal" {
        "GetLastWin32Error()" => |_: &Thread| LAST_ERROR.get(),
        "SetLastWin32Error(int32)" => |_: &Thread, error: i32| set(error),
    }
};

thread_local! {
    static LAST_ERROR: Cell<i32> = const { Cell::new(0) };
}

pub fn set(error: i32) {
    LAST_ERROR.set(error);
}
