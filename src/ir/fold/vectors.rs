//! Vectors that are built from constants, lanes that are read from a vector that has just been built, and tests of masks.

use crate::ir::{BinaryOp, Builder, Function, Lane, Op, Ty, Value, VectorOp};

impl Function {
    /// The bits of a vector that [`Builder::vector_constant`] has made.
    pub fn as_vector(&self, value: Value) -> Option<u128> {
        let (low, high) = match self[value].op {
            Op::Const(bits) => (bits, bits),
            Op::Vector(VectorOp::Insert(1), Lane::I64, ref operands) => {
                let Op::Const(low) = self[operands[0]].op else { return None };
                (low, self.as_const(operands[1])?)
            }
            _ => return None,
        };
        Some(u128::from(high as u64) << 64 | u128::from(low as u64))
    }

    /// Whether each lane of this size has all its bits set, or none. The search goes `depth` operations back.
    fn is_mask(&self, value: Value, lane: Lane, depth: u32) -> bool {
        use VectorOp::*;
        match &self[value].op {
            Op::Vector(Equal | Greater | Less | LessOrEqual, own, _) => own.bits() >= lane.bits(),
            Op::Vector(And | Or | Xor | NotAnd, _, operands) => {
                depth > 0 && operands.iter().all(|&operand| self.is_mask(operand, lane, depth - 1))
            }
            _ => false,
        }
    }

    /// The bits of a constant as a lane.
    fn as_lane(&self, value: Value, lane: Lane) -> Option<u128> {
        let Op::Const(bits) = self[value].op else { return None };
        Some((bits as u64 & lane.mask()).into())
    }
}

impl Builder {
    pub fn vector_constant(&mut self, bits: u128) -> Value {
        let (low, high) = (bits as i64, (bits >> 64) as i64);
        let both = self.int(Ty::V128, low);
        if low == high {
            return both;
        }
        let high = self.int(Ty::I64, high);
        self.vector(VectorOp::Insert(1), Lane::I64, &[both, high])
    }

    pub(super) fn fold_vector(&mut self, op: VectorOp, lane: Lane, operands: &[Value]) -> Option<Value> {
        let (function, mask) = (&self.function, u128::from(lane.mask()));
        let bits = match (op, operands) {
            (VectorOp::Splat, &[scalar]) => function.as_lane(scalar, lane)? * (u128::MAX / mask),
            // This is the form that a constant has.
            (VectorOp::Insert(1), &[vector, _]) if lane == Lane::I64 && function[vector].op.is_literal() => {
                return None;
            }
            (VectorOp::Insert(index), &[vector, scalar]) => {
                let shift = u32::from(index) * lane.bits();
                function.as_vector(vector)? & !(mask << shift) | function.as_lane(scalar, lane)? << shift
            }
            (VectorOp::Extract(index), &[vector]) => return self.known_lane(vector, lane, index),
            (VectorOp::SignBits, &[vector]) => return self.signs_of_inverse(vector, lane),
            (VectorOp::And, &[a, b]) => function.as_vector(a)? & function.as_vector(b)?,
            (VectorOp::Or, &[a, b]) => function.as_vector(a)? | function.as_vector(b)?,
            (VectorOp::Xor, &[a, b]) => function.as_vector(a)? ^ function.as_vector(b)?,
            _ => return None,
        };
        Some(self.vector_constant(bits))
    }

    /// A mask that is compared with zero is only inverted.
    fn signs_of_inverse(&mut self, vector: Value, lane: Lane) -> Option<Value> {
        let Op::Vector(VectorOp::Equal, compared_as, ref operands) = self.function[vector].op else {
            return None;
        };
        let (mask, zero) = (operands[0], self.function.as_vector(operands[1])?);
        if zero != 0 || compared_as.is_float() || !self.function.is_mask(mask, compared_as, 3) {
            return None;
        }
        let signs = self.vector(VectorOp::SignBits, lane, &[mask]);
        Some(self.by_constant(BinaryOp::Xor, signs, (1 << lane.count()) - 1))
    }

    fn known_lane(&mut self, mut vector: Value, lane: Lane, index: u8) -> Option<Value> {
        for _ in 0..lane.count() {
            if let Some(bits) = self.function.as_vector(vector) {
                let bits = (bits >> (u32::from(index) * lane.bits())) as u64 & lane.mask();
                return Some(self.int(lane.ty(), bits as i64));
            }
            // A narrow scalar may have other bits than its lane.
            let Op::Vector(op, built_as, ref operands) = self.function[vector].op else { return None };
            match op {
                _ if built_as != lane || lane.bits() < 32 => return None,
                VectorOp::Splat => return Some(operands[0]),
                VectorOp::Insert(at) if at == index => return Some(operands[1]),
                VectorOp::Insert(_) => vector = operands[0],
                _ => return None,
            }
        }
        None
    }
}
