//! Arithmetic on constants. Whatever would trap, or give a NaN whose bits the target chooses, is left to run.

use super::Range;
use crate::ir::{BinaryOp, Builder, CheckedOp, Conversion, Function, Mem, Op, Rounding, Ty, UnaryOp, Value};

/// A sign-extended constant of type `ty`, read as unsigned.
pub(super) fn unsigned(number: i64, ty: Ty) -> u64 {
    if ty == Ty::I32 { (number as u32).into() } else { number as u64 }
}

impl Function {
    /// The value of a floating-point constant.
    pub fn as_float(&self, value: Value) -> Option<f64> {
        match (&self[value].op, self[value].ty?) {
            (&Op::Const(bits), Ty::F32) => Some(f32::from_bits(bits as u32).into()),
            (&Op::Const(bits), Ty::F64) => Some(f64::from_bits(bits as u64)),
            _ => None,
        }
    }
}

impl Builder {
    /// An `F64` is wide enough that rounding a result twice, on the way to `F32`, does no harm.
    fn number(&mut self, ty: Ty, result: f64) -> Option<Value> {
        (!result.is_nan()).then(|| self.float(ty, result))
    }

    pub(super) fn constant_unary(&mut self, op: UnaryOp, a: Value, ty: Ty) -> Option<Value> {
        match op {
            UnaryOp::Neg if ty.is_float() => self.number(ty, -self.function.as_float(a)?),
            UnaryOp::Neg => Some(self.int(ty, self.as_const(a)?.wrapping_neg())),
            UnaryOp::Not => Some(self.int(ty, !self.as_const(a)?)),
            UnaryOp::Abs => self.number(ty, self.function.as_float(a)?.abs()),
            UnaryOp::Sqrt => self.number(ty, self.function.as_float(a)?.sqrt()),
            UnaryOp::Round(rounding) => {
                let number = self.function.as_float(a)?;
                let whole = match rounding {
                    Rounding::Nearest => number.round_ties_even(),
                    Rounding::Down => number.floor(),
                    Rounding::Up => number.ceil(),
                    Rounding::TowardsZero => number.trunc(),
                };
                self.number(ty, whole)
            }
            UnaryOp::PopCount | UnaryOp::LeadingZeros | UnaryOp::TrailingZeros | UnaryOp::ByteSwap => {
                let (bits, unused) = (unsigned(self.as_const(a)?, ty), 64 - 8 * ty.size());
                let result = match op {
                    UnaryOp::PopCount => bits.count_ones().into(),
                    UnaryOp::LeadingZeros => (bits.leading_zeros() - unused).into(),
                    UnaryOp::TrailingZeros => bits.trailing_zeros().min(64 - unused).into(),
                    _ => bits.swap_bytes() >> unused,
                };
                Some(self.int(ty, result as i64))
            }
        }
    }

    pub(super) fn constant_float_binary(
        &mut self,
        op: BinaryOp,
        a: Value,
        b: Value,
        ty: Ty,
    ) -> Option<Value> {
        let (a, b) = (self.function.as_float(a)?, self.function.as_float(b)?);
        match op {
            BinaryOp::Add => self.number(ty, a + b),
            BinaryOp::Sub => self.number(ty, a - b),
            BinaryOp::Mul => self.number(ty, a * b),
            BinaryOp::Div => self.number(ty, a / b),
            _ => None,
        }
    }

    pub(super) fn constant_binary(&mut self, op: BinaryOp, a: i64, b: i64, ty: Ty) -> Option<Value> {
        let count = b as u32 % (8 * ty.size());
        let result = match op {
            BinaryOp::Add => a.wrapping_add(b),
            BinaryOp::Sub => a.wrapping_sub(b),
            BinaryOp::Mul => a.wrapping_mul(b),
            BinaryOp::MulHigh => {
                ((u128::from(unsigned(a, ty)) * u128::from(unsigned(b, ty))) >> (8 * ty.size())) as i64
            }
            BinaryOp::Div => a.checked_div(b)?,
            BinaryOp::Rem => a.checked_rem(b)?,
            BinaryOp::DivU => unsigned(a, ty).checked_div(unsigned(b, ty))? as i64,
            BinaryOp::RemU => unsigned(a, ty).checked_rem(unsigned(b, ty))? as i64,
            BinaryOp::And => a & b,
            BinaryOp::Or => a | b,
            BinaryOp::Xor => a ^ b,
            BinaryOp::Shl => a << count,
            BinaryOp::Shr => a >> count,
            BinaryOp::ShrU => (unsigned(a, ty) >> count) as i64,
            BinaryOp::Rotate if ty == Ty::I32 => (a as i32).rotate_left(count as _).into(),
            BinaryOp::Rotate => a.rotate_left(count as _),
        };
        Some(self.int(ty, result))
    }

    pub(super) fn constant_checked(&mut self, op: CheckedOp, a: i64, b: i64, ty: Ty) -> Option<Value> {
        let Range { min, max, .. } = Range::of_type(ty);
        let signed = |result: Option<i64>| result.filter(|result| (min..=max).contains(result));
        let natural = |result: Option<u64>| result.filter(|&n| n <= unsigned(-1, ty)).map(|n| n as i64);
        let result = match op {
            CheckedOp::Add => signed(a.checked_add(b)),
            CheckedOp::Sub => signed(a.checked_sub(b)),
            CheckedOp::Mul => signed(a.checked_mul(b)),
            CheckedOp::AddU => natural(unsigned(a, ty).checked_add(unsigned(b, ty))),
            CheckedOp::SubU => natural(unsigned(a, ty).checked_sub(unsigned(b, ty))),
            CheckedOp::MulU => natural(unsigned(a, ty).checked_mul(unsigned(b, ty))),
        };
        Some(self.int(ty, result?))
    }

    pub(super) fn constant_conversion(&mut self, conversion: Conversion, a: Value, to: Ty) -> Option<Value> {
        let Op::Const(bits) = self.function[a].op else { return None };
        let result = match conversion {
            Conversion::Narrow(Mem::I8) => (bits as i8).into(),
            Conversion::Narrow(Mem::U8) => (bits as u8).into(),
            Conversion::Narrow(Mem::I16) => (bits as i16).into(),
            Conversion::Narrow(Mem::U16) => (bits as u16).into(),
            Conversion::ZeroExtend => (bits as u32).into(),
            Conversion::Bitcast if to == Ty::F32 => (bits as u32).into(),
            Conversion::Narrow(_) | Conversion::SignExtend | Conversion::Truncate | Conversion::Bitcast => {
                bits
            }
            Conversion::IntToFloat if to == Ty::F32 => (bits as f32).to_bits().into(),
            Conversion::IntToFloat => (bits as f64).to_bits() as i64,
            Conversion::FloatResize => return self.number(to, self.function.as_float(a)?),
            Conversion::FloatToInt => {
                let (number, lowest) = (self.function.as_float(a)?, Range::of_type(to).min);
                if number.abs() < -(lowest as f64) { number as i64 } else { lowest }
            }
        };
        Some(self.int(to, result))
    }
}
