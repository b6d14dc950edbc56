//! `GC` and `GCSettings`. The library knows three generations: an object that has survived a collection is in the last.

use std::sync::atomic::AtomicI32;
use std::sync::atomic::Ordering::Relaxed;

use super::arguments::OnStack;
use super::memory_info;
use crate::gc::{Mutator, RegionEnd};
use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::gc;
use crate::vm::{Fault, Object, Thread, holding_nothing};

pub const BINDINGS: &[Class] = bindings! {
    "System.GC" {
        "GetMaxGeneration()" => |_: &Thread| OLD,
        "GetGenerationInternal(object)" => |thread: &Thread, object: Object| if thread.vm.heap.is_old(object.0) { OLD } else { 0 },
        "GetGenerationSize(int32)" => |thread: &Thread, generation: i32| {
            if generation == OLD { thread.vm.heap.statistics().last().old_after as u64 } else { 0 }
        },
        "_CollectionCount(int32, int32)" => gc::collection_count,
        "GetAllocatedBytesForCurrentThread()" => |thread: &Thread| thread.mutator.bytes_allocated(),
        "GetTotalAllocatedBytesApproximate()" => allocated,
        "GetMemoryInfo(GCMemoryInfoData, int32)" => memory_info::fill,
        "SuppressFinalizeInternal(object)" => |thread: &Thread, object: Object| thread.vm.heap.suppress_finalizer(object.0),
        "GetSegmentSize()" => |_: &Thread| memory_info::physical_memory(),
        "_GetTotalPauseDuration()" => |thread: &Thread| memory_info::ticks(thread.vm.heap.statistics().total_pause),
        "GetLastGCPercentTimeInGC()" => |thread: &Thread| (thread.vm.heap.statistics().last().paused_share * 100.0) as i32,
        // The collector gives no notice of a full collection.
        "_RegisterForFullGCNotification(int32, int32)" => |_: &Thread| false,
        "_CancelFullGCNotification()" => |_: &Thread| false,
    }
    "System.Runtime.GCSettings" {
        "get_IsServerGC()" => |_: &Thread| false,
        "GetGCLatencyMode()" => gc::latency,
        "SetGCLatencyMode(GCLatencyMode)" => set_latency,
        "GetLOHCompactionMode()" => |thread: &Thread| thread.vm.state::<Compaction>().0.load(Relaxed),
        "SetLOHCompactionMode(GCLargeObjectHeapCompactionMode)" => |thread: &Thread, mode: i32| {
            thread.vm.state::<Compaction>().0.store(mode, Relaxed);
        },
    }
    // The collector finds the references on a stack without being told of them.
    "System.Runtime.GCFrameRegistration" {
        "RegisterForGCReporting(GCFrameRegistration*)" => |_: &Thread| (),
        "UnregisterForGCReporting(GCFrameRegistration*)" => |_: &Thread| (),
    }
    "QCall" {
        "GCInterface_Collect" => collect,
        "GCInterface_GetTotalMemory" => in_use,
        "GCInterface_GetTotalAllocatedBytesPrecise" => allocated,
        "GCInterface_WaitForPendingFinalizers" => |thread: &Thread| thread.vm.finalizer.wait(thread),
        "GCInterface_ReRegisterForFinalize" => |thread: &Thread, object: OnStack| {
            object.object(thread).map(|object| thread.vm.heap.register_finalizer(object.0))
        },
        "GCInterface_AddMemoryPressure" => gc::add_pressure,
        "GCInterface_RemoveMemoryPressure" => gc::remove_pressure,
        "GCInterface_RefreshMemoryLimit" => |_: &Thread| 0i32,
        "GCInterface_EnumerateConfigurationValues" => |_: &Thread| (),
        "GCInterface_StartNoGCRegion" => start_region,
        "GCInterface_EndNoGCRegion" => end_region,
        "GCInterface_EnableNoGCRegionCallback" => |thread: &Thread| {
            Err::<i32, _>(thread.throw(Fault::PlatformNotSupported, "rgctx does not support RegisterNoGCRegionCallback."))
        },
        "GCInterface_WaitForFullGCApproach" => |_: &Thread| NOT_APPLICABLE,
        "GCInterface_WaitForFullGCComplete" => |_: &Thread| NOT_APPLICABLE,
    }
};

pub const OLD: i32 = 2;

// The library's numbers for how a request went.
const SUCCEEDED: i32 = 0;
const NOT_ENOUGH_MEMORY: i32 = 1;
const IN_PROGRESS: i32 = 3;
const NOT_IN_PROGRESS: i32 = 1;
const INDUCED: i32 = 2;
const EXCEEDED: i32 = 3;
const NOT_APPLICABLE: i32 = 4;

/// What the program has set for large objects, and may read back. They never move.
struct Compaction(AtomicI32);

impl Default for Compaction {
    fn default() -> Self {
        const NEVER: i32 = 1;
        Self(AtomicI32::new(NEVER))
    }
}

/// A generation of -1 means all.
fn collect(thread: &Thread, generation: i32, modes: i32) {
    const NON_BLOCKING: i32 = 1;
    const OPTIMIZED: i32 = 4;
    let is_full = generation != 0;
    if is_full && modes & OPTIMIZED != 0 && !thread.vm.heap.is_cycle_worthwhile() {
        return;
    }
    if is_full && modes & NON_BLOCKING != 0 {
        // SAFETY: this has no object.
        unsafe { holding_nothing(thread, || thread.collect_with(Mutator::collect_gently)) }
    } else {
        // SAFETY: this has no object.
        unsafe { gc::collect(thread, is_full) }
    }
}

/// The library has checked the mode. The result says whether it is refused.
fn set_latency(thread: &Thread, mode: i32) -> i32 {
    let latency = gc::latency_of(mode).filter(|_| !thread.vm.heap.is_in_region());
    if let Some(latency) = latency {
        thread.vm.heap.set_latency(latency);
    }
    i32::from(latency.is_none())
}

fn start_region(thread: &Thread, size: u64, _: i32, _: i64, forbids_collection: i32) -> i32 {
    match thread.collect_with(|mutator| mutator.begin_region(gc::clamped(size), forbids_collection == 0)) {
        Some(true) => SUCCEEDED,
        Some(false) => NOT_ENOUGH_MEMORY,
        None => IN_PROGRESS,
    }
}

fn end_region(thread: &Thread) -> i32 {
    match thread.vm.heap.end_region() {
        Some(RegionEnd::Intact) => SUCCEEDED,
        Some(RegionEnd::Collected) => INDUCED,
        Some(RegionEnd::Exceeded) => EXCEEDED,
        None => NOT_IN_PROGRESS,
    }
}

fn in_use(thread: &Thread) -> u64 {
    thread.vm.heap.statistics().bytes_in_use as u64
}

fn allocated(thread: &Thread) -> u64 {
    thread.vm.heap.statistics().bytes_allocated
}
