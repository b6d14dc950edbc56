//! Puts a thread's registers where a scan of its stack finds them.

use std::hint::black_box;

use super::target::{C_PRESERVED, copy_registers};

/// Calls `f` with a stack pointer. Until `f` returns, every value that the callers still need is on the
/// stack at or above that address.
#[inline]
pub fn with_spilled_registers<R>(f: impl FnOnce(usize) -> R) -> R {
    let mut f = Some(f);
    let mut result = None;
    spill_and_call(&mut |stack_pointer| result = f.take().map(|f| f(stack_pointer)));
    result.expect("the callback runs exactly once")
}

/// The stack pointer of the calling function.
#[inline(always)]
pub fn stack_pointer() -> usize {
    copy_registers(&mut [0; C_PRESERVED])
}

/// Being a real call forces the caller's values into its frame or into callee-saved registers. Each of
/// those is then either pushed by this function's prologue or still intact when it is copied.
#[inline(never)]
fn spill_and_call(f: &mut dyn FnMut(usize)) {
    let mut registers = [0; C_PRESERVED];
    let stack_pointer = copy_registers(&mut registers);
    black_box(f)(stack_pointer);
    // Keeps the copy, and so this frame, in place during the call.
    black_box(&registers);
}

/// As [`with_spilled_registers`], with a copy of the code for this `f`. That is quicker, but `f`'s frame is scanned too.
#[inline(never)]
pub fn spill_around<R>(f: impl FnOnce(usize) -> R) -> R {
    let mut registers = [0; C_PRESERVED];
    let result = f(copy_registers(&mut registers));
    black_box(&registers);
    result
}
