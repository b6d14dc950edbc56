//! Monitors. An object has no room for a lock, so the locked addresses are kept in a hashed table.
//!
//! Only the owner knows how often it has entered a monitor. It also pins the object, as does each thread that waits
//! for it, so that the address stays the object's.

use std::cell::{Cell, RefCell};
use std::sync::atomic::Ordering::Relaxed;

use hashbrown::HashMap;

use super::lock_buckets::{Shared, Wants};
use crate::gc::HELD;
use crate::vm::threading::waiting::Awaited;
use crate::vm::{Deadline, Fault, Object, Result, Root, Thread, Thrown};

const BUCKETS: usize = 64;
/// How often a thread tries a lock before it sleeps.
const SPINS: usize = 20;

pub struct Monitors([Shared; BUCKETS]);

/// The monitors that a thread owns, and how often it has entered each.
#[derive(Default)]
pub struct Held {
    /// For the first few, whose addresses are the thread's [held words](crate::gc::Mutator::held).
    depths: [Cell<usize>; HELD],
    others: RefCell<HashMap<usize, (usize, Root)>>,
}

impl Default for Monitors {
    fn default() -> Self {
        Self(std::array::from_fn(|_| Shared::default()))
    }
}

impl Held {
    #[inline]
    fn position(&self, thread: &Thread, address: usize) -> Option<usize> {
        thread.mutator.held().iter().position(|word| word.load(Relaxed) == address)
    }

    /// Changes the depth of a monitor that the thread owns, and returns the new one.
    #[inline]
    fn deepen(&self, thread: &Thread, address: usize, by: isize) -> Option<usize> {
        if let Some(index) = self.position(thread, address) {
            self.depths[index].update(|depth| depth.wrapping_add_signed(by));
            return Some(self.depths[index].get());
        }
        let mut others = self.others.borrow_mut();
        if others.is_empty() {
            return None;
        }
        let (depth, _) = others.get_mut(&address)?;
        *depth = depth.wrapping_add_signed(by);
        Some(*depth)
    }

    fn depth(&self, thread: &Thread, address: usize) -> Option<usize> {
        self.deepen(thread, address, 0)
    }

    #[inline]
    fn insert(&self, thread: &Thread, object: Object, depth: usize) {
        if let Some(index) = self.position(thread, 0) {
            thread.mutator.held()[index].store(object.address(), Relaxed);
            self.depths[index].set(depth);
        } else {
            self.others.borrow_mut().insert(object.address(), (depth, Root::pinned(thread, object)));
        }
    }

    #[inline]
    fn remove(&self, thread: &Thread, address: usize) {
        match self.position(thread, address) {
            Some(index) => thread.mutator.held()[index].store(0, Relaxed),
            None => drop(self.others.borrow_mut().remove(&address)),
        }
    }

    fn addresses(&self, thread: &Thread) -> Vec<usize> {
        let few = thread.mutator.held().iter().map(|word| word.load(Relaxed)).filter(|&address| address != 0);
        few.chain(self.others.borrow().keys().copied()).collect()
    }
}

impl Monitors {
    fn bucket(&self, address: usize) -> &Shared {
        &self.0[(address / 8 + address / 512) % BUCKETS]
    }

    pub fn enter(&self, thread: &Thread, object: Object) -> Result<()> {
        self.try_enter(thread, object, -1).map(drop)
    }

    /// The timeout is in milliseconds, and never ends if it is negative.
    #[inline]
    pub fn try_enter(&self, thread: &Thread, object: Object, timeout: i32) -> Result<bool> {
        let address = object.address();
        if thread.held.deepen(thread, address, 1).is_some() {
            return Ok(true);
        }
        let is_locked = self.bucket(address).try_lock(address)
            || timeout != 0
                && self.contend(thread, address, |attempt| {
                    thread.park_interruptibly_for(
                        Awaited::Lock,
                        Deadline::after_milliseconds(timeout),
                        attempt,
                    )
                })?;
        if is_locked {
            thread.held.insert(thread, object, 1);
        }
        Ok(is_locked)
    }

