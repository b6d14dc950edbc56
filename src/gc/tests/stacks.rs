//! Which words on a stack keep an object.

use super::*;
use crate::gc::marks::LARGEST_SHARED;

/// Collects with a second thread attached, whose stack is `word` alone.
fn collect_with_stack_word(rig: &Rig, word: usize, full: bool) {
    let stack = std::hint::black_box([word]);
    let span = stack.as_ptr_range();
    let world = &rig.heap.world;
    let member = world.join(Arc::default(), span.end as usize);
    // SAFETY: `stack` outlives the call to `enter`.
    unsafe { world.leave(&member, span.start as usize) };
    rig.mutator.collect(full);
    world.enter(&member);
    world.quit(&member);
}

#[test]
fn a_word_pins_the_object_that_it_points_into_or_just_past() {
    type Shape = (fn(&Types) -> &'static VTable, usize);
    let shapes: [Shape; 6] = [
        (|types| types.empty, 0),
        (|types| types.node, 0),
        (|types| types.references, 0),
        (|types| types.bytes, 256 - ELEMENTS as usize),
        (|types| types.references, 100_000),
        (|types| types.bytes, 2 * LARGEST_SHARED - ELEMENTS as usize),
    ];
    for (shape, length) in shapes {
        for (old, full) in [(false, false), (false, true), (true, true)] {
            let rig = Rig::new(NORMAL);
            let vtable = shape(&rig.types);
            let size = vtable.instance_size(length).unwrap() as isize;
            let end = vtable.base_size as isize + length as isize * vtable.element_size as isize;
            for (offset, kept) in
                [(-1, false), (0, true), (size / 2, true), (size - 1, true), (end, true), (size + 1, false)]
            {
                rig.mutator.collect(true);
                rig.node();
                let object = rig.allocate(vtable, length);
                let watch = rig.handle(HandleKind::Weak, object);
                if old {
                    collect_with_stack_word(&rig, address(object), false);
                }
                collect_with_stack_word(&rig, address(object).wrapping_add_signed(offset), full);
                assert_eq!(
                    rig.heap.handle_target(watch),
                    kept.then_some(object),
                    "offset {offset} in {size}, old: {old}, full: {full}"
                );
            }
        }
    }
}

#[test]
fn a_pointer_to_a_finalizable_object_does_not_keep_the_array_before_it() {
    let rig = Rig::new(NORMAL);
    let watch = rig.handle(HandleKind::Weak, rig.allocate(rig.types.references, 4));
    let holder = rig.allocate(rig.types.mortal, 0);
    collect_with_stack_word(&rig, address(holder), true);
    assert!(!rig.is_set(watch) && !rig.heap.has_finalizable());
}

#[test]
fn a_word_that_points_at_a_collected_object_keeps_nothing() {
    let rig = Rig::new(NORMAL);
    let (neighbour, dead) = (rig.node(), rig.allocate(rig.types.references, 1000));
    rig.handle(HandleKind::Strong, neighbour);
    rig.mutator.collect(false);
    let before = rig.heap.statistics().bytes_in_use;
    for full in [false, true] {
        collect_with_stack_word(&rig, address(dead), full);
        assert_eq!(rig.heap.statistics().bytes_in_use, before);
    }
}

#[test]
fn objects_in_rust_locals_survive() {
    fn build<'t>(heap: &Heap, mutator: &'t Mutator, types: &Types, depth: usize) -> Option<Object<'t>> {
        let depth = depth.checked_sub(1)?;
        let (left, right) = (build(heap, mutator, types, depth), build(heap, mutator, types, depth));
        let node = mutator.allocate(types.node, 0)?;
        store(heap, node, 0, left);
        store(heap, node, 1, right);
        Some(node)
    }
    fn count(tree: Option<Object>) -> usize {
        tree.map_or(0, |node| 1 + count(load(node, 0)) + count(load(node, 1)))
    }
    for (config, depth) in [(STRESS, 10), (NORMAL, 19)] {
        let (heap, types) = (Arc::new(Heap::new(config).unwrap()), Types::new());
        let nodes = attached(&heap, |mutator, _| count(build(&heap, mutator, &types, depth)));
        assert_eq!(nodes, (1 << depth) - 1);
        assert!(heap.statistics().minor_collections > 0);
    }
}

#[test]
fn a_thread_that_rests_keeps_nothing_until_it_goes_on() {
    let (heap, types) = (Arc::new(Heap::new(NORMAL).unwrap()), Types::new());
    attached(&heap, |mutator, _| {
        for rests in [true, false] {
            let node = mutator.allocate(types.node, 0).unwrap();
            let (watch, stale) = (heap.new_handle(HandleKind::Weak, Some(node)), [address(node)]);
            std::hint::black_box(&stale);
            if rests {
                // SAFETY: the node is not used again.
                unsafe { mutator.without_stack(|| mutator.collect(true)) };
            } else {
                mutator.collect(true);
            }
            std::hint::black_box(&stale);
            assert_eq!(mutator.handle_target(watch).is_none(), rests);
        }
    });
}
