//! Handles, finalisers and ephemerons.

use super::*;
use HandleKind::{Pinned, Strong, Weak, WeakTrackingResurrection};

#[test]
fn only_a_strong_handle_keeps_its_target() {
    for (kind, kept) in [(Strong, true), (Weak, false), (WeakTrackingResurrection, false)] {
        for full in [false, true] {
            let rig = Rig::new(NORMAL);
            let handle = rig.handle(kind, rig.node());
            rig.mutator.collect(full);
            assert_eq!(rig.is_set(handle), kept, "{kind:?}, full: {full}");
        }
    }
}

#[test]
fn a_handle_that_is_not_in_use_is_harmless() {
    let rig = Rig::new(NORMAL);
    let (kept, freed) = (rig.handle(Strong, rig.node()), rig.handle(Strong, rig.node()));
    rig.heap.free_handle(freed);
    for number in [freed.number(), 3, 1000, (1 << 29) - 1, 1 << 29, u32::MAX] {
        let handle = Handle::from_number(number).unwrap();
        rig.heap.set_handle_target(handle, Some(rig.node()));
        assert!(!rig.is_set(handle), "{number}");
        rig.heap.free_handle(handle);
    }
    assert_ne!(rig.heap.new_handle(Weak, None), rig.heap.new_handle(Weak, None));
    assert!(rig.is_set(kept));
}

#[test]
fn a_finalizable_object_dies_in_two_steps() {
    for full in [false, true] {
        let rig = Rig::new(NORMAL);
        let (object, child) = (rig.allocate(rig.types.mortal, 0), rig.node());
        store(&rig.heap, object, 0, Some(child));
        let (short, long) = (rig.handle(Weak, child), rig.handle(WeakTrackingResurrection, child));
        rig.mutator.collect(full);
        rig.mutator.collect(true);
        assert!(!rig.is_set(short) && rig.is_set(long) && rig.heap.has_finalizable());
        assert_eq!(load(rig.heap.next_finalizable().unwrap(), 0), Some(rig.at(long)));
        rig.mutator.collect(true);
        assert!(!rig.is_set(long) && !rig.heap.has_finalizable());
    }
}

#[test]
fn a_resurrected_object_is_finalized_again_only_if_it_is_registered_again() {
    for again in [false, true] {
        let rig = Rig::new(NORMAL);
        let watch = rig.handle(WeakTrackingResurrection, rig.allocate(rig.types.mortal, 0));
        rig.mutator.collect(false);
        let risen = rig.heap.new_handle(Strong, rig.heap.next_finalizable());
        if again {
            rig.heap.register_finalizer(rig.at(risen));
        }
        rig.mutator.collect(true);
        assert!(!rig.heap.has_finalizable());
        rig.heap.free_handle(risen);
        rig.mutator.collect(true);
        assert_eq!(rig.heap.next_finalizable(), again.then(|| rig.at(watch)));
    }
}

#[test]
fn suppression_works_on_young_old_and_queued_objects() {
    for (held, collections) in [(true, 0), (true, 1), (false, 1)] {
        let rig = Rig::new(NORMAL);
        let object = rig.allocate(rig.types.mortal, 0);
        let (handle, watch) = (
            rig.heap.new_handle(Strong, held.then_some(object)),
            rig.handle(WeakTrackingResurrection, object),
        );
        (0..collections).for_each(|_| rig.mutator.collect(false));
        rig.heap.suppress_finalizer(rig.at(watch));
        rig.heap.free_handle(handle);
        rig.mutator.collect(true);
        assert_eq!(rig.heap.next_finalizable(), None);
    }
}

/// A rooted ephemeron array, and the tombstone.
fn table(rig: &Rig, length: usize) -> (Object<'static>, Object<'static>) {
    let (array, tombstone) = (rig.allocate(rig.types.pairs, length), rig.node());
    rig.handle(Pinned, array);
    rig.heap.treat_as_ephemerons(rig.types.pairs);
    rig.heap.set_tombstone(tombstone);
    (array, tombstone)
}

#[test]
fn an_ephemeron_chain_lives_from_its_first_live_key_on() {
    const LINKS: usize = 2000;
    for (old_table, full, backwards) in (0..8).map(|bits| (bits & 1 != 0, bits & 2 != 0, bits & 4 != 0)) {
        let rig = Rig::new(NORMAL);
        let (array, tombstone) = table(&rig, LINKS);
        if old_table {
            rig.mutator.collect(false);
        }
        let keys: Vec<Object> = (0..=LINKS).map(|_| rig.node()).collect();
        let place = |link| 2 * if backwards { LINKS - 1 - link } else { link };
        for link in 0..LINKS {
            store(&rig.heap, array, place(link), Some(keys[link]));
            store(&rig.heap, array, place(link) + 1, Some(keys[link + 1]));
            // A value that refers to its own key does not keep it.
            store(&rig.heap, keys[link + 1], 0, Some(keys[link]).filter(|_| link + 1 != LINKS / 2));
        }
        rig.handle(Strong, keys[LINKS / 2]);
        let watches: Vec<_> = keys.iter().map(|&key| rig.handle(Weak, key)).collect();
        rig.mutator.collect(full);
        let key = |link| rig.at(watches[link]);
        for link in 0..LINKS {
            let pair = (load(array, place(link)).unwrap(), load(array, place(link) + 1));
            assert_eq!(
                pair,
                if link < LINKS / 2 { (tombstone, None) } else { (key(link), Some(key(link + 1))) }
            );
            assert!(rig.heap.is_old(pair.1.unwrap_or(tombstone)));
        }
    }
}

#[test]
fn an_ephemeron_lasts_while_its_key_awaits_finalization() {
    let rig = Rig::new(NORMAL);
    let (array, tombstone) = table(&rig, 1);
    let (key, value) = (rig.allocate(rig.types.mortal, 0), rig.node());
    store(&rig.heap, array, 0, Some(key));
    store(&rig.heap, array, 1, Some(value));
    let watch = rig.handle(WeakTrackingResurrection, value);
    rig.mutator.collect(true);
    assert_eq!(load(array, 1), Some(rig.at(watch)));
    assert_eq!(rig.heap.next_finalizable(), load(array, 0));
    rig.mutator.collect(true);
    assert_eq!((load(array, 0), load(array, 1)), (Some(tombstone), None));
}
