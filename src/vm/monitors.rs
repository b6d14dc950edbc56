//! Monitors. An object has no room for a lock, so the locked addresses are kept in a hashed table.
//!
//! Only the owner knows how often it has entered a monitor. It also keeps the object alive, so that no new
//! object takes over the address while it is locked.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use parking_lot::Mutex;
use smallvec::SmallVec;

use super::{Deadline, Fault, Object, Result, Root, Thread, ThreadRecord};
use crate::abi::WORD;
use crate::gc::{Heap, RootsId};

const BUCKETS: usize = 64;
/// How often a thread tries a lock before it sleeps.
const SPINS: usize = 20;
/// How many locked objects a thread keeps alive without a handle.
const CHEAP_ROOTS: usize = 4;
const ROOT_OFFSETS: [u32; CHEAP_ROOTS] = [0, WORD as u32, 2 * WORD as u32, 3 * WORD as u32];

pub struct Monitors([Mutex<Bucket>; BUCKETS]);

#[derive(Default)]
struct Bucket {
    locked: SmallVec<[usize; 2]>,
    /// In the order in which they came. Whoever wakes one takes it out.
    waiters: Vec<Waiter>,
}

struct Waiter {
    address: usize,
    wants: Wants,
    thread: Arc<ThreadRecord>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Wants {
    Lock,
    Pulse,
}

/// The monitors that a thread owns.
pub struct Held {
    monitors: RefCell<Vec<Owned>>,
    roots: Box<[Cell<usize>; CHEAP_ROOTS]>,
    roots_id: Cell<Option<RootsId>>,
    /// For the objects that found no room in `roots`.
    handles: RefCell<Vec<(usize, Root)>>,
}

struct Owned {
    address: usize,
    depth: usize,
}

impl Default for Monitors {
    fn default() -> Self {
        Self(std::array::from_fn(|_| Mutex::default()))
    }
}

impl Held {
    pub fn new(heap: &Heap) -> Self {
        let roots: Box<[Cell<usize>; CHEAP_ROOTS]> = Box::default();
        let id = heap.add_roots(roots.as_ptr().expose_provenance(), &ROOT_OFFSETS);
        Self {
            monitors: RefCell::default(),
            roots,
            roots_id: Cell::new(Some(id)),
            handles: RefCell::default(),
        }
    }
}

impl Bucket {
    fn try_lock(&mut self, address: usize) -> bool {
        let is_free = !self.locked.contains(&address);
        if is_free {
            self.locked.push(address);
        }
        is_free
    }

    fn unlock(&mut self, address: usize) {
        if let Some(index) = self.locked.iter().position(|&locked| locked == address) {
            self.locked.swap_remove(index);
        }
        if !self.waiters.is_empty() {
            self.wake(address, Wants::Lock, 1);
        }
    }

    fn wake(&mut self, address: usize, wants: Wants, count: usize) {
        let waiters =
            self.waiters.extract_if(.., |waiter| (waiter.address, waiter.wants) == (address, wants));
        waiters.take(count).for_each(|waiter| waiter.thread.wake());
    }

    fn has(&self, thread: &Thread) -> bool {
        self.waiters.iter().any(|waiter| Arc::ptr_eq(&waiter.thread, &thread.record))
    }

    fn add(&mut self, thread: &Thread, address: usize, wants: Wants) {
        self.waiters.push(Waiter { address, wants, thread: thread.record.clone() });
    }

    /// Takes the thread out, and says whether it was still in.
    fn remove(&mut self, thread: &Thread) -> bool {
        self.waiters.extract_if(.., |waiter| Arc::ptr_eq(&waiter.thread, &thread.record)).count() > 0
    }
}

impl Thread {
    fn bucket(&self, address: usize) -> &Mutex<Bucket> {
        &self.vm.monitors.0[(address / 8 + address / 512) % BUCKETS]
    }

    pub fn enter_monitor(&self, object: Object) -> Result<()> {
        self.try_enter_monitor(object, -1).map(drop)
    }

    /// The timeout is in milliseconds, and never ends if it is negative.
    pub fn try_enter_monitor(&self, object: Object, timeout: i32) -> Result<bool> {
        let address = object.address();
        if let Some(owned) =
            self.held.monitors.borrow_mut().iter_mut().rfind(|owned| owned.address == address)
        {
            owned.depth += 1;
            return Ok(true);
        }
        let is_locked = self.bucket(address).lock().try_lock(address)
            || timeout != 0
                && self.contend(address, |attempt| {
                    self.park_interruptibly(Deadline::after_milliseconds(timeout), attempt)
                })?;
        if is_locked {
            self.own(object, 1);
        }
        Ok(is_locked)
    }

