//! The instructions whose best encoding depends on their operands.

use dynasmrt::{DynasmApi, dynasm};

use super::forms::{self, Alu, Form, Shift, scalar};
use super::{Addr, Arg, Asm, Cc, packed};
use crate::arch::x86::mode;
use crate::arch::x86::registers::{AX, FP, SCRATCH, SP};
use crate::ir::Ty;
use crate::ir::regalloc::Reg;

/// The opcodes that have a register number added to them.
const PUSH: u8 = 0x50;
const POP: u8 = 0x58;
const MOVE_IMMEDIATE: u8 = 0xb8;

impl Asm {
    /// Moves a value of type `ty` between any two places, and keeps the flags. An integer may be in a float
    /// register, and the reverse.
    pub fn mov(&mut self, ty: Ty, to: impl Into<Arg>, from: impl Into<Arg>) {
        self.move_between(ty, to.into(), from.into());
    }

    fn move_between(&mut self, ty: Ty, to: Arg, from: Arg) {
        let bits = if ty.size() == 8 { Ty::I64 } else { Ty::I32 };
        match (to, from) {
            _ if to == from => {}
            (Arg::Reg(to), Arg::Reg(from)) => match (to.is_float(), from.is_float()) {
                (false, false) => self.op(forms::LOAD, bits, to, from),
                (true, false) => self.op(forms::TO_VECTOR, bits, to, from),
                (false, true) => self.op(forms::FROM_VECTOR, bits, from, to),
                (true, true) => self.op(forms::MOVE_VECTOR, Ty::F64, to, from),
            },
            (Arg::Reg(to), Arg::Mem(_)) if ty == Ty::V128 => self.op(forms::LOAD_VECTOR, ty, to, from),
            (_, Arg::Reg(from)) if ty == Ty::V128 => self.op(forms::STORE_VECTOR, ty, from, to),
            (Arg::Reg(to), Arg::Mem(_)) if to.is_float() => self.op(scalar(ty).load, Ty::F64, to, from),
            (Arg::Reg(to), Arg::Mem(_)) => self.op(forms::LOAD, bits, to, from),
            (Arg::Reg(to), Arg::Imm(value)) => self.move_integer(bits, to, value.into()),
            (_, Arg::Reg(from)) if from.is_float() => self.op(scalar(ty).store, Ty::F64, from, to),
            (_, Arg::Reg(from)) => self.op(forms::STORE, bits, from, to),
            (_, Arg::Imm(value)) => self.unary_with(forms::STORE_IMMEDIATE, bits, to, value),
            (_, Arg::Mem(_)) => {
                self.move_between(ty, SCRATCH.into(), from);
                self.move_between(ty, to, SCRATCH.into());
            }
        }
    }

    fn move_integer(&mut self, ty: Ty, to: Reg, value: i64) {
        if ty == Ty::I32 || u32::try_from(value).is_ok() {
            self.short_op(MOVE_IMMEDIATE, Ty::I32, to);
            self.push_i32(value as i32);
        } else if let Ok(value) = i32::try_from(value) {
            self.unary_with(forms::STORE_IMMEDIATE, ty, to, value);
        } else {
            self.short_op(MOVE_IMMEDIATE, ty, to);
            self.push_i64(value);
        }
    }

    /// Puts a constant in a register. It may change the flags.
    pub fn constant(&mut self, ty: Ty, to: Reg, bits: i64) {
        match (to.is_float(), bits) {
            (false, 0) => self.alu(forms::XOR, Ty::I32, to, to),
            (false, _) => self.move_integer(ty, to, bits),
            (true, 0) => self.op(forms::XOR_VECTOR, Ty::F64, to, to),
            (true, -1) if ty == Ty::V128 => self.op(forms::EQUAL_VECTOR, ty, to, to),
            (true, _) if ty == Ty::V128 => {
                let literal = self.literal(bits);
                self.op(packed::LOAD_TWICE, ty, to, literal);
            }
            (true, _) => mode::load_float(self, ty, to, bits),
        }
    }

    pub fn lea(&mut self, ty: Ty, to: Reg, addr: Addr) {
        self.op(forms::LEA, ty, to, addr);
    }

