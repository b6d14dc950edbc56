//! The layout of a frame. Every offset is from the frame pointer.
//!
//! ```text
//!        stack arguments
//!        return address
//!  fp -> the caller's frame pointer
//!        the kept context          if the function has one
//!        callee-saved registers    those it uses; all of them if it has handlers
//!        the stack pointer         if it has a `StackAlloc`
//!        spill slots, frame slots
//!        `StackAlloc` memory
//!  sp -> outgoing arguments and cells
//! ```
//!
//! A leaf that needs none of this has no frame. Its slow paths build the top three rows while they run.

use std::ops::Range;

use super::compiled::Error;
use super::convention::Convention;
use super::frame::LINK_SIZE;
use crate::abi::WORD;
use crate::ir::lower::{Order, SlotLayout};
use crate::ir::regalloc::{Allocation, RegSet};
use crate::ir::{FrameSlotId, Function, KeptContext};

/// A frame of up to this size may reach below the stack limit, into the room that the runtime leaves there.
pub const SMALL_FRAME: u32 = 1024;
const LARGEST_FRAME: u64 = 1 << 28;
const SPILL_SIZE: u32 = 8;

/// What a function's instructions need of its frame. Instruction selection finds it out.
#[derive(Default)]
pub struct Needs {
    /// The most bytes that a call passes on the stack.
    pub outgoing: u32,
    pub has_calls: bool,
    pub has_slow_paths: bool,
    pub has_stack_alloc: bool,
}

/// Where things are in one function's frame.
pub struct Layout {
    pub has_frame: bool,
    pub checks_stack: bool,
    /// `None` also if no stack walk can ever see the frame.
    pub kept_context: Option<KeptContext>,
    pub saved: RegSet,
    /// The bytes that the kept context and the saved registers take.
    pub pushed: u32,
    /// Where the stack pointer is kept for the landing pads, if it can move.
    pub stack_pointer: Option<i32>,
    /// The distance from the stack pointer to the frame pointer.
    pub size: u32,
    pub incoming: u16,
    pub outgoing: u32,
    /// Where these areas start.
    spills_start: i32,
    slots_start: i32,
    slots: SlotLayout,
}

impl Layout {
    pub fn new(
        function: &Function,
        order: &Order,
        needs: &Needs,
        allocation: &Allocation,
        convention: &Convention,
    ) -> Result<Self, Error> {
        let incoming = convention.stack_size(function.signature.params.iter().copied());
        let incoming = u16::try_from(incoming).map_err(|_| Error::TooManyParameters)?;
        let slots = SlotLayout::new(function, order);
        let spills_size = u64::from(allocation.spill_slots) * u64::from(SPILL_SIZE);
        if slots.size + spills_size + u64::from(needs.outgoing) > LARGEST_FRAME {
            return Err(Error::FrameTooLarge);
        }
        let data = (slots.size + spills_size) as u32;
        let checks_stack = needs.has_calls || data > SMALL_FRAME;
        let kept_context = function.kept_context.filter(|_| checks_stack || needs.has_slow_paths);
        let has_handlers = !function.handlers.is_empty();
        let saved = convention.callee_saved & if has_handlers { RegSet::ALL } else { allocation.used };
        let has_frame = checks_stack
            || needs.has_stack_alloc
            || data != 0
            || !saved.is_empty()
            || (kept_context.is_some() && !convention.has_red_zone);

        let pushed = ((saved.size() + usize::from(kept_context.is_some())) * WORD) as u32;
        let fixed = pushed + if needs.has_stack_alloc { WORD as u32 } else { 0 };
        let spills_depth = fixed.next_multiple_of(SPILL_SIZE) + spills_size as u32;
        let slots_depth = spills_depth + slots.size as u32;
        let outgoing = needs.outgoing.next_multiple_of(convention.stack_alignment);
        let aligned =
            (LINK_SIZE as u32 + slots_depth).next_multiple_of(convention.stack_alignment) - LINK_SIZE as u32;
        Ok(Self {
            has_frame,
            checks_stack,
            kept_context,
            saved,
            pushed,
            stack_pointer: needs.has_stack_alloc.then_some(-(fixed as i32)),
            size: if has_frame { aligned + outgoing } else { 0 },
            incoming,
            outgoing,
            spills_start: -(spills_depth as i32),
            slots_start: -(slots_depth as i32),
            slots,
        })
    }

    /// The distance from the frame pointer down to the lowest slot.
    pub fn depth(&self) -> u32 {
        self.slots_start.unsigned_abs()
    }

    pub fn slot_life(&self, slot: FrameSlotId) -> Option<Range<u32>> {
        self.slots.life(slot)
    }

    pub fn spill(&self, index: u32) -> i32 {
        self.spills_start + (index * SPILL_SIZE) as i32
    }

    pub fn slot(&self, slot: FrameSlotId) -> i32 {
        self.slots_start + self.slots.offset(slot) as i32
    }
}
