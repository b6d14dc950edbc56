//! How a program or its host has a say in when the collector works.

use std::time::{Duration, Instant};

use super::collection::Cause;
use super::heap::Heap;
use super::mutator::Mutator;
use super::policy::Latency;

/// The runs that other threads have been given count as allocated, so a region is allowed this much more.
const RUNS_OF_OTHERS: u64 = 256 << 10;

/// A stretch of the program in which nothing is collected.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Region {
    /// It lasts until the total of allocated bytes passes this.
    Open(u64),
    Broken(RegionEnd),
}

/// How a region without collections has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RegionEnd {
    Intact,
    /// The program has asked for a collection.
    Collected,
    /// It has allocated more than it had asked for.
    Exceeded,
}

impl Heap {
    pub fn latency(&self) -> Latency {
        self.memory.lock().policy.latency
    }

    pub fn set_latency(&self, latency: Latency) {
        self.memory.lock().policy.latency = latency;
    }

    /// Undoes [`Mutator::add_pressure`].
    pub fn remove_pressure(&self, bytes: usize) {
        self.memory.lock().policy.remove_pressure(bytes);
    }

    /// Whether the old objects have grown enough for a cycle to pay.
    pub fn is_cycle_worthwhile(&self) -> bool {
        let memory = self.memory.lock();
        memory.policy.has_grown(memory.space.old_bytes(), 2)
    }

    /// Whether a region without collections has begun, and is intact.
    pub fn is_in_region(&self) -> bool {
        matches!(self.memory.lock().region, Some(Region::Open(_)))
    }

    /// `None` if none has begun.
    pub fn end_region(&self) -> Option<RegionEnd> {
        Some(match self.memory.lock().region.take()? {
            Region::Open(_) => RegionEnd::Intact,
            Region::Broken(end) => end,
        })
    }
}

impl Mutator {
    /// Counts memory outside the heap, which objects own, as if they took it in the heap.
    pub fn add_pressure(&self, bytes: usize) {
        self.keep_pace(bytes);
        let mut memory = self.heap.memory.lock();
        memory.policy.add_pressure(bytes);
        self.heap.background.reschedule(&memory);
        let (young, seen) = (memory.space.young_bytes(), memory.statistics.collections());
        let is_due = !matches!(memory.region, Some(Region::Open(_))) && memory.policy.is_due(young, 0);
        drop(memory);
        if is_due {
            self.blocking(|| self.heap.collect(Cause::Allocation(seen)));
        }
    }

    /// Collects everything without a long pause: at once in a small heap, and otherwise by starting a cycle.
    pub fn collect_gently(&self) {
        const SMALL: usize = 8 << 20;
        let is_small = self.heap.memory.lock().space.old_bytes() <= SMALL;
        self.blocking(|| self.heap.collect(if is_small { Cause::Full } else { Cause::Cycle }));
    }

    /// Lets `size` bytes be allocated without a pause, and says whether the heap has room for them, if need be after
    /// a full collection that `may_collect` allows. `None` if a region has begun already.
    pub fn begin_region(&self, size: usize, may_collect: bool) -> Option<bool> {
        let attempt = || {
            let mut memory = self.heap.memory.lock();
            if matches!(memory.region, Some(Region::Open(_))) {
                return None;
            }
            // Runs are not filled to the last byte.
            let has_room =
                size <= memory.policy.room(memory.space.occupied()) / 2 && memory.space.could_grow_by(size);
            if has_room {
                let allowed = size as u64 + RUNS_OF_OTHERS;
                memory.region = Some(Region::Open(memory.statistics.bytes_allocated + allowed));
            }
            Some(has_room)
        };
        let has_room = attempt()?;
        if has_room || !may_collect {
            return Some(has_room);
        }
        self.collect(true);
        attempt()
    }

    /// Does work that would otherwise come later, for at most about `limit`, and says whether any is left. A pause
    /// is taken only if it is expected to fit.
    pub fn collect_for(&self, limit: Duration) -> bool {
        let (heap, start) = (&self.heap, Instant::now());
        let deadline = start + limit.min(Duration::from_secs(u32::MAX.into()));
        let mut has_paused = false;
        self.blocking(|| {
            while !heap.is_broken() {
                let left = deadline.saturating_duration_since(Instant::now());
                let pause = heap.wanted_pause(has_paused);
                if left.is_zero() {
                    return pause.is_some() || heap.background.has_marking() || heap.background.is_unswept();
                } else if pause.is_some_and(|expected| expected <= left) {
                    heap.collect(Cause::Idle);
                    has_paused = true;
                } else if heap.background.is_unswept() {
                    heap.sweep();
                } else if heap.background.has_marking() {
                    heap.mark(deadline, || Instant::now() >= deadline);
                } else {
                    return pause.is_some();
                }
            }
            false
        })
    }
}

impl Heap {
    /// How long a pause would take, if one is worth taking in idle time.
    fn wanted_pause(&self, has_paused: bool) -> Option<Duration> {
        /// What a pause takes beyond its minor collection, if it starts or ends a cycle.
        const CYCLE_STEP: Duration = Duration::from_micros(500);
        let memory = self.memory.lock();
        if matches!(memory.region, Some(Region::Open(_))) {
            return None;
        }
        let (young, old) = (memory.space.young_bytes(), memory.space.old_bytes());
        let is_step_due = match memory.policy.is_in_cycle() {
            true => !self.background.has_marking(),
            false => memory.policy.has_grown(old, 2) && !self.background.is_unswept(),
        };
        // An emptier nursery is left alone, so that its objects have time to die.
        let is_minor_due = !has_paused && young >= memory.policy.nursery() / 4;
        let last = memory.statistics.last_minor;
        let share = (young as f64 / last.young_before.max(1) as f64).clamp(0.25, 4.0);
        let expected = last.pauses[0].mul_f64(share) + if is_step_due { CYCLE_STEP } else { Duration::ZERO };
        (is_step_due || is_minor_due).then_some(expected)
    }
}
