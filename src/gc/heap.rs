//! One runtime's heap: what all its threads share.
//!
//! A collection takes the locks here only once the world has stopped, and nothing reaches a safepoint while
//! it holds one. So no method of [`Heap`] waits for a collection on a running thread.

use std::io;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU64};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::Span;
use super::anchors::Anchors;
use super::background::Background;
use super::cards::Cards;
use super::collection::{Cause, Collection, Cycle};
use super::conservative::StackReader;
use super::control::{Region, RegionEnd};
use super::finalization::Queue;
use super::handles::{Handle, HandleKind, Handles};
use super::notes::Flag;
use super::object::{Allocated, Object};
use super::policy::{HeapStress, Policy, Scarcity};
use super::roots::{Roots, RootsId};
use super::space::Space;
use super::statistics::{Record, Statistics};
use super::world::{Member, Stopped, World};
use crate::abi::{VTable, WORD};

/// How a heap is to behave.
#[derive(Clone, Copy, Debug, Default)]
pub struct HeapConfig {
    /// The most memory that objects may occupy.
    pub max_bytes: Option<usize>,
    /// Whether it may start a thread. It must then be told to [end](Heap::dismiss_thread) that.
    pub has_thread: bool,
    pub stress: Option<HeapStress>,
    /// What tells the dead words of a stack from the others.
    pub stack_reader: Option<StackReader>,
}

/// A thread's request for memory for an object.
#[derive(Clone, Copy)]
pub(super) struct Request {
    pub size: usize,
    /// Whether the thread will put more objects in the run.
    pub is_run: bool,
    /// Whether a collection has just been tried, so that one being due is no reason to refuse.
    pub insists: bool,
}

pub(super) struct Memory {
    pub space: Space,
    pub policy: Policy,
    /// Its `bytes_allocated` counts the threads' current runs in whole.
    pub statistics: Statistics,
    pub region: Option<Region>,
    /// What replaces an ephemeron's dead key.
    pub tombstone: Option<Allocated>,
}

/// A garbage-collected heap. Dropping it returns all its memory, and runs no finaliser.
pub struct Heap {
    pub(super) world: World,
    pub(super) config: HeapConfig,
    pub(super) birth: Instant,
    pub(super) mark_stack_limit: usize,
    pub(super) cards: Cards,
    /// Whoever marks holds this. It is taken before `memory`.
    pub(super) cycle: Mutex<Option<Cycle>>,
    pub(super) memory: Mutex<Memory>,
    pub(super) background: Background,
    pub(super) anchors: Mutex<Anchors>,
    pub(super) handles: Handles,
    roots: Mutex<Roots>,
    queue: Mutex<Queue>,
    /// Whether the queue has any member.
    has_finalizable: AtomicBool,
    collections: AtomicU64,
    scarcity: AtomicU8,
    /// Set for good if the collector panics. Nothing is then collected or allocated again.
    pub(super) is_inconsistent: AtomicBool,
}

/// Leaves the heap unusable if a panic starts while it exists.
pub(super) struct Guard<'a>(&'a Heap, bool);

impl Drop for Guard<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() && !self.1 {
            self.0.is_inconsistent.store(true, Relaxed);
        }
    }
}

impl Heap {
    /// An empty heap. It maps memory for objects only as they are allocated.
    pub fn new(config: HeapConfig) -> io::Result<Heap> {
        Ok(Heap {
            world: World::new(),
            config,
            birth: Instant::now(),
            mark_stack_limit: usize::MAX,
            cards: Cards::new()?,
            cycle: Mutex::new(None),
            memory: Mutex::new(Memory {
                space: Space::new(config.stress.is_some()),
                policy: Policy::new(config.max_bytes, config.stress),
                statistics: Statistics::default(),
                region: None,
                tombstone: None,
            }),
            background: Background::default(),
            anchors: Mutex::default(),
            handles: Handles::default(),
            roots: Mutex::default(),
            queue: Mutex::default(),
            has_finalizable: AtomicBool::new(false),
            collections: AtomicU64::new(0),
            scarcity: AtomicU8::new(Scarcity::None as u8),
            is_inconsistent: AtomicBool::new(false),
        })
    }

