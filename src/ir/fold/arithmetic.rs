//! Algebraic identities. Floats have almost none, because of NaN and negative zero.

use super::Range;
use super::constant::unsigned;
use crate::ir::{
    Address, Base, BinaryOp, Builder, CheckedOp, Conversion, Function, Op, Symbol, Ty, UnaryOp, Value,
};

impl Function {
    /// A value whose lowest `count` bytes are those of `value`.
    pub(super) fn low_bytes(&self, value: Value, count: u32) -> Value {
        match self[value].op {
            Op::Convert(Conversion::Narrow(mem), wide) if mem.size() >= count => wide,
            _ => value,
        }
    }

    /// The operands of `value`, if it is this operation with a constant on the right.
    pub(in crate::ir) fn with_constant(&self, op: BinaryOp, value: Value) -> Option<(Value, i64)> {
        match self[value].op {
            Op::Binary(found, left, right) if found == op => Some((left, self.as_const(right)?)),
            _ => None,
        }
    }
}

impl Builder {
    /// Adds an integer operation with a constant on the right.
    pub(super) fn by_constant(&mut self, op: BinaryOp, left: Value, right: i64) -> Value {
        let right = self.int(if op.is_shift() { Ty::I32 } else { self.ty(left) }, right);
        self.binary(op, left, right)
    }

    pub(super) fn fold_unary(&mut self, op: UnaryOp, a: Value, ty: Ty) -> Option<Value> {
        match self.function[a].op {
            Op::Unary(inner @ (UnaryOp::Neg | UnaryOp::Not), original) if inner == op => Some(original),
            _ => self.constant_unary(op, a, ty),
        }
    }

    pub(super) fn fold_binary(
        &mut self,
        op: &mut BinaryOp,
        a: &mut Value,
        b: &mut Value,
        ty: Ty,
    ) -> Option<Value> {
        if ty.is_float() {
            return self
                .constant_float_binary(*op, *a, *b, ty)
                .or_else(|| self.scale_exactly(*op, *a, *b, ty));
        }
        match (self.as_const(*a), self.as_const(*b)) {
            (Some(a), Some(b)) => self.constant_binary(*op, a, b, ty),
            (None, Some(constant)) => self.fold_constant_operand(*op, *a, constant, ty),
            (Some(constant), None) if op.commutes() => {
                std::mem::swap(a, b);
                self.fold_constant_operand(*op, *a, constant, ty)
            }
            (Some(0), None) if *op == BinaryOp::Sub => Some(self.value(Op::Unary(UnaryOp::Neg, *b), ty)),
            _ if op.is_shift() => {
                // A shift masks its count anyway.
                let needed = i64::from(8 * ty.size() - 1);
                let masked = self.function.with_constant(BinaryOp::And, *b);
                *b = masked.filter(|(_, mask)| mask & needed == needed).map_or(*b, |(count, _)| count);
                None
            }
            (None, None)
                if op.commutes()
                    && self.function[*a].op.is_literal()
                    && !self.function[*b].op.is_literal() =>
            {
                std::mem::swap(a, b);
                None
            }
            _ if a == b && matches!(op, BinaryOp::And | BinaryOp::Or) => Some(*a),
            _ if a == b && matches!(op, BinaryOp::Sub | BinaryOp::Xor) => Some(self.int(ty, 0)),
            _ if *op == BinaryOp::Or => self.as_rotation(*a, *b, ty).or_else(|| self.as_rotation(*b, *a, ty)),
            _ => None,
        }
    }

    /// `x << n | x >> width - n`
    fn as_rotation(&mut self, high: Value, low: Value, ty: Ty) -> Option<Value> {
        let (value, count) = self.function.with_constant(BinaryOp::Shl, high)?;
        let rest = self.function.with_constant(BinaryOp::ShrU, low)?;
        (rest == (value, i64::from(8 * ty.size()) - count))
            .then(|| self.by_constant(BinaryOp::Rotate, value, count))
    }