    /// Spins for a lock, and then has `park` repeat an attempt at it.
    #[cold]
    fn contend(
        &self,
        address: usize,
        park: impl FnOnce(&mut dyn FnMut() -> Option<()>) -> Result<Option<()>>,
    ) -> Result<bool> {
        let bucket = self.bucket(address);
        for round in 0..SPINS {
            (0..4 * round).for_each(|_| std::hint::spin_loop());
            if bucket.lock().try_lock(address) {
                return Ok(true);
            }
        }
        let locked = park(&mut || {
            let mut bucket = bucket.lock();
            let is_locked = bucket.try_lock(address);
            if !is_locked && !bucket.has(self) {
                bucket.add(self, address, Wants::Lock);
            }
            is_locked.then_some(())
        });
        let mut bucket = bucket.lock();
        if !bucket.remove(self) && !matches!(locked, Ok(Some(()))) {
            // This thread was woken in vain, so the turn passes on.
            bucket.wake(address, Wants::Lock, 1);
        }
        Ok(locked?.is_some())
    }

    #[inline]
    fn own(&self, object: Object, depth: usize) {
        let address = object.address();
        if let Some(root) = self.held.roots.iter().find(|root| root.get() == 0) {
            root.set(address);
            self.vm.heap.write_barrier(root.as_ptr() as usize);
        } else {
            self.held.handles.borrow_mut().push((address, Root::new(self, object)));
        }
        self.held.monitors.borrow_mut().push(Owned { address, depth });
    }

    /// Gives up the monitor at `index` in the thread's list altogether, and returns its depth.
    #[inline]
    fn disown(&self, index: usize) -> usize {
        let Owned { address, depth } = self.held.monitors.borrow_mut().swap_remove(index);
        self.bucket(address).lock().unlock(address);
        match self.held.roots.iter().find(|root| root.get() == address) {
            Some(root) => root.set(0),
            None => self.held.handles.borrow_mut().retain(|handle| handle.0 != address),
        }
        depth
    }

    fn index_of(&self, object: Object) -> Option<usize> {
        self.held.monitors.borrow().iter().rposition(|owned| owned.address == object.address())
    }

    fn require_monitor(&self, object: Object) -> Result<usize> {
        const MESSAGE: &str =
            "Object synchronization method was called from an unsynchronized block of code.";
        self.index_of(object).ok_or_else(|| self.throw(Fault::SynchronizationLock, MESSAGE))
    }

    pub fn owns_monitor(&self, object: Object) -> bool {
        self.index_of(object).is_some()
    }

    /// Whether any thread owns the monitor.
    pub fn is_monitor_locked(&self, object: Object) -> bool {
        self.bucket(object.address()).lock().locked.contains(&object.address())
    }

    pub fn exit_monitor(&self, object: Object) -> Result<()> {
        let index = self.require_monitor(object)?;
        let mut monitors = self.held.monitors.borrow_mut();
        monitors[index].depth -= 1;
        if monitors[index].depth == 0 {
            drop(monitors);
            self.disown(index);
        }
        Ok(())
    }

    /// `Monitor.Wait`: false if the time ran out before a pulse.
    pub fn wait_for_pulse(&self, object: Object, deadline: Deadline) -> Result<bool> {
        let (index, address) = (self.require_monitor(object)?, object.address());
        let bucket = self.bucket(address);
        bucket.lock().add(self, address, Wants::Pulse);
        let depth = self.disown(index);
        let waited = self.park_interruptibly(deadline, || (!bucket.lock().has(self)).then_some(()));
        let was_pulsed = !bucket.lock().remove(self);
        self.contend(address, |attempt| self.park_until(Deadline::NEVER, attempt))?;
        self.own(object, depth);
        waited.map(|_| was_pulsed)
    }

    /// Wakes up to `count` of the threads that wait for a pulse.
    pub fn pulse(&self, object: Object, count: usize) -> Result<()> {
        self.require_monitor(object)?;
        self.bucket(object.address()).lock().wake(object.address(), Wants::Pulse, count);
        Ok(())
    }

    /// Gives up every monitor.
    pub(super) fn unlock_monitors(&self) {
        let count = self.held.monitors.borrow().len();
        for index in (0..count).rev() {
            self.disown(index);
        }
    }

    /// The same, because the thread is leaving the runtime.
    pub(super) fn release_monitors(&self) {
        self.unlock_monitors();
        self.held.roots_id.take().into_iter().for_each(|id| self.vm.heap.remove_roots(id));
    }
}
