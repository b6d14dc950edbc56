//! Finds the loads that can become memory operands of their only users, and the masks that can become tests.

use super::{Selector, immediate, ordered};
use crate::ir::{Alias, BinaryOp, BlockId, Cond, Conversion, Op, Terminator, Value};

/// How many instructions a load may be moved past, to become an operand.
const FOLDING_DISTANCE: usize = 4;

impl Selector<'_> {
    pub(super) fn fold_loads(&mut self, block: BlockId) {
        let (function, insts) = (self.function, &self.function[block].insts);
        for (index, &inst) in insts.iter().enumerate() {
            match function[inst].op {
                Op::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul, a, b)
                | Op::Binary(BinaryOp::And | BinaryOp::Or | BinaryOp::Xor, a, b) => {
                    self.fold_one(&insts[..index], a, b)
                }
                Op::Compare(..) if self.uses[inst] == 0 => {}
                Op::Check(cond, a, b, _) | Op::Compare(cond, a, b) => {
                    self.fold_compared(&insts[..index], cond, a, b)
                }
                Op::Convert(Conversion::SignExtend | Conversion::ZeroExtend, a) => {
                    self.fold_one(&insts[..index], a, a)
                }
                _ => {}
            }
        }
        if let Terminator::Branch { cond, left, right, .. } = function[block].terminator {
            self.fold_compared(insts, cond, left, right);
        }
    }

    fn fold_compared(&mut self, before: &[Value], cond: Cond, left: Value, right: Value) {
        let (_, left, right) = ordered(self.function, cond, left, right);
        let function = self.function;
        if matches!(cond, Cond::Eq | Cond::Ne)
            && function.as_const(right) == Some(0)
            && matches!(function[left].op, Op::Binary(BinaryOp::And, _, mask) if immediate(function, mask).is_some())
            && self.uses[left] == 1
            && before.iter().rfind(|&&inst| !function[inst].op.is_literal()) == Some(&left)
        {
            self.selection.folded[left.index()] = true;
            return;
        }
        self.fold_one(before, if self.ty(left).is_float() { right } else { left }, right);
    }

    /// Makes `a` or `b` an operand if it is loaded shortly before, with nothing but arithmetic in between.
    fn fold_one(&mut self, before: &[Value], a: Value, b: Value) {
        for &inst in before.iter().rev().take(FOLDING_DISTANCE) {
            match self.function[inst].op {
                Op::Load(_, _, Alias::Volatile) => return,
                Op::Load(mem, ..) if (inst == a || inst == b) && self.uses[inst] == 1 && mem.size() >= 4 => {
                    self.selection.folded[inst.index()] = true;
                    return;
                }
                Op::Const(_)
                | Op::Symbol(_)
                | Op::Load(..)
                | Op::Binary(..)
                | Op::Convert(..)
                | Op::Compare(..) => {}
                _ => return,
            }
        }
    }
}
