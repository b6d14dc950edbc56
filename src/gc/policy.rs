//! When to collect, and how much marking is due. Sizes are in bytes.

use super::{KIB, MIB};

/// How much a thread is given at once. It is zeroed just before use, and should stay in the L1 cache.
const RUN: usize = 16 * KIB;
/// How much is allocated between two collections. If all of it survives, moving it takes about two milliseconds.
const NURSERY: usize = 3 * MIB + 512 * KIB;
/// It shrinks, down to the first of these, so that a collection moves or scans about the second.
const SMALLEST_NURSERY: usize = 768 * KIB;
const MINOR_WORK: usize = MIB + 512 * KIB;
/// Where pauses do not matter it is larger, so that more objects die young.
const BATCH_NURSERY: usize = 8 * NURSERY;
/// A cycle starts when the old objects have grown by two fifths of what was alive, and at least by this.
const SMALLEST_GROWTH: usize = 8 * MIB;
/// A heap that does not grow has a cycle too, after allocating this and a multiple of what was alive. The multiple
/// rises while such cycles find little to return. A heap below this size has nothing worth returning.
const SMALLEST_VOLUME: u64 = 16 << 20;
const VOLUME_FACTORS: (u64, u64) = (2, 128);
/// The most that the last pause of a concurrent cycle moves.
const EVACUATION: usize = MIB;
/// Without a thread for it, marking is also paid for by allocation, at this fraction of the rate for growth.
const ALLOCATION_SHARE: u64 = 32;
/// The end of the heap in which room is [scarce](Scarcity), unless that would be over a sixteenth of it.
const LAST_RESERVE: usize = 512 * KIB;
/// Under [`HeapStress::Collect`], one collection in this many is full.
const STRESS_FULL_PERIOD: u64 = 64;
/// Allocations then pass without a collection once the stacks have this many words, and ever more of them.
/// Otherwise the time of a deep recursion would grow with the square of its depth.
const STRESS_STACK_WORDS: usize = 8 * KIB;
/// More pass after each so many collections, so that a program of millions of allocations ends.
const STRESS_ROUND: u64 = 1 << 16;
/// The other kinds of stress work on the whole heap at each collection, so the nursery grows with the heap, and by its
/// least size with each so many collections.
const STRESS_NURSERY: usize = 4 * KIB;
const STRESS_NURSERY_ROUND: u64 = 8;

/// A way to force the collector down its rare paths. Each poisons freed memory, and verifies the heap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HeapStress {
    /// Collect at every allocation, and allocate nothing inline.
    Collect,
    /// Collect often, fully, and move all that can be moved.
    Move,
    /// Collect often, and start a cycle as soon as the last has ended.
    Mark,
}

/// What matters more to the program: pauses or time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Latency {
    /// Time. The nursery is larger, and a cycle takes one pause.
    Batch,
    #[default]
    Interactive,
    /// Pauses, for a short while. Growth starts no cycle until it is fourfold, or the heap is near its limit.
    Low,
    /// Pauses, for good. A concurrent cycle moves no old object.
    Sustained,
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

/// A cycle that is under way, as it began.
#[derive(Clone, Copy)]
struct Start {
    old: usize,
    weight: usize,
    allocated: u64,
    is_for_growth: bool,
}

pub struct Policy {
    stress: Option<HeapStress>,
    pub latency: Latency,
    /// Under stress, how many more allocations pass before the next collection.
    passes_left: usize,
    stress_nursery: usize,
    /// Its size, and what would have given the last collection the right amount of work.
    nursery: usize,
    fitting: usize,
    /// How much the next concurrent cycle may move.
    pub evacuation: usize,
    limit: usize,
    /// What the process has room for, if that has turned out to be less.
    cap: Option<usize>,
    /// The memory outside the heap that objects are said to own, and how much of it is new since the last collection.
    pressure: usize,
    new_pressure: usize,
    /// What the last cycle found alive, and the [weight](Policy::weight) of that with the gaps in it.
    alive: usize,
    base: usize,
    /// The part of `base` that is pressure.
    base_pressure: usize,
    /// The total of allocated bytes at its end.
    allocated: u64,
    volume_factor: u64,
    cycle: Option<Start>,
}

