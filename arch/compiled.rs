//! What a compilation is told, and what it gives.

use super::frame_map::{FrameMap, Safepoint};
use super::layout::Layout;
use crate::ir::{FrameSlotId, Site};

/// How to compile.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// A stress mode: allocates no more registers than the most demanding instruction needs.
    pub few_registers: bool,
    /// Whether to spend bytes on the placing of loops.
    pub pads_loops: bool,
}

/// The machine code of a function.
pub struct Compiled {
    /// Once it is [linked](Self::link), it runs at any address that is a multiple of 16.
    pub code: Vec<u8>,
    /// It runs fastest at a multiple of this.
    pub alignment: usize,
    /// The offset of the return address, and the target, of each call of a known address.
    pub(super) fixed_calls: Vec<(u32, usize)>,
    /// The offset of every return address through which Rust can be reached, ascending.
    pub sites: Vec<(u32, Site)>,
    /// The state of the frame at each of those, and what it means.
    pub safepoints: Vec<Safepoint>,
    pub frame_map: Option<FrameMap>,
    pub(super) layout: Option<Layout>,
    /// The offset of each of the function's handlers.
    pub handlers: Vec<u32>,
    /// The distance from the stack pointer up to the frame pointer, before any `StackAlloc`.
    pub frame_size: u32,
    /// For a listing: where the literals start, and where the lookups are.
    pub instructions_end: u32,
    pub lookups: Vec<LookupCode>,
}

impl Compiled {
    /// How far from the frame pointer a pinned slot is.
    pub fn slot_offset(&self, slot: FrameSlotId) -> Option<i32> {
        Some(self.layout.as_ref()?.slot(slot))
    }
}

/// The offsets of the code that reads a slot, and of the code that runs if it is empty.
pub struct LookupCode {
    pub slot: u32,
    pub start: u32,
    pub miss: u32,
}

/// Why a function cannot be compiled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("the method's frame is too large")]
    FrameTooLarge,
    #[error("the method has too many parameters")]
    TooManyParameters,
}
