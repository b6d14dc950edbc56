//! The part of a thread that compiled code reaches through the thread register.

use std::sync::atomic::{AtomicU32, AtomicUsize};

use super::{WORD, displacement};

/// A store to `address` dirties card `(address >> CARD_SHIFT) & CARD_MASK`. The mask folds the whole address
/// space onto one table, so the barrier need not ask whether an address is on the heap.
/// It covers 4 GiB on a 64-bit target, and 1 GiB where addresses are scarce.
pub const CARD_SHIFT: u32 = 8;
pub const CARD_MASK: usize = (1 << if WORD == 8 { 24 } else { 22 }) - 1;
/// What the barrier writes to a card.
pub const CARD_DIRTY: u8 = 1;

/// The thread may be using the heap.
pub const RUNNING: u32 = 0;
/// The thread does not use the heap, and its stack can be scanned.
pub const AWAY: u32 = 1;
/// As [`AWAY`], and the end of the collection makes it [`RUNNING`]. So each thread gets a turn between two.
pub const WAITING: u32 = 2;

/// The stack limit that sends a thread to the runtime at its next poll.
pub const POLL_REQUESTED: usize = usize::MAX;

/// Per-thread state. Fields are atomic so that the record can be shared, but apart from `stack_limit` only
/// the thread itself touches them, or the collector while the thread is stopped.
#[repr(C)]
#[derive(Debug, Default)]
pub struct ThreadState {
    /// Code calls [`Helpers::poll`](super::Helpers::poll) when its stack pointer is at or below this.
    /// Another thread raises it to [`POLL_REQUESTED`] to ask for a safepoint.
    pub stack_limit: AtomicUsize,
    /// The next free byte of the thread's allocation run. The rest of the run is zeroed.
    pub cursor: AtomicUsize,
    /// The end of the run.
    pub run_end: AtomicUsize,
    /// The address of the card table.
    pub cards: AtomicUsize,
    /// Set on each way out of managed code: the address of a saved frame pointer and, above it, the return
    /// address into the managed frame that left.
    pub exit_frame: AtomicUsize,
    /// Set on each way in: the stack pointer at which [`Trampolines`] take back an escaping exception.
    /// Frames of the innermost activation have frame pointers below it; no other frame does.
    ///
    /// [`Trampolines`]: crate::arch::Trampolines
    pub boundary: AtomicUsize,
    /// Where to go on when a helper answers [`Outcome::Jump`](super::Outcome::Jump).
    pub resume: Resume,
    /// What a handler or filter reads when it starts.
    pub in_flight: InFlight,
    /// The address of the array of this thread's static blocks, and its length.
    pub statics: AtomicUsize,
    pub statics_length: AtomicUsize,
    /// The address of the virtual machine's record of the thread.
    pub owner: AtomicUsize,
    /// Whether it is [`RUNNING`]. The collector reads this at any time.
    pub status: AtomicU32,
    /// While it is not, the low end of the part of its stack that may hold references.
    pub stack_pointer: AtomicUsize,
    pub errors: ErrorCodes,
    /// The address of the list of the [handles](super::handles)' segments.
    pub handles: AtomicUsize,
}

/// The addresses of the thread's two copies of `errno`. A call of C gets the second in the first, and leaves the
/// first in the second.
#[repr(C)]
#[derive(Debug, Default)]
pub struct ErrorCodes {
    pub real: usize,
    pub managed: usize,
}

/// A place in managed code. No register but these and the thread register has a value there.
#[repr(C)]
#[derive(Debug, Default)]
pub struct Resume {
    pub pc: AtomicUsize,
    pub sp: AtomicUsize,
    pub fp: AtomicUsize,
}

/// An exception on its way to the handler that the first pass chose.
#[repr(C)]
#[derive(Debug, Default)]
pub struct InFlight {
    pub exception: AtomicUsize,
    /// The frame pointer of the frame that will catch it.
    pub frame: AtomicUsize,
    /// The index of the clause that will.
    pub clause: AtomicUsize,
}

pub const STACK_LIMIT: i32 = displacement!(ThreadState, stack_limit);
pub const CURSOR: i32 = displacement!(ThreadState, cursor);
pub const RUN_END: i32 = displacement!(ThreadState, run_end);
pub const CARDS: i32 = displacement!(ThreadState, cards);
pub const EXIT_FRAME: i32 = displacement!(ThreadState, exit_frame);
pub const BOUNDARY: i32 = displacement!(ThreadState, boundary);
pub const RESUME_PC: i32 = displacement!(ThreadState, resume.pc);
pub const RESUME_SP: i32 = displacement!(ThreadState, resume.sp);
pub const RESUME_FP: i32 = displacement!(ThreadState, resume.fp);
pub const EXCEPTION: i32 = displacement!(ThreadState, in_flight.exception);
pub const CATCHING_FRAME: i32 = displacement!(ThreadState, in_flight.frame);
pub const CATCHING_CLAUSE: i32 = displacement!(ThreadState, in_flight.clause);
pub const STATICS: i32 = displacement!(ThreadState, statics);
pub const STATICS_LENGTH: i32 = displacement!(ThreadState, statics_length);
pub const STATUS: i32 = displacement!(ThreadState, status);
pub const STACK_POINTER: i32 = displacement!(ThreadState, stack_pointer);
pub const REAL_ERROR: i32 = displacement!(ThreadState, errors.real);
pub const MANAGED_ERROR: i32 = displacement!(ThreadState, errors.managed);
pub const HANDLES: i32 = displacement!(ThreadState, handles);
