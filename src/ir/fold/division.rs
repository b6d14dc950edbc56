//! Division by a constant, as shifts and a multiplication (Granlund and Montgomery's method).
//!
//! The optimiser asks for this once it knows the sign of the dividend; the builder leaves a division alone.
//! Divisors other than powers of two need a product twice as wide, so only `I32` on a 64-bit target has them all. Of
//! a word, the quotients that need no correction are made here, and the target has the others.

use super::constant::unsigned;
use crate::ir::BinaryOp::*;
use crate::ir::{Builder, Op, Ty, UnaryOp, Value};

impl Builder {
    /// Adds what an instruction stands for, if it is such a division.
    pub(in crate::ir) fn divide_by_constant(&mut self, value: Value) -> Option<Value> {
        let Op::Binary(op @ (Div | DivU | Rem | RemU), a, divisor) = self.function[value].op else {
            return None;
        };
        let (divisor, ty) = (self.as_const(divisor)?, self.ty(a));
        let signed = matches!(op, Div | Rem);
        let magnitude = if signed { divisor.unsigned_abs() } else { unsigned(divisor, ty) };

        let quotient = match (magnitude.is_power_of_two(), signed) {
            (true, false) if op == RemU => return Some(self.by_constant(And, a, divisor.wrapping_sub(1))),
            (true, false) => self.by_constant(ShrU, a, magnitude.ilog2().into()),
            (true, true) => self.shift_towards_zero(a, magnitude.ilog2().into(), ty),
            (false, _) if magnitude == 0 || ty.size() > Ty::WORD.size() => return None,
            (false, false) if ty == Ty::WORD => self.word_quotient(a, magnitude)?,
            (false, true) if ty == Ty::WORD => return None,
            (false, true) => self.signed_quotient(a, magnitude),
            (false, false) => self.unsigned_quotient(a, magnitude),
        };
        Some(match op {
            Rem | RemU => {
                let multiple = self.by_constant(Mul, quotient, magnitude as i64);
                self.binary(Sub, a, multiple)
            }
            Div if divisor < 0 => self.value(Op::Unary(UnaryOp::Neg, quotient), ty),
            _ => quotient,
        })
    }

    /// `None` unless a multiplier of one word is exact.
    fn word_quotient(&mut self, a: Value, divisor: u64) -> Option<Value> {
        let (log, divisor) = (divisor.ilog2(), u128::from(divisor));
        let power = 1u128 << (usize::BITS + log);
        let multiplier = power / divisor + 1;
        if multiplier * divisor - power > 1 << log {
            return None;
        }
        let high = self.by_constant(MulHigh, a, multiplier as isize as i64);
        Some(self.by_constant(ShrU, high, log.into()))
    }

    fn shift_towards_zero(&mut self, a: Value, count: i64, ty: Ty) -> Value {
        if count == 0 {
            return a;
        }
        let width = i64::from(8 * ty.size());
        let sign = if count == 1 { a } else { self.by_constant(Shr, a, width - 1) };
        let bias = self.by_constant(ShrU, sign, width - count);
        let biased = self.binary(Add, a, bias);
        self.by_constant(Shr, biased, count)
    }

    fn signed_quotient(&mut self, a: Value, divisor: u64) -> Value {
        let shift = 32 + divisor.ilog2();
        let wide = self.resize(a, Ty::I64, true);
        let product = self.by_constant(Mul, wide, ((1 << shift) / divisor + 1) as i64);
        let floor = self.by_constant(Shr, product, shift.into());
        let floor = self.resize(floor, Ty::I32, true);
        let negative = self.by_constant(ShrU, a, 31);
        self.binary(Add, floor, negative)
    }

    /// Where 32 bits of multiplier are not exact it has 33. The top one is applied by an addition, so that
    /// the product fits.
    fn unsigned_quotient(&mut self, a: Value, divisor: u64) -> Value {
        let wide = self.resize(a, Ty::I64, false);
        let (short_shift, shift) = (32 + divisor.ilog2(), divisor.ilog2() + 1);
        let short = (1 << short_shift) / divisor + 1;
        if short * divisor - (1 << short_shift) <= 1 << divisor.ilog2() {
            let product = self.by_constant(Mul, wide, short as i64);
            let quotient = self.by_constant(ShrU, product, short_shift.into());
            return self.resize(quotient, Ty::I32, false);
        }
        let low_bits = (((1 << shift) - divisor) << 32) / divisor + 1;
        let product = self.by_constant(Mul, wide, low_bits as i64);
        let high = self.by_constant(ShrU, product, 32);
        let sum = self.binary(Add, high, wide);
        let quotient = self.by_constant(ShrU, sum, shift.into());
        self.resize(quotient, Ty::I32, false)
    }
}
