//! When to collect, and whether fully. All sizes are of occupied memory, in bytes.

use super::space::{SHORT_RUN, Space};
use super::{KIB, MIB};

/// How much a thread is given at once. It is zeroed just before use, and should stay in the L1 cache.
const RUN: usize = 16 * KIB;
/// How much may be allocated between collections while little survives them.
const SMALLEST_NURSERY: usize = 3 * MIB;
/// The nursery may grow to an eighth of the old generation, held within these bounds.
const LARGEST_NURSERY: (usize, usize) = (2 * SMALLEST_NURSERY, 64 * MIB);
/// The old generation grows by half, and at least by this, between full collections.
const SMALLEST_GROWTH: usize = 4 * MIB;
/// Dead old objects break the free memory into short runs. When handing those out has taken twice as long as
/// a full collection would, one is due. A run takes about as long as marking half this many bytes.
const SHORT_RUN_COST: usize = 128;
/// The end of the heap in which room is [scarce](Scarcity), unless that would be over a sixteenth of it.
const LAST_RESERVE: usize = 512 * KIB;
/// Under stress, one collection in this many is full.
const STRESS_FULL_PERIOD: u64 = 64;
/// Under stress, allocations pass without a collection once the stacks have this many words, and ever more of them.
/// Otherwise the time of a deep recursion would grow with the square of its depth.
const STRESS_STACK_WORDS: usize = 8 * KIB;
/// More pass after each so many collections, so that a program of millions of allocations ends.
const STRESS_ROUND: u64 = 1 << 16;

/// How a heap is to behave.
#[derive(Clone, Copy, Debug, Default)]
pub struct HeapConfig {
    /// The most memory that objects may occupy.
    pub max_bytes: Option<usize>,
    /// Collect at every allocation, allocate nothing inline, and poison freed memory.
    pub stress: bool,
}

/// How near a heap is to refusing allocations, if no garbage is found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scarcity {
    None,
    /// Only the reserve is left.
    Low,
    /// Half of that has gone.
    Critical,
}

pub struct Policy {
    stress: bool,
    /// Under stress, how many more allocations pass before the next collection.
    passes_left: usize,
    limit: usize,
    /// What the process has room for, if that has turned out to be less.
    cap: Option<usize>,
    nursery: usize,
    /// What was occupied after the last collection.
    old: usize,
    /// The size of the old generation that calls for a full collection.
    full_at: usize,
    /// How many more short runs call for a full collection.
    short_runs_left: usize,
    /// What was occupied when the current collection began.
    before: usize,
}

impl Policy {
    pub fn new(config: &HeapConfig) -> Policy {
        let limit = config.max_bytes.unwrap_or(usize::MAX).min(isize::MAX as usize);
        Policy {
            stress: config.stress,
            passes_left: 0,
            limit,
            cap: None,
            nursery: SMALLEST_NURSERY,
            old: 0,
            full_at: SMALLEST_GROWTH,
            short_runs_left: short_runs_worth_marking(0),
            before: 0,
        }
    }

    /// How many more bytes the heap's limit allows.
    pub fn room(&self, occupied: usize) -> usize {
        self.limit.min(self.cap.unwrap_or(usize::MAX)).saturating_sub(occupied)
    }

    pub fn scarcity(&self, occupied: usize) -> Scarcity {
        let reserve = LAST_RESERVE.min(self.limit / 16);
        match self.room(occupied) {
            room if room >= reserve => Scarcity::None,
            room if room >= reserve / 2 => Scarcity::Low,
            _ => Scarcity::Critical,
        }
    }

    /// Notes that the process has run out of memory, with only the reserve to add to what is occupied.
    pub fn cap(&mut self, occupied: usize) {
        self.cap = Some(occupied + LAST_RESERVE);
    }

    pub fn is_capped(&self) -> bool {
        self.cap.is_some()
    }

    pub fn uncap(&mut self) {
        self.cap = None;
    }

    /// The length of run to ask for.
    pub fn run_length(&self, occupied: usize) -> usize {
        if self.stress { 0 } else { RUN.min(self.room(occupied)) }
    }

    /// Whether a collection should come before allocating `size` more bytes.
    pub fn is_due(&mut self, occupied: usize, size: usize) -> bool {
        if self.stress {
            let Some(left) = self.passes_left.checked_sub(1) else { return true };
            self.passes_left = left;
        }
        (occupied - self.old).saturating_add(size) > self.nursery
    }

    /// Under stress, sets how soon the next collection follows this one, which is that after `collections` others.
    pub fn pace(&mut self, collections: u64, stack_words: usize) {
        let rounds = (collections / STRESS_ROUND) as usize;
        self.passes_left = (rounds + stack_words / STRESS_STACK_WORDS).saturating_pow(2);
    }

    /// Makes no collection due until `size` more bytes are occupied.
    pub fn postpone(&mut self, occupied: usize, size: usize) {
        self.nursery = self.nursery.max(occupied - self.old + size + RUN);
    }

    /// Whether the collection that follows `collections` others should be full.
    pub fn wants_full(&self, collections: u64) -> bool {
        self.has_grown()
            || self.short_runs_left == 0
            || (self.stress && (collections + 1).is_multiple_of(STRESS_FULL_PERIOD))
    }

    /// Whether the old generation has grown enough for a full collection.
    pub fn has_grown(&self) -> bool {
        self.old >= self.full_at
    }

    /// Notes what was allocated, as a collection begins.
    pub fn begin(&mut self, space: &Space) {
        let short_runs = space.runs().iter().filter(|run| run.len() < SHORT_RUN).count();
        self.short_runs_left = self.short_runs_left.saturating_sub(short_runs);
        self.before = space.occupied();
    }

    /// Adapts to the collection, which left `after` occupied.
    pub fn end(&mut self, full: bool, after: usize) {
        if full {
            self.full_at = after.saturating_add((after / 2).max(SMALLEST_GROWTH));
            self.short_runs_left = short_runs_worth_marking(after);
        } else {
            let (young, survived) = (self.before - self.old, after - self.old);
            if survived > young / 8 {
                self.nursery *= 2;
            } else if survived < young / 32 {
                self.nursery -= self.nursery / 4;
            }
        }
        self.nursery =
            self.nursery.clamp(SMALLEST_NURSERY, (after / 8).clamp(LARGEST_NURSERY.0, LARGEST_NURSERY.1));
        self.old = after;
    }

    /// The free memory that will be used before the next full collection.
    pub fn reserve(&self) -> usize {
        self.full_at.saturating_sub(self.old) + self.nursery
    }
}

/// The extra mebibyte stands for the part of a full collection's cost that is fixed.
fn short_runs_worth_marking(live: usize) -> usize {
    (live + MIB) / SHORT_RUN_COST
}
