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
use super::cards::Cards;
use super::collection::Collection;
use super::handles::{Handle, HandleKind, Handles};
use super::object::{Allocated, Object};
use super::policy::{HeapConfig, Policy, Scarcity};
use super::roots::{Roots, RootsId};
use super::space::Space;
use super::watched::Watched;
use super::world::{Member, World};

/// What a heap has done so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Statistics {
    /// The number of collections of young objects only.
    pub minor_collections: u64,
    /// The number of collections of the whole heap.
    pub full_collections: u64,
    /// The memory that objects occupy, dead ones that have not been collected included.
    pub bytes_in_use: usize,
    /// The memory that is mapped for objects, free or not.
    pub bytes_mapped: usize,
    /// The size of all the objects ever allocated.
    pub bytes_allocated: u64,
}

/// Why a thread wants a collection.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Cause {
    /// It needs memory, having seen this many collections. Any later one will do.
    Allocation(u64),
    Minor,
    Full,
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

struct Memory {
    space: Space,
    policy: Policy,
    full_collections: u64,
    /// Counts the threads' current runs in whole.
    bytes_allocated: u64,
    paused: Duration,
}

/// A garbage-collected heap. Dropping it returns all its memory, and runs no finaliser.
pub struct Heap {
    pub(super) world: World,
    pub(super) config: HeapConfig,
    pub(super) mark_stack_limit: usize,
    pub(super) cards: Cards,
    memory: Mutex<Memory>,
    roots: Mutex<Roots>,
    anchors: Mutex<Anchors>,
    handles: Handles,
    watched: Mutex<Watched>,
    /// Whether `watched.ready` has any member.
    has_finalizable: AtomicBool,
    collections: AtomicU64,
    scarcity: AtomicU8,
    /// Set while a collection runs, and for good if one panics. Nothing is then collected or allocated again.
    pub(super) is_inconsistent: AtomicBool,
}

impl Heap {
    /// An empty heap. It maps memory for objects only as they are allocated.
    pub fn new(config: HeapConfig) -> io::Result<Heap> {
        let (space, policy) = (Space::new(config.stress), Policy::new(&config));
        Ok(Heap {
            world: World::default(),
            config,
            mark_stack_limit: usize::MAX,
            cards: Cards::new()?,
            memory: Mutex::new(Memory {
                space,
                policy,
                full_collections: 0,
                bytes_allocated: 0,
                paused: Duration::ZERO,
            }),
            roots: Mutex::default(),
            anchors: Mutex::default(),
            handles: Handles::default(),
            watched: Mutex::default(),
            has_finalizable: AtomicBool::new(false),
            collections: AtomicU64::new(0),
            scarcity: AtomicU8::new(Scarcity::None as u8),
            is_inconsistent: AtomicBool::new(false),
        })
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

    /// Makes each (key, value) element of `array` keep its value only while something else keeps its key.
    /// A dead key becomes the tombstone, and its value null. This does not keep the array alive.
    pub fn register_ephemerons(&self, array: Object) {
        self.watched.lock().ephemeron_arrays.insert(Allocated::of(array));
    }

    /// Sets, and keeps alive, what replaces dead ephemeron keys.
    pub fn set_tombstone(&self, tombstone: Object) {
        self.watched.lock().tombstone = Some(Allocated::of(tombstone));
    }

    /// Has `object` queued for finalisation, once, when it becomes unreachable.
    pub fn register_finalizer(&self, object: Object) {
        let object = Allocated::of(object);
        if object.vtable().has_finalizer {
            self.watched.lock().finalizable.insert(object);
        }
    }

    /// Cancels the finalisation of `object`, even if it is already queued.
    pub fn suppress_finalizer(&self, object: Object) {
        let object = Allocated::of(object);
        if object.vtable().has_finalizer {
            self.update_watched(|watched| {
                watched.finalizable.remove(object);
                watched.ready.remove(object);
            });
        }
    }

    pub(super) fn next_finalizable(&self) -> Option<Object<'_>> {
        self.update_watched(|watched| {
            watched.in_finalizer = watched.ready.pop();
            Some(watched.in_finalizer?.object(self))
        })
    }

    /// Stops the world, and shows `visit` each object whose finaliser has yet to run or to end. The calling thread
    /// must not be running.
    pub(super) fn visit_finalizable(&self, visit: impl FnMut(Object)) {
        let _world = self.world.stop(|| true);
        let watched = self.watched.lock();
        let queued = watched.ready.iter().chain(watched.in_finalizer);
        watched.finalizable.iter().chain(queued).map(|queued| queued.object(self)).for_each(visit);
    }

    /// Whether the finalisation queue has an object. This is one load.
    #[inline]
    pub fn has_finalizable(&self) -> bool {
        self.has_finalizable.load(Relaxed)
    }

