//! One pause: a minor collection, and perhaps the start of a cycle, its end, or both.
//!
//! After the minor collection no object is young, every card is clean, and the marker has been shown all that the
//! program has stored. So a cycle may end as soon as the marker has traced that and the stacks.

use std::time::{Duration, Instant};

use hashbrown::HashSet;

use super::conservative::Words;
use super::finalization::Queue;
use super::handles::{HandleKind, LockedHandles};
use super::heap::{Heap, Memory};
use super::marker::Marker;
use super::minor::{Dirty, Minor, Work};
use super::object::{Allocated, Slot};
use super::policy::{HeapStress, Latency};
use super::roots::Roots;
use super::statistics::Record;
use super::world::Stopped;
use super::{KIB, evacuation, verifier};

/// How long a pause may mark, in the hope of ending its cycle.
const MARKING_TIME: Duration = Duration::from_micros(300);
/// The most slots that the last pause of a concurrent cycle updates.
const REMEMBERED_SLOTS: usize = 128 * KIB;

/// Why a thread wants a collection.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    /// It needs memory, having seen this many collections. Any later one will do.
    Allocation(u64),
    /// The program wants the young objects collected.
    Minor,
    /// The runtime wants the same, unless the program is in a region without collections.
    Housekeeping,
    /// The host has time to spare, in which a cycle may start early.
    Idle,
    /// The program wants a cycle, but no long pause.
    Cycle,
    /// All that is dead must be found, in this one pause.
    Full,
    /// The same, because an allocation has found no room.
    Exhaustion,
}

/// A cycle that is under way.
pub struct Cycle {
    pub marker: Marker,
    first_pause: Duration,
    /// The size of what has grown old since it began.
    promoted: usize,
}

pub struct Collection<'a> {
    pub heap: &'a Heap,
    pub world: &'a Stopped<'a>,
    pub memory: &'a mut Memory,
    pub cycle: &'a mut Option<Cycle>,
    pub roots: &'a Roots,
    pub handles: LockedHandles<'a>,
    pub queue: &'a mut Queue,
    /// When the threads were asked to stop.
    pub start: Instant,
    pub record: Record,
}

