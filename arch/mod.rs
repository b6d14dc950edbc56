//! The back end: from IR to machine code, and the ways in and out of that code. docs/abi.md has the contract.
//!
//! The files here know no processor. A family of processors is a folder, which is compiled under the name
//! `target`. It builds on the first group of files, and the second group drives it.
//!
//! | file | job |
//! | --- | --- |
//! | `compiled` | the options and the result of a compilation |
//! | `convention` | where arguments and results go, given a target's registers |
//! | `frame` | the walk from one frame to the next |
//! | `layout` | where things are in one function's frame |
//! | `trampolines` | which trampolines there are, and the calls from Rust into compiled code |
//! | `c_type` | the types of C, and their places in a call |
//! | | |
//! | `compile` | the stages from IR to machine code |
//! | `c_signature` | calls to and from any C function |
//! | `frame_map` | the words of a frame that are live at each call, for the collector |
//! | `spill` | a thread's registers, for the collector |
//!
//! # What a target supplies
//!
//! | item | job |
//! | --- | --- |
//! | `CONVENTION`, `machine` | its registers and their roles |
//! | `select` | what each instruction demands of the register allocator and of the frame |
//! | `emit`, `link_call` | the code of each instruction, and a direct call once the code has its address |
//! | `Trampolines::new`, `context_binding_stub` | the code of the trampolines |
//! | `c_convention` | the places of C's arguments, and the stubs that move them |
//! | `C_PRESERVED`, `copy_registers` | a copy of the registers that C preserves |
//! | `saved_registers` | where the trampolines have put the registers of compiled code |
//! | `passes_to_c`, `failure_slot` | which functions of C compiled code calls directly, and where a callback leaves its failure |
//! | `has_extensions` | whether this processor has the operations that the IR calls extensions |
//! | `prefetch` | asks for memory ahead of its use |
//! | `disassemble` | machine code as text |
//! | `tests::scrambler` | code that overwrites every register that a call may |

mod c_signature;
mod c_type;
mod compile;
mod compiled;
mod convention;
mod frame;
mod frame_map;
mod layout;
mod spill;
#[cfg(test)]
mod tests;
mod trampolines;
#[cfg(any(target_arch = "x86_64", all(target_arch = "x86", target_feature = "sse2")))]
mod x86;

pub use c_signature::{CPlaces, CSignature, CValues};
pub use c_type::CType;
pub use compile::compile;
pub use compiled::{Compiled, Options};
pub use frame::NativeFrame;
pub use frame_map::{FrameMap, Safepoint, StackScan, StackWord};
pub use spill::{spill_around, stack_pointer, with_spilled_registers};
#[cfg(feature = "explain")]
pub use target::disassemble;
pub use target::{context_binding_stub, has_extensions, passes_to_c, prefetch};
pub use trampolines::Trampolines;
#[cfg(any(target_arch = "x86_64", all(target_arch = "x86", target_feature = "sse2")))]
use x86 as target;

#[cfg(not(any(target_arch = "x86_64", all(target_arch = "x86", target_feature = "sse2"))))]
compile_error!("rgctx generates machine code for x86_64 and i686 only; docs/abi.md says what a port needs");
