//! AMD64: the roles of its registers, and its side of the System V convention.

pub mod c_convention;

use dynasmrt::dynasm;

use super::asm::{Addr, Asm, Label};
use super::registers::{AX, BX, CX, DI, DX, SI};
use crate::ir::Ty;
use crate::ir::regalloc::{Reg, RegSet};

const fn r(number: u8) -> Reg {
    Reg::integer(number)
}

pub const THREAD: Reg = r(14);
pub const HIDDEN: Reg = r(10);
pub const INTEGER_ARGUMENTS: &[Reg] = &[DI, SI, DX, CX, r(8), r(9)];
pub const INTEGER_RESULTS: &[Reg] = &[AX, DX, CX, SI];
pub const FLOAT_ARGUMENTS: u8 = 8;
pub const FLOAT_REGISTERS: u8 = 16;
pub const CALLER_SAVED: RegSet = RegSet::of(&[AX, CX, DX, SI, DI, r(8), r(9), r(10), r(11)]);
/// With the frame pointer and [`THREAD`], these are also the registers that C preserves.
pub const CALLEE_SAVED: RegSet = RegSet::of(&[BX, r(12), r(13), r(15)]);
/// How many registers that makes.
pub const C_PRESERVED: usize = 6;
/// The registers whose low byte has a name.
pub const BYTE_REGISTERS: RegSet = RegSet::INTEGERS;
/// Whether the words just below the stack pointer are safe from signal handlers.
pub const HAS_RED_ZONE: bool = true;

/// Calls the [`HelperFn`](crate::abi::HelperFn) in `AX`. The stack is aligned.
pub fn call_helper(asm: &mut Asm, cells: Addr) {
    asm.lea(Ty::WORD, SI, cells);
    dynasm!(asm; .arch x64; mov rdi, r14; call rax);
}

/// In a C function that has set up its frame pointer, moves its six arguments to [`THREAD`], [`HIDDEN`], the first two
/// [`INTEGER_ARGUMENTS`], `BX` and, unless that one is zero, the frame pointer.
pub fn receive_c_arguments(asm: &mut Asm) {
    dynasm!(asm; .arch x64; mov r14, rdi; mov r10, rsi; mov rdi, rdx; mov rsi, rcx; mov rbx, r8);
    dynasm!(asm; .arch x64; test r9, r9; cmovnz rbp, r9);
}

/// Puts the address of a label in a register.
pub fn load_label(asm: &mut Asm, to: Reg, label: Label) {
    asm.lea(Ty::WORD, to, Addr::label(label));
}

/// Puts the bits of a float in a register.
pub fn load_float(asm: &mut Asm, ty: Ty, to: Reg, bits: i64) {
    let literal = asm.literal(bits);
    asm.mov(ty, to, literal);
}

/// Copies the registers that C preserves, and returns the stack pointer.
#[inline(always)]
pub fn copy_registers(registers: &mut [usize; C_PRESERVED]) -> usize {
    let stack_pointer;
    // SAFETY: writes the six words of `registers` and nothing else.
    unsafe {
        std::arch::asm!(
            "mov [rax], rbx",
            "mov [rax + 8], rbp",
            "mov [rax + 16], r12",
            "mov [rax + 24], r13",
            "mov [rax + 32], r14",
            "mov [rax + 40], r15",
            "mov rax, rsp",
            inout("rax") registers.as_mut_ptr() as usize => stack_pointer,
            options(preserves_flags),
        );
    }
    stack_pointer
}
