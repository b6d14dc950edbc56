//! Calls from compiled code into Rust.
//!
//! Helpers and internal calls all have one native signature, so no target needs to know a C convention for
//! them. Arguments arrive in an array of cells, and the result leaves in the first cell.

use super::ThreadState;

/// One argument or result. A narrower value is in the low bytes, and the rest is undefined.
pub type Cell = u64;

/// A helper or an internal call. There is always at least one cell, and `thread.exit_frame` has been set.
pub type HelperFn = unsafe extern "C" fn(thread: *const ThreadState, cells: *mut Cell) -> Outcome;

/// How compiled code goes on after a helper.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// After the call.
    Return = 0,
    /// At `thread.resume`: the helper threw, and has found the handler to run next.
    Jump = 1,
}

/// The exceptions that a failed check raises.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Trap {
    NullReference,
    IndexOutOfRange,
    Overflow,
    DivideByZero,
    Arithmetic,
    InvalidCast,
    ArrayTypeMismatch,
    StackOverflow,
    /// A delegate of an instance method was given no target.
    NullDelegateTarget,
}

impl Trap {
    /// Every trap, in the order of their numbers.
    pub const ALL: [Trap; 9] = [
        Trap::NullReference,
        Trap::IndexOutOfRange,
        Trap::Overflow,
        Trap::DivideByZero,
        Trap::Arithmetic,
        Trap::InvalidCast,
        Trap::ArrayTypeMismatch,
        Trap::StackOverflow,
        Trap::NullDelegateTarget,
    ];
}

/// The helpers behind the trampolines. Arguments and results are words.
#[derive(Clone, Copy)]
pub struct Helpers {
    /// `(entry, first argument) -> entry`: makes an entry callable. The call goes on through the entry
    /// that is returned, with that one in the hidden register.
    pub prepare: HelperFn,
    /// `(context, slot) -> value`
    pub fill_slot: HelperFn,
    /// `(vtable)`: runs the static constructor, or waits for it.
    pub init_class: HelperFn,
    /// `(vtable, selector) -> entry`
    pub resolve_dispatch: HelperFn,
    /// `(vtable, target) -> 0 or 1`
    pub is_subtype: HelperFn,
    /// `(vtable, length) -> object`; the length is ignored unless the type is an array.
    pub allocate: HelperFn,
    /// `()`: stops at a safepoint, and throws if the stack is full.
    pub poll: HelperFn,
    /// `(trap)`: never returns.
    pub trap: HelperFn,
    /// `(vtable, target)`: never returns.
    pub fail_cast: HelperFn,
    /// `(address of its failure)`: a direct call of C has returned, and a poll is requested or a callback has failed. A collection may
    /// be under way.
    pub return_from_c: HelperFn,
}