impl Collection<'_> {
    pub fn run(mut self, cause: Cause) {
        let Memory { space, policy, statistics, .. } = &*self.memory;
        let (count, stress) = (statistics.collections(), self.heap.config.stress);
        (self.record.young_before, self.record.old_before) = (space.young_bytes(), space.old_bytes());
        self.record.gaps_before = space.old_bytes().saturating_sub(statistics.bytes_alive);
        if matches!(cause, Cause::Full | Cause::Exhaustion) || policy.forces_full(count) {
            self.collect_all();
        } else {
            self.collect_young_and_advance(cause);
        }
        let Memory { space, policy, statistics, .. } = &mut *self.memory;
        let stack_bytes: usize = self.world.stacks().map(|(_, stack)| stack.len()).sum();
        policy.end_pause(count, space.old_bytes(), stack_bytes / size_of::<usize>() + self.record.pinned);
        if stress.is_some_and(|stress| stress != HeapStress::Collect || self.record.is_full) {
            verifier::verify(space, self.roots, &self.handles);
        }
        let pause = self.start.elapsed();
        self.record.pauses[usize::from(self.record.is_concurrent)] = pause;
        if let Some(cycle) = self.cycle.as_mut().filter(|cycle| cycle.first_pause.is_zero()) {
            cycle.first_pause = pause;
        }
        statistics.add_pause(pause);
        statistics.add(Record {
            number: count + 1,
            old_after: space.old_bytes(),
            committed: space.committed(),
            finalizable: self.queue.len(),
            paused_share: statistics.total_pause.div_duration_f64(self.heap.birth.elapsed()),
            ..self.record
        });
    }

    /// The words on the stacks. It takes longer to leave out the dead ones.
    fn read_stacks(&self, is_exact: bool) -> Words {
        Words::read(self.world, &self.memory.space, self.heap.config.stack_reader.filter(|_| is_exact))
    }

    fn collect_young_and_advance(&mut self, cause: Cause) {
        let stress = self.heap.config.stress;
        let was_drained = self.cycle.as_ref().is_some_and(|cycle| cycle.marker.is_drained());
        let is_exact = matches!(cause, Cause::Minor | Cause::Housekeeping) || stress.is_some();
        self.collect_young(&self.read_stacks(is_exact), true);

        let Memory { space, policy, statistics, .. } = &*self.memory;
        let (old, is_overdue) = (space.old_bytes(), policy.is_overdue(space.old_bytes()));
        let is_early = cause == Cause::Cycle
            || cause == Cause::Idle && policy.has_grown(old, 2)
            || space.is_clogged && policy.has_grown(old, 4);
        let starts = self.cycle.is_none()
            && (is_early || policy.wants_cycle(old, space.committed(), statistics.bytes_allocated));
        let may_end = was_drained || is_overdue && self.cycle.is_some();
        if !starts && !may_end {
            return;
        }
        let words = self.read_stacks(true);
        if starts {
            self.begin_cycle(is_overdue);
        }
        let deadline = match stress {
            _ if is_overdue => None,
            Some(HeapStress::Mark) if starts => return,
            _ => Some(Instant::now() + MARKING_TIME),
        };
        self.try_to_end_cycle(&words, deadline);
    }

    fn collect_all(&mut self) {
        if self.cycle.take().is_some() {
            self.memory.space.abandon_cycle();
        }
        let words = self.read_stacks(true);
        // The cycle then finds all the dead objects with finalisers together, whatever their age.
        self.collect_young(&words, false);
        self.memory.space.forget_stuck();
        self.begin_cycle(true);
        self.try_to_end_cycle(&words, None);
        // Only now is it known which chunks are sparse.
        if self.has_waste() {
            self.begin_cycle(true);
            self.try_to_end_cycle(&words, None);
        }
        self.memory.space.sweep_all();
        self.memory.space.drop_reserves();
    }

    fn has_waste(&self) -> bool {
        let Memory { space, policy, .. } = &*self.memory;
        evacuation::waste(space) >= policy.worthwhile_waste(space.committed())
    }

    /// What the stacks keep through [anchors](super::anchors).
    fn anchored(&self) -> Vec<Allocated> {
        let handles = self.heap.anchors.lock().find(self.world.stack_words());
        handles.into_iter().filter_map(|handle| self.heap.handles.target(handle)).collect()
    }

    fn collect_young(&mut self, words: &Words, finalizes: bool) {
        let anchored = self.anchored();
        let Memory { space, policy, statistics, tombstone, .. } = &mut *self.memory;
        let (dirty, hints) = (Dirty::take(&self.heap.cards, space, self.roots), space.hints.clone());
        let mut minor = Minor::new(space, &hints, &dirty, self.cycle.as_mut().map(|cycle| &mut cycle.marker));
        self.record.pinned = minor.pin(words, &self.handles);
        minor.trace_roots(self.roots, &self.handles, &anchored);
        let Work { kept, moved, rescanned } =
            minor.finish(&self.handles, finalizes.then_some(&mut *self.queue), *tombstone);
        self.handles.age();
        policy.fit_nursery(
            space.young_bytes(),
            moved + if self.cycle.is_some() { rescanned } else { rescanned / 2 },
        );
        space.free_young(policy.nursery());
        if self.heap.config.stress.is_none() {
            space.expect(moved);
        }
        (self.record.survived, self.record.has_moved) = (kept + moved, moved != 0);
        self.record.alive = statistics.bytes_alive + kept + moved;
        if let Some(cycle) = self.cycle {
            cycle.promoted += kept + moved;
        }
    }

    /// Shows a new marker the roots, but for the stacks. If it `is_blocking`, the cycle ends in this pause.
    fn begin_cycle(&mut self, is_blocking: bool) {
        self.memory.space.sweep_all();
        let has_waste = self.has_waste();
        let Memory { space, policy, statistics, .. } = &mut *self.memory;
        match self.heap.config.stress {
            Some(_) if policy.is_capped() => {}
            Some(_) => evacuation::close_all(space, is_blocking),
            None if !has_waste => {}
            None if is_blocking => evacuation::close_sparse(space, usize::MAX),
            None if policy.latency == Latency::Sustained => {}
            None => evacuation::close_sparse(space, policy.evacuation),
        }
        space.begin_cycle();
        policy.begin_cycle(space.old_bytes(), statistics.bytes_allocated);
        let is_unhurried = is_blocking || self.heap.config.stress.is_some();
        let most_remembered = if is_unhurried { usize::MAX } else { REMEMBERED_SLOTS };
        let mut marker = Marker::new(space, self.heap.mark_stack_limit, most_remembered);
        self.roots.all().filter_map(|slot| slot.get()).for_each(|object| marker.mark(object));
        self.queue.members().for_each(|object| marker.mark(*object));
        self.queue.left_out = 0;
        self.handles.visit(true, |kind, target| {
            if !kind.is_weak() {
                marker.mark(target);
            }
        });
        *self.cycle = Some(Cycle { marker, first_pause: Duration::ZERO, promoted: 0 });
    }

    /// Ends the cycle, unless the marking lasts beyond `deadline`. Any step of this may be taken again later.
    fn try_to_end_cycle(&mut self, words: &Words, deadline: Option<Instant>) {
        let (on_stacks, anchored) = (words.old_objects(&self.memory.space), self.anchored());
        let (Some(Cycle { marker, .. }), space) = (&mut *self.cycle, &self.memory.space) else { return };
        let trace = |marker: &mut Marker| {
            marker.trace(|_| deadline.is_some_and(|deadline| Instant::now() >= deadline));
            if marker.is_drained() {
                marker.recover(space);
            }
            marker.is_drained()
        };
        on_stacks.iter().chain(&anchored).for_each(|&object| marker.mark(object));
        if !trace(marker) {
            return;
        }
        self.handles.update(true, |kind, target| {
            (kind != HandleKind::Weak || marker.has_marked(target)).then_some(target)
        });
        for object in
            space.chunks().iter().flat_map(|chunk| chunk.header().notes.finalizable(chunk.touched()))
        {
            if !marker.has_marked(object) {
                marker.mark(object);
                self.queue.push(object);
            }
        }
        if trace(marker)
            && let Some(cycle) = self.cycle.take()
        {
            self.end_cycle(cycle, on_stacks);
        }
    }

    fn end_cycle(&mut self, Cycle { mut marker, first_pause, promoted }: Cycle, on_stacks: Vec<Allocated>) {
        let marked = self.memory.space.old.other();
        marker.ephemerons.finish(self.memory.tombstone, |object| !object.is_marked(marked));
        let mut pinned = on_stacks;
        self.handles.update(true, |kind, target| {
            if kind == HandleKind::Pinned {
                pinned.push(target);
            }
            target.is_marked(marked).then_some(target)
        });
        self.queue.in_finalizer = self.queue.in_finalizer.filter(|object| object.is_marked(marked));
        self.record.pinned = pinned.len();
        let before = self.memory.space.old_bytes();
        self.evacuate(pinned, marker.remembered.take());
        self.memory.space.end_cycle(|base| marker.bytes_in_chunk(base));

        let has_waste = self.has_waste();
        let Memory { space, policy, statistics, .. } = &mut *self.memory;
        policy.end_cycle(marker.bytes, before, space.old_bytes(), statistics.bytes_allocated, has_waste);
        if policy.is_capped() && space.could_grow_by(0) {
            policy.uncap();
        }
        space.keep_free(policy.reserve());
        self.record = Record {
            is_full: true,
            is_concurrent: !first_pause.is_zero(),
            pauses: [first_pause, Duration::ZERO],
            survived: marker.bytes + promoted,
            alive: marker.bytes + promoted,
            ..self.record
        };
    }

    /// Empties the closed chunks, unless there were too many slots to remember.
    fn evacuate(&mut self, pinned: Vec<Allocated>, remembered: Option<Vec<Slot>>) {
        let Memory { space, policy, .. } = &mut *self.memory;
        let closed = space.chunks().iter().filter(|chunk| chunk.is_closed()).count();
        if closed == 0 {
            return;
        }
        policy.fit_evacuation(remembered.is_some());
        if remembered.is_some() || closed == 1 {
            space.take_closed_as_stuck();
        }
        if let Some(remembered) = remembered {
            let pinned: HashSet<_> = pinned.into_iter().collect();
            self.record.has_moved |= evacuation::evacuate(space, &pinned, &remembered) != 0;
            self.update_roots();
        }
    }

    fn update_roots(&mut self) {
        self.roots.all().for_each(evacuation::update);
        self.handles.update(true, |_, target| Some(evacuation::current(target)));
        self.queue.members().for_each(|object| *object = evacuation::current(*object));
        self.queue.in_finalizer = self.queue.in_finalizer.map(evacuation::current);
    }
}
