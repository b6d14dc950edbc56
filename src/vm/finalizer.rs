//! The finaliser thread. It is started when the first object needs it.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;

use once_cell::sync::OnceCell;

use super::native_stack::scrub_stack;
use super::{Deadline, Object, Result, Thread, Vm, WaitQueue};

#[derive(Default)]
pub struct Finalizer {
    /// The id of the thread, once it has been started.
    thread: OnceCell<u32>,
    /// Whether the thread may be running a finaliser.
    is_busy: AtomicBool,
    has_work: WaitQueue,
    is_idle: WaitQueue,
}

impl Vm {
    pub(super) fn wake_finalizer(&'static self) {
        let start = || {
            let record = self.threads.new_record();
            let id = record.id;
            self.spawn(record, None, Thread::run_finalizers).then_some(id).ok_or(())
        };
        // If no thread can be started now, the objects stay queued and the next collection tries again.
        if self.finalizer.thread.get_or_try_init(start).is_ok() && !self.finalizer.is_busy.load(SeqCst) {
            self.finalizer.has_work.notify_all();
        }
    }
}

impl Thread {
    /// Collects the young objects, or all.
    pub fn collect(&self, full: bool) {
        self.mutator.collect(full);
        if full {
            self.vm.free_dead_units();
        }
        if self.vm.heap.has_finalizable() {
            self.vm.wake_finalizer();
        }
    }

    /// Waits until the queue of objects to finalise is empty.
    pub fn wait_for_finalizers(&self) -> Result<()> {
        self.wait_for_finalizers_until(Deadline::NEVER)
    }

    pub fn wait_for_finalizers_until(&self, deadline: Deadline) -> Result<()> {
        let (finalizer, heap) = (&self.vm.finalizer, &self.vm.heap);
        if finalizer.thread.get().is_none_or(|&id| id == self.record.id) {
            return Ok(());
        }
        finalizer.has_work.notify_all();
        let is_done = || (!heap.has_finalizable() && !finalizer.is_busy.load(SeqCst)).then_some(());
        self.wait(&finalizer.is_idle, deadline, is_done).map(drop)
    }

    fn run_finalizers(&self) -> Result<()> {
        let (finalizer, heap) = (&self.vm.finalizer, &self.vm.heap);
        loop {
            self.wait(&finalizer.has_work, Deadline::NEVER, || heap.has_finalizable().then_some(()))?;
            finalizer.is_busy.store(true, SeqCst);
            self.drain_finalizers()?;
            // The frames of the wait would otherwise show what finalisers have left, for as long as it lasts.
            scrub_stack::<512>();
            finalizer.is_busy.store(false, SeqCst);
            finalizer.is_idle.notify_all();
        }
    }

    #[inline(never)]
    fn drain_finalizers(&self) -> Result<()> {
        let finalize = self.load(self.vm.loader.basics().object.method("Finalize", 0))?;
        while let Some(object) = self.vm.heap.next_finalizable() {
            self.call_virtual::<()>(finalize, Object(object), &[])?;
        }
        Ok(())
    }
}
