//! Reloading: from a method to the body that the last build has for it.
//!
//! In a runtime that reloads, each call of the program's methods goes through the entry of the exact method. A new body
//! is a [unit](super::units) and a method of its own, with its own tiers, and the entry is pointed to that. So a call in
//! progress ends in the code that it began in, which is freed some time afterwards.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Relaxed, Release};

use hashbrown::HashMap;
use hashbrown::hash_map::Entry as Place;
use parking_lot::{Mutex, MutexGuard};

use crate::abi::Entry;
use crate::loader::{self, Assembly, History, LoadError, Method, MethodDef};
use crate::metadata::Bytes;
use crate::metadata::pdb::Pdb;
use crate::vm::{MethodEntry, Root, Thread, Vm};

/// The collector does not see the memory of old bodies, so it is run whenever so many have been replaced.
const BATCH: usize = 32;
/// A heap with more than this in use is not worth a full collection for them.
const SMALL_HEAP: usize = 16 << 20;

/// The definition with a method's present body, and the keeper of that.
type Bodies = HashMap<&'static MethodDef, (&'static MethodDef, Root)>;

/// The collector may run while either lock is held, so a thread waits for one only through [`acquire`].
#[derive(Default)]
pub struct Reloading {
    histories: Mutex<HashMap<&'static Assembly, History>>,
    bodies: Mutex<Bodies>,
    /// The bodies that have been replaced since the last [`BATCH`].
    replaced: AtomicUsize,
}

/// What a reload has done.
pub struct Changes {
    pub changed_methods: usize,
    pub added_methods: usize,
    pub added_types: usize,
}

fn acquire<'a, T>(thread: &Thread, mutex: &'a Mutex<T>) -> MutexGuard<'a, T> {
    mutex.try_lock().unwrap_or_else(|| thread.mutator.blocking(|| mutex.lock()))
}

/// The code that makes a call of `method` one of `body`.
fn way_into(vm: &Vm, body: &'static MethodDef, method: Method) -> loader::Result<usize> {
    vm.binding_stub(MethodEntry::of(body.instantiate(method.owner, method.args)?))
}

impl Reloading {
    /// Applies a build to its assembly, wholly or not at all. No managed code runs meanwhile on this thread.
    pub fn apply(
        &self,
        thread: &Thread,
        assembly: &'static Assembly,
        bytes: Bytes,
        pdb: Option<&Pdb>,
    ) -> loader::Result<Changes> {
        let (vm, mut histories) = (thread.vm, acquire(thread, &self.histories));
        let history = match histories.entry(assembly) {
            Place::Occupied(known) => known.into_mut(),
            Place::Vacant(place) => place.insert(History::new(assembly)?),
        };
        let (mut revision, mut new) = (history.revise(bytes)?, Bodies::new());
        for at in revision.changes() {
            let keeper = thread.try_allocate(vm.vtable(vm.loader.basics().object)?, 0);
            let keeper = keeper.ok_or_else(LoadError::out_of_memory)?;
            let root = Root::new(thread, keeper);
            // SAFETY: the root lasts until no entry leads to the unit, and after that only anchored code is left.
            let (def, body) = revision.change(at, unsafe { vm.units.create(thread, keeper) })?;
            new.insert(def, (body, root));
        }
        let (added_types, added_methods) = revision.additions();
        let changes = Changes { changed_methods: new.len(), added_methods, added_types };

        let (mut bodies, mut ways) = (acquire(thread, &self.bodies), Vec::new());
        for method in vm.loader.instantiations_of(&new.keys().copied().collect()) {
            ways.push((method, way_into(vm, new[method.def].0, method)?));
        }
        history.commit(revision, pdb);
        if let Some(observer) = vm.debugging.observer() {
            observer.reloaded(vm);
        }
        // So no thread calls an old body after a new one.
        thread.mutator.while_stopped(|| {
            for (method, code) in ways {
                method.entry.code.store(code, Release);
            }
        });
        bodies.extend(new);
        drop((bodies, histories));
        self.free_old_bodies(thread, changes.changed_methods);
        Ok(changes)
    }

    fn free_old_bodies(&self, thread: &Thread, count: usize) {
        let heap = &thread.vm.heap;
        if self.replaced.fetch_add(count, Relaxed) + count >= BATCH && !heap.is_in_region() {
            self.replaced.store(0, Relaxed);
            thread.collect(heap.statistics().bytes_in_use <= SMALL_HEAP);
            thread.vm.free_dead_units();
        }
    }

    /// For an instantiation that is called for the first time: its entry, if that now leads to a later body.
    pub(super) fn redirect(&self, thread: &Thread, method: Method) -> loader::Result<Option<&'static Entry>> {
        let may_be_replaced = thread.vm.loader.editing().reloads && method.def.is_editable();
        if !may_be_replaced || method.def.unit.is_some() || !method.is_closed() {
            return Ok(None);
        }
        let bodies = acquire(thread, &self.bodies);
        let Some(&(body, _)) = bodies.get(method.def) else { return Ok(None) };
        method.entry.code.store(way_into(thread.vm, body, method)?, Release);
        Ok(Some(&method.data().entry))
    }
}
