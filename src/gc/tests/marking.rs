//! Threads that change one random graph while it is being marked, checked against a model.

use std::thread;

use parking_lot::Mutex;
use proptest::prelude::Rng as _;
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::*;

const ROOTS: usize = 512;
const STEPS: usize = 12_000;

/// What each slot refers to, by tag. Those of the array of roots come first, and then two for each node.
struct Model(Vec<Option<usize>>);

/// A slot of an object, and its place in the model.
#[derive(Clone, Copy)]
struct Edge<'t> {
    holder: Object<'t>,
    index: usize,
    place: usize,
}

fn tag(node: Object) -> usize {
    read(address(node) + TAG)
}

impl<'t> Edge<'t> {
    fn of_root(roots: Object<'t>, index: usize) -> Self {
        Edge { holder: roots, index, place: index }
    }

    fn of_node(node: Object<'t>, index: usize) -> Self {
        Edge { holder: node, index, place: ROOTS + 2 * tag(node) + index }
    }

    fn get(self, model: &Model) -> Option<Object<'t>> {
        let target = load(self.holder, self.index);
        assert_eq!(target.map(tag), model.0[self.place]);
        target
    }

    fn set(self, heap: &Heap, model: &mut Model, target: Option<Object>) {
        store(heap, self.holder, self.index, target);
        model.0[self.place] = target.map(tag);
    }
}

/// Moves subgraphs about. One that it has cut out is for a while on its stack alone, where no barrier sees it.
fn mutate(mutator: &Mutator, node: &'static VTable, roots: Handle, model: &Mutex<Model>, seed: u8) {
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]);
    let mut below = |bound| random.next_u32() as usize % bound;
    let mut carried = [None; 4];
    for _ in 0..STEPS {
        (0..below(32)).for_each(|_| _ = mutator.allocate(node, 0));
        let fresh = mutator.allocate(node, 0).unwrap();
        if below(64) == 0 {
            mutator.collect(false);
        }
        let mut model = mutator.blocking(|| model.lock());
        let mut edge = Edge::of_root(mutator.handle_target(roots).unwrap(), below(ROOTS));
        while below(8) != 0
            && let Some(next) = edge.get(&model)
        {
            edge = Edge::of_node(next, below(2));
        }
        let mut target = edge.get(&model);
        if below(2) == 0 {
            std::mem::swap(&mut target, &mut carried[below(4)]);
        } else {
            write(address(fresh) + TAG, (model.0.len() - ROOTS) / 2);
            model.0.extend([None, None]);
            Edge::of_node(fresh, below(2)).set(&mutator.heap, &mut model, target.filter(|_| below(8) != 0));
            target = Some(fresh);
        }
        edge.set(&mutator.heap, &mut model, target);
    }
}

/// Follows every edge, and counts the nodes.
fn check(roots: Object, model: &Model) -> usize {
    let (mut edges, mut seen): (Vec<_>, hashbrown::HashSet<_>) = Default::default();
    edges.extend((0..ROOTS).map(|index| Edge::of_root(roots, index)));
    while let Some(edge) = edges.pop() {
        if let Some(node) = edge.get(model)
            && seen.insert(tag(node))
        {
            edges.extend([0, 1].map(|index| Edge::of_node(node, index)));
        }
    }
    seen.len()
}

#[test]
fn a_graph_that_threads_change_during_marking_stays_as_its_model() {
    for (seed, has_thread) in [(0, true), (10, false)] {
        let rig = Rig::new(HeapConfig { has_thread, ..MARKING });
        let roots = rig.handle(HandleKind::Strong, rig.allocate(rig.types.references, ROOTS));
        let (heap, node, model) = (&rig.heap, rig.types.node, &Mutex::new(Model(vec![None; ROOTS])));
        rig.mutator.blocking(|| {
            thread::scope(|scope| {
                for seed in seed..seed + 3 {
                    scope.spawn(move || {
                        attached(heap, |mutator, _| mutate(mutator, node, roots, model, seed))
                    });
                }
            });
        });
        assert!(heap.statistics().full_collections > 20 && heap.statistics().last_blocking.number == 0);
        rig.mutator.collect(true);
        let nodes = check(rig.at(roots), &model.lock());
        let size = |vtable: &VTable, length| vtable.instance_size(length).unwrap();
        assert!(nodes > ROOTS);
        assert_eq!(heap.statistics().bytes_alive, size(rig.types.references, ROOTS) + nodes * size(node, 0));
        heap.dismiss_thread();
    }
}
