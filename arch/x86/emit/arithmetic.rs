//! Arithmetic and conversions.

use super::Emitter;
use crate::abi::Trap;
use crate::arch::x86::asm::forms::{self, Alu, Form, Shift, scalar};
use crate::arch::x86::asm::packed::rounding_mode;
use crate::arch::x86::asm::{Addr, Arg, Cc};
use crate::arch::x86::registers::SCRATCH;
use crate::ir::regalloc::Reg;
use crate::ir::{BinaryOp, CheckedOp, Conversion, Mem, Op, Ty, UnaryOp, Value};

impl Emitter<'_> {
    pub(super) fn unary(&mut self, op: UnaryOp, ty: Ty, value: Value) {
        let (to, width) = (self.result(), 8 * ty.size() as i32);
        self.copy_to(to, value);
        match op {
            UnaryOp::Neg if !ty.is_float() => self.asm.unary(forms::NEG, ty, to),
            UnaryOp::Not => self.asm.unary(forms::NOT, ty, to),
            UnaryOp::Sqrt => self.asm.op(scalar(ty).sqrt, ty, to, to),
            UnaryOp::Round(rounding) => {
                self.asm.op_with(scalar(ty).round, ty, to, to, rounding_mode(rounding))
            }
            UnaryOp::PopCount => self.asm.op(forms::POP_COUNT, ty, to, to),
            UnaryOp::ByteSwap => self.asm.swap_bytes(ty, to),
            UnaryOp::TrailingZeros => self.find_bit(forms::LOWEST_BIT, ty, width),
            UnaryOp::LeadingZeros => {
                self.find_bit(forms::HIGHEST_BIT, ty, 2 * width - 1);
                self.asm.alu(forms::XOR, Ty::I32, to, width - 1);
            }
            UnaryOp::Neg => {
                self.asm.op(forms::EQUAL_VECTOR, ty, SCRATCH, SCRATCH);
                self.asm.unary_with(scalar(ty).shift_left, ty, SCRATCH, 8 * ty.size() as i32 - 1);
                self.asm.op(forms::XOR_VECTOR, ty, to, SCRATCH);
            }
            UnaryOp::Abs => {
                self.asm.op(forms::EQUAL_VECTOR, ty, SCRATCH, SCRATCH);
                self.asm.unary_with(scalar(ty).shift_right, ty, SCRATCH, 1);
                self.asm.op(forms::AND_VECTOR, ty, to, SCRATCH);
            }
        }
    }

    /// Replaces the result with the number of one of its bits, or with `if_zero`.
    fn find_bit(&mut self, form: Form, ty: Ty, if_zero: i32) {
        let (to, found) = (self.result(), self.asm.new_label());
        self.asm.op(form, ty, to, to);
        self.asm.jump_if(Cc::NotEqual, found);
        self.asm.mov(Ty::I32, to, if_zero);
        self.asm.bind(found);
    }

    pub(super) fn binary(&mut self, op: BinaryOp, ty: Ty, left: Value, right: Value) {
        match op {
            _ if ty.is_float() => self.float_binary(op, ty, left, right),
            BinaryOp::Add => self.add(ty, left, right),
            BinaryOp::Sub => self.two_address(forms::SUB, ty, (left, right)),
            BinaryOp::Mul => self.wrapping_multiply(ty, left, right),
            BinaryOp::MulHigh => {
                let factor = self.arg(right);
                self.asm.unary(forms::WIDE_MUL, ty, factor);
            }
            BinaryOp::And => self.two_address(forms::AND, ty, self.commuted(left, right)),
            BinaryOp::Or => self.two_address(forms::OR, ty, self.commuted(left, right)),
            BinaryOp::Xor => self.two_address(forms::XOR, ty, self.commuted(left, right)),
            BinaryOp::Div | BinaryOp::Rem | BinaryOp::DivU | BinaryOp::RemU => {
                self.divide(op, ty, left, right)
            }
            BinaryOp::Shl => self.shift(forms::SHL, ty, left, right),
            BinaryOp::Shr => self.shift(forms::SAR, ty, left, right),
            BinaryOp::ShrU => self.shift(forms::SHR, ty, left, right),
            BinaryOp::Rotate => self.shift(forms::ROL, ty, left, right),
        }
    }

    pub(super) fn checked(&mut self, op: CheckedOp, ty: Ty, left: Value, right: Value) {
        match op {
            CheckedOp::Add | CheckedOp::AddU => self.two_address(forms::ADD, ty, self.commuted(left, right)),
            CheckedOp::Sub | CheckedOp::SubU => self.two_address(forms::SUB, ty, (left, right)),
            CheckedOp::Mul => self.multiply(ty, left, right),
            CheckedOp::MulU => {
                let factor = self.arg(right);
                self.asm.unary(forms::WIDE_MUL, ty, factor);
            }
        }
        let cc = if matches!(op, CheckedOp::AddU | CheckedOp::SubU) { Cc::Below } else { Cc::Overflow };
        self.trap_if(cc, Trap::Overflow);
    }

    /// The operands of a commutative operation, with the one that the result should start from first.
    fn commuted(&self, left: Value, right: Value) -> (Value, Value) {
        let is_in = |value, reg: Reg| self.places(value).any(|loc| loc.reg() == Some(reg));
        let is_constant = |value| self.function.as_literal(value).is_some();
        let swap = is_in(right, self.result()) || (is_constant(left) && !is_in(left, self.result()));
        if swap { (right, left) } else { (left, right) }
    }

    fn two_address(&mut self, alu: &Alu, ty: Ty, (left, right): (Value, Value)) {
        let (to, right) = (self.result(), self.arg(right));
        self.copy_to(to, left);
        self.asm.alu(alu, ty, to, right);
    }

    fn add(&mut self, ty: Ty, left: Value, right: Value) {
        let (to, (left, right)) = (self.result(), self.commuted(left, right));
        match (self.arg(left), self.arg(right)) {
            (Arg::Reg(a), Arg::Reg(b)) if a != to => self.asm.lea(ty, to, Addr::at(a, 0).indexed(b, 1)),
            (Arg::Reg(a), Arg::Imm(b)) if a != to => self.asm.lea(ty, to, Addr::at(a, b)),
            _ => self.two_address(forms::ADD, ty, (left, right)),
        }
    }

    fn wrapping_multiply(&mut self, ty: Ty, left: Value, right: Value) {
        match (self.arg(left), self.function.as_literal(right)) {
            (Arg::Reg(from), Some(factor @ (3 | 5 | 9))) => {
                self.asm.lea(ty, self.result(), Addr::at(from, 0).indexed(from, factor as u8 - 1))
            }
            _ => self.multiply(ty, left, right),
        }
    }

    fn multiply(&mut self, ty: Ty, left: Value, right: Value) {
        let (to, (left, right)) = (self.result(), self.commuted(left, right));
        match (self.arg(left), self.arg(right)) {
            (from @ (Arg::Reg(_) | Arg::Mem(_)), Arg::Imm(factor)) => self.asm.multiply(ty, to, from, factor),
            (_, Arg::Imm(factor)) => {
                self.copy_to(to, left);
                self.asm.multiply(ty, to, to, factor);
            }
            (_, factor) => {
                self.copy_to(to, left);
                self.asm.op(forms::IMUL, ty, to, factor);
            }
        }
    }

    fn shift(&mut self, shift: &Shift, ty: Ty, value: Value, count: Value) {
        let to = self.result();
        self.copy_to(to, value);
        match self.function.as_literal(count) {
            Some(count) => self.asm.shift(shift, ty, to, count as u32 % (8 * ty.size())),
            None => self.asm.unary(shift.by_cl, ty, to),
        }
    }

    fn float_binary(&mut self, op: BinaryOp, ty: Ty, left: Value, right: Value) {
        let (form, (left, right)) = match op {
            BinaryOp::Add => (scalar(ty).add, self.commuted(left, right)),
            BinaryOp::Mul => (scalar(ty).mul, self.commuted(left, right)),
            BinaryOp::Sub => (scalar(ty).sub, (left, right)),
            _ => (scalar(ty).div, (left, right)),
        };
        let (to, right) = (self.result(), self.arg(right));
        self.copy_to(to, left);
        self.asm.op(form, ty, to, right);
    }

    pub(super) fn convert(&mut self, conversion: Conversion, ty: Ty, value: Value) {
        let (to, from, from_ty) = (self.result(), self.arg(value), self.ty(value));
        match conversion {
            Conversion::Narrow(mem) => self.load(mem, to, from),
            Conversion::SignExtend => self.asm.op(forms::LOAD_I32, ty, to, from),
            Conversion::ZeroExtend if self.has_clear_upper_half(value, 2) => self.asm.mov(from_ty, to, from),
            Conversion::ZeroExtend => self.asm.op(forms::LOAD, Ty::I32, to, from),
            Conversion::Truncate | Conversion::Bitcast => self.asm.mov(ty, to, from),
            Conversion::FloatToInt => self.asm.op(scalar(from_ty).to_integer, ty, to, from),
            // These two write part of a register, so they first cut its tie to what it held.
            Conversion::IntToFloat => {
                self.asm.constant(ty, to, 0);
                self.asm.op(scalar(ty).from_integer, from_ty, to, from);
            }
            Conversion::FloatResize => {
                self.asm.mov(from_ty, to, from);
                self.asm.op(scalar(from_ty).resize, ty, to, to);
            }
        }
    }

    /// Whether an `I32` is made by an instruction that writes its whole register. Moves keep it so.
    fn has_clear_upper_half(&self, value: Value, depth: u32) -> bool {
        match &self.function[value].op {
            Op::Binary(op, _, right) if op.is_shift() => {
                self.function.as_literal(*right).is_some_and(|count| count % 32 != 0)
            }
            Op::Const(number) => *number >= 0,
            Op::Load(..) | Op::Binary(..) | Op::Select(..) | Op::Convert(Conversion::Narrow(_), _) => true,
            Op::Phi(inputs) => {
                depth > 0 && inputs.iter().all(|&(_, input)| self.has_clear_upper_half(input, depth - 1))
            }
            _ => false,
        }
    }

    /// Widens from memory or from a register.
    pub(super) fn load(&mut self, mem: Mem, to: Reg, from: Arg) {
        match mem {
            Mem::I8 | Mem::U8 => {
                let form = if mem == Mem::I8 { forms::LOAD_I8 } else { forms::LOAD_U8 };
                match from {
                    Arg::Reg(_) => self.asm.byte_op(form, to, from),
                    _ => self.asm.op(form, Ty::I32, to, from),
                }
            }
            Mem::I16 => self.asm.op(forms::LOAD_I16, Ty::I32, to, from),
            Mem::U16 => self.asm.op(forms::LOAD_U16, Ty::I32, to, from),
            _ => self.asm.mov(mem.ty(), to, from),
        }
    }
}
