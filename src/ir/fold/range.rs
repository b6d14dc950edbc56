//! What is known of a number, and what that says about comparing it with another.
//!
//! An `I32` is taken sign-extended, which keeps both its signed and its unsigned order.

use crate::ir::{BinaryOp, Cond, Conversion, Function, Mem, Op, Ty, UnaryOp, Value, VectorOp};

bitflags::bitflags! {
    /// The ways in which a left operand may stand to a right one.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Outcomes: u8 {
        const EQUAL = 1;
        /// Both signed and unsigned.
        const LESS = 2;
        /// Both signed and unsigned.
        const GREATER = 4;
        /// Integers of which only the left is negative.
        const LEFT_NEGATIVE = 8;
        /// Integers of which only the right is negative.
        const RIGHT_NEGATIVE = 16;
        /// Floats of which one is NaN.
        const UNORDERED = 32;
    }
}

impl Outcomes {
    /// Those in which the condition holds.
    pub fn of(cond: Cond) -> Self {
        match cond {
            Cond::Eq => Self::EQUAL,
            Cond::Ne => !Self::EQUAL,
            Cond::Lt => Self::LESS | Self::LEFT_NEGATIVE,
            Cond::Gt => Self::GREATER | Self::RIGHT_NEGATIVE,
            Cond::LtU => Self::LESS | Self::RIGHT_NEGATIVE | Self::UNORDERED,
            Cond::GtU => Self::GREATER | Self::LEFT_NEGATIVE | Self::UNORDERED,
            Cond::Le => Self::of(Cond::Lt) | Self::EQUAL,
            Cond::Ge => Self::of(Cond::Gt) | Self::EQUAL,
            Cond::LeU => Self::of(Cond::LtU) | Self::EQUAL,
            Cond::GeU => Self::of(Cond::GtU) | Self::EQUAL,
        }
    }

    /// Whether the condition holds, if all of these agree.
    pub fn decide(self, cond: Cond) -> Option<bool> {
        let holding = self & Self::of(cond);
        if holding.is_empty() { Some(false) } else { (holding == self).then_some(true) }
    }
}

/// Inclusive bounds on an integer, read as signed and as unsigned.
#[derive(Clone, Copy, Debug)]
pub struct Range {
    pub min: i64,
    pub max: i64,
    unsigned_min: u64,
    unsigned_max: u64,
}

impl Range {
    pub fn between(min: i64, max: i64) -> Self {
        Self { min, max, unsigned_min: 0, unsigned_max: u64::MAX }.tightened()
    }

    /// Whatever a load of this kind may give.
    pub fn of_mem(mem: Mem) -> Self {
        match mem {
            Mem::I8 => Self::between(i8::MIN.into(), i8::MAX.into()),
            Mem::U8 => Self::between(0, u8::MAX.into()),
            Mem::I16 => Self::between(i16::MIN.into(), i16::MAX.into()),
            Mem::U16 => Self::between(0, u16::MAX.into()),
            _ => Self::of_type(mem.ty()),
        }
    }

    pub fn of_type(ty: Ty) -> Self {
        let max = if ty == Ty::I32 { i32::MAX.into() } else { i64::MAX };
        Self { min: !max, max, unsigned_min: 0, unsigned_max: u64::MAX }
    }

    pub fn is_within(self, outer: Self) -> bool {
        outer.min <= self.min && self.max <= outer.max
    }

    /// The range of a sum with `addend`, unless that may wrap round in type `ty`.
    pub fn plus(self, addend: i64, ty: Ty) -> Option<Self> {
        let sum = Self::between(self.min.checked_add(addend)?, self.max.checked_add(addend)?);
        sum.is_within(Self::of_type(ty)).then_some(sum)
    }

