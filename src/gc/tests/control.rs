//! Regions without collections, pressure, modes, and work in idle time.

use std::time::Duration;

use super::*;
use crate::gc::collection::Cause;
use crate::gc::{KIB, Latency, MIB, RegionEnd};

impl Rig {
    /// Allocates that much garbage, and counts the collections that this takes.
    fn collections_for(&self, bytes: usize) -> u64 {
        let before = self.heap.statistics().collections();
        (0..bytes / KIB).for_each(|_| _ = self.allocate(self.types.bytes, KIB - ELEMENTS as usize));
        self.heap.statistics().collections() - before
    }

    /// Makes that much old garbage, which only a cycle can find.
    fn make_old_garbage(&self, bytes: usize) {
        let hold = |_| self.handle(HandleKind::Strong, self.allocate(self.types.references, KIB / WORD));
        let handles: Vec<_> = (0..bytes / KIB).map(hold).collect();
        self.mutator.collect(false);
        handles.into_iter().for_each(|handle| self.heap.free_handle(handle));
    }
}

#[test]
fn a_region_has_no_collection_until_it_is_exceeded_or_asked_for_one() {
    for config in [NORMAL, STRESS] {
        let rig = Rig::new(config);
        assert_eq!(rig.heap.end_region(), None);
        assert_eq!(rig.mutator.begin_region(20 * MIB, true), Some(true));
        assert_eq!(rig.mutator.begin_region(MIB, true), None);
        assert_eq!(rig.collections_for(20 * MIB), 0);
        assert_eq!(rig.heap.end_region(), Some(RegionEnd::Intact));

        rig.mutator.begin_region(MIB, true);
        assert!(rig.collections_for(2 * MIB) > 0 && !rig.heap.is_in_region());
        assert_eq!(rig.heap.end_region(), Some(RegionEnd::Exceeded));

        rig.mutator.begin_region(MIB, true);
        rig.mutator.collect(false);
        assert_eq!(rig.heap.end_region(), Some(RegionEnd::Collected));
    }
}

#[test]
fn a_collection_that_was_due_before_a_region_began_gives_way_to_it() {
    let rig = Rig::new(NORMAL);
    let seen = rig.heap.collections();
    assert_eq!(rig.mutator.begin_region(MIB, true), Some(true));
    for cause in [Cause::Allocation(seen), Cause::Idle, Cause::Housekeeping] {
        rig.mutator.blocking(|| rig.heap.collect(cause));
    }
    assert_eq!((rig.heap.collections(), rig.heap.end_region()), (seen, Some(RegionEnd::Intact)));
}

#[test]
fn pressure_that_is_removed_again_brings_no_collection() {
    let rig = Rig::new(NORMAL);
    for _ in 0..1000 {
        rig.mutator.add_pressure(MIB);
        rig.heap.remove_pressure(MIB);
    }
    assert_eq!(rig.heap.statistics().full_collections, 0);
}

#[test]
fn a_region_that_the_heap_has_no_room_for_does_not_begin() {
    let rig = Rig::new(HeapConfig { max_bytes: Some(16 * MIB), ..NORMAL });
    assert_eq!(rig.mutator.begin_region(16 * MIB, true), Some(false));
    assert_eq!(Rig::new(NORMAL).mutator.begin_region(usize::MAX, true), Some(false));
    assert!(!rig.heap.is_in_region());
}

#[test]
fn pressure_counts_as_allocation() {
    let rig = Rig::new(NORMAL);
    let watch = rig.handle(HandleKind::Weak, rig.node());
    rig.mutator.add_pressure(MIB);
    rig.heap.remove_pressure(MIB);
    assert!(rig.is_set(watch));
    rig.mutator.add_pressure(8 * MIB);
    assert!(!rig.is_set(watch));
}

#[test]
fn the_mode_decides_how_often_and_how_the_heap_is_collected() {
    let rig = Rig::new(NORMAL);
    let usual = rig.collections_for(64 * MIB);
    rig.heap.set_latency(Latency::Batch);
    assert!(rig.collections_for(64 * MIB) <= usual / 4);

    let rig = Rig::new(NORMAL);
    rig.heap.set_latency(Latency::Low);
    rig.make_old_garbage(32 * MIB);
    assert_eq!(rig.heap.statistics().full_collections, 0);
    rig.heap.set_latency(Latency::Interactive);
    rig.collections_for(16 * MIB);
    assert_ne!(rig.heap.statistics().full_collections, 0);
}

#[test]
fn idle_time_is_used_until_no_work_is_left() {
    let rig = Rig::new(NORMAL);
    assert!(!rig.mutator.collect_for(Duration::MAX));
    assert_eq!(rig.heap.statistics().collections(), 0);

    rig.make_old_garbage(6 * MIB);
    assert!(rig.mutator.collect_for(Duration::ZERO));
    assert_eq!(rig.heap.statistics().full_collections, 0);
    assert!(!rig.mutator.collect_for(Duration::MAX));
    assert_eq!((rig.heap.statistics().full_collections, rig.heap.statistics().bytes_alive), (1, 0));
}
