//! The layout of a frame, and the walk from one frame to the next.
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

use super::Error;
use super::asm::Addr;
use super::registers::{FP, Places, STACK_ALIGNMENT};
use super::select::Selection;
use crate::abi::WORD;
use crate::arch::target;
use crate::ir::lower::{Order, SlotLayout};
use crate::ir::regalloc::{Allocation, RegSet};
use crate::ir::{Function, KeptContext, SlotId};

/// The size of a saved frame pointer and a return address.
pub const LINK_SIZE: i32 = 2 * WORD as i32;
pub const KEPT_CONTEXT: i32 = -(WORD as i32);
/// A frame of up to this size may reach below the stack limit, into the room that the runtime leaves there.
pub const SMALL_FRAME: u32 = 1024;
const LARGEST_FRAME: u64 = 1 << 28;
const SPILL_SIZE: u32 = 8;

/// A managed frame that is stopped at a call.
#[derive(Clone, Copy, Debug)]
pub struct Frame {
    pub pc: usize,
    pub sp: usize,
    pub fp: usize,
}

impl Frame {
    /// The frame that made a call.
    ///
    /// # Safety
    ///
    /// `link` is the address of a saved frame pointer with a return address above it: a thread's
    /// `exit_frame`, or the frame pointer of a live frame.
    pub unsafe fn above(link: usize) -> Frame {
        // SAFETY: the caller vouches for both words.
        let [fp, pc] = unsafe { (link as *const [usize; 2]).read() };
        Frame { pc, sp: link + LINK_SIZE as usize, fp }
    }

    /// The argument that [`Function::kept_context`] names.
    ///
    /// # Safety
    ///
    /// The frame is live, and its function has a kept context.
    pub unsafe fn kept_context(&self) -> usize {
        // SAFETY: the prologue of such a function stores it there before Rust can be reached.
        unsafe { (self.fp.wrapping_add_signed(KEPT_CONTEXT as isize) as *const usize).read() }
    }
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
    pub stack_pointer: Option<Addr>,
    /// The distance from the stack pointer to the frame pointer.
    pub size: u32,
    pub incoming: u16,
    pub outgoing: u32,
    /// The offsets from the frame pointer at which these areas start.
    spills_start: i32,
    slots_start: i32,
    slots: SlotLayout,
}

impl Layout {
    pub fn new(
        function: &Function,
        order: &Order,
        selection: &Selection,
        allocation: &Allocation,
    ) -> Result<Self, Error> {
        let incoming = Places::stack_size(function.signature.params.iter().copied());
        let incoming = u16::try_from(incoming).map_err(|_| Error::TooManyParameters)?;
        let slots = SlotLayout::new(function, &order.cfg);
        let spills_size = u64::from(allocation.spill_slots) * u64::from(SPILL_SIZE);
        if slots.size + spills_size + u64::from(selection.outgoing) > LARGEST_FRAME {
            return Err(Error::FrameTooLarge);
        }
        let data = (slots.size + spills_size) as u32;
        let checks_stack = selection.has_calls || data > SMALL_FRAME;
        let kept_context = function.kept_context.filter(|_| checks_stack || selection.has_slow_paths);
        let has_handlers = !function.handlers.is_empty();
        let saved = target::CALLEE_SAVED & if has_handlers { RegSet::ALL } else { allocation.used };
        let has_frame = checks_stack
            || selection.has_stack_alloc
            || data != 0
            || !saved.is_empty()
            || (kept_context.is_some() && !target::HAS_RED_ZONE);

        let pushed = ((saved.size() + usize::from(kept_context.is_some())) * WORD) as u32;
        let fixed = pushed + if selection.has_stack_alloc { WORD as u32 } else { 0 };
        let spills_depth = fixed.next_multiple_of(SPILL_SIZE) + spills_size as u32;
        let slots_depth = spills_depth + slots.size as u32;
        let outgoing = selection.outgoing.next_multiple_of(STACK_ALIGNMENT);
        let aligned = (LINK_SIZE as u32 + slots_depth).next_multiple_of(STACK_ALIGNMENT) - LINK_SIZE as u32;
        Ok(Self {
            has_frame,
            checks_stack,
            kept_context,
            saved,
            pushed,
            stack_pointer: selection.has_stack_alloc.then(|| Addr::at(FP, -(fixed as i32))),
            size: if has_frame { aligned + outgoing } else { 0 },
            incoming,
            outgoing,
            spills_start: -(spills_depth as i32),
            slots_start: -(slots_depth as i32),
            slots,
        })
    }

    pub fn spill(&self, index: u32) -> Addr {
        Addr::at(FP, self.spills_start + (index * SPILL_SIZE) as i32)
    }

    pub fn slot(&self, slot: SlotId) -> Addr {
        Addr::at(FP, self.slots_start + self.slots.offset(slot) as i32)
    }
}
