//! The stack that a thread runs managed code on.
//!
//! Managed code never comes closer to its end than [`STACK_RESERVE`]. A call from a stack that is too small
//! for that, or whose extent is not known, runs on a spare one.

use std::cell::Cell;
use std::ops::Range;

use corosensei::stack::{DefaultStack, Stack};
use rustix::process::{Resource, getpid, getrlimit};
use rustix::thread::gettid;

use super::stopping::Place;
use crate::abi::Trap;
use crate::vm::{Result, Thread, Thrown, scarcity};

/// The stack below managed code's limit, where the loader, the compiler and the collector run.
pub const STACK_RESERVE: usize = if cfg!(debug_assertions) { 512 << 10 } else { 256 << 10 };
/// The part of it in which a filter may run, and the class library may finish the step that it is in.
const EXTRA_STACK: usize = STACK_RESERVE / 4;
/// The least that managed code is given.
pub const MIN_STACK: usize = 128 << 10;
/// The most of a main thread's stack that has no limit, so that it can overflow too.
const UNLIMITED_STACK: usize = 1 << 28;
/// The same if the address space has a limit. That stack grows on demand, into what the heap leaves.
const CRAMPED_STACK: usize = 8 << 20;
/// What it is given on a spare stack.
const SPARE_STACK: usize = 1 << 20;

thread_local! {
    /// Asking the system is slow for the main thread.
    static BOUNDS: Range<usize> = thread_stack().unwrap_or_default();
}

pub struct NativeStack {
    /// The thread's own stack.
    own: Range<usize>,
    spare: Cell<Option<DefaultStack>>,
    /// Where the outermost call started; zero between calls.
    top: Cell<usize>,
    /// The lowest address that managed code may use, and the one that it may use just now.
    limit: Cell<usize>,
    current_limit: Cell<usize>,
}

fn thread_stack() -> Option<Range<usize>> {
    let mut attributes = std::mem::MaybeUninit::uninit();
    let (mut start, mut size) = (std::ptr::null_mut(), 0);
    // SAFETY: the attributes are initialised by the first call, and used only if it succeeds.
    unsafe {
        if libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr()) != 0 {
            return None;
        }
        libc::pthread_attr_getstack(attributes.as_ptr(), &mut start, &mut size);
        libc::pthread_attr_destroy(attributes.as_mut_ptr());
    }
    let end = start as usize + size;
    Some(end - size.min(usable_stack())..end)
}

pub(super) fn is_limited(resource: Resource) -> bool {
    getrlimit(resource).current.is_some()
}

/// How much of its stack the current thread can count on. Any but the main one has it all mapped already.
fn usable_stack() -> usize {
    if gettid() != getpid() {
        usize::MAX
    } else if is_limited(Resource::As) {
        CRAMPED_STACK
    } else if is_limited(Resource::Stack) {
        usize::MAX
    } else {
        UNLIMITED_STACK
    }
}

/// An address in the caller's frame.
#[inline(always)]
fn here() -> usize {
    let local = std::mem::MaybeUninit::<u8>::uninit();
    (&raw const local).expose_provenance()
}

/// Overwrites words below the stack pointer, so that later frames do not show stale references to the collector.
#[inline(never)]
pub fn scrub_stack<const WORDS: usize>() {
    std::hint::black_box(&mut [0usize; WORDS]);
}

impl NativeStack {
    pub fn new() -> Self {
        let (top, limit, current_limit) = Default::default();
        Self { own: BOUNDS.with(Range::clone), spare: Cell::new(None), top, limit, current_limit }
    }

    /// Whether a call is in progress.
    #[inline]
    pub fn is_in_use(&self) -> bool {
        self.top.get() != 0
    }

    /// Whether the caller is on the same stack as that call.
    #[inline]
    pub fn is_current(&self) -> bool {
        (self.limit.get().saturating_sub(STACK_RESERVE)..self.top.get()).contains(&here())
    }

    /// Whether it is there, and above the limit of managed code.
    #[inline(always)]
    pub fn has_room(&self) -> bool {
        let here = here();
        self.current_limit.get() < here && here < self.top.get()
    }

