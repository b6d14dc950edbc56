//! A thread that is attached to a runtime, as the thread itself sees it.

use std::cell::Cell;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::monitors::Held;
use super::stack::Activation;
use super::statics::ThreadStatics;
use super::{Result, ThreadRecord, Thrown, Vm};
use crate::abi::{ThreadState, Trap};
use crate::gc::Mutator;

/// The stack below managed code's limit, where the loader, the compiler and the collector run.
pub const STACK_RESERVE: usize = if cfg!(debug_assertions) { 512 << 10 } else { 256 << 10 };

thread_local! {
    /// The innermost attachment of this thread to any runtime.
    static ATTACHED: Cell<*const Thread> = const { Cell::new(std::ptr::null()) };
}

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
    /// The lowest address that managed code may use, and the one that it may use just now.
    stack_limit: usize,
    current_limit: Cell<usize>,
    /// This thread's attachment to another runtime, or null.
    outer: *const Thread,
}

/// The addresses of the current thread's stack.
fn stack_bounds() -> Option<Range<usize>> {
    let mut attributes = std::mem::MaybeUninit::uninit();
    let (mut start, mut size) = (std::ptr::null_mut(), 0);
    // SAFETY: the attributes are initialised by the first call, and used only if it succeeds.
    unsafe {
        (libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr()) == 0).then_some(())?;
        libc::pthread_attr_getstack(attributes.as_ptr(), &mut start, &mut size);
        libc::pthread_attr_destroy(attributes.as_mut_ptr());
    }
    Some(start as usize..start as usize + size)
}

impl Vm {
    /// Runs `work` with the current thread attached. An attachment further up the stack is used again.
    pub fn attach<R>(&'static self, work: impl FnOnce(&Thread) -> R) -> R {
        // SAFETY: each thread in the list is a local of a call that has not returned.
        let mut attached = std::iter::successors(unsafe { ATTACHED.get().as_ref() }, |inner| unsafe {
            inner.outer.as_ref()
        });
        match attached.find(|thread| std::ptr::eq(thread.vm, self)) {
            Some(thread) => thread.mutator.resumed(|| work(thread)),
            None => self.attach_as(self.threads.new_record(), work),
        }
    }

    pub(super) fn attach_as<R>(
        &'static self,
        record: Arc<ThreadRecord>,
        work: impl FnOnce(&Thread) -> R,
    ) -> R {
        /// An unlimited stack is given this much.
        const MAX_STACK: usize = 1 << 28;
        let here = 0u8;
        let top = std::ptr::from_ref(std::hint::black_box(&here)) as usize;
        let bottom = stack_bounds().filter(|stack| stack.contains(&top)).map_or(top, |stack| stack.start);
        let bottom = bottom.max(top.saturating_sub(MAX_STACK));
        self.run_attached(record, top, bottom + STACK_RESERVE, work)
    }

    /// Never inlined, so that all its locals are below `top`, where the collector looks.
    #[inline(never)]
    fn run_attached<R>(
        &'static self,
        record: Arc<ThreadRecord>,
        top: usize,
        stack_limit: usize,
        work: impl FnOnce(&Thread) -> R,
    ) -> R {
        let state = Arc::new(ThreadState::default());
        let thread = Thread {
            vm: self,
            mutator: self.heap.attach(state.clone(), top, stack_limit),
            held: Held::new(&self.heap),
            record,
            state,
            statics: ThreadStatics::default(),
            suspended: Cell::new(std::ptr::null()),
            is_constructing_exception: Cell::new(false),
            stack_limit,
            current_limit: Cell::new(stack_limit),
            outer: ATTACHED.get(),
        };
        thread.state.owner.store((&raw const thread).expose_provenance(), Relaxed);
        ATTACHED.set(&raw const thread);
        self.threads.register(&thread);
        thread.reserve_exceptions();
        work(&thread)
    }
}

impl Thread {
    /// The thread that has this state.
    ///
    /// # Safety
    /// It is the state of the current thread, which stays attached while the result is used.
    pub unsafe fn of<'t>(state: *const ThreadState) -> &'t Thread {
        // SAFETY: the caller's promise.
        unsafe { &*std::ptr::with_exposed_provenance((*state).owner.load(Relaxed)) }
    }

    /// A safepoint, for code that needs the stack down to `lowest`.
    pub(super) fn poll(&self, lowest: usize) -> Result<()> {
        self.safepoint()?;
        if lowest <= self.current_limit.get() { Err(self.trap(Trap::StackOverflow)) } else { Ok(()) }
    }

    /// Lets a pending collection run, and fails if the thread has been halted.
    pub fn safepoint(&self) -> Result<()> {
        self.mutator.poll();
        if self.is_halted() {
            // A filter swallows what escapes from it, so the request must stand.
            self.mutator.interrupter().request();
            return Err(Thrown::Halt);
        }
        Ok(())
    }

    pub fn is_halted(&self) -> bool {
        self.vm.threads.is_halted()
    }

    /// The bytes of stack that managed code has left.
    pub fn remaining_stack(&self) -> usize {
        let here = 0u8;
        (std::ptr::from_ref(std::hint::black_box(&here)) as usize).saturating_sub(self.stack_limit)
    }

    /// Lends managed code a part of the reserve, so that a filter can run after a stack overflow.
    pub(super) fn with_extra_stack<R>(&self, run: impl FnOnce() -> R) -> R {
        let set = |limit| {
            self.mutator.set_stack_limit(limit);
            self.current_limit.replace(limit)
        };
        let previous = set(self.stack_limit - STACK_RESERVE / 4);
        let result = run();
        set(previous);
        result
    }
}

impl Drop for Thread {
    fn drop(&mut self) {
        self.release_monitors();
        self.release_thread_statics();
        self.vm.threads.unregister(&self.record);
        ATTACHED.set(self.outer);
    }
}
