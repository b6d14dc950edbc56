//! Signals, which are the host's.

use crate::icalls::binding::{Class, bindings};
use crate::vm::Thread;

pub const BINDINGS: &[Class] = bindings! {
    "libSystem.Native" {
        "SystemNative_InitializeTerminalAndSignalHandling" => |_: &Thread| 1i32,
        "SystemNative_SetTerminalInvalidationHandler" => |_: &Thread| (),
    }
};
