//! Random object graphs, checked against a model after every collection.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::Rng as _;
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::*;
use crate::gc::marks::LARGEST_SHARED;
use crate::gc::statistics::Statistics;

const ROOT_OFFSETS: &[u32] = &[0, W, 2 * W, 3 * W, 4 * W, 5 * W, 6 * W, 7 * W];

struct Modelled {
    vtable: &'static VTable,
    watch: Handle,
    edges: BTreeMap<usize, usize>,
    old: bool,
    /// Its hash code if that has been taken, and its address if it is fixed.
    hash: Option<u32>,
    fixed_at: Option<usize>,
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
    checked: Statistics,
    has_asked_for_all: bool,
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
            has_asked_for_all: false,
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
        let modelled =
            Modelled { vtable, watch, edges: BTreeMap::new(), old: false, hash: None, fixed_at: None };
        self.objects.insert(self.created, modelled);
        self.created
    }

    fn object(&self, number: usize) -> Object<'static> {
        self.rig.at(self.objects[&number].watch)
    }

    fn hash_or_fix(&mut self, number: usize) {
        let (object, fixes) = (self.object(number), self.below(4) == 0);
        let modelled = self.objects.get_mut(&number).unwrap();
        if fixes {
            self.rig.heap.fix(object);
            modelled.fixed_at = Some(address(object));
        } else {
            modelled.hash.get_or_insert(object.identity_hash());
        }
    }

    fn link(&mut self, target: Option<usize>) {
        let object = target.map(|number| self.object(number));
        let holder = self.pick().filter(|_| self.below(20) != 0);
        let count = holder.map_or(2 * self.statics.len(), |holder| reference_count(self.object(holder)));
        if count == 0 {
            return;
        }
        let index = self.below(count);
        let edges = if let Some(holder) = holder.and_then(|holder| self.objects.get_mut(&holder)) {
            store(&self.rig.heap, self.rig.at(holder.watch), index, object);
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
            choice @ 0..4 => {
                self.has_asked_for_all = choice == 0;
                self.rig.mutator.collect(self.has_asked_for_all);
            }
            4..130 => {
                let number = self.create();
                self.link(Some(number));
            }
            130..150 => {
                let number = self.pick().filter(|_| self.below(2) == 0);
                if let Some(number) = number.or(self.objects.keys().next_back().copied()) {
                    self.hash_or_fix(number);
                }
            }
            _ => {
                let target = self.pick().filter(|_| self.below(4) != 0);
                self.link(target);
            }
        }
        self.check();
        self.has_asked_for_all = false;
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

    /// If there has been a collection, checks that it kept the right objects, and intact. One that marked while the
    /// model changed may keep some that have died meanwhile.
    fn check(&mut self) {
        let now = self.rig.heap.statistics();
        let before = std::mem::replace(&mut self.checked, now);
        if now.collections() == before.collections() {
            return;
        }
        let least = self.survivors(now.full_collections != before.full_collections);
        let is_exact = !now.last().is_full || self.has_asked_for_all;
        let most = if is_exact { least.clone() } else { self.survivors(false) };
        self.objects.retain(|number, modelled| {
            modelled.old = self.rig.is_set(modelled.watch);
            assert!(
                if modelled.old { most.contains(number) } else { !least.contains(number) },
                "object {number}"
            );
            if !modelled.old {
                self.rig.heap.free_handle(modelled.watch);
            }
            modelled.old
        });
        for Modelled { vtable, watch, edges, hash, fixed_at, .. } in self.objects.values() {
            let object = self.rig.at(*watch);
            assert!(self.rig.heap.is_old(object));
            assert!(std::ptr::eq(Allocated::of(object).vtable(), *vtable));
            assert!(hash.is_none_or(|hash| hash == object.identity_hash()));
            assert!(fixed_at.is_none_or(|at| at == address(object)));
            for (&index, &target) in edges {
                assert_eq!(load(object, index), Some(self.object(target)));
            }
        }
    }
}

#[test]
fn a_collection_keeps_exactly_what_the_model_keeps() {
    for (config, mark_stack_limit, steps) in [
        (NORMAL, usize::MAX, 8000),
        (NORMAL, 2, 2000),
        (STRESS, usize::MAX, 600),
        (MOVING, usize::MAX, 2000),
        (MARKING, usize::MAX, 2000),
    ] {
        for seed in 0..4 {
            let mut heap = Heap::new(config).unwrap();
            heap.mark_stack_limit = mark_stack_limit;
            let mut model = Model::new(Rig::around(heap), seed);
            (0..steps).for_each(|_| model.step());
            assert!(model.checked.collections() > 10 && model.checked.full_collections > 0);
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
    rig.handle(HandleKind::Pinned, array);
    rig.mutator.collect(false);
    (100..900).for_each(|index| write(slot(array, index), address(rig.node())));
    rig.heap.write_barrier_range(slot(array, 100), 800 * WORD);
    rig.mutator.collect(false);
    assert!((100..900).all(|index| rig.heap.is_old(load(array, index).unwrap())));
}

#[test]
fn roots_count_from_when_they_are_added_until_they_are_removed() {
    let rig = Rig::new(NORMAL);
    let objects: Vec<Cell<Object>> = (0..5000).map(|_| Cell::new(rig.node())).collect();
    // SAFETY: each word holds an object, and lasts until the test ends.
    let add = |root| unsafe { rig.heap.add_roots(std::ptr::from_ref(root) as usize, &[0]) };
    let ids: Vec<_> = objects.iter().map(add).collect();
    let watches: Vec<_> = objects.iter().map(|object| rig.handle(HandleKind::Weak, object.get())).collect();
    rig.mutator.collect(false);
    assert!(watches.iter().zip(&objects).all(|(&watch, object)| rig.at(watch) == object.get()));
    ids.iter().step_by(2).for_each(|&id| rig.heap.remove_roots(id));
    rig.mutator.collect(true);
    assert!(watches.iter().enumerate().all(|(index, &watch)| rig.is_set(watch) == (index % 2 == 1)));
}
