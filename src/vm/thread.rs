//! A thread that is attached to a runtime, as the thread itself sees it.

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::ambient::Ambient;
use super::constructions::Constructions;
use super::monitors::Held;
use super::native_stack::NativeStack;
use super::scarcity::Overdraft;
use super::stack::Activation;
use super::statics::ThreadStatics;
use super::stopping::Stopping;
use super::{Halt, ThreadRecord, Vm};
use crate::abi::ThreadState;
use crate::gc::Mutator;

/// The current thread.
pub struct Thread {
    pub vm: &'static Vm,
    pub record: Arc<ThreadRecord>,
    pub mutator: Mutator,
    pub(super) state: Arc<ThreadState>,
    pub(super) statics: ThreadStatics,
    pub(super) held: Held,
    /// The activation below the innermost one, or null.
    pub(super) suspended: Cell<*const Activation>,
    pub(super) is_constructing_exception: Cell<bool>,
    /// The address of the exception for a failure to load, if the program has since supplied an assembly.
    pub(super) outdated_failure: Cell<usize>,
    /// Whether an exception is being turned into a [`Report`](super::Report).
    pub is_reporting: Cell<bool>,
    pub(super) stack: NativeStack,
    pub(super) stopping: Stopping,
    /// Whether the host's call has failed in a way that left no time for putting things back.
    pub(super) is_cut_short: Cell<bool>,
    pub(super) overdraft: Cell<Overdraft>,
    pub(super) constructions: Constructions,
    pub(super) ambient: Ambient,
}

impl Thread {
    /// A thread that is idle. It must be [announced](Thread::announce) once it has stopped moving.
    pub(super) fn new(vm: &'static Vm, record: Arc<ThreadRecord>) -> Self {
        let state = Arc::new(ThreadState::default());
        let mutator = vm.heap.attach(state.clone(), 0, 0);
        let held = Held::new(&vm.heap);
        mutator.idle();
        Self {
            vm,
            record,
            mutator,
            state,
            statics: ThreadStatics::default(),
            held,
            suspended: Cell::new(std::ptr::null()),
            is_constructing_exception: Cell::new(false),
            outdated_failure: Cell::new(0),
            is_reporting: Cell::new(false),
            stack: NativeStack::new(),
            stopping: Stopping::default(),
            is_cut_short: Cell::new(false),
            overdraft: Cell::new(Overdraft::None),
            constructions: Constructions::default(),
            ambient: Ambient::default(),
        }
    }

    /// Lets compiled code and other threads find it.
    pub(super) fn announce(&self) {
        self.state.owner.store(std::ptr::from_ref(self).expose_provenance(), Relaxed);
        self.vm.threads.register(self);
    }

    /// The thread that has this state.
    ///
    /// # Safety
    /// It is the state of the current thread, which stays attached while the result is used.
    pub unsafe fn of<'t>(state: *const ThreadState) -> &'t Thread {
        // SAFETY: the caller's promise.
        unsafe { &*std::ptr::with_exposed_provenance((*state).owner.load(Relaxed)) }
    }

    #[inline]
    pub fn is_halted(&self) -> bool {
        self.vm.threads.is_halted() || self.record.call.is_stopped()
    }

    /// Why the thread has been halted.
    pub fn halt_reason(&self) -> Option<Halt> {
        self.vm.threads.halted().cloned().or_else(|| self.record.call.halt())
    }
}

impl Drop for Thread {
    fn drop(&mut self) {
        self.mutator.resumed(|| {
            self.release_monitors();
            self.release_thread_statics();
        });
        self.vm.threads.unregister(&self.record);
    }
}
