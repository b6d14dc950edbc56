//! Rewrites single instructions as short sequences that are cheaper, or need fewer registers at once.
//!
//! The last instruction of a sequence keeps the number of the one it replaces, so no use has to change.

use crate::abi::vtable;
use crate::ir::{Address, Alias, BlockId, Cond, Function, Inst, Mem, Op, Site, Terminator, Ty, Value};

/// Collects the instructions of a block that is being rewritten.
struct Rewriter<'a> {
    function: &'a mut Function,
    insts: Vec<Value>,
    site: Site,
}

impl Rewriter<'_> {
    fn value(&mut self, op: Op, ty: Ty) -> Value {
        let value = self.function.add_inst(Inst { op, ty: Some(ty), site: self.site });
        self.insts.push(value);
        value
    }

    fn without_index(&mut self, address: Address) -> Address {
        match address.index {
            Some(_) => Address::at(self.value(Op::AddressOf(address), Ty::WORD), 0),
            None => address,
        }
    }

    fn expand(&mut self, inst: Value) {
        self.site = self.function[inst].site;
        self.function[inst].op = match self.function[inst].op {
            Op::Copy { to, from, size } => {
                Op::Copy { to: self.without_index(to), from: self.without_index(from), size }
            }
            Op::Zero { to, size } => Op::Zero { to: self.without_index(to), size },
            Op::IsSubtype { vtable, target, offset } => match self.function.as_const(offset) {
                Some(offset) if offset < vtable::CAST_CACHE.into() => {
                    let load = Op::Load(Mem::WORD, Address::at(vtable, offset as i32), Alias::Immutable);
                    Op::Compare(Cond::Eq, self.value(load, Ty::WORD), target)
                }
                _ => return,
            },
            Op::Check(cond, left, right, failure) => {
                let (cond, left, right) = self.fused(cond, left, right);
                Op::Check(cond, left, right, failure)
            }
            _ => return,
        };
    }

    /// Looks through a test of a comparison's outcome.
    fn fused(&self, cond: Cond, left: Value, right: Value) -> (Cond, Value, Value) {
        match (cond, &self.function[left].op, self.function.as_const(right)) {
            (Cond::Ne, &Op::Compare(inner, a, b), Some(0)) => (inner, a, b),
            (Cond::Eq, &Op::Compare(inner, a, b), Some(0)) => {
                (inner.negated(self.function[a].ty.is_some_and(Ty::is_float)), a, b)
            }
            _ => (cond, left, right),
        }
    }
}

/// Takes the indices out of `Copy` and `Zero`, makes a subtype test against the display a comparison, and lets
/// branches and checks make their own comparisons.
pub fn expand(function: &mut Function) {
    let mut rewriter = Rewriter { function, insts: Vec::new(), site: Site::PROLOGUE };
    for block in (0..rewriter.function.blocks.len()).map(BlockId::new) {
        let mut old = std::mem::take(&mut rewriter.function[block]);
        for inst in old.insts.drain(..) {
            rewriter.expand(inst);
            rewriter.insts.push(inst);
        }
        if let Terminator::Branch { cond, left, right, .. } = &mut old.terminator {
            (*cond, *left, *right) = rewriter.fused(*cond, *left, *right);
        }
        old.insts.append(&mut rewriter.insts);
        rewriter.function[block] = old;
    }
}
