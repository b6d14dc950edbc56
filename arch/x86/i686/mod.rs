//! 32-bit x86 with SSE2: the roles of its registers, and its side of the System V convention.

pub mod c_convention;
pub mod pairs;

use dynasmrt::{DynasmApi, dynasm};

use super::asm::{Addr, Asm, Label, forms};
use super::registers::{AX, BX, CX, DI, DX, SCRATCH, SI, SP};
use crate::ir::Ty;
use crate::ir::regalloc::{Reg, RegSet};

pub const THREAD: Reg = DI;
pub const HIDDEN: Reg = DX;
pub const INTEGER_ARGUMENTS: &[Reg] = &[AX, CX];
pub const INTEGER_RESULTS: &[Reg] = &[AX, DX, CX];
pub const FLOAT_ARGUMENTS: u8 = 4;
pub const FLOAT_REGISTERS: u8 = 8;
pub const CALLER_SAVED: RegSet = RegSet::of(&[AX, CX, DX]);
/// With the frame pointer and [`THREAD`], these are also the registers that C preserves.
pub const CALLEE_SAVED: RegSet = RegSet::of(&[BX, SI]);
/// How many registers that makes.
pub const C_PRESERVED: usize = 4;
/// The registers whose low byte has a name.
pub const BYTE_REGISTERS: RegSet = RegSet::of(&[AX, CX, DX, BX]);
/// Whether the words just below the stack pointer are safe from signal handlers.
pub const HAS_RED_ZONE: bool = false;

/// Calls the [`HelperFn`](crate::abi::HelperFn) in `AX`. The stack is aligned.
pub fn call_helper(asm: &mut Asm, cells: Addr) {
    asm.lea(Ty::WORD, CX, cells);
    dynasm!(asm; .arch x86; sub esp, 8; push ecx; push edi; call eax; add esp, 16);
}

/// In a C function that has set up its frame pointer, moves its six arguments to [`THREAD`], [`HIDDEN`], the first two
/// [`INTEGER_ARGUMENTS`], `BX` and, unless that one is zero, the frame pointer.
pub fn receive_c_arguments(asm: &mut Asm) {
    dynasm!(asm; .arch x86; mov edi, [ebp + 8]; mov edx, [ebp + 12]; mov eax, [ebp + 16]; mov ecx, [ebp + 20]);
    dynasm!(asm; .arch x86; mov ebx, [ebp + 24]; cmp DWORD [ebp + 28], 0; cmovnz ebp, [ebp + 28]);
}

/// Puts the address of a label in a register.
pub fn load_label(asm: &mut Asm, to: Reg, label: Label) {
    // Processors know that a call of the next instruction has no return to predict.
    dynasm!(asm; .arch x86; call 0);
    let pushed = asm.offset().0;
    asm.pop_word(to);
    asm.add_distance(to, label, pushed);
}

/// Puts the bits of a float in a register. Each half is loaded as it was stored, so that neither load waits.
pub fn load_float(asm: &mut Asm, ty: Ty, to: Reg, bits: i64) {
    let top = Addr::at(SP, 0);
    asm.push_word(bits as i32);
    asm.mov(Ty::F32, to, top);
    if ty == Ty::F64 {
        asm.mov(Ty::I32, top, (bits >> 32) as i32);
        asm.mov(Ty::F32, SCRATCH, top);
        pairs::join(asm, to, SCRATCH);
    }
    asm.alu(forms::ADD, Ty::WORD, SP, 4);
}

/// Copies the registers that C preserves, and returns the stack pointer.
#[inline(always)]
pub fn copy_registers(registers: &mut [usize; C_PRESERVED]) -> usize {
    let stack_pointer;
    // SAFETY: writes the four words of `registers` and nothing else.
    unsafe {
        std::arch::asm!(
            "mov [eax], ebx",
            "mov [eax + 4], ebp",
            "mov [eax + 8], esi",
            "mov [eax + 12], edi",
            "mov eax, esp",
            inout("eax") registers.as_mut_ptr() as usize => stack_pointer,
            options(preserves_flags),
        );
    }
    stack_pointer
}
