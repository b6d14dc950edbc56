//! Blocking. Every wait in the runtime goes through here, so that none holds up a collection or a halt.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::{Result, Thread, ThreadRecord};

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

impl WaitQueue {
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
        queue.0.lock().push(self.record.clone());
        let answer = self.park_until(deadline, attempt);
        queue.0.lock().retain(|waiter| !Arc::ptr_eq(waiter, &self.record));
        answer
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
