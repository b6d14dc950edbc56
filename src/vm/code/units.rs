//! Freeing [units](Unit).
//!
//! A unit lives as long as one object, its *keeper*. Every managed reference to one of its methods also refers to
//! the keeper: a delegate, a stack trace, a `DynamicMethod` that calls it. Its code and the records of its exact
//! methods are anchored, so a thread that is in them, or on its way there, keeps it too.

use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use hashbrown::HashMap;
use parking_lot::{Mutex, RwLock, RwLockReadGuard};

use crate::abi::Arena;
use crate::gc::{Handle, HandleKind, Mutator};
use crate::loader::{self, Method, Unit};
use crate::vm::{Object, Root, Str, Thread, Vm};

/// Below this many units, only a full collection looks for dead ones.
const FEW: usize = 512;
/// About what a unit takes, with its code.
const UNIT_SIZE: usize = 4 << 10;

/// One runtime's units.
#[derive(Default)]
pub struct Units {
    /// By the address of each.
    all: Mutex<HashMap<usize, Record>>,
    /// Their number after the last search for dead ones.
    survivors: AtomicUsize,
    /// Held to free units, and shared to keep that from happening. No writer waits, so readers may nest.
    freeing: RwLock<()>,
}

struct Record {
    unit: Box<Unit>,
    keeper: Handle,
    /// Where its anchors start.
    anchors: Vec<usize>,
    /// The interned strings that its code uses.
    literals: Vec<Box<[u16]>>,
    roots: Vec<Root>,
}

impl Units {
    /// Keeps every unit in place, for whoever lists methods or code.
    pub fn hold(&self) -> RwLockReadGuard<'_, ()> {
        self.freeing.read()
    }

    fn with<R>(&self, unit: &Unit, work: impl FnOnce(&mut Record) -> R) -> Option<R> {
        self.all.lock().get_mut(&unit.address()).map(work)
    }

    pub fn keeper<'t>(&self, thread: &'t Thread, unit: &Unit) -> Option<Object<'t>> {
        Object::of_handle(thread, self.with(unit, |record| record.keeper)?)
    }

    /// Keeps an object for as long as the unit. If that object refers to the keeper, it is for good.
    pub fn attach(&self, unit: &Unit, root: Root) {
        self.with(unit, |record| record.roots.push(root));
    }
}

impl Vm {
    /// Makes a pointer into `span`, on any stack, keep the unit.
    pub(in crate::vm) fn anchor(&self, unit: &Unit, span: Range<usize>) {
        self.units.with(unit, |record| {
            if !record.anchors.contains(&span.start) {
                record.anchors.push(span.start);
                self.heap.anchor(span, record.keeper);
            }
        });
    }

    /// Makes the address of a method, on any stack, keep its unit.
    pub fn anchor_method(&self, method: Method) {
        if let Some(unit) = method.def.unit {
            self.anchor(unit, method.address()..method.address() + size_of_val(method.data()));
        }
    }

    /// Frees the units whose keepers have been collected.
    pub(in crate::vm) fn free_dead_units(&self) {
        let Some(_freeing) = self.units.freeing.try_write() else { return };
        let is_dead = |record: &Record| !self.heap.has_target(record.keeper);
        let dead: Vec<_> = {
            let mut all = self.units.all.lock();
            let dead = all.extract_if(|_, record| is_dead(record)).map(|(_, record)| record).collect();
            self.units.survivors.store(all.len(), Relaxed);
            dead
        };
        if dead.is_empty() {
            return;
        }
        for record in &dead {
            record.unit.condemn();
            self.heap.remove_anchors(&record.anchors);
            self.heap.free_handle(record.keeper);
            record.literals.iter().for_each(|chars| self.strings.release(chars));
        }
        self.bodies.forget_dead_methods();
        self.tiers.specializer.forget_dead_methods();
        self.entries.forget_dead_methods();
        self.contexts.forget_dead_methods();
        self.debugging.forget_dead_methods();
        self.loader.forget_dead_methods();
        // SAFETY: with its keeper gone, no thread is in a unit's code, and nothing leads there.
        unsafe { self.compiler.free_dead_code() };
    }
}

impl Units {
    /// A unit that is freed some time after `keeper` has been collected.
    ///
    /// # Safety
    /// Whatever refers to the unit or to one of its methods keeps `keeper` alive.
    pub unsafe fn create(&self, thread: &Thread, keeper: Object) -> &'static Unit {
        self.make_room(thread);
        let keeper = thread.vm.heap.new_handle(HandleKind::WeakTrackingResurrection, Some(keeper.0));
        // SAFETY: the unit is dropped only once its keeper is dead, and the caller answers for what that means.
        let unit = Box::new(Unit::new(unsafe { Arena::new() }));
        let record = Record { unit, keeper, anchors: Vec::new(), literals: Vec::new(), roots: Vec::new() };
        let mut all = self.all.lock();
        let record = all.entry(record.unit.address()).or_insert(record);
        // SAFETY: the box stays in the table until its keeper is dead, or the runtime is.
        unsafe { &*std::ptr::from_ref::<Unit>(&record.unit) }
    }

    /// The collector does not see the memory of units, so it is asked to run whenever their number has doubled.
    fn make_room(&self, thread: &Thread) {
        let count = self.all.lock().len();
        if count < FEW.max(2 * self.survivors.load(Relaxed)) || thread.vm.heap.is_in_region() {
            return;
        }
        thread.collect_with(Mutator::collect_unasked);
        thread.vm.free_dead_units();
        let survivors = self.survivors.load(Relaxed);
        // A long pause is not worth a little memory.
        let is_much = survivors * UNIT_SIZE > thread.vm.heap.statistics().bytes_in_use / 8;
        if survivors > count / 2 && is_much && !thread.vm.heap.is_in_region() {
            thread.collect(true);
        }
    }

    /// The interned string with these characters, for the code of a unit.
    pub(in crate::vm) fn literal<'t>(
        &self,
        thread: &'t Thread,
        unit: &Unit,
        chars: &[u16],
    ) -> loader::Result<Str<'t>> {
        let string = thread.vm.strings.borrow(thread, chars)?;
        self.with(unit, |record| record.literals.push(chars.into()));
        Ok(string)
    }
}
