//! Integer division. A constant divisor becomes the high half of a product (Granlund and Montgomery's method);
//! the optimiser has already done that wherever the whole product fits in a register.

use super::Emitter;
use crate::arch::x86::asm::forms;
use crate::arch::x86::registers::{AX, DX};
use crate::arch::x86::select::constant_divisor;
use crate::ir::regalloc::Reg;
use crate::ir::{BinaryOp, Ty, Value};

impl Emitter<'_> {
    pub(super) fn divide(&mut self, op: BinaryOp, ty: Ty, dividend: Value, divisor: Value) {
        let signed = matches!(op, BinaryOp::Div | BinaryOp::Rem);
        let Some(divisor) = constant_divisor(self.function, divisor) else {
            let divisor = self.arg(divisor);
            if signed {
                self.asm.extend_sign(ty);
            } else {
                self.asm.constant(ty, DX, 0);
            }
            return self.asm.unary(if signed { forms::IDIV } else { forms::DIV }, ty, divisor);
        };
        let dividend = self.reg(dividend);
        if signed {
            self.signed_quotient(ty, dividend, divisor);
        } else {
            self.unsigned_quotient(ty, dividend, divisor);
        }
        if matches!(op, BinaryOp::Rem | BinaryOp::RemU) {
            self.asm.constant(ty, AX, -divisor);
            self.asm.op(forms::IMUL, ty, DX, AX);
            self.asm.alu(forms::ADD, ty, DX, dividend);
        }
    }

    /// The bits of a multiplier beyond the width of `ty` are left out, and made up for by adding the dividend.
    fn high_product(
        &mut self,
        form: forms::Form,
        ty: Ty,
        dividend: Reg,
        divisor: i64,
        precision: u32,
    ) -> u32 {
        let log = (divisor - 1).ilog2() + 1;
        let multiplier = (1u128 << (precision + log)) / divisor as u128 + 1;
        self.asm.constant(ty, AX, multiplier as i64);
        self.asm.unary(form, ty, dividend);
        log
    }

    /// Leaves it in `DX`.
    fn signed_quotient(&mut self, ty: Ty, dividend: Reg, divisor: i64) {
        let sign_bit = 8 * ty.size() - 1;
        let log = self.high_product(forms::WIDE_IMUL, ty, dividend, divisor, sign_bit);
        self.asm.alu(forms::ADD, ty, DX, dividend);
        self.asm.shift(forms::SAR, ty, DX, log - 1);
        self.asm.mov(ty, AX, dividend);
        self.asm.shift(forms::SAR, ty, AX, sign_bit);
        self.asm.alu(forms::SUB, ty, DX, AX);
    }

    /// Leaves it in `DX`. The sum of the dividend and the product is halved as it is formed, lest it overflow.
    fn unsigned_quotient(&mut self, ty: Ty, dividend: Reg, divisor: i64) {
        let log = self.high_product(forms::WIDE_MUL, ty, dividend, divisor, 8 * ty.size());
        self.asm.mov(ty, AX, dividend);
        self.asm.alu(forms::SUB, ty, AX, DX);
        self.asm.shift(forms::SHR, ty, AX, 1);
        self.asm.alu(forms::ADD, ty, DX, AX);
        self.asm.shift(forms::SHR, ty, DX, log - 1);
    }
}
