//! Comparisons: their plainest form, and their outcome when the operands decide it.

use std::cmp::Ordering;

use super::{Outcomes, Range};
use crate::ir::{Builder, Cond, Function, Op, Ty, Value};

impl Function {
    pub(in crate::ir) fn is_float(&self, value: Value) -> bool {
        self[value].ty.is_some_and(Ty::is_float)
    }

    /// Whether two integers are one value, or equal literals.
    pub(in crate::ir) fn same(&self, a: Value, b: Value) -> bool {
        a == b || self.as_literal(a).is_some_and(|a| self.as_literal(b) == Some(a))
    }

    /// An equal comparison that has any literal on the right, and does not test another's result.
    pub(in crate::ir) fn plain_comparison(
        &self,
        mut cond: Cond,
        mut left: Value,
        mut right: Value,
    ) -> (Cond, Value, Value) {
        if self[left].op.is_literal() && !self[right].op.is_literal() {
            (cond, left, right) = (cond.swapped(), right, left);
        }
        let Some(constant) = self.as_const(right) else { return (cond, left, right) };
        match (cond, constant) {
            (Cond::GtU, 0) => cond = Cond::Ne,
            (Cond::LeU, 0) => cond = Cond::Eq,
            _ => {}
        }
        match (&self[left].op, cond, constant) {
            (&Op::Compare(inner, a, b), Cond::Ne, 0) | (&Op::Compare(inner, a, b), Cond::Eq, 1) => {
                (inner, a, b)
            }
            (&Op::Compare(inner, a, b), Cond::Eq, 0) | (&Op::Compare(inner, a, b), Cond::Ne, 1) => {
                (inner.negated(self.is_float(a)), a, b)
            }
            _ => (cond, left, right),
        }
    }

    /// How two values may stand to each other, given the range of each integer.
    pub(in crate::ir) fn outcomes(
        &self,
        left: Value,
        right: Value,
        range: impl Fn(Value) -> Range,
    ) -> Outcomes {
        if !self.is_float(left) {
            return if left == right { Outcomes::EQUAL } else { range(left).against(range(right)) };
        }
        match self.as_float(left).zip(self.as_float(right)).map(|(a, b)| a.partial_cmp(&b)) {
            Some(Some(Ordering::Less)) => Outcomes::LESS,
            Some(Some(Ordering::Equal)) => Outcomes::EQUAL,
            Some(Some(Ordering::Greater)) => Outcomes::GREATER,
            Some(None) => Outcomes::UNORDERED,
            None => Outcomes::LESS | Outcomes::EQUAL | Outcomes::GREATER | Outcomes::UNORDERED,
        }
    }
}

impl Builder {
    /// The outcome of a comparison, if the operands alone decide it.
    pub fn decide(&self, cond: Cond, left: Value, right: Value) -> Option<bool> {
        self.function.outcomes(left, right, |value| self.function.range(value)).decide(cond)
    }

    pub(super) fn fold_compare(
        &mut self,
        cond: &mut Cond,
        left: &mut Value,
        right: &mut Value,
    ) -> Option<Value> {
        (*cond, *left, *right) = self.function.plain_comparison(*cond, *left, *right);
        if let Some(holds) = self.decide(*cond, *left, *right) {
            return Some(self.i32(holds.into()));
        }
        let tests_truth = *cond == Cond::Ne && self.as_const(*right) == Some(0) && self.ty(*left) == Ty::I32;
        (tests_truth && self.function.range(*left).is_within(Range::between(0, 1))).then_some(*left)
    }
}
