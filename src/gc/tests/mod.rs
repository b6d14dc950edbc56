//! Tests of the collector, on hand-made vtables.
//!
//! A stale word on a stack may keep any object. So tests that expect a death use a [`Rig`], whose stack is
//! never scanned, and the others a thread that is attached in earnest. In a rig, an object is found again
//! after a collection through a handle.

mod control;
mod graphs;
mod marking;
mod memory;
mod moving;
mod stacks;
mod threads;
mod weak;

use std::sync::Arc;

use super::object::Allocated;
use super::{Handle, HandleKind, Heap, HeapConfig, HeapStress, Mutator, Object};
use crate::abi::object::ELEMENTS;
use crate::abi::{Arena, ThreadState, VTable, WORD};
use crate::arch::with_spilled_registers;

const NORMAL: HeapConfig =
    HeapConfig { max_bytes: None, has_thread: false, stress: None, stack_reader: None };
const STRESS: HeapConfig = HeapConfig { stress: Some(HeapStress::Collect), ..NORMAL };
const MOVING: HeapConfig = HeapConfig { stress: Some(HeapStress::Move), ..NORMAL };
const MARKING: HeapConfig = HeapConfig { stress: Some(HeapStress::Mark), ..NORMAL };
const STACK_LIMIT: usize = 4096;
const W: u32 = WORD as u32;
/// Where a node keeps its number.
const TAG: usize = 3 * WORD;

struct Types {
    empty: &'static VTable,
    /// Two references and a number.
    node: &'static VTable,
    /// A node with a finaliser.
    mortal: &'static VTable,
    bytes: &'static VTable,
    references: &'static VTable,
    /// An array of (reference, reference).
    pairs: &'static VTable,
    /// An array of (reference, number, reference).
    triples: &'static VTable,
}

impl Types {
    fn new() -> Types {
        let arena = Arena::leaked();
        let make = |base_size, element_size, references: &[u32], has_finalizer| {
            let references = arena.slice(references);
            arena.alloc(VTable { base_size, element_size, references, has_finalizer, ..VTable::default() })
        };
        let array = |element_size, references| make(ELEMENTS as u32, element_size, references, false);
        Types {
            empty: make(W, 0, &[], false),
            node: make(4 * W, 0, &[W, 2 * W], false),
            mortal: make(4 * W, 0, &[W, 2 * W], true),
            bytes: array(1, &[]),
            references: array(W, &[0]),
            pairs: array(2 * W, &[0, W]),
            triples: array(3 * W, &[0, 2 * W]),
        }
    }
}

/// A heap with one thread, whose stack keeps nothing.
struct Rig {
    mutator: Mutator,
    heap: Arc<Heap>,
    types: Types,
}

impl Rig {
    fn new(config: HeapConfig) -> Rig {
        Rig::around(Heap::new(config).unwrap())
    }

    fn around(heap: Heap) -> Rig {
        let heap = Arc::new(heap);
        Rig { mutator: without_stack(&heap), heap, types: Types::new() }
    }

    fn allocate(&self, vtable: &'static VTable, length: usize) -> Object<'static> {
        // SAFETY: no test uses an object after it has dropped its rig.
        unsafe { Object::at(address(self.mutator.allocate(vtable, length as u32).unwrap())) }
    }

    fn node(&self) -> Object<'static> {
        self.allocate(self.types.node, 0)
    }

    fn handle(&self, kind: HandleKind, object: Object) -> Handle {
        self.heap.new_handle(kind, Some(object))
    }

    /// Where the target is now.
    #[track_caller]
    fn at(&self, handle: Handle) -> Object<'static> {
        // SAFETY: as in `allocate`.
        unsafe { Object::at(address(self.heap.handle_target(handle).unwrap())) }
    }

    fn is_set(&self, handle: Handle) -> bool {
        self.heap.handle_target(handle).is_some()
    }
}

/// Attaches a thread whose stack keeps no object.
fn without_stack(heap: &Arc<Heap>) -> Mutator {
    // SAFETY: nothing is scanned below zero, and the tests root what they use after a collection.
    unsafe { Mutator::attach(heap, Arc::default(), 0, STACK_LIMIT) }
}

/// Runs `f` attached to `heap`, with its stack scanned.
fn attached<R>(heap: &Arc<Heap>, f: impl FnOnce(&Mutator, &ThreadState) -> R) -> R {
    with_spilled_registers(|top| {
        let state = Arc::<ThreadState>::default();
        // SAFETY: `f` runs below `top`.
        let mutator = unsafe { Mutator::attach(heap, state.clone(), top, STACK_LIMIT) };
        with_spilled_registers(|_| f(&mutator, &state))
    })
}

fn address(object: Object) -> usize {
    Allocated::of(object).address()
}

fn read(address: usize) -> usize {
    // SAFETY: the tests pass only words of their objects and roots.
    unsafe { (address as *const usize).read_volatile() }
}

fn write(address: usize, value: usize) {
    // SAFETY: as in `read`.
    unsafe { (address as *mut usize).write_volatile(value) }
}

fn reference_count(object: Object) -> usize {
    let (object, vtable) = (Allocated::of(object), Allocated::of(object).vtable());
    let parts = match vtable.element_size as usize {
        0 => 1,
        stride => (object.contents_end() - object.address() - vtable.base_size as usize) / stride,
    };
    parts * vtable.references.len()
}

/// The address of the object's reference number `index`.
fn slot(object: Object, index: usize) -> usize {
    let VTable { base_size, element_size, references, .. } = *Allocated::of(object).vtable();
    let part =
        if element_size == 0 { 0 } else { base_size + (index / references.len()) as u32 * element_size };
    address(object) + (part + references[index % references.len()]) as usize
}

fn load(object: Object<'_>, index: usize) -> Option<Object<'_>> {
    let target = read(slot(object, index));
    // SAFETY: a slot holds an object or null.
    (target != 0).then(|| unsafe { Object::at(target) })
}

fn store(heap: &Heap, object: Object, index: usize, target: Option<Object>) {
    write(slot(object, index), target.map_or(0, address));
    heap.write_barrier(slot(object, index));
}