    /// Whether the caller is on the thread's own stack, and that has room for an outermost call.
    #[inline(always)]
    pub fn has_room_for_call(&self) -> bool {
        (self.own.start + STACK_RESERVE + MIN_STACK / 2..self.own.end).contains(&here())
    }
}

/// Leaves the thread idle, also in a panic.
struct Leave<'a>(&'a Thread);

impl Drop for Leave<'_> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: the call has ended, and an object does not outlive its borrow of the thread.
        unsafe { self.0.mutator.idle() };
        self.0.stack.top.set(0);
    }
}

impl Thread {
    /// Runs `work` as the outermost call of an idle thread.
    #[inline(always)]
    pub(in crate::vm) fn run_outermost<R>(&self, work: impl FnOnce(&Thread) -> R) -> R {
        if self.stack.has_room_for_call() {
            self.run_within(self.stack.own.start..here(), work)
        } else {
            self.run_on_spare_stack(work)
        }
    }

    #[cold]
    #[inline(never)]
    fn run_on_spare_stack<R>(&self, work: impl FnOnce(&Thread) -> R) -> R {
        let fresh = || DefaultStack::new(SPARE_STACK + STACK_RESERVE).ok();
        let Some(mut spare) = self.stack.spare.take().or_else(fresh) else {
            // With no stack to call its own, managed code overflows at once.
            let top = here();
            return self.run_within(top - STACK_RESERVE..top, work);
        };
        let top = spare.base().get();
        let range = top - SPARE_STACK - STACK_RESERVE..top;
        let result = corosensei::on_stack(&mut spare, || self.run_within(range, work));
        self.stack.spare.set(Some(spare));
        result
    }

    /// Never inlined, so that all its locals are in `stack`, where the collector looks.
    #[inline(never)]
    fn run_within<R>(&self, stack: Range<usize>, work: impl FnOnce(&Thread) -> R) -> R {
        let limit = stack.start + STACK_RESERVE;
        if self.stack.limit.replace(limit) != limit {
            self.set_current_limit(limit);
        }
        self.stack.top.set(stack.end);
        // SAFETY: this function is running in `stack`, and so will `work`.
        unsafe { self.mutator.wake(stack.end) };
        let _leave = Leave(self);
        self.reserve_exceptions();
        work(self)
    }

    fn set_current_limit(&self, limit: usize) -> usize {
        self.mutator.set_stack_limit(limit);
        self.stack.current_limit.replace(limit)
    }

    /// A safepoint, for code that needs the stack down to `lowest`.
    pub(in crate::vm) fn poll(&self, lowest: usize) -> Result<()> {
        self.safepoint()?;
        scarcity::watch_overdraft(self);
        if lowest <= self.stack.current_limit.get() && lowest <= self.stack.limit.get() - self.extra_stack() {
            return Err(self.trap(Trap::StackOverflow));
        }
        Ok(())
    }

    /// How far the code that is running may go beyond the limit. The library's step includes its callbacks.
    fn extra_stack(&self) -> usize {
        if self.place() != Place::Program {
            EXTRA_STACK
        } else if self.is_called_by_library() {
            EXTRA_STACK / 2
        } else {
            0
        }
    }

    /// Fails if the thread has been halted, or has no stack left for managed code.
    #[inline]
    pub fn check_entry(&self) -> Result<()> {
        if self.is_halted() {
            return Err(Thrown::Halt);
        }
        if here() <= self.stack.current_limit.get() { Err(self.trap(Trap::StackOverflow)) } else { Ok(()) }
    }

    /// The bytes of stack that managed code has left.
    pub fn remaining_stack(&self) -> usize {
        here().saturating_sub(self.stack.limit.get())
    }

    /// Lends managed code a part of the reserve, so that a filter can run after a stack overflow.
    pub(in crate::vm) fn with_extra_stack<R>(&self, run: impl FnOnce() -> R) -> R {
        let previous = self.set_current_limit(self.stack.limit.get() - EXTRA_STACK);
        let result = run();
        self.set_current_limit(previous);
        result
    }
}
