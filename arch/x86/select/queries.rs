//! The questions that selection and emission must answer alike.

use crate::arch::x86::LONG_MODE;
use crate::arch::x86::registers::CONVENTION;
use crate::ir::{Address, Base, Call, Cond, Function, Mem, Ty, Value};

/// Blocks of up to this many bytes are copied or cleared without a loop.
pub const UNROLLED: u32 = 128;

pub fn type_of(function: &Function, value: Value) -> Ty {
    function[value].ty.unwrap_or(Ty::WORD)
}

/// The value of an integer constant or a symbol that fits in an instruction.
pub fn immediate(function: &Function, value: Value) -> Option<i32> {
    function.as_literal(value)?.try_into().ok()
}

/// The base and the offset of an address as one number, if they fit in an instruction.
pub fn absolute(function: &Function, address: Address) -> Option<i32> {
    let Base::Value(base) = address.base else { return None };
    let sum = function.as_literal(base)?.wrapping_add(address.offset.into());
    // Half the range is left for the offsets that a copy adds.
    (!LONG_MODE || (0..1 << 30).contains(&sum)).then_some(sum as i32)
}

/// Whether a store must dirty a card.
pub fn needs_barrier(function: &Function, mem: Mem, address: Address, value: Value) -> bool {
    mem == Mem::Ref && matches!(address.base, Base::Value(_)) && function.as_literal(value) != Some(0)
}

/// A comparison with its operands in the order that the instruction wants: a constant second, and floats such
/// that the flags of an unordered result give the right answer.
pub fn ordered(function: &Function, cond: Cond, left: Value, right: Value) -> (Cond, Value, Value) {
    let swap = match type_of(function, left).is_float() {
        true => matches!(cond, Cond::Lt | Cond::Le | Cond::GtU | Cond::GeU),
        false => function.as_literal(left).is_some(),
    };
    if swap { (cond.swapped(), right, left) } else { (cond, left, right) }
}

/// The size of the stack area that the callee of a managed call pops.
pub fn popped_by(function: &Function, call: &Call) -> u32 {
    CONVENTION.stack_size(call.args.iter().map(|&arg| type_of(function, arg)))
}

/// A divisor that a multiplication can stand in for.
pub fn constant_divisor(function: &Function, value: Value) -> Option<i64> {
    function.as_const(value).filter(|&divisor| divisor > 1)
}
