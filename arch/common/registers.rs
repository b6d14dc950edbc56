//! The registers that both targets have, and the managed calling convention.
//!
//! Integers and floats each fill their own argument registers. The rest go on the stack, the first lowest, in
//! an area that the callee pops.

use super::Options;
use crate::abi::WORD;
use crate::arch::target;
use crate::ir::Ty;
use crate::ir::regalloc::{Loc, Machine, Reg, RegSet};

pub const AX: Reg = Reg::integer(0);
pub const CX: Reg = Reg::integer(1);
pub const DX: Reg = Reg::integer(2);
pub const BX: Reg = Reg::integer(3);
pub const SP: Reg = Reg::integer(4);
pub const FP: Reg = Reg::integer(5);
pub const SI: Reg = Reg::integer(6);
pub const DI: Reg = Reg::integer(7);

/// Free for any instruction's own use, and for a move from memory to memory.
pub const SCRATCH: Reg = Reg::float(target::FLOAT_REGISTERS - 1);
/// Stands for [`Loc::Spare`]. Between moves it is a second scratch register.
pub const SPARE: Reg = Reg::float(target::FLOAT_REGISTERS - 2);
/// The float registers that hold values.
pub const FLOATS: RegSet = RegSet::floats(target::FLOAT_REGISTERS - 2);
/// What a call overwrites.
pub const VOLATILE: RegSet = target::CALLER_SAVED.union(FLOATS);
pub const FIRST_ARGUMENT: Reg = target::INTEGER_ARGUMENTS[0];

/// The stack pointer is a multiple of this at each call, but for those of slow paths.
pub const STACK_ALIGNMENT: u32 = 16;

pub fn machine(options: Options) -> Machine {
    let few = RegSet::of(&[AX, CX, DX, BX]) | RegSet::floats(3);
    let allocatable = if options.few_registers { few } else { VOLATILE | target::CALLEE_SAVED };
    Machine { allocatable, callee_saved: target::CALLEE_SAVED }
}

/// Hands out the places of arguments or of results, in order.
pub struct Places {
    integers: std::slice::Iter<'static, Reg>,
    floats: RegSet,
    stack: u32,
    on_stack: fn(u32) -> Loc,
}

impl Places {
    /// `on_stack` names a stack argument by its offset.
    pub fn arguments(on_stack: fn(u32) -> Loc) -> Self {
        let floats = RegSet::floats(target::FLOAT_ARGUMENTS);
        Self { integers: target::INTEGER_ARGUMENTS.iter(), floats, stack: 0, on_stack }
    }

    /// There are always enough registers for results.
    pub fn results() -> Self {
        Self { integers: target::INTEGER_RESULTS.iter(), floats: FLOATS, stack: 0, on_stack: Loc::Outgoing }
    }

    pub fn next(&mut self, ty: Ty) -> Loc {
        let reg = if ty.is_float() { self.floats.next() } else { self.integers.next().copied() };
        reg.map(Loc::Reg).unwrap_or_else(|| {
            let offset = self.stack;
            self.stack += ty.size().max(WORD as u32);
            (self.on_stack)(offset)
        })
    }

    /// The size of the stack area that holds arguments of these types.
    pub fn stack_size(types: impl IntoIterator<Item = Ty>) -> u32 {
        let mut places = Self::arguments(Loc::Outgoing);
        for ty in types {
            places.next(ty);
        }
        places.stack.next_multiple_of(STACK_ALIGNMENT)
    }
}
