//! The tests of this family alone, and what the tests of every target need from it.

mod listings;

use super::asm::Asm;
use super::registers::{SCRATCH, SPARE, VOLATILE};
use crate::ir::Ty;

/// A C function that overwrites every register that a call may.
pub fn scrambler() -> Vec<u8> {
    let mut asm = Asm::with_capacity(0);
    for reg in VOLATILE | SCRATCH | SPARE {
        asm.constant(Ty::I32, reg, 0x0bad_0bad);
    }
    asm.ret(0);
    asm.finish().0
}
