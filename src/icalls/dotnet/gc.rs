//! `GC` and `GCSettings`. The library knows three generations: an object that has survived a collection is in the last.

use std::sync::atomic::AtomicI32;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;

use super::arguments::OnStack;
use crate::icalls::binding::{Class, bindings};
use crate::loader::dotnet::GCMemoryInfoData as Info;
use crate::vm::{Fault, Object, Result, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "System.GC" {
        "GetMaxGeneration()" => |_: &Thread| OLD,
        "GetGenerationInternal(object)" => |thread: &Thread, object: Object| if thread.vm.heap.is_old(object.0) { OLD } else { 0 },
        "GetGenerationSize(int32)" => |thread: &Thread, generation: i32| if generation == OLD { in_use(thread) } else { 0 },
        "_CollectionCount(int32, int32)" => collection_count,
        "GetAllocatedBytesForCurrentThread()" => |thread: &Thread| thread.mutator.bytes_allocated(),
        "GetTotalAllocatedBytesApproximate()" => allocated,
        "GetMemoryInfo(GCMemoryInfoData, int32)" => memory_info,
        "SuppressFinalizeInternal(object)" => |thread: &Thread, object: Object| thread.vm.heap.suppress_finalizer(object.0),
        "GetSegmentSize()" => |_: &Thread| physical_memory(),
        "_GetTotalPauseDuration()" => |thread: &Thread| (thread.vm.heap.paused().as_nanos() / 100) as i64,
        // The collector keeps no record of a single collection, and gives no notice of a full one.
        "GetLastGCPercentTimeInGC()" => |_: &Thread| 0i32,
        "_RegisterForFullGCNotification(int32, int32)" => |_: &Thread| false,
        "_CancelFullGCNotification()" => |_: &Thread| false,
    }
    "System.Runtime.GCSettings" {
        "get_IsServerGC()" => |_: &Thread| false,
        "GetGCLatencyMode()" => |thread: &Thread| {
            if is_in_region(thread) { NO_GC_REGION } else { thread.vm.state::<Settings>().latency.load(Relaxed) }
        },
        "SetGCLatencyMode(GCLatencyMode)" => |thread: &Thread, mode: i32| {
            let is_refused = is_in_region(thread);
            if !is_refused {
                thread.vm.state::<Settings>().latency.store(mode, Relaxed);
            }
            i32::from(is_refused)
        },
        "GetLOHCompactionMode()" => |thread: &Thread| thread.vm.state::<Settings>().compaction.load(Relaxed),
        "SetLOHCompactionMode(GCLargeObjectHeapCompactionMode)" => |thread: &Thread, mode: i32| {
            thread.vm.state::<Settings>().compaction.store(mode, Relaxed);
        },
    }
    // The collector finds the references on a stack without being told of them.
    "System.Runtime.GCFrameRegistration" {
        "RegisterForGCReporting(GCFrameRegistration*)" => |_: &Thread| (),
        "UnregisterForGCReporting(GCFrameRegistration*)" => |_: &Thread| (),
    }
    "QCall" {
        // -1 means all.
        "GCInterface_Collect" => |thread: &Thread, generation: i32| thread.collect(generation != 0),
        "GCInterface_GetTotalMemory" => in_use,
        "GCInterface_GetTotalAllocatedBytesPrecise" => allocated,
        "GCInterface_WaitForPendingFinalizers" => |thread: &Thread| thread.vm.finalizer.wait(thread),
        "GCInterface_ReRegisterForFinalize" => |thread: &Thread, object: OnStack| {
            object.object(thread).map(|object| thread.vm.heap.register_finalizer(object.0))
        },
        // Only the heap's own growth decides when to collect.
        "GCInterface_AddMemoryPressure" => |_: &Thread| (),
        "GCInterface_RemoveMemoryPressure" => |_: &Thread| (),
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

const OLD: i32 = 2;
const NO_GC_REGION: i32 = 4;

// The library's numbers for why a request is declined.
const NOT_ENOUGH_MEMORY: i32 = 1;
const IN_PROGRESS: i32 = 3;
const NOT_IN_PROGRESS: i32 = 1;
const INDUCED: i32 = 2;
const EXCEEDED: i32 = 3;
const NOT_APPLICABLE: i32 = 4;

/// What the program has set, and may read back. The collector has one way to work.
struct Settings {
    latency: AtomicI32,
    compaction: AtomicI32,
    region: Mutex<Option<Region>>,
}

/// A stretch of the program for which no collection is wanted.
#[derive(Clone, Copy)]
struct Region {
    /// How many there had been at its start.
    collections: i32,
    /// The total of allocated bytes at which it has used what it asked for.
    end: u64,
}

impl Region {
    fn is_intact(self, thread: &Thread) -> bool {
        self.collections == collection_count(thread, 0) || thread.vm.heap.is_stressed()
    }
}

fn is_in_region(thread: &Thread) -> bool {
    let region = *thread.vm.state::<Settings>().region.lock();
    region.is_some_and(|region| region.is_intact(thread))
}

fn start_region(thread: &Thread, size: u64) -> i32 {
    if is_in_region(thread) {
        return IN_PROGRESS;
    }
    if size > physical_memory() || !thread.vm.heap.postpone_collection(size as usize) {
        return NOT_ENOUGH_MEMORY;
    }
    let region = Region { collections: collection_count(thread, 0), end: allocated(thread) + size };
    *thread.vm.state::<Settings>().region.lock() = Some(region);
    0
}

fn end_region(thread: &Thread) -> i32 {
    let region = thread.vm.state::<Settings>().region.lock().take();
    match region {
        None => NOT_IN_PROGRESS,
        Some(region) if region.is_intact(thread) => 0,
        Some(region) if allocated(thread) > region.end => EXCEEDED,
        Some(_) => INDUCED,
    }
}

impl Default for Settings {
    fn default() -> Self {
        const INTERACTIVE: i32 = 1;
        const NEVER_COMPACT: i32 = 1;
        Self {
            latency: AtomicI32::new(INTERACTIVE),
            compaction: AtomicI32::new(NEVER_COMPACT),
            region: Mutex::new(None),
        }
    }
}

fn in_use(thread: &Thread) -> u64 {
    thread.vm.heap.statistics().bytes_in_use as u64
}

fn allocated(thread: &Thread) -> u64 {
    thread.vm.heap.statistics().bytes_allocated
}

fn collection_count(thread: &Thread, generation: i32) -> i32 {
    let statistics = thread.vm.heap.statistics();
    match generation {
        0 => (statistics.minor_collections + statistics.full_collections) as i32,
        1..=OLD => statistics.full_collections as i32,
        _ => 0,
    }
}

#[allow(clippy::useless_conversion, reason = "the fields are narrower on x86")]
fn memory() -> (u64, u64) {
    let system = rustix::system::sysinfo();
    let bytes = |units| u64::from(units) * u64::from(system.mem_unit);
    (bytes(system.totalram), bytes(system.totalram) - bytes(system.freeram))
}

fn physical_memory() -> u64 {
    memory().0
}

/// The library's pools shrink when the load comes near the threshold.
fn memory_info(thread: &Thread, info: Object) -> Result<()> {
    let (heap, statistics) = (&thread.vm.heap, thread.vm.heap.statistics());
    let (available, load) = match heap.limit() {
        Some(limit) => (limit as u64, statistics.bytes_in_use as u64),
        // Most of what the system calls used may be caches of files.
        None => (physical_memory(), (statistics.bytes_mapped as u64).min(memory().1)),
    };
    for (field, bytes) in [
        (Info::_totalAvailableMemoryBytes, available),
        (Info::_highMemoryLoadThresholdBytes, available / 10 * 9),
        (Info::_memoryLoadBytes, load),
        (Info::_heapSizeBytes, statistics.bytes_in_use as u64),
        (Info::_totalCommittedBytes, statistics.bytes_mapped as u64),
        (Info::_fragmentedBytes, 0),
        (Info::_index, statistics.minor_collections + statistics.full_collections),
    ] {
        info.set(thread, field, bytes)?;
    }
    info.set(thread, Info::_generation, if statistics.full_collections == 0 { 0 } else { OLD })
}
