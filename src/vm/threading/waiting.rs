//! Blocking. Every wait in the runtime goes through here, so that none holds up a collection or a halt.

use std::io;
use std::os::fd::RawFd;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use libc::{c_short, pollfd};
use parking_lot::Mutex;

use super::polling;
use super::stopping::TICK;
use crate::vm::{Fault, Result, Thread, ThreadRecord};

/// When a wait gives up.
#[derive(Clone, Copy)]
pub struct Deadline(Option<Instant>);

impl Deadline {
    pub const NEVER: Deadline = Deadline(None);

    pub fn after(duration: Duration) -> Self {
        Self(Instant::now().checked_add(duration))
    }

    /// A managed timeout: a negative one never ends.
    pub fn after_milliseconds(timeout: i32) -> Self {
        u64::try_from(timeout).map_or(Self::NEVER, |timeout| Self::after(Duration::from_millis(timeout)))
    }

    pub(super) fn remaining(self) -> Option<Duration> {
        self.0.map(|end| end.saturating_duration_since(Instant::now()))
    }
}

/// What a thread waits for, which decides what a [stop](super::stopping) of its call does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Awaited {
    /// Something that may never happen. The wait ends at once.
    Event,
    /// Something that another thread holds for a moment. The library may wait for it to finish its step.
    Lock,
}

/// The threads that are waiting for some state to change.
#[derive(Default)]
pub struct WaitQueue(Mutex<Vec<Arc<ThreadRecord>>>);

/// A thread's place in a queue, which it leaves when this is dropped.
pub struct Place<'a>(&'a WaitQueue, &'a Thread);

impl Drop for Place<'_> {
    fn drop(&mut self) {
        self.0.0.lock().retain(|waiter| !Arc::ptr_eq(waiter, &self.1.record));
    }
}

impl WaitQueue {
    /// Has every notification wake the thread. Call this before looking at the state.
    pub fn join<'a>(&'a self, thread: &'a Thread) -> Place<'a> {
        self.0.lock().push(thread.record.clone());
        Place(self, thread)
    }

    /// Call this after changing the state.
    pub fn notify_all(&self) {
        self.0.lock().iter().for_each(|waiter| waiter.wake());
    }
}

impl Thread {
    /// Asks `attempt` until it has an answer, and again whenever the queue is notified. `None` is a timeout.
    pub fn wait<T>(
        &self,
        queue: &WaitQueue,
        deadline: Deadline,
        attempt: impl FnMut() -> Option<T>,
    ) -> Result<Option<T>> {
        let _place = queue.join(self);
        self.park_until(deadline, attempt)
    }

    /// Waits until one of the descriptors is ready, and returns how many are: none if the time has run out.
    pub fn poll_descriptors(&self, entries: &mut [pollfd], deadline: Deadline) -> Result<io::Result<usize>> {
        polling::wait(self, entries, deadline)
    }

    /// Whether a descriptor gets ready for one of these events in time. One that is broken does.
    pub fn wait_for_descriptor(&self, fd: RawFd, events: c_short, deadline: Deadline) -> Result<bool> {
        Ok(fd < 0
            || !matches!(self.poll_descriptors(&mut [pollfd { fd, events, revents: 0 }], deadline)?, Ok(0)))
    }

    /// As [`Thread::wait`], for a thread of the runtime's own between two jobs. It may rest for good, so a stale word
    /// in its frames must keep nothing.
    ///
    /// # Safety
    /// The thread holds no object, and `attempt` uses none.
    pub unsafe fn wait_for_work<T>(
        &self,
        queue: &WaitQueue,
        deadline: Deadline,
        attempt: impl FnMut() -> Option<T>,
    ) -> Result<Option<T>> {
        // SAFETY: the caller's promise.
        unsafe { self.mutator.without_stack(|| self.wait(queue, deadline, attempt)) }
    }

    /// As [`Thread::wait`], for a lock that another thread holds for a moment.
    pub fn wait_for_lock(&self, queue: &WaitQueue, mut try_lock: impl FnMut() -> bool) -> Result<()> {
        let _place = queue.join(self);
        self.park_for(Awaited::Lock, Deadline::NEVER, || try_lock().then_some(())).map(drop)
    }

    /// As [`Thread::park_until`], for a wait that the program has asked for and that `Thread.Interrupt` ends.
    pub fn park_interruptibly<T>(
        &self,
        deadline: Deadline,
        attempt: impl FnMut() -> Option<T>,
    ) -> Result<Option<T>> {
        self.park_interruptibly_for(Awaited::Event, deadline, attempt)
    }

    pub(in crate::vm) fn park_interruptibly_for<T>(
        &self,
        awaited: Awaited,
        deadline: Deadline,
        mut attempt: impl FnMut() -> Option<T>,
    ) -> Result<Option<T>> {
        let record = &self.record;
        let answer = self.park_for(awaited, deadline, || {
            let answer = attempt();
            record.is_waiting.store(answer.is_none(), SeqCst);
            (answer.is_some() || record.is_interrupted.swap(false, SeqCst)).then_some(answer)
        });
        record.is_waiting.store(false, SeqCst);
        answer?.map(|answer| answer.ok_or_else(|| self.fault(Fault::ThreadInterrupted))).transpose()
    }

    /// As [`Thread::wait`], for a caller that has seen to it that someone will [wake](ThreadRecord::wake) it.
    pub fn park_until<T>(&self, deadline: Deadline, attempt: impl FnMut() -> Option<T>) -> Result<Option<T>> {
        self.park_for(Awaited::Event, deadline, attempt)
    }

    pub(in crate::vm) fn park_for<T>(
        &self,
        awaited: Awaited,
        deadline: Deadline,
        mut attempt: impl FnMut() -> Option<T>,
    ) -> Result<Option<T>> {
        // The library sleeps for a moment when it spins.
        let is_part_of_step =
            awaited == Awaited::Lock || deadline.remaining().is_some_and(|time| time <= TICK);
        loop {
            if let Some(answer) = attempt() {
                return Ok(Some(answer));
            }
            if is_part_of_step { self.safepoint() } else { self.safepoint_in_wait() }?;
            match deadline.remaining() {
                Some(Duration::ZERO) => return Ok(None),
                _ if self.is_halted() => self.mutator.blocking(|| std::thread::park_timeout(TICK)),
                Some(remaining) => self.mutator.blocking(|| std::thread::park_timeout(remaining)),
                None => self.mutator.blocking(std::thread::park),
            }
        }
    }
}
