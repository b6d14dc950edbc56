//! The work between pauses: marking, sweeping and getting pages, on a thread of the heap or in slices on the program's.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex, MutexGuard};

use super::collection::Cycle;
use super::heap::{Heap, HeapConfig, Memory};
use super::supply::{self, Supply};
use super::{KIB, MIB};

/// In a smaller heap, a cycle is a few slices.
const WORTH_A_THREAD: usize = 16 * MIB;
const STACK_SIZE: usize = 256 * KIB;

/// How the work stands. Any thread may look.
#[derive(Default)]
pub struct Background {
    /// The bytes that the cycle should have marked, and those that it has.
    due: AtomicUsize,
    done: AtomicUsize,
    /// Whether there is a cycle whose marker is not drained.
    has_marking: AtomicBool,
    is_unswept: AtomicBool,
    /// Whether the [supply] is low, and whether it is short.
    wants_pages: AtomicBool,
    needs_pages: AtomicBool,
    /// Whether the thread does the current cycle.
    has_thread: AtomicBool,
    is_dismissed: AtomicBool,
    thread: Mutex<Worker>,
    has_work: Condvar,
}

#[derive(Default)]
struct Worker {
    handle: Option<JoinHandle<()>>,
    is_called: bool,
}

impl Background {
    fn note_progress(&self, cycle: Option<&Cycle>) {
        self.done.store(cycle.map_or(0, |cycle| cycle.marker.bytes), Relaxed);
        self.has_marking.store(cycle.is_some_and(|cycle| !cycle.marker.is_drained()), Relaxed);
    }

    fn note_supply(&self, supply: &Supply) {
        self.wants_pages.store(supply.is_low(), Relaxed);
        self.needs_pages.store(supply.is_short(), Relaxed);
    }

    fn wants_pages(&self) -> bool {
        self.wants_pages.load(Relaxed)
    }

    #[inline]
    pub fn needs_pages(&self) -> bool {
        self.needs_pages.load(Relaxed)
    }

    /// Takes note of what has been allocated.
    pub fn reschedule(&self, Memory { space, policy, statistics, .. }: &Memory) {
        let (old, allocated) = (space.old_bytes(), statistics.bytes_allocated);
        self.due.store(policy.marking_due(old, allocated, self.has_thread.load(Relaxed)), Relaxed);
    }

    pub fn after_pause(&self, config: &HeapConfig, memory: &Memory, cycle: Option<&Cycle>) {
        self.note_progress(cycle);
        self.note_supply(&memory.space.supply);
        self.is_unswept.store(!memory.space.is_swept(), Relaxed);
        let is_worthwhile = config.stress.is_some() || memory.space.committed() >= WORTH_A_THREAD;
        self.has_thread
            .store(config.has_thread && is_worthwhile && !self.is_dismissed.load(Relaxed), Relaxed);
        self.reschedule(memory);
    }

    pub fn has_marking(&self) -> bool {
        self.has_marking.load(Relaxed)
    }

    pub fn is_unswept(&self) -> bool {
        self.is_unswept.load(Relaxed)
    }

    /// Whether the marking has fallen behind the allocation.
    #[inline]
    pub fn is_behind(&self) -> bool {
        self.has_marking() && self.done.load(Relaxed) < self.due.load(Relaxed)
    }

    /// Whether the program's threads have to sweep.
    #[inline]
    pub fn needs_sweeper(&self) -> bool {
        self.is_unswept() && !self.has_thread.load(Relaxed)
    }
}

impl Heap {
    /// Marks until the marker is drained, a pause is wanted, or `should_stop` says so. If another thread is marking,
    /// this waits for it until `patience` ends. The calling thread must not be running.
    pub(super) fn mark(&self, patience: Instant, should_stop: impl Fn() -> bool) {
        let Some(mut cycle) = self.cycle.try_lock_until(patience) else { return };
        let _guard = self.guard();
        if let Some(Cycle { marker, .. }) = cycle.as_mut().filter(|_| !self.is_broken()) {
            marker.trace(|marker| {
                self.background.done.store(marker.bytes, Relaxed);
                self.world.is_stopping() || should_stop()
            });
        }
        self.background.note_progress(cycle.as_ref());
    }

    /// Sweeps one chunk.
    pub(super) fn sweep(&self) {
        let _guard = self.guard();
        let mut memory = self.memory.lock();
        let spare = memory.space.sweep_next();
        self.background.is_unswept.store(!memory.space.is_swept(), Relaxed);
        MutexGuard::unlock_fair(memory);
        drop(spare);
    }

    /// Takes a short step for the supply.
    pub(super) fn get_pages(&self) {
        let space = &mut self.memory.lock().space;
        if space.supply.is_short() {
            space.supply.advance(space.headroom());
        }
        self.background.note_supply(&space.supply);
    }

    fn prepare_chunk(&self) {
        let headroom = self.memory.lock().space.headroom();
        let chunk = supply::prepare(headroom);
        let supply = &mut self.memory.lock().space.supply;
        supply.add(chunk);
        self.background.note_supply(supply);
    }

    /// Calls the thread if there is work for it, and starts it if need be. If that fails, the work is done in slices.
    pub(super) fn call_thread(self: &Arc<Self>) {
        let has_work =
            self.background.has_marking() || self.background.is_unswept() || self.background.wants_pages();
        if !has_work || !self.background.has_thread.load(Relaxed) {
            return;
        }
        let mut worker = self.background.thread.lock();
        worker.is_called = true;
        self.background.has_work.notify_one();
        if worker.handle.is_none() && !self.background.is_dismissed.load(Relaxed) {
            let builder = std::thread::Builder::new().name("rgctx marker".into()).stack_size(STACK_SIZE);
            let heap = self.clone();
            worker.handle = builder.spawn(move || heap.work()).ok();
            self.background.has_thread.store(worker.handle.is_some(), Relaxed);
        }
    }

    /// If the thread has ended in a panic, so does the caller.
    pub(super) fn pass_on_panic(&self) {
        let ended = self.background.thread.lock().handle.take_if(|handle| handle.is_finished());
        if let Some(Err(panic)) = ended.map(JoinHandle::join) {
            std::panic::resume_unwind(panic);
        }
    }

    fn work(&self) {
        let background = &self.background;
        let is_dismissed = || background.is_dismissed.load(Relaxed);
        while !is_dismissed() {
            let mut worker = background.thread.lock();
            background.has_work.wait_while(&mut worker, |worker| !worker.is_called && !is_dismissed());
            worker.is_called = false;
            drop(worker);
            // Whoever wants a pause calls again after it.
            while !self.world.is_stopping() && !is_dismissed() && !self.is_broken() {
                if background.wants_pages() {
                    self.prepare_chunk();
                } else if background.is_unswept() {
                    self.sweep();
                } else if background.has_marking() {
                    self.mark(Instant::now() + Duration::from_millis(1), is_dismissed);
                } else {
                    break;
                }
            }
        }
    }

    /// Ends the heap's thread, which has a reference to the heap and reads vtables. Later work is done in slices.
    pub fn dismiss_thread(&self) {
        let mut worker = self.background.thread.lock();
        self.background.is_dismissed.store(true, Relaxed);
        self.background.has_work.notify_one();
        let handle = worker.handle.take();
        drop(worker);
        // A panic has been reported, and has left the heap unusable.
        drop(handle.map(JoinHandle::join));
    }
}
