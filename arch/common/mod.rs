//! The back end for the x86 family.
//!
//! | file | job |
//! | --- | --- |
//! | `asm` | instructions to bytes, in their shortest encodings |
//! | `registers` | the registers that both targets have, and where arguments and results go |
//! | `select` | what each instruction demands of the register allocator |
//! | `frame` | the layout of a frame, and the walk from one to the next |
//! | `emit` | the code of each instruction, once it has its registers |
//! | `trampolines` | the ways between compiled code and Rust |
//! | `listing` | machine code as text |
//! | `c_signature` | calls to and from any C function |

pub(super) mod asm;
pub(super) mod c_signature;
pub(super) mod emit;
mod frame;
#[cfg(feature = "explain")]
mod listing;
pub(super) mod registers;
pub(super) mod select;
#[cfg(test)]
mod tests;
mod trampolines;

pub use frame::Frame;
#[cfg(feature = "explain")]
pub use listing::disassemble;
pub use trampolines::{Trampolines, context_binding_stub};

use crate::abi::WORD;
use crate::ir::lower::{self, Order};
use crate::ir::{Function, Site, regalloc};

/// Whether instructions can have 64-bit operands, and addresses relative to themselves.
const LONG_MODE: bool = WORD == 8;

/// How to compile.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// A stress mode: allocates no more registers than the most demanding instruction needs.
    pub few_registers: bool,
}

/// The machine code of a function.
pub struct Compiled {
    /// Once it is [linked](Self::link), it runs at any address that is a multiple of 16.
    pub code: Vec<u8>,
    /// The offset of the return address, and the target, of each call of a known address.
    fixed_calls: Vec<(u32, usize)>,
    /// The offset of every return address through which Rust can be reached, ascending.
    pub sites: Vec<(u32, Site)>,
    /// The offset of each of the function's handlers.
    pub handlers: Vec<u32>,
    /// The distance from the stack pointer up to the frame pointer, before any `StackAlloc`.
    pub frame_size: u32,
    /// For a listing: where the literals start, and where the lookups are.
    pub instructions_end: u32,
    pub lookups: Vec<LookupCode>,
}

impl Compiled {
    /// Adapts a copy of the code to run at `start`: a call of a known address becomes direct if that is in reach.
    pub fn link(&self, copy: &mut [u8], start: usize) {
        /// A prefix that does nothing to a direct call, and makes it as long as the indirect one.
        const FILLER: u8 = 0x67;
        for &(end, target) in &self.fixed_calls {
            let distance = target.wrapping_sub(start + end as usize) as isize;
            if let (Ok(distance), Some(call)) =
                (i32::try_from(distance), copy[..end as usize].last_chunk_mut())
            {
                let [a, b, c, d] = distance.to_le_bytes();
                *call = [FILLER, asm::CALL_NEAR, a, b, c, d];
            }
        }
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

/// Translates a well-formed function to machine code.
pub fn compile(
    mut function: Function,
    trampolines: &Trampolines,
    options: Options,
) -> Result<Compiled, Error> {
    lower::demote_tail_calls(&mut function);
    if !LONG_MODE {
        function = lower::split(function, super::target::INTEGER_RESULTS.len());
    }
    lower::expand(&mut function);
    let order = Order::new(&function);
    let (program, selection) = select::select(&function, &order);
    let allocation = regalloc::allocate(&function, &order, program, registers::machine(options));
    let layout = frame::Layout::new(&function, &order, &selection, &allocation)?;
    Ok(emit::emit(&function, &order, &selection, &allocation, &layout, trampolines))
}
