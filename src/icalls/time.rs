//! Clocks. Time zones need none of the runtime's help: the library reads their files.

use std::time::{Duration, SystemTime};

use super::{Class, bindings};
use crate::vm::Thread;

pub const BINDINGS: &[Class] = bindings! {
    "System.DateTime" {
        "GetSystemTimeAsFileTime()" => file_time,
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

/// A time in units of 100 ns.
pub(super) fn ticks(time: Duration) -> i64 {
    (time.as_nanos() / 100) as i64
}

/// The ticks since the year 1601.
pub(super) fn file_time(_: &Thread) -> i64 {
    const UNIX_EPOCH: i64 = 116_444_736_000_000_000;
    let since_epoch = SystemTime::UNIX_EPOCH.elapsed();
    UNIX_EPOCH + since_epoch.map_or_else(|before| -ticks(before.duration()), ticks)
}

fn since_boot() -> Duration {
    clock(libc::CLOCK_MONOTONIC)
}

pub(super) fn clock(id: libc::clockid_t) -> Duration {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the call only writes to `time`.
    unsafe { libc::clock_gettime(id, &mut time) };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}
