//! The ways between compiled code and Rust.
//!
//! Each way out stores `exit_frame` before it calls a helper, and obeys [`Outcome::Jump`] after. Each way in
//! starts an *activation*, and stores its `boundary`.
//!
//! [`Outcome::Jump`]: crate::abi::Outcome::Jump

use std::sync::atomic::Ordering;

use crate::abi::{Entry, ThreadState};

/// A trampoline that compiled code calls.
///
/// All but the last two are for slow paths. They preserve every register, and need no alignment. The caller pushes
/// the arguments, last first; the trampoline pops them, and leaves the result in their place if there is one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Routine {
    /// Reads a slot, and goes on as `FillSlot` if that misses.
    LookUp,
    FillSlot,
    InitClass,
    ResolveDispatch,
    IsSubtype,
    Allocate,
    Poll,
    Trap,
    FailCast,
    /// Calls the helper whose address is in a register, with the cells at the stack pointer. It overwrites what
    /// any call does.
    CallHelper,
    /// Calls the function of C in the hidden register, with the arguments as they are, and has the thread away meanwhile.
    CallC,
}

pub const ROUTINES: usize = Routine::CallC as usize + 1;

/// The trampolines of one runtime. The target makes them.
pub struct Trampolines {
    /// The code of an entry that has none yet: asks the helper `prepare` for an entry, and goes on through it.
    pub lazy_compile: usize,
    /// The code of an entry that steps from a box to its value, and goes on through `entry.target`.
    pub unbox: usize,
    /// Where an exception resumes, with the stack pointer at `thread.boundary`, to leave its activation.
    pub escape: usize,
    pub(super) enter: usize,
    pub(super) routines: [usize; ROUTINES],
    /// The address of a copy of `routines`, for a target that cannot keep an address beside its code.
    pub(super) table: usize,
}

/// What a C function returns in two registers.
#[cfg(target_pointer_width = "64")]
type TwoWords = u128;
#[cfg(target_pointer_width = "32")]
type TwoWords = u64;

impl Trampolines {
    /// Calls an entry with two word arguments. False if an exception escaped from it.
    ///
    /// # Safety
    ///
    /// `thread` is the current thread's, the trampolines and the entry's code are still installed, and that
    /// code takes at most two words, for which `a` and `b` are valid.
    #[inline]
    pub unsafe fn enter(&self, thread: &ThreadState, entry: &Entry, a: usize, b: usize) -> bool {
        let (code, hidden) = (entry.code.load(Ordering::Acquire), std::ptr::from_ref(entry) as usize);
        // SAFETY: passed on to the caller.
        unsafe { self.run(thread, code, [hidden, a, b], 0) }.is_some()
    }

    /// Runs a filter as an activation of its own. `None` if an exception escaped from it.
    ///
    /// # Safety
    ///
    /// `thread` is the current thread's, and `code` is a filter of the function whose live frame is at `fp`.
    pub unsafe fn enter_filter(&self, thread: &ThreadState, code: usize, fp: usize) -> Option<i32> {
        // SAFETY: passed on to the caller.
        unsafe { self.run(thread, code, [0; 3], fp) }.map(|word| word as i32)
    }

    /// With zero for `fp`, the frame pointer stays as it is. Stores bound the speed of a short call, so the way in takes
    /// and returns all it can in registers.
    ///
    /// # Safety
    ///
    /// `thread` is the current thread's, and the code is installed and expects this hidden argument and these two others.
    #[inline]
    unsafe fn run(&self, thread: &ThreadState, code: usize, words: [usize; 3], fp: usize) -> Option<usize> {
        /// The low word is the code's result, and the high one is zero if an exception has escaped.
        type Enter = unsafe extern "C" fn(&ThreadState, usize, usize, usize, usize, usize) -> TwoWords;
        let [hidden, a, b] = words;
        // SAFETY: the target wrote a C function of this type; the caller vouches for the rest.
        let both = unsafe { std::mem::transmute::<usize, Enter>(self.enter)(thread, hidden, a, b, code, fp) };
        (both >> usize::BITS != 0).then_some(both as usize)
    }
}
