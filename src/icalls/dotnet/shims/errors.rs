//! `errno`, which the library reads by a call of its own, when the compiler or the collector may have run.

use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::last_error;
use crate::vm::Thread;

pub const BINDINGS: &[Class] = bindings! {
    "System.Runtime.InteropServices.Marshal" {
        "GetLastPInvokeError()" => |_: &Thread| last_error::get(),
        "SetLastPInvokeError(int32)" => |_: &Thread, error: i32| last_error::set(error),
    }
    "libSystem.Native" {
        "SystemNative_GetErrNo" => |_: &Thread| last_error::system(),
        "SystemNative_SetErrNo" => |_: &Thread, error: i32| last_error::set_system(error),
    }
    "QCall" {
        // No error of Windows has a text here, so the library shows its number.
        "FormatMessageW" => |_: &Thread| 0i32,
    }
};
