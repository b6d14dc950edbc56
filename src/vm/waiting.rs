//! Blocking. Every wait in the runtime goes through here, so that none holds up a collection or a halt.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::{Fault, Result, Thread, ThreadRecord};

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

    fn remaining(self) -> Option<Duration> {
        self.0.map(|end| end.saturating_duration_since(Instant::now()))
    }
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

    /// As [`Thread::park_until`], for a wait that the program has asked for and that `Thread.Interrupt` ends.
    pub fn park_interruptibly<T>(
        &self,
        deadline: Deadline,
        mut attempt: impl FnMut() -> Option<T>,
    ) -> Result<Option<T>> {
        let record = &self.record;
        let answer = self.park_until(deadline, || {
            let answer = attempt();
            record.is_waiting.store(answer.is_none(), SeqCst);
            (answer.is_some() || record.is_interrupted.swap(false, SeqCst)).then_some(answer)
        });
        record.is_waiting.store(false, SeqCst);
        answer?.map(|answer| answer.ok_or_else(|| self.fault(Fault::ThreadInterrupted))).transpose()
    }

    /// As [`Thread::wait`], for a caller that has seen to it that someone will [wake](ThreadRecord::wake) it.
    pub fn park_until<T>(
        &self,
        deadline: Deadline,
        mut attempt: impl FnMut() -> Option<T>,
    ) -> Result<Option<T>> {
        loop {
            if let Some(answer) = attempt() {
                return Ok(Some(answer));
            }
            self.safepoint()?;
            match deadline.remaining() {
                Some(Duration::ZERO) => return Ok(None),
                Some(remaining) => self.mutator.blocking(|| std::thread::park_timeout(remaining)),
                None => self.mutator.blocking(std::thread::park),
            }
        }
    }
}
