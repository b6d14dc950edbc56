//! The walk from one frame of compiled code to the next.
//!
//! On every target a frame pointer points to a *link*: the caller's frame pointer, with the return address above it.

use crate::abi::WORD;

/// The size of a saved frame pointer and a return address.
pub const LINK_SIZE: i32 = 2 * WORD as i32;
/// The offset of the kept context from the frame pointer.
pub const KEPT_CONTEXT: i32 = -(WORD as i32);

/// A managed frame that is stopped at a call.
#[derive(Clone, Copy, Debug)]
pub struct NativeFrame {
    pub pc: usize,
    pub sp: usize,
    pub fp: usize,
}

impl NativeFrame {
    /// The frame that made a call.
    ///
    /// # Safety
    ///
    /// `link` is the address of a saved frame pointer with a return address above it: a thread's
    /// `exit_frame`, or the frame pointer of a live frame.
    pub unsafe fn above(link: usize) -> NativeFrame {
        // SAFETY: the caller vouches for both words.
        let [fp, pc] = unsafe { (link as *const [usize; 2]).read() };
        NativeFrame { pc, sp: link + LINK_SIZE as usize, fp }
    }

    /// The argument that [`Function::kept_context`](crate::ir::Function::kept_context) names.
    ///
    /// # Safety
    ///
    /// The frame is live, and its function has a kept context.
    pub unsafe fn kept_context(&self) -> usize {
        // SAFETY: the prologue of such a function stores it there before Rust can be reached.
        unsafe { (self.fp.wrapping_add_signed(KEPT_CONTEXT as isize) as *const usize).read() }
    }
}
