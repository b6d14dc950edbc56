//! A thread that is attached to a runtime, as the thread itself sees it.

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::ambient::Ambient;
use super::last_error;
use super::native_stack::NativeStack;
use super::stack::Activation;
use super::stopping::Stopping;
use crate::abi::ThreadState;
use crate::gc::Mutator;
use crate::vm::classes::statics::ThreadStatics;
use crate::vm::objects::monitors::Held;
use crate::vm::objects::scarcity::Overdraft;
use crate::vm::{Halt, ThreadRecord, Vm};

/// The current thread.
pub struct Thread {
    pub vm: &'static Vm,
    pub record: Arc<ThreadRecord>,
    pub mutator: Mutator,
    pub(in crate::vm) state: Arc<ThreadState>,
    pub(in crate::vm) statics: ThreadStatics,
    pub(in crate::vm) held: Held,
    /// The activation below the innermost one, or null.
    pub(in crate::vm) suspended: Cell<*const Activation>,
    /// Whether it is [holding nothing](super::live_words::holding_nothing) in Rust's frames.
    pub(in crate::vm) holds_nothing: Cell<bool>,
    /// The address in the stack from which up that is so.
    pub(in crate::vm) empty_from: Cell<usize>,
    pub(in crate::vm) is_constructing_exception: Cell<bool>,
    pub(in crate::vm) keeps_next_trace: Cell<bool>,
    /// The address of the exception for a failure to load, if the program has since supplied an assembly.
    pub(in crate::vm) outdated_failure: Cell<usize>,
    /// The address of the exception that last left an activation. To pass that on is not to throw it.
    pub(in crate::vm) escaped: Cell<usize>,
    /// Whether an exception is being turned into a [`Report`](crate::vm::Report).
    pub is_reporting: Cell<bool>,
    pub(in crate::vm) stack: NativeStack,
    pub(in crate::vm) stopping: Stopping,
    /// Whether the host's call has failed in a way that left no time for putting things back.
    pub(in crate::vm) is_cut_short: Cell<bool>,
    pub(in crate::vm) overdraft: Cell<Overdraft>,
    pub(in crate::vm) ambient: Ambient,
}

impl Thread {
    /// A thread that is idle. It must be [announced](Thread::announce) once it has stopped moving.
    pub(in crate::vm) fn new(vm: &'static Vm, record: Arc<ThreadRecord>) -> Self {
        let state = Arc::new(ThreadState { errors: last_error::addresses(), ..ThreadState::default() });
        // SAFETY: it goes idle below, and reaches no safepoint before.
        let mutator = unsafe { Mutator::attach(&vm.heap, state.clone(), 0, 0) };
        // SAFETY: it has no object yet.
        unsafe { mutator.idle() };
        Self {
            vm,
            record,
            mutator,
            state,
            statics: ThreadStatics::default(),
            held: Held::default(),
            suspended: Cell::new(std::ptr::null()),
            holds_nothing: Cell::new(false),
            empty_from: Cell::new(0),
            is_constructing_exception: Cell::new(false),
            keeps_next_trace: Cell::new(false),
            outdated_failure: Cell::new(0),
            escaped: Cell::new(0),
            is_reporting: Cell::new(false),
            stack: NativeStack::new(),
            stopping: Stopping::default(),
            is_cut_short: Cell::new(false),
            overdraft: Cell::new(Overdraft::None),
            ambient: Ambient::default(),
        }
    }

    /// Lets compiled code and other threads find it.
    pub(in crate::vm) fn announce(&self) {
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
            self.vm.monitors.unlock_all(self);
            self.vm.statics.detach(self);
        });
        self.vm.threads.unregister(&self.record);
    }
}
