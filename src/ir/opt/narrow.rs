//! Cheaper arithmetic for operands whose [range](super::facts) is known.

use super::facts::Facts;
use crate::ir::{BinaryOp, CheckedOp, Cond, Function, Op, Value};

/// A simpler operation with the same result, if the facts allow one.
pub fn simpler(facts: &Facts, function: &Function, op: &Op) -> Option<Op> {
    let natural = |value: Value| !function.is_float(value) && facts.range(function, value).min >= 0;
    match *op {
        Op::Binary(BinaryOp::Div, a, b) if natural(a) && natural(b) => Some(Op::Binary(BinaryOp::DivU, a, b)),
        Op::Binary(BinaryOp::Rem, a, b) if natural(a) && natural(b) => Some(Op::Binary(BinaryOp::RemU, a, b)),
        Op::Checked(CheckedOp::Sub, a, b) if natural(a) && natural(b) => {
            Some(Op::Binary(BinaryOp::Sub, a, b))
        }
        Op::Checked(CheckedOp::Add, a, b) => {
            let (left, right, ty) = (facts.range(function, a), facts.range(function, b), function[a].ty?);
            left.plus(right.min, ty).and(left.plus(right.max, ty)).map(|_| Op::Binary(BinaryOp::Add, a, b))
        }
        _ => None,
    }
}

/// How the result of an operation stands to one of its operands: a remainder is below its divisor.
pub fn bound(facts: &Facts, function: &Function, op: &Op) -> Option<(Cond, Value)> {
    match *op {
        Op::Binary(BinaryOp::RemU, _, divisor) => Some((Cond::LtU, divisor)),
        Op::Binary(BinaryOp::Rem, a, divisor) if facts.range(function, a).min >= 0 => {
            Some((Cond::LtU, divisor))
        }
        _ => None,
    }
}