    pub(super) fn guard(&self) -> Guard<'_> {
        Guard(self, std::thread::panicking())
    }

    pub(super) fn is_broken(&self) -> bool {
        self.is_inconsistent.load(Relaxed)
    }

    /// Keeps an object where it is for the rest of its life, so that its address may be kept anywhere.
    pub fn fix(&self, object: Object) {
        Allocated::of(object).set(Flag::Fixed);
    }

    /// Records a store of a reference to `address`, which may be anywhere.
    #[inline]
    pub fn write_barrier(&self, address: usize) {
        self.cards.dirty(address);
    }

    /// Records stores of references to the `len` bytes at `address`.
    #[inline]
    pub fn write_barrier_range(&self, address: usize, len: usize) {
        self.cards.dirty_span(address..address.saturating_add(len));
    }

    /// Makes roots of the words at `offsets` from `base`.
    ///
    /// # Safety
    /// Until they are removed, they stay there and hold references or null, and every store to them has the write
    /// barrier.
    pub unsafe fn add_roots(&self, base: usize, offsets: &'static [u32]) -> RootsId {
        self.roots.lock().add(base, offsets, &self.cards)
    }

    /// Undoes [`Heap::add_roots`]. The memory may be freed once this returns.
    pub fn remove_roots(&self, id: RootsId) {
        self.roots.lock().remove(id);
    }

    /// Makes a word on a stack that points into `span`, which is outside the heap, keep the target of a handle.
    pub fn anchor(&self, span: Span, object: Handle) {
        self.anchors.lock().insert(span, object);
    }

    /// Undoes [`Heap::anchor`] for the spans that start at these addresses.
    pub fn remove_anchors(&self, starts: &[usize]) {
        let mut anchors = self.anchors.lock();
        starts.iter().for_each(|&start| anchors.remove(start));
    }

    pub fn new_handle(&self, kind: HandleKind, target: Option<Object>) -> Handle {
        self.handles.lock().create(kind, target.map(Allocated::of))
    }

    /// Whether the handle has a target. Any thread may ask.
    pub fn has_target(&self, handle: Handle) -> bool {
        self.handles.target(handle).is_some()
    }

    #[inline]
    pub(super) fn handle_target(&self, handle: Handle) -> Option<Object<'_>> {
        Some(self.handles.target(handle)?.object(self))
    }

    pub fn set_handle_target(&self, handle: Handle, target: Option<Object>) {
        self.handles.lock().set(handle, target.map(Allocated::of));
    }

    pub(super) fn exchange_handle_target(
        &self,
        handle: Handle,
        expected: Option<Object>,
        new: Option<Object>,
    ) -> Option<Object<'_>> {
        let mut handles = self.handles.lock();
        let found = self.handles.target(handle);
        if found == expected.map(Allocated::of) {
            handles.set(handle, new.map(Allocated::of));
        }
        Some(found?.object(self))
    }

    /// Frees a handle. Any thread may, attached or not.
    pub fn free_handle(&self, handle: Handle) {
        self.handles.lock().free(handle);
    }

    /// Makes each (key, value) element of every array of this type keep its value only while something else keeps
    /// its key. A dead key becomes the tombstone, and its value null. Any other kind of type is left as it is.
    pub fn treat_as_ephemerons(&self, array: &VTable) {
        let is_of_pairs = array.element_size as usize == 2 * WORD && array.references == [0, WORD as u32];
        array.holds_ephemerons.store(is_of_pairs, Relaxed);
    }

    /// Sets, and keeps alive, what replaces dead ephemeron keys.
    pub fn set_tombstone(&self, tombstone: Object) {
        self.fix(tombstone);
        self.new_handle(HandleKind::Strong, Some(tombstone));
        self.memory.lock().tombstone = Some(Allocated::of(tombstone));
    }

    /// Has `object` queued for finalisation, once, when it becomes unreachable.
    pub fn register_finalizer(&self, object: Object) {
        let object = Allocated::of(object);
        if object.vtable().has_finalizer {
            object.set(Flag::Finalizable);
        }
    }

    /// Cancels the finalisation of `object`, even if it is already queued.
    pub fn suppress_finalizer(&self, object: Object) {
        let object = Allocated::of(object);
        if object.vtable().has_finalizer {
            object.take(Flag::Finalizable);
        }
    }

    pub(super) fn next_finalizable(&self) -> Option<Object<'_>> {
        Some(self.update_queue(Queue::pop)?.object(self))
    }

    /// Stops the world, and shows `visit` each object whose finaliser has yet to run or to end. The calling thread
    /// must not be running.
    pub(super) fn visit_finalizable(self: &Arc<Self>, visit: impl FnMut(Object)) {
        self.while_stopped(|_| {
            let (memory, queue) = (self.memory.lock(), self.queue.lock());
            let chunks = memory.space.chunks().iter();
            let waiting = chunks.flat_map(|chunk| chunk.header().notes.finalizable(chunk.touched()));
            let running = queue.in_finalizer.filter(|object| !object.is(Flag::Finalizable));
            waiting.chain(running).map(|object| object.object(self)).for_each(visit);
        });
    }

    /// Runs `work` while no thread is running. The calling thread must not be.
    pub(super) fn while_stopped(self: &Arc<Self>, work: impl FnOnce(&Stopped<'_>)) {
        if let Some(world) = self.world.stop(|| true) {
            work(&world);
        }
        self.call_thread();
    }

    /// Whether the finalisation queue has an object. This is one load.
    #[inline]
    pub fn has_finalizable(&self) -> bool {
        self.has_finalizable.load(Relaxed)
    }

    /// How many objects the finalisation queue has.
    pub fn finalizable_count(&self) -> usize {
        self.queue.lock().len()
    }

    /// For how many dead objects the finalisation queue had no room.
    pub fn unqueued_count(&self) -> usize {
        self.queue.lock().left_out
    }

    fn update_queue<R>(&self, update: impl FnOnce(&mut Queue) -> R) -> R {
        let mut queue = self.queue.lock();
        let result = update(&mut queue);
        self.has_finalizable.store(queue.len() != 0, Relaxed);
        result
    }

    pub fn statistics(&self) -> Statistics {
        let Memory { space, statistics, .. } = &*self.memory.lock();
        let unused = self.world.unused_runs();
        Statistics {
            bytes_in_use: space.occupied().saturating_sub(unused),
            bytes_committed: space.committed(),
            bytes_allocated: statistics.bytes_allocated.saturating_sub(unused as u64),
            ..*statistics
        }
    }

    pub(super) fn add_pause(&self, pause: Duration) {
        self.memory.lock().statistics.add_pause(pause);
    }

    /// The most memory that objects may occupy, if the host has said.
    pub fn limit(&self) -> Option<usize> {
        self.config.max_bytes
    }

    /// Whether a thread may change its status with a plain store, as compiled code does around a call of C.
    pub fn takes_plain_transitions(&self) -> bool {
        self.world.barrier.is_asymmetric
    }

    /// Whether it collects at every allocation.
    pub fn collects_always(&self) -> bool {
        self.config.stress == Some(HeapStress::Collect)
    }

    /// Whether `object` has survived a collection.
    pub fn is_old(&self, object: Object) -> bool {
        Allocated::of(object).is_marked(self.memory.lock().space.old)
    }

    /// This is one load.
    #[inline]
    pub fn scarcity(&self) -> Scarcity {
        match self.scarcity.load(Relaxed) {
            0 => Scarcity::None,
            1 => Scarcity::Low,
            _ => Scarcity::Critical,
        }
    }

    /// For the host's own uses of such a barrier.
    pub fn barrier(&self) -> super::Barrier {
        self.world.barrier
    }

    /// How often the threads have been stopped to collect. This is one load.
    #[inline]
    pub fn collections(&self) -> u64 {
        self.collections.load(Relaxed)
    }

    /// Zeroed memory for `member`'s next object, and its address. If the request is for a run, what the object leaves
    /// becomes the thread's run. `None` calls for a collection.
    pub(super) fn grant(&self, member: &Member, request: Request) -> Option<usize> {
        let Request { size, is_run, insists } = request;
        let mut memory = self.memory.lock();
        let Memory { space, policy, statistics, region, .. } = &mut *memory;
        if policy.is_in_cycle() && !self.background.has_marking() {
            policy.expect_end();
        }
        let occupied = space.occupied();
        let allocated = (statistics.bytes_allocated - member.unused_run() as u64).saturating_add(size as u64);
        if matches!(*region, Some(Region::Open(end)) if allocated > end) {
            *region = Some(Region::Broken(RegionEnd::Exceeded));
        }
        let is_in_region = matches!(*region, Some(Region::Open(_)));
        let is_due = !is_in_region && !insists && policy.is_due(space.young_bytes(), size);
        if is_due || size > policy.room(occupied) || self.is_broken() {
            return None;
        }
        let wanted = if is_run { policy.run_length(occupied) } else { size };
        let mut grant = space.grant(size, wanted);
        if grant.is_none() && is_run && insists && space.grow_into_headroom() {
            policy.cap(occupied);
            grant = space.grant(size, wanted);
        }
        let grant = grant?;
        self.scarcity.store(policy.scarcity(space.occupied()) as u8, Relaxed);
        let (mut address, granted) = (grant.run.start, if is_run { grant.run.len() } else { size } as u64);
        statistics.bytes_allocated += granted;
        member.granted.fetch_add(granted, Relaxed);
        if is_run {
            let unused = member.state.cursor.load(Relaxed)..member.state.run_end.load(Relaxed);
            if unused.end == address && space.join_newest_run(unused.clone()) {
                address = unused.start;
            } else {
                statistics.bytes_allocated -= member.retire_run() as u64;
            }
            member.state.cursor.store(address + size, Relaxed);
            member.state.run_end.store(grant.run.end, Relaxed);
        }
        self.background.reschedule(&memory);
        drop(memory);
        grant.zero();
        Some(address)
    }

    /// Removes `member`, which is the calling thread and is running.
    pub(super) fn detach(&self, member: &Arc<Member>) {
        self.take_run(member);
        self.world.quit(member);
    }

    /// Takes the run of `member`, which is the calling thread and is running.
    pub(super) fn take_run(&self, member: &Member) {
        self.memory.lock().statistics.bytes_allocated -= member.retire_run() as u64;
    }

    /// Stops the world and collects. The calling thread must not be running.
    pub(super) fn collect(self: &Arc<Self>, cause: Cause) {
        self.pass_on_panic();
        let mut start = Instant::now();
        let needed = || {
            start = Instant::now();
            !matches!(cause, Cause::Allocation(seen) if seen != self.collections())
        };
        let Some(world) = self.world.stop(needed) else { return };
        let (mut cycle, mut memory) = (self.cycle.lock(), self.memory.lock());
        if self.is_broken() {
            return;
        }
        // Only now can no other thread begin a region.
        if let Some(Region::Open(_)) = memory.region {
            let end = match cause {
                Cause::Allocation(_) | Cause::Idle | Cause::Housekeeping => return,
                Cause::Exhaustion => RegionEnd::Exceeded,
                Cause::Minor | Cause::Cycle | Cause::Full => RegionEnd::Collected,
            };
            memory.region = Some(Region::Broken(end));
        }
        let guard = self.guard();
        memory.statistics.bytes_allocated -= world.retire_runs() as u64;
        self.update_queue(|queue| {
            let (roots, handles, record) = (&self.roots.lock(), self.handles.lock(), Record::default());
            let (heap, world, memory, cycle) = (&**self, &world, &mut *memory, &mut *cycle);
            Collection { heap, world, memory, cycle, roots, handles, queue, start, record }.run(cause);
        });
        self.scarcity.store(memory.policy.scarcity(memory.space.occupied()) as u8, Relaxed);
        self.collections.fetch_add(1, Relaxed);
        self.background.after_pause(&self.config, &memory, cycle.as_ref());
        drop((guard, memory, cycle, world));
        self.call_thread();
    }
}
