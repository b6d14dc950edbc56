//! The x86 family: AMD64, and 32-bit x86 with SSE2. What differs between the two is in the module named `mode`.
//!
//! | file | job |
//! | --- | --- |
//! | `amd64`, `i686` | the modes: the roles of their registers, and their side of the C convention |
//! | `registers` | the registers that both modes have |
//! | `asm` | instructions to bytes, in their shortest encodings |
//! | `select` | what each instruction demands of the register allocator |
//! | `emit` | the code of each instruction, once it has its registers |
//! | `trampolines` | the code of the ways between compiled code and Rust |
//! | `listing` | machine code as text |

#[cfg(target_arch = "x86_64")]
mod amd64;
mod asm;
mod emit;
#[cfg(target_arch = "x86")]
mod i686;
#[cfg(feature = "explain")]
mod listing;
mod registers;
mod select;
#[cfg(test)]
pub mod tests;
mod trampolines;

#[cfg(target_arch = "x86_64")]
use amd64 as mode;
pub use emit::{emit, link_call};
#[cfg(target_arch = "x86")]
use i686 as mode;
#[cfg(feature = "explain")]
pub use listing::disassemble;
pub use mode::{C_PRESERVED, c_convention, copy_registers};
pub use registers::{CONVENTION, machine};
pub use select::select;
pub use trampolines::{context_binding_stub, failure_slot, passes_to_c, saved_registers};

/// Whether instructions can have 64-bit operands, and addresses relative to themselves.
const LONG_MODE: bool = crate::abi::WORD == 8;

/// Whether the IR's extensions can be used, which takes long mode and SSE 4.2.
pub fn has_extensions() -> bool {
    LONG_MODE && is_x86_feature_detected!("sse4.2") && is_x86_feature_detected!("popcnt")
}

/// Asks for the cache line at `address`, which need not be mapped.
#[inline(always)]
pub fn prefetch(address: usize) {
    // SAFETY: the instruction never faults, and changes nothing that a program can see.
    unsafe {
        std::arch::asm!("prefetcht0 [{}]", in(reg) address, options(nostack, readonly, preserves_flags))
    };
}
