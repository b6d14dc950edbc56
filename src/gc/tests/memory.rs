//! Limits, accounting and the return of memory.

use super::*;
use crate::gc::space::POISON;
use crate::gc::{KIB, MIB, Scarcity};

#[test]
fn a_full_heap_refuses_and_then_recovers() {
    for size in [200, 50 * KIB, 3 * MIB] {
        let rig = Rig::new(HeapConfig { max_bytes: Some(16 * MIB), ..NORMAL });
        let objects = std::iter::from_fn(|| rig.mutator.allocate(rig.types.bytes, size as u32));
        let handles: Vec<_> = objects.map(|object| rig.handle(HandleKind::Strong, object)).collect();
        assert!((14 * MIB..=16 * MIB).contains(&(handles.len() * size)), "{} of {size}", handles.len());
        handles.into_iter().for_each(|handle| rig.heap.free_handle(handle));
        assert!(rig.mutator.allocate(rig.types.bytes, 15 * MIB as u32).is_some());
    }
}

#[test]
fn an_impossible_length_is_refused() {
    let rig = Rig::new(HeapConfig { max_bytes: Some(1024 * MIB), ..NORMAL });
    for (vtable, length) in
        [(rig.types.bytes, u32::MAX), (rig.types.bytes, i32::MAX as u32), (rig.types.triples, 1 << 30)]
    {
        assert!(rig.mutator.allocate(vtable, length).is_none(), "{length}");
    }
}

#[test]
fn garbage_that_grew_old_does_not_grow_the_heap() {
    let rig = Rig::new(NORMAL);
    let table = rig.allocate(rig.types.references, 1000);
    rig.handle(HandleKind::Pinned, table);
    for index in 0..200_000 {
        store(&rig.heap, table, index % 1000, Some(rig.allocate(rig.types.bytes, 1000)));
        assert!(rig.heap.statistics().bytes_committed <= 24 * MIB);
    }
    let statistics = rig.heap.statistics();
    assert!(0 < statistics.full_collections && statistics.full_collections < statistics.minor_collections);
}

#[test]
fn a_full_collection_returns_empty_chunks() {
    for size in [100 * KIB, 5 * MIB] {
        let rig = Rig::new(NORMAL);
        let hold = |_| rig.handle(HandleKind::Strong, rig.allocate(rig.types.bytes, size));
        let handles: Vec<_> = (0..60 * MIB / size).map(hold).collect();
        assert!(rig.heap.statistics().bytes_committed >= 59 * MIB);
        handles.into_iter().for_each(|handle| rig.heap.free_handle(handle));
        rig.mutator.collect(true);
        assert!(rig.heap.statistics().bytes_committed <= 16 * MIB);
        assert_eq!(rig.heap.statistics().bytes_in_use, 0);
    }
}

#[test]
fn the_count_of_allocated_bytes_is_exact() {
    for config in [NORMAL, STRESS] {
        let rig = Rig::new(config);
        let mut expected = 0;
        for length in (0..40_000).step_by(97) {
            rig.allocate(rig.types.bytes, length);
            expected += rig.types.bytes.instance_size(length).unwrap() as u64;
            assert_eq!(rig.heap.statistics().bytes_allocated, expected);
        }
    }
}

#[test]
fn stress_poisons_freed_memory() {
    let rig = Rig::new(STRESS);
    let object = rig.node();
    rig.mutator.collect(false);
    assert_eq!(read(address(object)).to_ne_bytes(), [POISON; WORD]);
}

#[test]
fn scattered_survivors_are_packed() {
    let rig = Rig::new(NORMAL);
    let table = rig.allocate(rig.types.references, 30_000);
    rig.handle(HandleKind::Pinned, table);
    for index in 0..30_000 {
        store(&rig.heap, table, index, Some(rig.node()));
        rig.allocate(rig.types.bytes, 200);
        (0..100).for_each(|_| _ = rig.node());
    }
    // They take 1 MiB. With a line each they would hold 8 MiB, and with their gaps 100.
    rig.mutator.collect(false);
    assert!(rig.heap.statistics().bytes_in_use <= 2 * MIB);
}

#[test]
fn minor_collections_on_request_do_not_put_off_a_full_one() {
    let rig = Rig::new(NORMAL);
    for _ in 0..400 {
        let handle = rig.handle(HandleKind::Strong, rig.allocate(rig.types.bytes, 100 * KIB));
        rig.mutator.collect(false);
        rig.heap.free_handle(handle);
    }
    assert!(rig.heap.statistics().bytes_in_use <= 12 * MIB);
}