    fn update_watched<R>(&self, update: impl FnOnce(&mut Watched) -> R) -> R {
        let mut watched = self.watched.lock();
        let result = update(&mut watched);
        self.has_finalizable.store(!watched.ready.is_empty(), Relaxed);
        result
    }

    pub fn statistics(&self) -> Statistics {
        let memory = self.memory.lock();
        let unused = self.world.unused_runs();
        Statistics {
            minor_collections: self.collections() - memory.full_collections,
            full_collections: memory.full_collections,
            bytes_in_use: memory.space.occupied().saturating_sub(unused),
            bytes_mapped: memory.space.capacity(),
            bytes_allocated: memory.bytes_allocated.saturating_sub(unused as u64),
        }
    }

    /// Puts off the next collection until `size` more bytes have been allocated, if the limit leaves room for them.
    pub fn postpone_collection(&self, size: usize) -> bool {
        let Memory { space, policy, .. } = &mut *self.memory.lock();
        let has_room = size <= policy.room(space.occupied()) / 2;
        if has_room {
            policy.postpone(space.occupied(), size);
        }
        has_room
    }

    /// How long all collections have stopped the world.
    pub fn paused(&self) -> Duration {
        self.memory.lock().paused
    }

    /// The most memory that objects may occupy, if the host has said.
    pub fn limit(&self) -> Option<usize> {
        self.config.max_bytes
    }

    /// Whether it collects at every allocation.
    pub fn is_stressed(&self) -> bool {
        self.config.stress
    }

    /// Whether `object` has survived a collection.
    pub fn is_old(&self, object: Object) -> bool {
        Allocated::of(object).is_marked()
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

    pub(super) fn collections(&self) -> u64 {
        self.collections.load(Relaxed)
    }

    /// Zeroed memory for `member`'s next object. If the request is for a run, what the object leaves becomes
    /// the thread's run. `None` calls for a collection.
    pub(super) fn grant(&self, member: &Member, request: Request) -> Option<Span> {
        let Request { size, is_run, insists } = request;
        let mut memory = self.memory.lock();
        let Memory { space, policy, bytes_allocated, .. } = &mut *memory;
        let occupied = space.occupied();
        if size > policy.room(occupied)
            || (!insists && policy.is_due(occupied, size))
            || self.is_inconsistent.load(Relaxed)
        {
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
        let run = grant.run();
        let granted = if is_run { run.len() } else { size } as u64;
        *bytes_allocated += granted;
        member.granted.fetch_add(granted, Relaxed);
        if is_run {
            *bytes_allocated -= member.retire_run() as u64;
            member.state.cursor.store(run.start + size, Relaxed);
            member.state.run_end.store(run.end, Relaxed);
        }
        drop(memory);
        grant.zero();
        Some(run)
    }

    /// Removes `member`, which is the calling thread and is running.
    pub(super) fn detach(&self, member: &Arc<Member>) {
        self.take_run(member);
        self.world.quit(member);
    }

    /// Takes the run of `member`, which is the calling thread and is running.
    pub(super) fn take_run(&self, member: &Member) {
        self.memory.lock().bytes_allocated -= member.retire_run() as u64;
    }

    /// Stops the world and collects. The calling thread must not be running.
    pub(super) fn collect(&self, cause: Cause) {
        let needed = || !matches!(cause, Cause::Allocation(seen) if seen != self.collections());
        let Some(world) = self.world.stop(needed) else { return };
        if self.is_inconsistent.swap(true, Relaxed) {
            return;
        }
        let Memory { space, policy, full_collections, bytes_allocated, paused } = &mut *self.memory.lock();
        let start = Instant::now();
        *bytes_allocated -= world.retire_runs() as u64;
        policy.begin(space);
        let full = match cause {
            Cause::Allocation(seen) => policy.wants_full(seen),
            // Otherwise a program that asks for these often would never have a full one.
            Cause::Minor => policy.has_grown(),
            Cause::Full => true,
        };

        let anchored = self.anchors.lock().find(world.stack_words());
        let anchored = anchored.into_iter().filter_map(|handle| self.handles.target(handle)).collect();
        self.update_watched(|watched| {
            let (roots, handles) = (&self.roots.lock(), self.handles.lock());
            let (world, cards, mark_stack_limit) = (&world, &self.cards, self.mark_stack_limit);
            Collection { full, mark_stack_limit, world, cards, space, roots, anchored, handles, watched }
                .run();
        });
        policy.end(full, space.occupied());
        if self.config.stress {
            policy.pace(self.collections(), world.stack_words().count());
        }
        if full {
            space.trim(policy.reserve());
            *full_collections += 1;
            if policy.is_capped() && space.could_grow() {
                policy.uncap();
            }
        }
        self.scarcity.store(policy.scarcity(space.occupied()) as u8, Relaxed);
        *paused += start.elapsed();
        self.is_inconsistent.store(false, Relaxed);
        self.collections.fetch_add(1, Relaxed);
    }
}
