//! The targets: from IR to machine code, and the ways in and out of that code. docs/abi.md has the contract.
//!
//! `common` holds what AMD64 and 32-bit x86 share, and takes the rest from the module named `target`.

#[cfg(target_arch = "x86_64")]
#[path = "amd64/mod.rs"]
mod target;

#[cfg(all(target_arch = "x86", target_feature = "sse2"))]
#[path = "x86/mod.rs"]
mod target;

#[cfg(not(any(target_arch = "x86_64", all(target_arch = "x86", target_feature = "sse2"))))]
mod target {
    compile_error!(
        "rgctx generates machine code for x86_64 and i686 only; docs/abi.md says what a port needs"
    );
}

mod common;
mod spill;

pub use common::c_signature::{CSignature, CType, CValues};
#[cfg(feature = "explain")]
pub use common::disassemble;
pub use common::{Compiled, Frame, Options, Trampolines, compile, context_binding_stub};
pub use spill::with_spilled_registers;