impl Policy {
    pub fn new(max_bytes: Option<usize>, stress: Option<HeapStress>) -> Policy {
        Policy {
            stress,
            latency: Latency::default(),
            passes_left: 0,
            stress_nursery: STRESS_NURSERY,
            nursery: NURSERY,
            fitting: usize::MAX,
            evacuation: EVACUATION,
            limit: max_bytes.unwrap_or(usize::MAX).min(isize::MAX as usize),
            cap: None,
            pressure: 0,
            new_pressure: 0,
            alive: 0,
            base: 0,
            base_pressure: 0,
            allocated: 0,
            volume_factor: VOLUME_FACTORS.0,
            cycle: None,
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

    pub fn add_pressure(&mut self, bytes: usize) {
        self.pressure = self.pressure.saturating_add(bytes);
        self.new_pressure = self.new_pressure.saturating_add(bytes);
    }

    pub fn remove_pressure(&mut self, bytes: usize) {
        self.pressure = self.pressure.saturating_sub(bytes);
        self.new_pressure = self.new_pressure.saturating_sub(bytes);
        // The finalisers of what a cycle found dead run after it.
        let released = bytes.min(self.base_pressure);
        self.base_pressure -= released;
        self.base -= released.min(self.base.saturating_sub(self.alive));
    }

    /// What counts towards the next cycle, if old objects occupy `old`.
    fn weight(&self, old: usize) -> usize {
        old.saturating_add(self.pressure)
    }

    pub fn nursery(&self) -> usize {
        match (self.stress, self.latency) {
            (Some(HeapStress::Move | HeapStress::Mark), _) => self.stress_nursery,
            (_, Latency::Batch) => BATCH_NURSERY,
            _ => self.nursery,
        }
    }

    /// Adapts to a collection that had `work` for `young` bytes. The nursery shrinks at once, and grows by steps.
    pub fn fit_nursery(&mut self, young: usize, work: usize) {
        let fitting = young.max(self.nursery) as u64 * MINOR_WORK as u64 / work.max(1) as u64;
        self.fitting = usize::try_from(fitting).unwrap_or(usize::MAX);
        self.nursery = NURSERY.min(self.nursery + self.nursery / 2);
        self.leave_time(1);
    }

    /// Makes the next minor collection take `1 / parts` of the usual time, at most.
    fn leave_time(&mut self, parts: usize) {
        self.nursery = (self.fitting / parts).clamp(SMALLEST_NURSERY, self.nursery);
    }

    /// The length of run to ask for.
    pub fn run_length(&self, occupied: usize) -> usize {
        RUN.min(self.nursery()).min(self.room(occupied))
    }

    /// Whether a collection should come before allocating `size` more bytes.
    pub fn is_due(&mut self, young: usize, size: usize) -> bool {
        if self.stress == Some(HeapStress::Collect) {
            let Some(left) = self.passes_left.checked_sub(1) else { return true };
            self.passes_left = left;
        }
        young.saturating_add(self.new_pressure).saturating_add(size) > self.nursery()
    }

    /// Notes a pause, which is that after `collections` others and has left `old`. A pinned object counts as a word of a stack.
    pub fn end_pause(&mut self, collections: u64, old: usize, stack_words: usize) {
        self.new_pressure = 0;
        let rounds = (collections / STRESS_ROUND) as usize;
        self.passes_left = (rounds + stack_words / STRESS_STACK_WORDS).saturating_pow(2);
        let rounds = (collections / STRESS_NURSERY_ROUND) as usize;
        self.stress_nursery =
            (STRESS_NURSERY.saturating_mul(rounds + 1) + old / 8 + stack_words).min(8 * NURSERY);
    }

    /// Whether stress makes the collection that follows `collections` others a full one.
    pub fn forces_full(&self, collections: u64) -> bool {
        match self.stress {
            Some(HeapStress::Collect) => (collections + 1).is_multiple_of(STRESS_FULL_PERIOD),
            stress => stress == Some(HeapStress::Move),
        }
    }

    /// By how much the old objects may grow between two cycles.
    fn growth(&self) -> usize {
        let alive = self.weight(self.alive);
        let wanted =
            if self.latency == Latency::Low { alive.saturating_mul(3).max(64 * MIB) } else { alive / 5 * 2 };
        wanted.max(SMALLEST_GROWTH).min((self.room(self.base) / 2).max(MIB))
    }

    /// Whether the old objects have used up `1 / fraction` of that.
    pub fn has_grown(&self, old: usize, fraction: usize) -> bool {
        self.weight(old) >= self.base.saturating_add(self.growth() / fraction)
    }

    /// Whether a cycle should start, with `old` occupied of `committed`, after a total of `allocated`.
    pub fn wants_cycle(&self, old: usize, committed: usize, allocated: u64) -> bool {
        let volume = SMALLEST_VOLUME + self.volume_factor * self.alive as u64;
        let is_stale = committed as u64 >= SMALLEST_VOLUME && allocated - self.allocated >= volume;
        self.has_grown(old, 1)
            || is_stale && self.latency != Latency::Low
            || self.stress == Some(HeapStress::Mark)
    }

    /// Evacuation is worth its while if it frees this much, of `committed`.
    pub fn worthwhile_waste(&self, committed: usize) -> usize {
        (committed / 4).max(8 * MIB).min(self.limit / 8)
    }

    /// Adapts to an evacuation that was done, or was given up for the number of references to its objects.
    pub fn fit_evacuation(&mut self, was_done: bool) {
        let wanted = if was_done { self.evacuation + self.evacuation / 4 + 1 } else { self.evacuation / 4 };
        self.evacuation = wanted.min(EVACUATION);
    }

    /// Notes that the next pause may end the cycle, which is work enough.
    pub fn expect_end(&mut self) {
        self.leave_time(2);
    }

    pub fn is_in_cycle(&self) -> bool {
        self.cycle.is_some()
    }

    pub fn begin_cycle(&mut self, old: usize, allocated: u64) {
        let (weight, is_for_growth) = (self.weight(old), self.has_grown(old, 1));
        // Dirty cards take twice the work from here on.
        self.leave_time(2);
        self.cycle = Some(Start { old, weight, allocated, is_for_growth });
    }

    /// How far the cycle should have got, where 1 is its end. It is to end before the heap has grown by a third.
    fn schedule(&self, start: Start, old: usize, allocated: u64) -> f64 {
        let grown = self.weight(old).saturating_sub(start.weight) as u64 + allocated;
        grown as f64 / (start.weight / 3).max(SMALLEST_GROWTH).min(self.room(start.old).max(MIB)) as f64
    }

    /// The bytes that the cycle should have marked, with `old` occupied after a total of `allocated`.
    pub fn marking_due(&self, old: usize, allocated: u64, has_thread: bool) -> usize {
        let Some(start) = self.cycle else { return 0 };
        let allocated = if has_thread { 0 } else { allocated.saturating_sub(start.allocated) };
        if self.stress.is_some() {
            return (2 * allocated) as usize;
        }
        (self.schedule(start, old, allocated / ALLOCATION_SHARE) * start.old as f64) as usize
    }

    /// Whether the cycle is so late that it must end, however long that pause takes.
    pub fn is_overdue(&self, old: usize) -> bool {
        self.latency == Latency::Batch || self.cycle.is_some_and(|start| self.schedule(start, old, 0) > 2.0)
    }

    /// Adapts to a cycle that has traced `alive`, and has brought what old objects occupy from `before` to `after`.
    pub fn end_cycle(&mut self, alive: usize, before: usize, after: usize, allocated: u64, has_waste: bool) {
        let Some(start) = self.cycle.take() else { return };
        let has_changed = before.saturating_sub(after) > before / 4 && !start.is_for_growth;
        if has_waste || has_changed || alive > self.alive + self.alive / 4 {
            self.volume_factor = VOLUME_FACTORS.0;
        } else if !start.is_for_growth {
            self.volume_factor = (4 * self.volume_factor).min(VOLUME_FACTORS.1);
        }
        // What grew old meanwhile was taken to be alive. It counts as growth, but leaves half of the next.
        let floating = before.saturating_sub(start.old);
        (self.alive, self.allocated) = (alive, allocated);
        (self.base, self.base_pressure) = (self.weight(after), self.pressure);
        self.base -= floating.min(self.growth() / 2).min(after);
    }

    /// The free memory that will be used before the next cycle ends.
    pub fn reserve(&self) -> usize {
        self.growth().saturating_add(self.growth() / 2)
    }
}
