//! Clocks. Time zones need none of the runtime's help: the library reads their files.

use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::time::{file_time, since_boot, ticks};
use crate::vm::Thread;

pub const BINDINGS: &[Class] = bindings! {
    "System.DateTime" {
        "GetSystemTimeAsFileTime()" => |_: &Thread| file_time(),
    }
    "System.Diagnostics.Stopwatch" {
        "GetTimestamp()" => |_: &Thread| ticks(since_boot()),
    }
    "System.Threading.Timer" {
        "GetTimeMonotonic()" => |_: &Thread| ticks(since_boot()),
    }
    "System.Environment" {
        "get_TickCount()" => |_: &Thread| since_boot().as_millis() as i32,
    }
};
