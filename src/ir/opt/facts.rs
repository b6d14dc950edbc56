//! What the branches and checks on the way to a point say about values.
//!
//! Facts form a stack, which a walk of the dominator tree cuts back as it leaves a block.

use crate::ir::fold::{Outcomes, Range};
use crate::ir::{BinaryOp, Cond, Function, Ty, Value};

/// How many of a value's latest facts are searched for a relation to another value.
const MAX_SEARCH: usize = 16;

/// How many values a search for a chain of inequalities may visit.
const MAX_STEPS: u32 = 16;

struct Fact {
    value: Value,
    /// All that is known of the value's range, earlier facts included.
    range: Range,
    other: Value,
    /// How the value may stand to `other`.
    outcomes: Outcomes,
    earlier: u32,
}

pub struct Facts {
    /// One more than the index in `stack` of each value's latest fact, or zero.
    latest: Vec<u32>,
    stack: Vec<Fact>,
}

impl Facts {
    pub fn new(function: &Function) -> Self {
        Self { latest: vec![0; function.insts.len()], stack: Vec::with_capacity(16) }
    }

    pub fn height(&self) -> usize {
        self.stack.len()
    }

    pub fn cut_back(&mut self, height: usize) {
        for fact in self.stack.drain(height..).rev() {
            self.latest[fact.value.index()] = fact.earlier;
        }
    }

    fn about(&self, value: Value) -> impl Iterator<Item = &Fact> {
        let link = |number: u32| self.stack.get((number as usize).wrapping_sub(1));
        std::iter::successors(self.latest.get(value.index()).and_then(|&n| link(n)), move |fact| {
            link(fact.earlier)
        })
    }

    pub fn range(&self, function: &Function, value: Value) -> Range {
        let recorded =
            |value| self.about(value).next().map_or_else(|| function.range(value), |fact| fact.range);
        let sum = function
            .with_constant(BinaryOp::Add, value)
            .and_then(|(base, addend)| recorded(base).plus(addend, function[value].ty.unwrap_or(Ty::WORD)));
        sum.map_or_else(|| recorded(value), |sum| recorded(value).given(Cond::Eq, sum))
    }

    /// Records that a comparison holds.
    pub fn assume(&mut self, function: &Function, cond: Cond, left: Value, right: Value) {
        let ranges = [left, right].map(|value| self.range(function, value));
        self.push(function, left, ranges[0].given(cond, ranges[1]), right, Outcomes::of(cond));
        let cond = cond.swapped();
        self.push(function, right, ranges[1].given(cond, ranges[0]), left, Outcomes::of(cond));
    }

    fn push(&mut self, function: &Function, value: Value, range: Range, other: Value, outcomes: Outcomes) {
        if function[value].op.is_literal() {
            return;
        }
        if value.index() >= self.latest.len() {
            self.latest.resize(function.insts.len(), 0);
        }
        let earlier = std::mem::replace(&mut self.latest[value.index()], self.stack.len() as u32 + 1);
        self.stack.push(Fact { value, range, other, outcomes, earlier });
    }

    /// The outcome of a comparison, if it is known.
    pub fn decide(&self, function: &Function, cond: Cond, left: Value, right: Value) -> Option<bool> {
        if function.as_literal(left).is_some() && function.as_literal(right).is_none() {
            return self.decide(function, cond.swapped(), right, left);
        }
        let possible = function.outcomes(left, right, |value| self.range(function, value));
        let related = self.about(left).take(MAX_SEARCH).filter(|fact| function.same(fact.other, right));
        let decided = related.fold(possible, |possible, fact| possible & fact.outcomes).decide(cond);
        let is_bounds_test = matches!(cond, Cond::LtU | Cond::GeU) && !function.is_float(left);
        decided.or_else(|| {
            (is_bounds_test && self.is_in_bounds(function, left, right)).then_some(cond == Cond::LtU)
        })
    }

    /// A negative length is above every index that is not, so the search may take the length to be natural.
    fn is_in_bounds(&self, function: &Function, index: Value, length: Value) -> bool {
        let mut search = Search { facts: self, function, length, steps: MAX_STEPS };
        self.range(function, index).min >= 0 && search.is_at_most(index, -1)
    }
}

/// A search for a chain of inequalities that ends in a length.
struct Search<'a> {
    facts: &'a Facts,
    function: &'a Function,
    length: Value,
    steps: u32,
}

impl Search<'_> {
    fn minimum(&self, value: Value) -> i64 {
        if value == self.length { 0 } else { self.facts.range(self.function, value).min }
    }

    /// Whether `value <= length + slack`, in unbounded integers.
    fn is_at_most(&mut self, value: Value, slack: i128) -> bool {
        if value == self.length || self.steps == 0 {
            return value == self.length && slack >= 0;
        }
        self.steps -= 1;
        // A sum that wraps round upwards only gets smaller.
        if let Some((base, addend)) = self.function.with_constant(BinaryOp::Add, value)
            && (addend >= 0 || self.minimum(base) >= 0)
            && self.is_at_most(base, slack - i128::from(addend))
        {
            return true;
        }
        self.facts.about(value).take(MAX_SEARCH).any(|fact| {
            let implies = |cond| fact.outcomes.decide(cond) == Some(true);
            let strict = !fact.outcomes.contains(Outcomes::EQUAL);
            (implies(Cond::Le) || implies(Cond::LeU) && self.minimum(fact.other) >= 0)
                && self.is_at_most(fact.other, slack + i128::from(strict))
        })
    }
}