    /// At most one operand is in memory.
    pub fn alu(&mut self, alu: &Alu, ty: Ty, left: impl Into<Arg>, right: impl Into<Arg>) {
        match (left.into(), right.into()) {
            (left, Arg::Imm(value)) => {
                let form = if i8::try_from(value).is_ok() { alu.immediate_8 } else { alu.immediate };
                self.unary_with(form, ty, left, value);
            }
            (Arg::Reg(left), right) => self.op(alu.to_register, ty, left, right),
            (left, Arg::Reg(right)) => self.op(alu.to_memory, ty, right, left),
            _ => unreachable!("selection puts one operand in a register"),
        }
    }

    /// Sets the flags as `left - right` does.
    pub fn compare(&mut self, ty: Ty, left: impl Into<Arg>, right: impl Into<Arg>) {
        match (left.into(), right.into()) {
            (Arg::Reg(left), Arg::Imm(0)) => self.op(forms::TEST, ty, left, left),
            (left, right) => self.alu(forms::CMP, ty, left, right),
        }
    }

    pub fn shift(&mut self, shift: &Shift, ty: Ty, operand: Reg, count: u32) {
        if count != 0 {
            self.unary_with(shift.by_immediate, ty, operand, count as i32);
        }
    }

    /// `to = from * factor`, with the overflow flag.
    pub fn multiply(&mut self, ty: Ty, to: Reg, from: impl Into<Arg>, factor: i32) {
        let form = if i8::try_from(factor).is_ok() { forms::IMUL_IMMEDIATE_8 } else { forms::IMUL_IMMEDIATE };
        self.op_with(form, ty, to, from, factor);
    }

    /// Fills `DX` with the sign of `AX`.
    pub fn extend_sign(&mut self, ty: Ty) {
        if ty == Ty::I64 {
            dynasm!(self; .arch x64; cqo);
        } else {
            dynasm!(self; .arch x86; cdq);
        }
    }

    /// Sets the low byte of a register to whether the condition holds.
    pub fn set_if(&mut self, cc: Cc, to: Reg) {
        self.byte_op(Form { opcode: forms::SET_IF.opcode | cc as u8, ..forms::SET_IF }, AX, to);
    }

    pub fn move_if(&mut self, cc: Cc, ty: Ty, to: Reg, from: impl Into<Arg>) {
        self.op(Form { opcode: forms::MOVE_IF.opcode | cc as u8, ..forms::MOVE_IF }, ty, to, from);
    }

    pub fn push_word(&mut self, word: impl Into<Arg>) {
        match word.into() {
            Arg::Reg(reg) => self.short_op(PUSH, Ty::I32, reg),
            Arg::Mem(addr) => self.unary(forms::PUSH, Ty::I32, addr),
            Arg::Imm(value) => match i8::try_from(value) {
                Ok(value) => dynasm!(self; .arch x86; push BYTE value),
                Err(_) => dynasm!(self; .arch x86; push DWORD value),
            },
        }
    }

    pub fn pop_word(&mut self, to: Reg) {
        self.short_op(POP, Ty::I32, to);
    }

    /// Moves the stack pointer down.
    pub fn reserve(&mut self, bytes: u32) {
        if bytes != 0 {
            self.alu(forms::SUB, Ty::WORD, SP, bytes as i32);
        }
    }

    pub fn call(&mut self, target: impl Into<Arg>) {
        self.unary(forms::CALL, Ty::I32, target);
    }

    pub fn jump_through(&mut self, target: impl Into<Arg>) {
        self.unary(forms::JUMP, Ty::I32, target);
    }

    /// Pushes the frame pointer, and points it at the copy.
    pub fn link(&mut self) {
        self.push_word(FP);
        self.mov(Ty::WORD, FP, SP);
    }

    /// Undoes [`link`](Self::link), and all that was pushed since.
    pub fn unlink(&mut self) {
        dynasm!(self; .arch x86; leave);
    }

    /// Returns, and pops this many bytes of arguments.
    pub fn ret(&mut self, popped: u16) {
        match popped {
            0 => dynasm!(self; .arch x86; ret),
            _ => dynasm!(self; .arch x86; ret popped as i16),
        }
    }

    pub fn unreachable(&mut self) {
        dynasm!(self; .arch x86; int3);
    }
}