    /// Spins for a lock, and then has `park` repeat an attempt at it.
    #[cold]
    fn contend(
        &self,
        thread: &Thread,
        address: usize,
        park: impl FnOnce(&mut dyn FnMut() -> Option<()>) -> Result<Option<()>>,
    ) -> Result<bool> {
        let bucket = self.bucket(address);
        for round in 0..SPINS {
            (0..4 * round).for_each(|_| std::hint::spin_loop());
            if bucket.try_lock(address) {
                return Ok(true);
            }
        }
        let locked = park(&mut || {
            let mut bucket = bucket.lock();
            let is_locked = bucket.try_lock(address);
            if !is_locked && !bucket.has(thread) {
                bucket.add(thread, address, Wants::Lock);
            }
            is_locked.then_some(())
        });
        let mut bucket = bucket.lock();
        if !bucket.remove(thread) && !matches!(locked, Ok(Some(()))) {
            // This thread was woken in vain, so the turn passes on.
            bucket.wake(address, Wants::Lock, 1);
        }
        Ok(locked?.is_some())
    }

    /// Gives up a monitor altogether.
    #[inline]
    fn disown(&self, thread: &Thread, address: usize) {
        self.bucket(address).unlock(address);
        thread.held.remove(thread, address);
    }

    #[cold]
    fn not_owned(&self, thread: &Thread) -> Thrown {
        const MESSAGE: &str =
            "Object synchronization method was called from an unsynchronized block of code.";
        thread.throw(Fault::SynchronizationLock, MESSAGE)
    }

    pub fn is_owned(&self, thread: &Thread, object: Object) -> bool {
        thread.held.depth(thread, object.address()).is_some()
    }

    /// Whether any thread owns the monitor.
    pub fn is_locked(&self, object: Object) -> bool {
        self.bucket(object.address()).lock().is_locked(object.address())
    }

    #[inline]
    pub fn exit(&self, thread: &Thread, object: Object) -> Result<()> {
        if thread.held.deepen(thread, object.address(), -1).ok_or_else(|| self.not_owned(thread))? == 0 {
            self.disown(thread, object.address());
        }
        Ok(())
    }

    /// `Monitor.Wait`: false if the time ran out before a pulse.
    pub fn wait(&self, thread: &Thread, object: Object, deadline: Deadline) -> Result<bool> {
        let address = object.address();
        let depth = thread.held.depth(thread, address).ok_or_else(|| self.not_owned(thread))?;
        let bucket = self.bucket(address);
        bucket.lock().add(thread, address, Wants::Pulse);
        self.disown(thread, address);
        let waited = thread.park_interruptibly(deadline, || (!bucket.lock().has(thread)).then_some(()));
        let was_pulsed = !bucket.lock().remove(thread);
        self.contend(thread, address, |attempt| thread.park_for(Awaited::Lock, Deadline::NEVER, attempt))?;
        thread.held.insert(thread, object, depth);
        waited.map(|_| was_pulsed)
    }

    /// Wakes up to `count` of the threads that wait for a pulse.
    pub fn pulse(&self, thread: &Thread, object: Object, count: usize) -> Result<()> {
        thread.held.depth(thread, object.address()).ok_or_else(|| self.not_owned(thread))?;
        self.bucket(object.address()).lock().wake(object.address(), Wants::Pulse, count);
        Ok(())
    }

    /// Gives up every monitor.
    pub(in crate::vm) fn unlock_all(&self, thread: &Thread) {
        self.unlock_since(thread, &[]);
    }

    /// The address of each monitor that the thread owns, and how often it has entered that.
    pub(in crate::vm) fn owned(&self, thread: &Thread) -> Vec<(usize, usize)> {
        let with_depth = |address| Some((address, thread.held.depth(thread, address)?));
        thread.held.addresses(thread).into_iter().filter_map(with_depth).collect()
    }

    /// Undoes each entry that the thread has made since it [owned](Monitors::owned) these.
    pub(in crate::vm) fn unlock_since(&self, thread: &Thread, before: &[(usize, usize)]) {
        for (address, depth) in self.owned(thread) {
            if let Some(&(_, kept)) = before.iter().find(|&&(other, _)| other == address) {
                thread.held.deepen(thread, address, -depth.saturating_sub(kept).cast_signed());
            } else {
                self.disown(thread, address);
            }
        }
    }
}
