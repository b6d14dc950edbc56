//! Puts a thread's registers where a scan of its stack finds them.

use std::arch::asm;
use std::hint::black_box;

/// The most callee-saved registers that any target has.
const CALLEE_SAVED: usize = 6;

/// Calls `f` with a stack pointer. Until `f` returns, every value that the callers still need is on the
/// stack at or above that address.
#[inline]
pub fn with_spilled_registers<R>(f: impl FnOnce(usize) -> R) -> R {
    let mut f = Some(f);
    let mut result = None;
    spill_and_call(&mut |stack_pointer| result = f.take().map(|f| f(stack_pointer)));
    result.expect("the callback runs exactly once")
}

/// Being a real call forces the caller's values into its frame or into callee-saved registers. Each of
/// those is then either pushed by this function's prologue or still intact when it is copied.
#[inline(never)]
fn spill_and_call(f: &mut dyn FnMut(usize)) {
    let mut registers = [0; CALLEE_SAVED];
    let stack_pointer = copy_registers(&mut registers);
    black_box(f)(stack_pointer);
    // Keeps the copy, and so this frame, in place during the call.
    black_box(&registers);
}

/// Copies the callee-saved registers, and returns the stack pointer.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn copy_registers(registers: &mut [usize; CALLEE_SAVED]) -> usize {
    let stack_pointer;
    // SAFETY: writes the six words of `registers` and nothing else.
    unsafe {
        asm!(
            "mov [rax], rbx",
            "mov [rax + 8], rbp",
            "mov [rax + 16], r12",
            "mov [rax + 24], r13",
            "mov [rax + 32], r14",
            "mov [rax + 40], r15",
            "mov rax, rsp",
            inout("rax") registers.as_mut_ptr() as usize => stack_pointer,
            options(preserves_flags),
        );
    }
    stack_pointer
}

/// Copies the callee-saved registers, and returns the stack pointer.
#[cfg(target_arch = "x86")]
#[inline(always)]
fn copy_registers(registers: &mut [usize; CALLEE_SAVED]) -> usize {
    let stack_pointer;
    // SAFETY: writes the first four words of `registers` and nothing else.
    unsafe {
        asm!(
            "mov [eax], ebx",
            "mov [eax + 4], ebp",
            "mov [eax + 8], esi",
            "mov [eax + 12], edi",
            "mov eax, esp",
            inout("eax") registers.as_mut_ptr() as usize => stack_pointer,
            options(preserves_flags),
        );
    }
    stack_pointer
}
