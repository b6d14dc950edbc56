//! The managed calling convention, for any set of registers.
//!
//! Integers fill their own argument registers, and floats and vectors theirs. The rest go on the stack, the first lowest, in
//! an area that the callee pops.

use crate::abi::WORD;
use crate::ir::Ty;
use crate::ir::regalloc::{Loc, Reg, RegSet};

/// What a target decides about calls of managed code.
pub struct Convention {
    pub integer_arguments: &'static [Reg],
    pub float_arguments: RegSet,
    pub integer_results: &'static [Reg],
    pub float_results: RegSet,
    pub callee_saved: RegSet,
    /// The stack pointer is a multiple of this at each call.
    pub stack_alignment: u32,
    /// Whether the words just below the stack pointer are safe from signal handlers.
    pub has_red_zone: bool,
}

impl Convention {
    /// `on_stack` names a stack argument by its offset.
    pub fn arguments(&self, on_stack: fn(u32) -> Loc) -> Places {
        Places { integers: self.integer_arguments.iter(), floats: self.float_arguments, stack: 0, on_stack }
    }

    /// There are always enough registers for results.
    pub fn results(&self) -> Places {
        Places {
            integers: self.integer_results.iter(),
            floats: self.float_results,
            stack: 0,
            on_stack: Loc::Outgoing,
        }
    }

    /// The size of the stack area that holds arguments of these types.
    pub fn stack_size(&self, types: impl IntoIterator<Item = Ty>) -> u32 {
        self.stack_used(types).next_multiple_of(self.stack_alignment)
    }

    /// The same without the padding at its end.
    pub fn stack_used(&self, types: impl IntoIterator<Item = Ty>) -> u32 {
        let mut places = self.arguments(Loc::Outgoing);
        for ty in types {
            places.next(ty);
        }
        places.stack
    }
}

/// Hands out the places of arguments or of results, in order.
pub struct Places {
    integers: std::slice::Iter<'static, Reg>,
    floats: RegSet,
    stack: u32,
    on_stack: fn(u32) -> Loc,
}

impl Places {
    pub fn next(&mut self, ty: Ty) -> Loc {
        let reg = if ty.is_integer() { self.integers.next().copied() } else { self.floats.next() };
        reg.map(Loc::Reg).unwrap_or_else(|| {
            let offset = self.stack;
            self.stack += ty.size().max(WORD as u32);
            (self.on_stack)(offset)
        })
    }
}
