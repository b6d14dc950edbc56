//! The System V convention for any C function (i386 psABI, 2.2): every argument is on the stack.
//!
//! | words of the image | hold |
//! | --- | --- |
//! | 0, 1 | the result: `eax` and `edx`, or the float on top of the x87 stack |
//! | 2, 3 | a callback's saved frame pointer and return address |
//! | from 4 | the arguments |

use dynasmrt::{DynasmApi, SimpleAssembler, dynasm};

use crate::abi::WORD;
use crate::arch::c_type::{Assignment, CType, Piece};

const RESULT: usize = 0;
pub const STACK: usize = 4;

/// A struct of any size is returned in memory. Its address is a first argument, which the callee pops.
fn is_in_memory(result: &CType) -> bool {
    matches!(result, CType::Struct { .. })
}

pub(in crate::arch) fn assign(params: &[CType], result: &CType) -> Assignment {
    let hidden = usize::from(is_in_memory(result));
    let stack = hidden + params.iter().map(CType::words).sum::<usize>();
    Assignment {
        arguments: (STACK + hidden..STACK + stack).collect(),
        result: if is_in_memory(result) { Vec::new() } else { (RESULT..RESULT + result.words()).collect() },
        result_address: is_in_memory(result).then_some((STACK, RESULT)),
        stack,
    }
}

/// A C function of a function's address and an image. It also suits a callee that pops its arguments.
pub fn call_stub(stack: usize, result: &CType) -> Vec<u8> {
    let mut asm = SimpleAssembler::new();
    let padding = ((stack * WORD).next_multiple_of(16) - stack * WORD) as i32;
    dynasm!(asm; .arch x86; push ebp; mov ebp, esp; mov ecx, [ebp + 12]; and esp, -16; sub esp, padding);
    for word in (STACK..STACK + stack).rev() {
        dynasm!(asm; .arch x86; push DWORD [ecx + (word * WORD) as i32]);
    }
    dynasm!(asm; .arch x86; call DWORD [ebp + 8]; mov ecx, [ebp + 12]);
    match result {
        CType::Float(4) => dynasm!(asm; .arch x86; fstp DWORD [ecx]),
        CType::Float(_) => dynasm!(asm; .arch x86; fstp QWORD [ecx]),
        _ => dynasm!(asm; .arch x86; mov [ecx], eax; mov [ecx + 4], edx),
    }
    dynasm!(asm; .arch x86; leave; ret);
    asm.finalize()
}

/// There is no quicker way than [`call_stub`] to push the arguments.
pub(in crate::arch) fn listed_stub(_: &[Piece], _: &Assignment, _result_size: usize) -> Option<Vec<u8>> {
    None
}

/// A C function that calls `handler` with `data` and an image, which ends in its own arguments. It
/// `pops` those on request, and the address of a result in any case.
pub(in crate::arch) fn callback_stub(
    handler: usize,
    data: usize,
    assignment: &Assignment,
    pops: bool,
    result: &CType,
) -> Vec<u8> {
    let popped = if pops { assignment.stack } else { 0 };
    let mut asm = SimpleAssembler::new();
    dynasm!(asm; .arch x86
        ; push ebp; mov ebp, esp; sub esp, 8; mov ecx, esp
        ; and esp, -16; sub esp, 8; push ecx; push DWORD data as i32
        ; mov eax, handler as i32; call eax
    );
    match result {
        CType::Float(4) => dynasm!(asm; .arch x86; fld DWORD [ebp - 8]),
        CType::Float(_) => dynasm!(asm; .arch x86; fld QWORD [ebp - 8]),
        _ => dynasm!(asm; .arch x86; mov eax, [ebp - 8]; mov edx, [ebp - 4]),
    }
    // The arguments are at most 32 KiB, and the instruction reads its operand as unsigned.
    let bytes = (popped.max(usize::from(is_in_memory(result))) * WORD) as i16;
    dynasm!(asm; .arch x86; leave; ret bytes);
    asm.finalize()
}
