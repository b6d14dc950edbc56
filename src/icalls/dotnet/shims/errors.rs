//! `errno`, which the library reads by a call of its own, when the compiler or the collector may have run.

use std::io;

use super::native;
use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::io::errors::errno_of;
use crate::vm::{Result, Thread, last_error};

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

/// The `Error` of the functions that return one, when there is none.
pub const SUCCESS: i32 = 0;

/// The result of a function that fails with -1 and `errno`.
pub fn reported<T: From<i8>>(result: io::Result<T>) -> T {
    result.unwrap_or_else(|error| {
        last_error::set_system(errno_of(&error));
        T::from(-1)
    })
}

/// The result of a function that returns an `Error`.
pub fn returned(thread: &Thread, result: io::Result<()>) -> Result<i32> {
    match result {
        Ok(()) => Ok(SUCCESS),
        Err(error) => {
            last_error::set_system(errno_of(&error));
            native::ConvertErrorPlatformToPal(thread, errno_of(&error))
        }
    }
}
