//! The finaliser thread. It is started when the first object needs it.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::Duration;

use once_cell::sync::OnceCell;

use crate::gc::Heap;
use crate::loader::known;
use crate::vm::{Deadline, Object, Result, Thread, Vm, WaitQueue, domain_events};

#[derive(Default)]
pub struct Finalizer {
    /// The id of the thread, once it has been started.
    thread: OnceCell<u32>,
    /// Whether the thread may be running a finaliser.
    is_busy: AtomicBool,
    has_work: WaitQueue,
    is_idle: WaitQueue,
    /// What else the thread does after a collection, and the number of collections when it last did.
    chore: OnceCell<fn(&Thread)>,
    chore_done: AtomicU64,
}

impl Finalizer {
    /// Has the thread run `chore` after the finalisers of each collection, from now on.
    pub fn after_each_collection(&self, chore: fn(&Thread)) {
        self.chore.get_or_init(|| chore);
    }

    /// Whether the thread has anything to do.
    #[inline]
    pub(in crate::vm) fn is_needed(&self, heap: &Heap) -> bool {
        heap.has_finalizable()
            || self.chore.get().is_some() && self.chore_done.load(SeqCst) != heap.collections()
    }

    pub(in crate::vm) fn has_thread(&self) -> bool {
        self.thread.get().is_some()
    }

    /// Has the thread look at the queue.
    pub(in crate::vm) fn wake(&self, vm: &'static Vm) {
        let start = || {
            let record = vm.threads.new_record();
            let id = record.id;
            if vm.spawn(record, None, |thread| thread.vm.finalizer.run(thread)) { Ok(id) } else { Err(()) }
        };
        // If no thread can be started now, the objects stay queued and the next collection tries again.
        if self.thread.get_or_try_init(start).is_ok() && !self.is_busy.load(SeqCst) {
            self.has_work.notify_all();
        }
    }

    /// Waits until the queue of objects to finalise is empty.
    pub fn wait(&self, thread: &Thread) -> Result<()> {
        self.wait_until(thread, Deadline::NEVER)
    }

    pub fn wait_until(&self, thread: &Thread, deadline: Deadline) -> Result<()> {
        let heap = &thread.vm.heap;
        if self.thread.get().is_none_or(|&id| id == thread.record.id) {
            return Ok(());
        }
        self.has_work.notify_all();
        let is_done = || (!self.is_needed(heap) && !self.is_busy.load(SeqCst)).then_some(());
        thread.wait(&self.is_idle, deadline, is_done).map(drop)
    }

    /// After a full collection, waits for the finalisers of all that is dead. Says whether any has run, so that the next
    /// collection can free more.
    pub(in crate::vm) fn catch_up(&self, thread: &Thread) -> Result<bool> {
        if !self.wait_while_shrinking(thread)? {
            return Ok(false);
        }
        // Those that were queued earlier may have kept others alive. Those that the queue had no room for may refer to
        // all the rest. Since a finaliser can register its object again, the rounds last only while those get fewer.
        let mut left_out = usize::MAX;
        loop {
            thread.collect(true);
            let before = std::mem::replace(&mut left_out, thread.vm.heap.unqueued_count());
            if !self.wait_while_shrinking(thread)? || left_out == 0 || left_out >= before {
                return Ok(true);
            }
        }
    }

    /// Waits for the queue to empty, but only while it shrinks: a finaliser may be waiting for the caller. Says whether
    /// any object has left it.
    fn wait_while_shrinking(&self, thread: &Thread) -> Result<bool> {
        const PATIENCE: Duration = Duration::from_millis(500);
        let heap = &thread.vm.heap;
        let at_first = heap.statistics().last_blocking.finalizable;
        let mut left = usize::MAX;
        while std::mem::replace(&mut left, heap.finalizable_count()) > left && left > 0 {
            self.wait_until(thread, Deadline::after(PATIENCE))?;
        }
        Ok(left < at_first)
    }

    fn run(&self, thread: &Thread) -> Result<()> {
        let heap = &thread.vm.heap;
        loop {
            // SAFETY: this is the body of the thread, and has no object.
            unsafe {
                thread.wait_for_work(&self.has_work, Deadline::NEVER, || self.is_needed(heap).then_some(()))
            }?;
            self.is_busy.store(true, SeqCst);
            self.drain(thread)?;
            if let Some(chore) = self.chore.get() {
                self.chore_done.store(heap.collections(), SeqCst);
                chore(thread);
            }
            self.is_busy.store(false, SeqCst);
            self.is_idle.notify_all();
        }
    }

    #[inline(never)]
    fn drain(&self, thread: &Thread) -> Result<()> {
        let finalize = thread.known(known::Object::Finalize)?;
        while let Some(object) = thread.mutator.next_finalizable() {
            if let Err(thrown) = thread.call_virtual::<()>(finalize, Object(object), &[]) {
                domain_events::offer(thread, thrown)?;
            }
        }
        Ok(())
    }
}
