//! Clocks.

use std::time::{Duration, SystemTime};

use rustix::time::{ClockId, clock_gettime};

/// A time in units of 100 ns.
pub fn ticks(time: Duration) -> i64 {
    (time.as_nanos() / 100) as i64
}

/// The ticks since the year 1601.
pub fn file_time() -> i64 {
    const UNIX_EPOCH: i64 = 116_444_736_000_000_000;
    let since_epoch = SystemTime::UNIX_EPOCH.elapsed();
    UNIX_EPOCH + since_epoch.map_or_else(|before| -ticks(before.duration()), ticks)
}

pub fn since_boot() -> Duration {
    clock(ClockId::Monotonic)
}

pub fn clock(id: ClockId) -> Duration {
    Duration::try_from(clock_gettime(id)).unwrap_or_default()
}
