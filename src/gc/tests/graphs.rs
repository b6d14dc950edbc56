//! Random object graphs, checked against a model after every collection.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::Rng as _;
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::*;
use crate::gc::marks::LARGEST_SHARED;

const ROOT_OFFSETS: &[u32] = &[0, W, 2 * W, 3 * W, 4 * W, 5 * W, 6 * W, 7 * W];

struct Modelled {
    object: Object<'static>,
    vtable: &'static VTable,
    watch: Handle,
    edges: BTreeMap<usize, usize>,
    old: bool,
}

struct Model {
    rig: Rig,
    random: TestRng,
    /// The objects that have not been collected, by number.
    objects: BTreeMap<usize, Modelled>,
    created: usize,
    statics: Vec<usize>,
    handles: Vec<Handle>,
    /// What the statics, and then the handles, refer to.
    roots: BTreeMap<usize, usize>,
    checked: crate::gc::heap::Statistics,
}

impl Model {
    fn new(rig: Rig, seed: u8) -> Model {
        let mut statics = vec![0; ROOT_OFFSETS.len()];
        // SAFETY: the words are zero, and last as long as the heap.
        unsafe { rig.heap.add_roots(statics.as_mut_ptr() as usize, ROOT_OFFSETS) };
        Model {
            random: TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]),
            objects: BTreeMap::new(),
            created: 0,
            handles: statics.iter().map(|_| rig.heap.new_handle(HandleKind::Strong, None)).collect(),
            statics,
            roots: BTreeMap::new(),
            checked: rig.heap.statistics(),
            rig,
        }
    }

    fn below(&mut self, bound: usize) -> usize {
        self.random.next_u32() as usize % bound
    }

    fn pick(&mut self) -> Option<usize> {
        let from = self.below(self.created + 1);
        self.objects.range(from..).next().map(|(&number, _)| number)
    }

    fn create(&mut self) -> usize {
        let (choice, scale) = (self.below(300), self.below(1000));
        let types = &self.rig.types;
        let (vtable, length) = match choice {
            0 => (types.references, LARGEST_SHARED / WORD + scale),
            1..6 => (types.triples, scale * 10),
            6..30 => (types.references, scale / 4),
            30..60 => (types.triples, scale / 100),
            60..90 => (types.bytes, scale),
            90..120 => (types.empty, 0),
            _ => (types.node, 0),
        };
        let object = self.rig.allocate(vtable, length);
        self.check();
        let contents =
            address(object) + (vtable.base_size as usize).min(2 * WORD)..Allocated::of(object).contents_end();
        assert!(contents.step_by(WORD).take(1000).all(|word| read(word) == 0));
        let watch = self.rig.handle(HandleKind::Weak, object);
        self.created += 1;
        self.objects
            .insert(self.created, Modelled { object, vtable, watch, edges: BTreeMap::new(), old: false });
        self.created
    }

    fn link(&mut self, target: Option<usize>) {
        let object = target.map(|number| self.objects[&number].object);
        let holder = self.pick().filter(|_| self.below(20) != 0);
        let count =
            holder.map_or(2 * self.statics.len(), |holder| reference_count(self.objects[&holder].object));
        if count == 0 {
            return;
        }
        let index = self.below(count);
        let edges = if let Some(holder) = holder.and_then(|holder| self.objects.get_mut(&holder)) {
            store(&self.rig.heap, holder.object, index, object);
            &mut holder.edges
        } else if let Some(root) = self.statics.get_mut(index) {
            *root = object.map_or(0, address);
            self.rig.heap.write_barrier(&raw const *root as usize);
            &mut self.roots
        } else {
            self.rig.heap.set_handle_target(self.handles[index - self.statics.len()], object);
            &mut self.roots
        };
        match target {
            Some(target) => edges.insert(index, target),
            None => edges.remove(&index),
        };
    }

    fn step(&mut self) {
        match self.below(200) {
            choice @ 0..4 => self.rig.mutator.collect(choice == 0),
            4..130 => {
                let number = self.create();
                self.link(Some(number));
            }
            _ => {
                let target = self.pick().filter(|_| self.below(4) != 0);
                self.link(target);
            }
        }
        self.check();
    }

    fn survivors(&self, full: bool) -> BTreeSet<usize> {
        let old = self.objects.iter().filter(|(_, object)| object.old && !full).map(|(&number, _)| number);
        let mut pending: Vec<usize> = self.roots.values().copied().chain(old).collect();
        let mut reached = BTreeSet::new();
        while let Some(number) = pending.pop() {
            if reached.insert(number) {
                pending.extend(self.objects[&number].edges.values());
            }
        }
        reached
    }

    /// If there has been a collection, checks that it kept exactly the right objects, and intact.
    fn check(&mut self) {
        let now = self.rig.heap.statistics();
        let before = std::mem::replace(&mut self.checked, now);
        let full = now.full_collections != before.full_collections;
        if !full && now.minor_collections == before.minor_collections {
            return;
        }
        let survivors = self.survivors(full);
        self.objects.retain(|number, modelled| {
            modelled.old = survivors.contains(number);
            assert_eq!(self.rig.is_set(modelled.watch), modelled.old, "object {number}, full: {full}");
            if !modelled.old {
                self.rig.heap.free_handle(modelled.watch);
            }
            modelled.old
        });
        for Modelled { object, vtable, edges, .. } in self.objects.values() {
            assert!(self.rig.heap.is_old(*object));
            assert!(std::ptr::eq(Allocated::of(*object).vtable(), *vtable));
            for (&index, target) in edges {
                assert_eq!(load(*object, index), Some(self.objects[target].object));
            }
        }
    }
}

