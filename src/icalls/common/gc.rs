//! What `GC` and `GCSettings` ask of the collector.

use crate::gc::Latency;
use crate::vm::{Thread, holding_nothing};

/// `GCLatencyMode`, but for the last, which is that of a region without collections.
const LATENCIES: [Latency; 4] = [Latency::Batch, Latency::Interactive, Latency::Low, Latency::Sustained];
const NO_GC_REGION: i32 = LATENCIES.len() as i32;

/// Collects the young objects, or all.
///
/// # Safety
/// The caller is a helper that has no object.
pub unsafe fn collect(thread: &Thread, full: bool) {
    // SAFETY: the caller's promise.
    unsafe { holding_nothing(thread, || thread.collect(full)) }
}

/// A full collection counts for generations 1 and 2.
pub fn collection_count(thread: &Thread, generation: i32) -> i32 {
    let statistics = thread.vm.heap.statistics();
    match generation {
        0 => statistics.collections() as i32,
        1 | 2 => statistics.full_collections as i32,
        _ => 0,
    }
}

pub fn clamped(bytes: u64) -> usize {
    usize::try_from(bytes).unwrap_or(usize::MAX)
}

pub fn add_pressure(thread: &Thread, bytes: u64) {
    thread.collect_with(|mutator| mutator.add_pressure(clamped(bytes)));
}

pub fn remove_pressure(thread: &Thread, bytes: u64) {
    thread.vm.heap.remove_pressure(clamped(bytes));
}

pub fn latency(thread: &Thread) -> i32 {
    let heap = &thread.vm.heap;
    let mode =
        LATENCIES.iter().position(|&latency| latency == heap.latency()).filter(|_| !heap.is_in_region());
    mode.map_or(NO_GC_REGION, |mode| mode as i32)
}

pub fn latency_of(mode: i32) -> Option<Latency> {
    LATENCIES.get(usize::try_from(mode).ok()?).copied()
}
