//! When value numbering takes two instructions to be equal.

use crate::ir::{Address, Alias, BinaryOp, Inst, Mem, Op, Ty, Value};

#[derive(PartialEq, Eq, Hash)]
pub enum Key<'a> {
    Constant(i64, Option<Ty>),
    /// The operands are sorted, if their order makes no difference.
    Binary(BinaryOp, Value, Value),
    /// Loads and stores that name the same bytes in the same way.
    Access {
        mem: Mem,
        address: &'a Address,
        immutable: bool,
    },
    Other(&'a Op, Option<Ty>),
}

impl<'a> Key<'a> {
    pub fn of(inst: &'a Inst) -> Self {
        match inst.op {
            Op::Const(bits) => Self::Constant(bits, inst.ty),
            Op::Binary(op, a, b) if op.commutes() => Self::Binary(op, a.min(b), a.max(b)),
            Op::Binary(op, a, b) => Self::Binary(op, a, b),
            Op::Load(mem, ref address, alias) | Op::Store(mem, ref address, _, alias) => {
                let mem = if mem == Mem::Ref { Mem::WORD } else { mem };
                Self::Access { mem, address, immutable: alias == Alias::Immutable }
            }
            ref op => Self::Other(op, inst.ty),
        }
    }
}

/// Whether running the operation again with the same operands adds nothing.
pub fn is_repeatable(op: &Op) -> bool {
    matches!(
        op,
        Op::Thread
            | Op::Unary(..)
            | Op::Binary(..)
            | Op::Convert(..)
            | Op::Select(..)
            | Op::Vector(..)
            | Op::AddressOf(_)
            | Op::Lookup(_)
            | Op::InitClass(_)
            | Op::IsSubtype { .. }
            | Op::Dispatch { .. }
    )
}