    /// Dividing by a power of two is multiplying by its reciprocal, which is exact.
    fn scale_exactly(&mut self, op: BinaryOp, a: Value, b: Value, ty: Ty) -> Option<Value> {
        let divisor = self.function.as_float(b).filter(|_| op == BinaryOp::Div)?;
        let whole = divisor.abs() as u64;
        (whole.is_power_of_two() && whole as f64 == divisor.abs()).then(|| {
            let reciprocal = self.float(ty, divisor.recip());
            self.binary(BinaryOp::Mul, a, reciprocal)
        })
    }

    fn fold_constant_operand(&mut self, op: BinaryOp, a: Value, constant: i64, ty: Ty) -> Option<Value> {
        use BinaryOp::*;
        let (bits, width) = (unsigned(constant, ty), i64::from(8 * ty.size()));
        if let (And, 1..=Symbol::STABLE_BITS, &Op::Symbol(symbol)) = (op, constant, &self.function[a].op) {
            return Some(self.int(ty, symbol.bits() & constant));
        }
        match (op, constant) {
            (Add | Sub | Or | Xor | Shl | Shr | ShrU | Rotate, 0) | (And, -1) => Some(a),
            (Mul | And, 0) | (Or, -1) => Some(self.int(ty, constant)),
            (Add, _) => self.fold_offset(a, constant),
            (Sub, _) => Some(self.by_constant(Add, a, constant.wrapping_neg())),
            (Mul, -1) => Some(self.value(Op::Unary(UnaryOp::Neg, a), ty)),
            (Mul, _) if bits.is_power_of_two() => Some(self.by_constant(Shl, a, bits.ilog2().into())),
            (And, 1..) if (bits + 1).is_power_of_two() => {
                self.function.range(a).is_within(Range::between(0, constant)).then_some(a)
            }
            (Shl | Shr | ShrU | Rotate, _) if !(0..width).contains(&constant) => {
                Some(self.by_constant(op, a, constant & (width - 1)))
            }
            _ => None,
        }
    }

    fn fold_offset(&mut self, a: Value, constant: i64) -> Option<Value> {
        if let Op::Symbol(symbol) = self.function[a].op {
            return Some(self.symbol(symbol.plus(constant)?));
        } else if let Op::AddressOf(address @ Address { base: Base::Slot(_), .. }) = self.function[a].op {
            let offset = address.offset.checked_add(constant.try_into().ok()?)?;
            return Some(self.address_of(Address { offset, ..address }));
        }
        let (original, earlier) = self.function.with_constant(BinaryOp::Add, a)?;
        Some(self.by_constant(BinaryOp::Add, original, earlier.wrapping_add(constant)))
    }

    pub(super) fn fold_checked(&mut self, op: CheckedOp, a: Value, b: Value, ty: Ty) -> Option<Value> {
        use CheckedOp::*;
        match (op, self.as_const(a), self.as_const(b)) {
            (_, Some(a), Some(b)) => self.constant_checked(op, a, b, ty),
            (Add | AddU | Sub | SubU, _, Some(0)) | (Mul | MulU, _, Some(1)) => Some(a),
            (Add | AddU, Some(0), _) | (Mul | MulU, Some(1), _) => Some(b),
            _ => None,
        }
    }

    pub(super) fn fold_conversion(&mut self, conversion: Conversion, a: Value, to: Ty) -> Option<Value> {
        use Conversion::*;
        match (conversion, &self.function[a].op) {
            (_, Op::Const(_)) => self.constant_conversion(conversion, a, to),
            (Narrow(mem), _) => self.function.range(a).is_within(Range::of_mem(mem)).then_some(a),
            (Truncate, &Op::Convert(SignExtend | ZeroExtend, original))
            | (Bitcast, &Op::Convert(Bitcast, original)) => Some(original),
            (FloatResize, &Op::Convert(FloatResize, original)) if to == Ty::F32 => Some(original),
            _ => None,
        }
    }
}
