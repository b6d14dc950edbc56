//! What a heap has done so far.

use std::time::Duration;

#[derive(Clone, Copy, Debug, Default)]
pub struct Statistics {
    /// The number of collections of young objects only.
    pub minor_collections: u64,
    /// The number of collections of the whole heap.
    pub full_collections: u64,
    /// How long the program has waited for the collector, in all and at the most. A slice of marking that an
    /// allocating thread has to do or to wait for counts as a pause.
    pub total_pause: Duration,
    pub longest_pause: Duration,
    /// The size of all the objects ever allocated.
    pub bytes_allocated: u64,
    /// The size of the objects that the last full collection left, and of those that have grown old since.
    pub bytes_alive: usize,
    /// The memory that objects occupy, dead ones that have not been collected included.
    pub bytes_in_use: usize,
    /// The memory that the heap has taken from the system for objects, free or not.
    pub bytes_committed: usize,
    /// The last minor collection, the last full one of a single pause, and the last that marked concurrently.
    pub last_minor: Record,
    pub last_blocking: Record,
    pub last_concurrent: Record,
}

/// One collection.
#[derive(Clone, Copy, Debug, Default)]
pub struct Record {
    /// How many had ended with this one. Zero if there has been none of its kind.
    pub number: u64,
    pub is_full: bool,
    pub is_concurrent: bool,
    /// Its pause. A concurrent one has a first and a last.
    pub pauses: [Duration; 2],
    /// The part of the heap's life so far in which the program has waited for the collector.
    pub paused_share: f64,
    /// The memory that young and old objects occupied before it, and that old ones did after it.
    pub young_before: usize,
    pub old_before: usize,
    pub old_after: usize,
    /// How much of `old_before` lay between objects.
    pub gaps_before: usize,
    /// The size of the objects that it has found alive, and whether it has moved any.
    pub survived: usize,
    pub has_moved: bool,
    /// [`Statistics::bytes_alive`] after it.
    pub alive: usize,
    pub committed: usize,
    /// How many objects it has found pinned, and how many were waiting for their finalisers after it.
    pub pinned: usize,
    pub finalizable: usize,
}

impl Statistics {
    pub fn collections(&self) -> u64 {
        self.minor_collections + self.full_collections
    }

    /// The last collection of any kind.
    pub fn last(&self) -> Record {
        let kinds = [self.last_minor, self.last_blocking, self.last_concurrent];
        kinds.into_iter().max_by_key(|record| record.number).unwrap_or_default()
    }

    pub(super) fn add_pause(&mut self, pause: Duration) {
        self.total_pause += pause;
        self.longest_pause = self.longest_pause.max(pause);
    }

    /// Counts a collection that has just ended.
    pub(super) fn add(&mut self, record: Record) {
        let (count, last) = match (record.is_full, record.is_concurrent) {
            (false, _) => (&mut self.minor_collections, &mut self.last_minor),
            (true, false) => (&mut self.full_collections, &mut self.last_blocking),
            (true, true) => (&mut self.full_collections, &mut self.last_concurrent),
        };
        *count += 1;
        *last = record;
        self.bytes_alive = record.alive;
    }
}
