//! What moves, what stays, and what a move must not change.

use super::*;
use crate::gc::space::LARGEST_MOVED;

#[test]
fn only_what_nothing_pins_moves() {
    for config in [NORMAL, MOVING] {
        let rig = Rig::new(config);
        let (pins, large) = (rig.mutator.pins(), rig.allocate(rig.types.bytes, LARGEST_MOVED));
        let large = (rig.handle(HandleKind::Strong, large), large);
        rig.mutator.collect(false);
        let objects = [(); 5].map(|()| rig.node());
        let handles = objects.map(|object| rig.handle(HandleKind::Strong, object));
        rig.handle(HandleKind::Pinned, objects[1]);
        rig.heap.fix(objects[2]);
        pins.add(address(objects[3]) + TAG);
        rig.mutator.held()[0].store(address(objects[4]), std::sync::atomic::Ordering::Relaxed);
        let mut free = objects[0];
        for round in 0..3 {
            rig.mutator.collect(round != 0);
            assert!((1..5).all(|index| rig.at(handles[index]) == objects[index]));
            assert_eq!(rig.at(large.0), large.1);
            assert_eq!(rig.at(handles[0]) != free, round == 0 || config.stress.is_some());
            free = rig.at(handles[0]);
        }
    }
}

#[test]
fn an_object_keeps_its_hash_code_and_its_contents_through_every_move() {
    let rig = Rig::new(MOVING);
    let make = |tag| {
        let object = if tag % 3 == 0 { rig.allocate(rig.types.bytes, 40 + tag) } else { rig.node() };
        write(address(object) + TAG, tag);
        (rig.handle(HandleKind::Strong, object), object.identity_hash())
    };
    let objects: Vec<_> = (0..600).map(make).collect();
    for _ in 0..4 {
        rig.mutator.collect(true);
        for (tag, &(handle, hash)) in objects.iter().enumerate() {
            assert_eq!((rig.at(handle).identity_hash(), read(address(rig.at(handle)) + TAG)), (hash, tag));
        }
    }
}

#[test]
fn objects_that_are_born_at_one_address_get_different_hash_codes() {
    let rig = Rig::new(NORMAL);
    let (mut addresses, mut hashes) = (hashbrown::HashSet::new(), hashbrown::HashSet::new());
    for _ in 0..100 {
        let object = rig.node();
        addresses.insert(address(object));
        hashes.insert(object.identity_hash());
        rig.mutator.collect(false);
    }
    assert_eq!((addresses.len(), hashes.len()), (1, 100));
}

#[test]
fn pinned_survivors_do_not_clog_the_nursery() {
    let rig = Rig::new(NORMAL);
    for _ in 0..20_000 {
        rig.handle(HandleKind::Pinned, rig.node());
        rig.allocate(rig.types.bytes, 1000);
    }
    let before = rig.heap.statistics().collections();
    (0..70_000).for_each(|_| _ = rig.allocate(rig.types.bytes, 1000));
    assert!(rig.heap.statistics().collections() - before <= 25);
}

#[test]
fn objects_that_were_pinned_for_a_while_do_not_grow_the_heap() {
    let rig = Rig::new(NORMAL);
    let ring: Vec<_> = (0..10_000).map(|_| rig.heap.new_handle(HandleKind::Pinned, None)).collect();
    for &handle in ring.iter().cycle().take(100_000) {
        rig.heap.set_handle_target(handle, Some(rig.node()));
        (0..10).for_each(|_| _ = rig.allocate(rig.types.bytes, 500));
    }
    let committed = rig.heap.statistics().bytes_committed;
    assert!(committed <= 24 * crate::gc::MIB, "{committed}");
}
