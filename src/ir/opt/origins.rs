//! Where a pointer has come from, so that one null check serves for all that is reached from there.

use crate::ir::{BinaryOp, Conversion, Function, Op, Value};

const SMALL_STEP: u64 = 256;

/// The pointer whose null check can stand for this one's: what it has come from in small steps, also round a loop, or by an
/// index. A number that has been worked out is no origin, since null may lie a step after it.
pub fn of(
    function: &Function,
    checked: Value,
    is_not_null: impl Fn(Value) -> bool,
    is_available: impl Fn(Value) -> bool,
) -> Value {
    let before_step = |value| {
        let (base, step) = function.with_constant(BinaryOp::Add, value)?;
        (step.unsigned_abs() <= SMALL_STEP).then_some(base)
    };
    let mut pointer = before_step(checked).unwrap_or(checked);
    if let Op::Binary(BinaryOp::Add, a, b) = function[pointer].op {
        // Added to null, an index may be a low address.
        let is_base = |&(base, offset): &(Value, Value)| is_index(function, offset) && is_not_null(base);
        return [(a, b), (b, a)].into_iter().find(is_base).map_or(checked, |(base, _)| base);
    }
    if let Op::Phi(inputs) = &function[pointer].op
        && let [(_, first), (_, second)] = inputs[..]
        && let Some((start, _)) = [(first, second), (second, first)]
            .into_iter()
            .find(|&(_, next)| before_step(next) == Some(pointer))
        && is_available(start)
    {
        if pointer == checked {
            return start;
        }
        pointer = start;
    }
    if matches!(function[pointer].op, Op::Binary(..)) { checked } else { pointer }
}

/// Whether a word is a narrower number, perhaps scaled.
fn is_index(function: &Function, offset: Value) -> bool {
    let scaled = function.with_constant(BinaryOp::Shl, offset).filter(|it| it.1 <= 4);
    matches!(
        function[scaled.map_or(offset, |it| it.0)].op,
        Op::Convert(Conversion::ZeroExtend | Conversion::SignExtend, _)
    )
}
