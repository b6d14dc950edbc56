//! The entry cell, through which every managed call goes.
//!
//! A caller puts the address of the callee's entry in the hidden register and calls `entry.code`. That one
//! register tells the lazy-compile trampoline what to compile, and gives shared code its generic context.

use std::sync::atomic::AtomicUsize;

use super::displacement;

/// A callable thing. Vtable slots, dispatch tables, delegates and slot tables all point to these.
#[repr(C)]
#[derive(Debug, Default)]
pub struct Entry {
    /// The address of the callee's [slot table](super::table), if it takes its context from the hidden
    /// register. Being the first field makes the address of an entry a context.
    pub table: AtomicUsize,
    /// The address to call.
    pub code: AtomicUsize,
    /// For the unboxing trampoline, the address of the entry to go on to. Otherwise the runtime's own.
    pub target: usize,
}

pub const CODE: i32 = displacement!(Entry, code);
pub const TARGET: i32 = displacement!(Entry, target);
const _: () = assert!(displacement!(Entry, table) == 0);
