//! The registers that both modes have, and the managed calling convention in terms of them.

use super::mode;
use crate::arch::compiled::Options;
use crate::arch::convention::Convention;
use crate::ir::regalloc::{Machine, Reg, RegSet};

pub const AX: Reg = Reg::integer(0);
pub const CX: Reg = Reg::integer(1);
pub const DX: Reg = Reg::integer(2);
pub const BX: Reg = Reg::integer(3);
pub const SP: Reg = Reg::integer(4);
pub const FP: Reg = Reg::integer(5);
pub const SI: Reg = Reg::integer(6);
pub const DI: Reg = Reg::integer(7);

/// Free for any instruction's own use, and for a move from memory to memory.
pub const SCRATCH: Reg = Reg::float(mode::FLOAT_REGISTERS - 1);
/// Stands for [`Loc::Spare`](crate::ir::regalloc::Loc::Spare). Between moves it is a second scratch register.
pub const SPARE: Reg = Reg::float(mode::FLOAT_REGISTERS - 2);
/// The float registers that hold values.
pub const FLOATS: RegSet = RegSet::floats(mode::FLOAT_REGISTERS - 2);
/// What a call overwrites.
pub const VOLATILE: RegSet = mode::CALLER_SAVED.union(FLOATS);
pub const FIRST_ARGUMENT: Reg = mode::INTEGER_ARGUMENTS[0];

/// The stack pointer is a multiple of this at each call, but for those of slow paths.
pub const STACK_ALIGNMENT: u32 = 16;

pub const CONVENTION: Convention = Convention {
    integer_arguments: mode::INTEGER_ARGUMENTS,
    float_arguments: RegSet::floats(mode::FLOAT_ARGUMENTS),
    integer_results: mode::INTEGER_RESULTS,
    float_results: FLOATS,
    callee_saved: mode::CALLEE_SAVED,
    stack_alignment: STACK_ALIGNMENT,
    has_red_zone: mode::HAS_RED_ZONE,
};

/// The registers that the allocator may use.
pub fn machine(options: Options) -> Machine {
    let few = RegSet::of(&[AX, CX, DX, BX]) | RegSet::floats(3);
    let allocatable = if options.few_registers { few } else { VOLATILE | mode::CALLEE_SAVED };
    Machine { allocatable, callee_saved: mode::CALLEE_SAVED }
}
