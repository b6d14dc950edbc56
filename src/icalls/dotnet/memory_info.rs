//! `GC.GetGCMemoryInfo`: the record of one collection, and the load that makes the library's pools shrink.

use std::time::Duration;

use super::gc::OLD;
use crate::gc::Record;
use crate::loader::dotnet::GCMemoryInfoData as Info;
use crate::vm::{Object, Result, Thread};

// `GCKind`
const EPHEMERAL: i32 = 1;
const FULL_BLOCKING: i32 = 2;
const BACKGROUND: i32 = 3;

/// A `TimeSpan`.
pub fn ticks(duration: Duration) -> i64 {
    (duration.as_nanos() / 100) as i64
}

#[allow(clippy::useless_conversion, reason = "the fields are narrower on x86")]
fn memory() -> (u64, u64) {
    let system = rustix::system::sysinfo();
    let bytes = |units| u64::from(units) * u64::from(system.mem_unit);
    (bytes(system.totalram), bytes(system.totalram) - bytes(system.freeram))
}

pub fn physical_memory() -> u64 {
    memory().0
}

pub fn fill(thread: &Thread, info: Object, kind: i32) -> Result<()> {
    let statistics = thread.vm.heap.statistics();
    let (available, load) = match thread.vm.heap.limit() {
        Some(limit) => (limit as u64, statistics.bytes_in_use as u64),
        // Most of what the system calls used may be caches of files.
        None => (physical_memory(), (statistics.bytes_committed as u64).min(memory().1)),
    };
    info.set(thread, Info::_totalAvailableMemoryBytes, available)?;
    info.set(thread, Info::_highMemoryLoadThresholdBytes, available / 10 * 9)?;
    info.set(thread, Info::_memoryLoadBytes, load)?;
    let record = match kind {
        EPHEMERAL => statistics.last_minor,
        FULL_BLOCKING => statistics.last_blocking,
        BACKGROUND => statistics.last_concurrent,
        _ => statistics.last(),
    };
    describe(thread, info, record)
}

fn describe(thread: &Thread, info: Object, record: Record) -> Result<()> {
    let gaps = record.old_after.saturating_sub(record.alive);
    for (field, count) in [
        (Info::_heapSizeBytes, record.old_after),
        (Info::_totalCommittedBytes, record.committed),
        (Info::_fragmentedBytes, gaps),
        (Info::_promotedBytes, record.survived),
        (Info::_pinnedObjectsCount, record.pinned),
        (Info::_finalizationPendingCount, record.finalizable),
    ] {
        info.set(thread, field, count as u64)?;
    }
    // Each is a size and its gaps before the collection, and then after it.
    let generation = |sizes: [usize; 4]| sizes.map(|size| size as u64);
    info.set(thread, Info::_generationInfo0, generation([record.young_before, 0, 0, 0]))?;
    info.set(
        thread,
        Info::_generationInfo2,
        generation([record.old_before, record.gaps_before, record.old_after, gaps]),
    )?;
    info.set(thread, Info::_pauseDuration0, ticks(record.pauses[0]))?;
    info.set(thread, Info::_pauseDuration1, ticks(record.pauses[1]))?;
    info.set(thread, Info::_pauseTimePercentage, (record.paused_share * 10_000.0) as i32)?;
    info.set(thread, Info::_compacted, u8::from(record.has_moved))?;
    info.set(thread, Info::_concurrent, u8::from(record.is_concurrent))?;
    info.set(thread, Info::_generation, if record.is_full { OLD } else { 0 })?;
    info.set(thread, Info::_index, record.number)
}
