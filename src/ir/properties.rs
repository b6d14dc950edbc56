//! What each operation and condition means to a pass that wants to move, merge or delete it.

use super::{Address, Alias, BinaryOp, Cond, Op, PairOp, Purity};

impl Op {
    /// The bits of a constant or of a symbol.
    pub fn bits(&self) -> Option<i64> {
        match *self {
            Op::Const(bits) => Some(bits),
            Op::Symbol(symbol) => Some(symbol.bits()),
            _ => None,
        }
    }

    /// Whether it is a constant or a symbol. Those take no register, and can be made again anywhere.
    pub fn is_literal(&self) -> bool {
        matches!(self, Op::Const(_) | Op::Symbol(_))
    }

    /// Whether control may leave for a handler here. A pure lookup and a subtype test never throw.
    pub fn can_throw(&self) -> bool {
        match self {
            Op::Lookup(lookup) => lookup.purity != Purity::Pure,
            Op::Pair(
                PairOp::CheckedAdd | PairOp::CheckedAddU | PairOp::CheckedSub | PairOp::CheckedSubU,
                _,
            )
            | Op::Checked(..)
            | Op::Check(..)
            | Op::StackAlloc(_)
            | Op::Call(_)
            | Op::InitClass(_)
            | Op::New { .. }
            | Op::NewArray { .. }
            | Op::Dispatch { .. }
            | Op::Poll => true,
            _ => false,
        }
    }

    /// Whether the operation must run even if nothing uses its result.
    pub fn has_effect(&self) -> bool {
        match self {
            Op::New { .. } | Op::NewArray { .. } => false,
            Op::Lookup(lookup) => lookup.purity == Purity::Impure,
            Op::Load(.., alias) => *alias == Alias::Volatile,
            Op::Store(..) | Op::Copy { .. } | Op::Zero { .. } | Op::Atomic { .. } | Op::Fence => true,
            Op::KeepAlive(_) | Op::Count(_) => true,
            _ => self.can_throw(),
        }
    }

    /// The address that is written, then the one that is read or taken.
    pub fn addresses(&self) -> [Option<&Address>; 2] {
        match self {
            Op::Store(_, to, ..) | Op::Zero { to, .. } => [Some(to), None],
            Op::Load(_, from, _) | Op::AddressOf(from) => [None, Some(from)],
            Op::Copy { to, from, .. } => [Some(to), Some(from)],
            _ => [None, None],
        }
    }
}

impl BinaryOp {
    pub fn commutes(self) -> bool {
        matches!(self, Self::Add | Self::Mul | Self::MulHigh | Self::And | Self::Or | Self::Xor)
    }

    pub fn is_shift(self) -> bool {
        matches!(self, Self::Shl | Self::Shr | Self::ShrU | Self::Rotate)
    }

    pub fn is_division(self) -> bool {
        matches!(self, Self::Div | Self::DivU | Self::Rem | Self::RemU)
    }
}

impl Cond {
    /// The condition that holds exactly when this one does not. On floats, that takes NaN into account.
    pub fn negated(self, float: bool) -> Cond {
        use Cond::*;
        match (self, float) {
            (Eq, _) => Ne,
            (Ne, _) => Eq,
            (Lt, false) | (LtU, true) => Ge,
            (Le, false) | (LeU, true) => Gt,
            (Gt, false) | (GtU, true) => Le,
            (Ge, false) | (GeU, true) => Lt,
            (LtU, false) | (Lt, true) => GeU,
            (LeU, false) | (Le, true) => GtU,
            (GtU, false) | (Gt, true) => LeU,
            (GeU, false) | (Ge, true) => LtU,
        }
    }

    /// The same condition for operands that have changed places.
    pub fn swapped(self) -> Cond {
        use Cond::*;
        match self {
            Eq | Ne => self,
            Lt => Gt,
            Le => Ge,
            Gt => Lt,
            Ge => Le,
            LtU => GtU,
            LeU => GeU,
            GtU => LtU,
            GeU => LeU,
        }
    }
}