#[test]
fn a_collection_keeps_exactly_what_the_model_keeps() {
    for (config, mark_stack_limit, steps) in
        [(NORMAL, usize::MAX, 8000), (NORMAL, 2, 2000), (STRESS, usize::MAX, 600)]
    {
        for seed in 0..4 {
            let mut heap = Heap::new(config).unwrap();
            heap.mark_stack_limit = mark_stack_limit;
            let mut model = Model::new(Rig::around(heap), seed);
            (0..steps).for_each(|_| model.step());
            assert!(model.checked.minor_collections > 0 && model.checked.full_collections > 0);
        }
    }
}

#[test]
fn marking_a_long_list_does_not_recurse() {
    let rig = Rig::new(NORMAL);
    let head = rig.heap.new_handle(HandleKind::Strong, None);
    for _ in 0..1_000_000 {
        let node = rig.node();
        store(&rig.heap, node, 0, rig.heap.handle_target(head));
        rig.heap.set_handle_target(head, Some(node));
    }
    rig.mutator.collect(true);
    let list = std::iter::successors(rig.heap.handle_target(head), |&node| load(node, 0));
    assert_eq!(list.filter(|&node| rig.heap.is_old(node)).count(), 1_000_000);
}

#[test]
fn a_range_barrier_covers_every_card_of_a_copy() {
    let rig = Rig::new(NORMAL);
    let array = rig.allocate(rig.types.references, 1000);
    rig.handle(HandleKind::Strong, array);
    rig.mutator.collect(false);
    (100..900).for_each(|index| write(slot(array, index), address(rig.node())));
    rig.heap.write_barrier_range(slot(array, 100), 800 * WORD);
    rig.mutator.collect(false);
    assert!((100..900).all(|index| rig.heap.is_old(load(array, index).unwrap())));
}

#[test]
fn roots_count_from_when_they_are_added_until_they_are_removed() {
    let rig = Rig::new(NORMAL);
    let objects: Vec<Object> = (0..5000).map(|_| rig.node()).collect();
    // SAFETY: each word holds an object, and lasts until the test ends.
    let add = |root| unsafe { rig.heap.add_roots(std::ptr::from_ref(root) as usize, &[0]) };
    let ids: Vec<_> = objects.iter().map(add).collect();
    let watches: Vec<_> = objects.iter().map(|&object| rig.handle(HandleKind::Weak, object)).collect();
    rig.mutator.collect(false);
    assert!(watches.iter().all(|&watch| rig.is_set(watch)));
    ids.iter().step_by(2).for_each(|&id| rig.heap.remove_roots(id));
    rig.mutator.collect(true);
    assert!(watches.iter().enumerate().all(|(index, &watch)| rig.is_set(watch) == (index % 2 == 1)));
}