    /// The part that can stand in this relation to a number in `other`.
    pub fn given(mut self, cond: Cond, other: Self) -> Self {
        let strict = matches!(cond, Cond::Lt | Cond::Gt | Cond::LtU | Cond::GtU);
        match cond {
            Cond::Eq => {
                let sides = [Cond::Le, Cond::Ge, Cond::LeU, Cond::GeU];
                return sides.into_iter().fold(self, |range, side| range.given(side, other));
            }
            Cond::Ne if other.unsigned_max == 0 => self.unsigned_min = self.unsigned_min.max(1),
            Cond::Ne => {}
            Cond::Lt | Cond::Le => self.max = self.max.min(other.max.saturating_sub(strict.into())),
            Cond::Gt | Cond::Ge => self.min = self.min.max(other.min.saturating_add(strict.into())),
            Cond::LtU | Cond::LeU => {
                self.unsigned_max = self.unsigned_max.min(other.unsigned_max.saturating_sub(strict.into()))
            }
            Cond::GtU | Cond::GeU => {
                self.unsigned_min = self.unsigned_min.max(other.unsigned_min.saturating_add(strict.into()))
            }
        }
        self.tightened()
    }

    /// Where the sign is known, the two readings bound each other.
    fn tightened(mut self) -> Self {
        if self.min >= 0 || self.max < 0 {
            self.unsigned_min = self.unsigned_min.max(self.min as u64);
            self.unsigned_max = self.unsigned_max.min(self.max as u64);
        }
        if self.unsigned_max as i64 >= 0 || (self.unsigned_min as i64) < 0 {
            self.min = self.min.max(self.unsigned_min as i64);
            self.max = self.max.min(self.unsigned_max as i64);
        }
        self
    }

    /// How a number in this range may stand to one in `right`.
    pub fn against(self, right: Self) -> Outcomes {
        let (less, below) = (self.min < right.max, self.unsigned_min < right.unsigned_max);
        let (greater, above) = (self.max > right.min, self.unsigned_max > right.unsigned_min);
        let apart = self.min > right.max
            || self.max < right.min
            || self.unsigned_min > right.unsigned_max
            || self.unsigned_max < right.unsigned_min;
        let mut outcomes = Outcomes::empty();
        outcomes.set(Outcomes::EQUAL, !apart);
        outcomes.set(Outcomes::LESS, less && below);
        outcomes.set(Outcomes::GREATER, greater && above);
        outcomes.set(Outcomes::LEFT_NEGATIVE, self.min < 0 && right.max >= 0);
        outcomes.set(Outcomes::RIGHT_NEGATIVE, right.min < 0 && self.max >= 0);
        outcomes
    }
}

impl Function {
    /// What an integer's own instruction says of it.
    pub(in crate::ir) fn range(&self, value: Value) -> Range {
        let ty = self[value].ty.unwrap_or(Ty::WORD);
        let any = Range::of_type(ty);
        match self[value].op {
            Op::Const(number) => Range::between(number, number),
            Op::Symbol(symbol) => Range::between(symbol.bits(), symbol.bits()),
            Op::Compare(..) | Op::IsSubtype { .. } => Range::between(0, 1),
            Op::Unary(UnaryOp::PopCount | UnaryOp::LeadingZeros | UnaryOp::TrailingZeros, _) => {
                Range::between(0, 64)
            }
            Op::Vector(VectorOp::SignBits, lane, _) => Range::between(0, (1 << lane.count()) - 1),
            Op::Load(mem, ..) | Op::Convert(Conversion::Narrow(mem), _) => Range::of_mem(mem),
            Op::Convert(Conversion::ZeroExtend, _) => Range::between(0, u32::MAX.into()),
            Op::Convert(Conversion::SignExtend, _) => Range::of_type(Ty::I32),
            Op::Binary(op, _, right) => match (op, self.as_const(right)) {
                (BinaryOp::And, Some(mask @ 0..)) => Range::between(0, mask),
                (BinaryOp::ShrU, Some(count @ 1..)) if count < (8 * ty.size()).into() => {
                    Range::between(0, any.max >> (count - 1))
                }
                _ => any,
            },
            Op::AddressOf(_)
            | Op::New { .. }
            | Op::NewArray { .. }
            | Op::Lookup(_)
            | Op::Dispatch { .. }
            | Op::Thread => Range { unsigned_min: 1, ..any },
            _ => any,
        }
    }
}