#[test]
fn the_end_of_the_heap_is_scarce_before_it_is_refused() {
    let rig = Rig::new(HeapConfig { max_bytes: Some(16 * MIB), ..NORMAL });
    let mut seen = Vec::new();
    while let Some(object) = rig.mutator.allocate(rig.types.bytes, 20 * KIB as u32) {
        rig.handle(HandleKind::Strong, object);
        seen.push(rig.heap.scarcity());
    }
    seen.dedup();
    assert_eq!(seen, [Scarcity::None, Scarcity::Low, Scarcity::Critical]);
}

#[test]
fn a_heap_whose_collection_did_not_end_is_left_alone() {
    let rig = Rig::new(NORMAL);
    let weak = rig.handle(HandleKind::Weak, rig.node());
    // This is what a panic in a collection leaves.
    rig.heap.is_inconsistent.store(true, std::sync::atomic::Ordering::Relaxed);
    rig.mutator.collect(true);
    assert!(rig.is_set(weak));
    assert!(rig.mutator.allocate(rig.types.bytes, MIB as u32).is_none());
}

#[test]
fn memory_goes_back_after_a_peak_that_leaves_scattered_survivors() {
    const COUNT: usize = 200_000;
    for is_asked in [true, false] {
        let rig = Rig::new(NORMAL);
        let table = rig.allocate(rig.types.references, COUNT);
        rig.handle(HandleKind::Pinned, table);
        (0..COUNT).for_each(|index| store(&rig.heap, table, index, Some(rig.allocate(rig.types.bytes, 400))));
        assert!(rig.heap.statistics().bytes_committed >= 75 * MIB);
        (0..COUNT).filter(|index| index % 50 != 0).for_each(|index| store(&rig.heap, table, index, None));
        if is_asked {
            rig.mutator.collect(true);
        } else {
            (0..100_000).for_each(|_| _ = rig.allocate(rig.types.bytes, 10 * KIB));
        }
        let committed = rig.heap.statistics().bytes_committed;
        assert!(committed <= 24 * MIB, "{committed}, asked: {is_asked}");
    }
}

#[test]
fn a_large_array_in_the_place_of_a_dead_one_is_clean() {
    let rig = Rig::new(NORMAL);
    let first = rig.allocate(rig.types.bytes, 3 * MIB);
    let (last_word, hash) = (address(first) + 3 * MIB, first.identity_hash());
    write(last_word, 7);
    rig.heap.fix(first);
    let second = rig.allocate(rig.types.bytes, 3 * MIB);
    assert!(second == first && read(last_word) == 0 && second.identity_hash() != hash);
}

/// Leaves one object in `period` of 80 MiB in the pinned table that it returns, and that table's length.
fn scatter(rig: &Rig, period: usize) -> (Object<'_>, usize) {
    const COUNT: usize = 200_000;
    let table = rig.allocate(rig.types.references, COUNT);
    rig.handle(HandleKind::Pinned, table);
    (0..COUNT).for_each(|index| store(&rig.heap, table, index, Some(rig.allocate(rig.types.bytes, 400))));
    rig.mutator.collect(true);
    (0..COUNT).filter(|index| index % period != 0).for_each(|index| store(&rig.heap, table, index, None));
    (table, COUNT)
}

#[test]
fn chunks_that_pins_have_held_are_emptied_later() {
    let rig = Rig::new(NORMAL);
    let (table, count) = scatter(&rig, 50);
    let pin = |index| rig.handle(HandleKind::Pinned, load(table, index).unwrap());
    let pins: Vec<_> = (0..count).step_by(50).map(pin).collect();
    rig.mutator.collect(true);
    assert!(rig.heap.statistics().bytes_committed >= 75 * MIB);
    pins.into_iter().for_each(|pin| rig.heap.free_handle(pin));
    rig.mutator.collect(true);
    assert!(rig.heap.statistics().bytes_committed <= 24 * MIB);
}

#[test]
fn survivors_with_many_references_are_packed_a_few_at_a_time() {
    let rig = Rig::new(NORMAL);
    let (table, count) = scatter(&rig, 200);
    (0..count).for_each(|index| store(&rig.heap, table, index, load(table, index - index % 200)));
    (0..100_000).for_each(|_| _ = rig.allocate(rig.types.bytes, 10 * KIB));
    let committed = rig.heap.statistics().bytes_committed;
    assert!(committed <= 32 * MIB, "{committed}");
}
