//! Folding: what an operation becomes when its operands are looked at, and nothing else.
//!
//! The builder folds each instruction as it is added, and the optimiser folds it again when its operands
//! have changed. A result uses only the operands, theirs, and new instructions at the end of the current
//! block, so it is valid wherever the operation was. No fold forms a pointer that the program did not.

mod address;
mod arithmetic;
mod compare;
mod constant;
mod division;
mod range;
mod vectors;

pub(super) use range::{Outcomes, Range};

use super::{Alias, Builder, Op, Terminator, Ty, Value};

/// What is left of an operation.
pub(super) enum Folded {
    /// The operation, which may have been rewritten.
    Kept,
    /// Another value with the same result.
    Value(Value),
    /// Nothing: it had no effect.
    Gone,
}

impl Builder {
    /// Simplifies an operation that is about to be added, whose result has type `ty`.
    pub(super) fn fold(&mut self, op: &mut Op, ty: Option<Ty>) -> Folded {
        let ty = ty.unwrap_or(Ty::WORD);
        let value = match op {
            Op::Unary(op, a) => self.fold_unary(*op, *a, ty),
            Op::Binary(op, a, b) => self.fold_binary(op, a, b, ty),
            Op::Checked(op, a, b) => self.fold_checked(*op, *a, *b, ty),
            Op::Convert(conversion, a) => self.fold_conversion(*conversion, *a, ty),
            Op::Compare(cond, a, b) => self.fold_compare(cond, a, b),
            Op::Select(cond, a, b, choices) => {
                self.decide(*cond, *a, *b).map(|holds| choices[usize::from(!holds)])
            }
            Op::Vector(op, lane, operands) => self.fold_vector(*op, *lane, operands),
            Op::Check(cond, a, b, _) => {
                (*cond, *a, *b) = self.function.plain_comparison(*cond, *a, *b);
                return if self.decide(*cond, *a, *b) == Some(false) { Folded::Gone } else { Folded::Kept };
            }
            Op::Load(mem, address, alias) => {
                self.fold_address(address, *alias);
                self.fold_header_load(*mem, *address, *alias)
            }
            Op::Copy { size: 0, .. } | Op::Zero { size: 0, .. } => return Folded::Gone,
            Op::Store(mem, address, value, alias) => {
                self.fold_address(address, *alias);
                *value = self.function.low_bytes(*value, mem.size());
                None
            }
            Op::AddressOf(address) | Op::Zero { to: address, .. } => {
                self.fold_address(address, Alias::Any);
                None
            }
            Op::Copy { to, from, .. } => {
                self.fold_address(to, Alias::Any);
                self.fold_address(from, Alias::Any);
                return if to == from { Folded::Gone } else { Folded::Kept };
            }
            Op::IsSubtype { vtable, target, .. } if self.function.same(*vtable, *target) => Some(self.i32(1)),
            _ => None,
        };
        value.map_or(Folded::Kept, Folded::Value)
    }

    /// Simplifies an instruction whose operands have changed, before it is put back in the current block.
    pub(super) fn refold(&mut self, value: Value) -> Folded {
        let inst = &mut self.function[value];
        let (mut op, ty) = (std::mem::replace(&mut inst.op, Op::Fence), inst.ty);
        self.site = inst.site;
        let folded = self.fold(&mut op, ty);
        self.function[value].op = op;
        folded
    }

    pub(super) fn fold_terminator(&self, terminator: &mut Terminator) {
        let target = match terminator {
            Terminator::Branch { then, otherwise, .. } if then == otherwise => Some(*then),
            Terminator::Branch { cond, left, right, then, otherwise } => {
                (*cond, *left, *right) = self.function.plain_comparison(*cond, *left, *right);
                self.decide(*cond, *left, *right).map(|holds| if holds { *then } else { *otherwise })
            }
            Terminator::Switch { targets, default, .. } if targets.is_empty() => Some(*default),
            Terminator::Switch { index, targets, default } => {
                self.as_const(*index).map(|index| *targets.get(index as u32 as usize).unwrap_or(default))
            }
            _ => None,
        };
        if let Some(target) = target {
            *terminator = Terminator::Jump(target);
        }
    }
}
