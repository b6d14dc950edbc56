//! `GC`, `GCSettings` and `GCHandle`. There are two generations: the objects that have survived a collection, and the rest.

use once_cell::sync::OnceCell;

use crate::gc::{Handle, HandleKind, RegionEnd};
use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::gc;
use crate::vm::{Array, Fault, Object, Result, Root, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "System.GC" {
        "InternalCollect(int32)" => collect,
        "GetMaxGeneration()" => |_: &Thread| OLD,
        "GetGeneration(object)" => |thread: &Thread, object: Object| i32::from(thread.vm.heap.is_old(object.0)),
        "GetCollectionCount(int32)" => gc::collection_count,
        "GetTotalMemory(bool)" => total_memory,
        "GetAllocatedBytesForCurrentThread()" => |thread: &Thread| thread.mutator.bytes_allocated(),
        "RecordPressure(int64)" => |thread: &Thread, bytes: i64| {
            if bytes < 0 { gc::remove_pressure(thread, bytes.unsigned_abs()) } else { gc::add_pressure(thread, bytes as u64) }
        },
        "StartNoGCRegionWorker(int64, bool, int64, bool)" => start_region,
        "EndNoGCRegion()" => end_region,
        "WaitForPendingFinalizers()" => |thread: &Thread| thread.vm.finalizer.wait(thread),
        "_SuppressFinalize(object)" => |thread: &Thread, object: Object| thread.vm.heap.suppress_finalizer(object.0),
        "_ReRegisterForFinalize(object)" => |thread: &Thread, object: Object| {
            thread.vm.heap.register_finalizer(object.0);
        },
        "get_ephemeron_tombstone()" => tombstone,
        "register_ephemeron_array(Ephemeron[])" => register_ephemerons,
    }
    "System.Runtime.GCSettings" {
        "get_LatencyMode()" => gc::latency,
        "set_LatencyMode(GCLatencyMode)" => set_latency,
    }
    "System.Runtime.InteropServices.GCHandle" {
        "GetTarget(int32)" => target,
        "GetTargetHandle(object, int32, GCHandleType)" => set_target,
        "FreeHandle(int32)" => free,
        "GetAddrOfPinnedObject(int32)" => pinned_address,
        "CheckCurrentDomain(int32)" => |_: &Thread, value: u32| handle(value).is_some(),
    }
};

const OLD: i32 = 1;

fn collect(thread: &Thread, generation: i32) {
    // SAFETY: this has no object.
    unsafe { gc::collect(thread, generation >= OLD) }
}

fn total_memory(thread: &Thread, collect_first: bool) -> i64 {
    if collect_first {
        collect(thread, OLD);
    }
    thread.vm.heap.statistics().bytes_in_use as i64
}

fn start_region(thread: &Thread, size: i64, _: bool, large: i64, forbids_collection: bool) -> Result<bool> {
    if size <= 0 {
        return Err(thread.throw(Fault::ArgumentOutOfRange, "totalSize"));
    } else if !(0..=size).contains(&large) {
        return Err(thread.throw(Fault::ArgumentOutOfRange, "lohSize"));
    }
    let has_begun =
        thread.collect_with(|mutator| mutator.begin_region(gc::clamped(size as u64), !forbids_collection));
    has_begun.ok_or_else(|| {
        thread.throw(Fault::InvalidOperation, "A region without collections has already begun.")
    })
}

fn end_region(thread: &Thread) -> Result<()> {
    let message = match thread.vm.heap.end_region() {
        Some(RegionEnd::Intact) => return Ok(()),
        Some(RegionEnd::Collected) => {
            "The program has asked for a collection in a region without collections."
        }
        Some(RegionEnd::Exceeded) => {
            "The region without collections has allocated more than it had asked for."
        }
        None => "No region without collections has begun.",
    };
    Err(thread.throw(Fault::InvalidOperation, message))
}

fn set_latency(thread: &Thread, mode: i32) -> Result<()> {
    let latency = gc::latency_of(mode).ok_or_else(|| thread.throw(Fault::ArgumentOutOfRange, "value"))?;
    if thread.vm.heap.is_in_region() {
        return Err(
            thread.throw(Fault::InvalidOperation, "The mode cannot change in a region without collections.")
        );
    }
    thread.vm.heap.set_latency(latency);
    Ok(())
}

#[derive(Default)]
struct Tombstone(OnceCell<Root>);

/// What replaces a dead key in a `ConditionalWeakTable`.
fn tombstone(thread: &Thread) -> Result<Object<'_>> {
    // Made first, because a thread that waits for the cell would hold up a collection.
    let fresh = thread.new_object(thread.vm.loader.basics().object)?;
    let install = || {
        thread.vm.heap.set_tombstone(fresh.0);
        Root::new(thread, fresh)
    };
    thread.vm.state::<Tombstone>().0.get_or_init(install).get(thread)
}

fn register_ephemerons(thread: &Thread, array: Array) -> Result<()> {
    tombstone(thread)?;
    thread.vm.heap.treat_as_ephemerons(array.vtable());
    Ok(())
}

// A `GCHandle` is the number of a handle, above its `GCHandleType`.
const TYPE_BITS: u32 = 2;
const WEAK: u32 = 0;
const WEAK_TRACKING_RESURRECTION: u32 = 1;
const PINNED: u32 = 3;
/// In place of a type, this asks for a change of target.
const SAME_TYPE: u32 = u32::MAX;

fn handle(value: u32) -> Option<Handle> {
    Handle::from_number(value >> TYPE_BITS)
}

fn target(thread: &Thread, value: u32) -> Option<Object<'_>> {
    Object::of_handle(thread, handle(value)?)
}

fn set_target(thread: &Thread, target: Option<Object>, value: u32, handle_type: u32) -> u32 {
    let (heap, target) = (&thread.vm.heap, target.map(|object| object.0));
    let kind = match handle_type {
        SAME_TYPE => {
            if let Some(handle) = handle(value) {
                heap.set_handle_target(handle, target);
            }
            return value;
        }
        WEAK => HandleKind::Weak,
        WEAK_TRACKING_RESURRECTION => HandleKind::WeakTrackingResurrection,
        PINNED => HandleKind::Pinned,
        _ => HandleKind::Strong,
    };
    heap.new_handle(kind, target).number() << TYPE_BITS | handle_type & PINNED
}

fn free(thread: &Thread, value: u32) {
    if let Some(handle) = handle(value) {
        thread.vm.heap.free_handle(handle);
    }
}

/// Where the target's characters, elements or fields are.
fn pinned_address(thread: &Thread, value: u32) -> isize {
    const NOT_PINNED: isize = -2;
    if value & PINNED != PINNED {
        return NOT_PINNED;
    }
    let Some(object) = target(thread, value) else { return 0 };
    let characters = object.as_str().map(|string| string.chars().as_ptr().expose_provenance());
    let elements = || Some(object.as_array()?.range(0, 0)?.address());
    characters.or_else(elements).unwrap_or(object.value().address()) as isize
}
