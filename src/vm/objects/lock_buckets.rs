//! One bucket of the table of [monitors](super::monitors): the addresses that are locked, and the threads that wait.
//!
//! A bucket with no waiter and at most one locked address is a single word, which one atomic instruction changes.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use hashbrown::HashSet;
use parking_lot::{Mutex, MutexGuard};

use crate::vm::{Thread, ThreadRecord};

/// Set in the word of a bucket while it takes more than that word, or someone has its lock.
const INFLATED: usize = 1;

#[derive(Default)]
pub struct Shared {
    /// [`Bucket::locked`], and [`INFLATED`].
    word: AtomicUsize,
    bucket: Mutex<Bucket>,
}

/// A whole bucket, which nothing else changes meanwhile.
pub struct Guard<'a> {
    word: &'a AtomicUsize,
    bucket: MutexGuard<'a, Bucket>,
}

impl Shared {
    pub fn lock(&self) -> Guard<'_> {
        let mut bucket = self.bucket.lock();
        bucket.locked = self.word.fetch_or(INFLATED, Acquire) & !INFLATED;
        Guard { word: &self.word, bucket }
    }

    #[inline]
    pub fn try_lock(&self, address: usize) -> bool {
        match self.word.compare_exchange(0, address, Acquire, Relaxed) {
            Ok(_) => true,
            Err(word) => word & !INFLATED != address && self.lock().try_lock(address),
        }
    }

    #[inline]
    pub fn unlock(&self, address: usize) {
        if self.word.compare_exchange(address, 0, Release, Relaxed).is_err() {
            self.lock().unlock(address);
        }
    }
}

impl Deref for Guard<'_> {
    type Target = Bucket;
    fn deref(&self) -> &Bucket {
        &self.bucket
    }
}

impl DerefMut for Guard<'_> {
    fn deref_mut(&mut self) -> &mut Bucket {
        &mut self.bucket
    }
}

impl Drop for Guard<'_> {
    fn drop(&mut self) {
        let is_thin = self.also_locked.is_empty() && self.waiters.is_empty();
        self.word.store(self.locked | if is_thin { 0 } else { INFLATED }, Release);
    }
}

#[derive(Default)]
pub struct Bucket {
    /// A locked address, or zero. There is seldom a second.
    locked: usize,
    also_locked: HashSet<usize>,
    /// In the order in which they came. Whoever wakes one takes it out.
    waiters: Vec<Waiter>,
}

struct Waiter {
    address: usize,
    wants: Wants,
    thread: Arc<ThreadRecord>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wants {
    Lock,
    Pulse,
}

impl Bucket {
    pub fn is_locked(&self, address: usize) -> bool {
        self.locked == address || self.also_locked.contains(&address)
    }

    pub fn try_lock(&mut self, address: usize) -> bool {
        if self.is_locked(address) {
            return false;
        }
        if self.locked == 0 {
            self.locked = address;
        } else {
            self.also_locked.insert(address);
        }
        true
    }

    pub fn unlock(&mut self, address: usize) {
        if self.locked == address {
            self.locked = 0;
        } else {
            self.also_locked.remove(&address);
        }
        if !self.waiters.is_empty() {
            self.wake(address, Wants::Lock, 1);
        }
    }

    pub fn wake(&mut self, address: usize, wants: Wants, count: usize) {
        let waiters =
            self.waiters.extract_if(.., |waiter| (waiter.address, waiter.wants) == (address, wants));
        waiters.take(count).for_each(|waiter| waiter.thread.wake());
    }

    pub fn has(&self, thread: &Thread) -> bool {
        self.waiters.iter().any(|waiter| Arc::ptr_eq(&waiter.thread, &thread.record))
    }

    pub fn add(&mut self, thread: &Thread, address: usize, wants: Wants) {
        self.waiters.push(Waiter { address, wants, thread: thread.record.clone() });
    }

    /// Takes the thread out, and says whether it was still in.
    pub fn remove(&mut self, thread: &Thread) -> bool {
        self.waiters.extract_if(.., |waiter| Arc::ptr_eq(&waiter.thread, &thread.record)).count() > 0
    }
}
