//! The System V convention for any C function (AMD64 psABI, 3.2.3).
//!
//! | words of the image | hold |
//! | --- | --- |
//! | 0 to 5 | `rdi`, `rsi`, `rdx`, `rcx`, `r8`, `r9` |
//! | 6 to 13 | `xmm0` to `xmm7` |
//! | 14 to 17 | the results: `rax`, `rdx`, `xmm0`, `xmm1` |
//! | 18, 19 | a callback's saved frame pointer and return address |
//! | from 20 | the arguments on the stack |

#![allow(clippy::useless_conversion, reason = "dynasm converts the number of each register")]

use std::ops::Range;

use dynasmrt::{DynasmApi, SimpleAssembler, dynasm};

use crate::abi::WORD;
use crate::arch::c_type::{Assignment, CType, Piece};

const INTEGERS: Range<usize> = 0..6;
const FLOATS: Range<usize> = 6..14;
const INTEGER_RESULTS: Range<usize> = 14..16;
const FLOAT_RESULTS: Range<usize> = 16..18;
const LINK: usize = 18;
pub const STACK: usize = 20;

/// The kind of register for one word of a value. Where fields share a word, the greater class wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum RegisterClass {
    Float,
    Integer,
}

/// The class of each word, or `None` for a value that is passed in memory.
fn classify(ty: &CType) -> Option<Vec<RegisterClass>> {
    let mut classes = [None; 2];
    let classes = classes.get_mut(..ty.words())?;
    merge(ty, 0, classes)?;
    // A word without fields is what C would declare as an array of bytes.
    Some(classes.iter().map(|class| class.unwrap_or(RegisterClass::Integer)).collect())
}

fn merge(ty: &CType, offset: usize, classes: &mut [Option<RegisterClass>]) -> Option<()> {
    let class = match ty {
        CType::Void => return Some(()),
        CType::Struct { fields, .. } => {
            return fields.iter().try_for_each(|(at, field)| merge(field, offset + at, classes));
        }
        CType::Array(element, count) => {
            return (0..*count)
                .try_for_each(|index| merge(element, offset + index * element.size(), classes));
        }
        CType::Float(_) => RegisterClass::Float,
        CType::Signed(_) | CType::Unsigned(_) => RegisterClass::Integer,
    };
    let word = classes.get_mut(offset / WORD).filter(|_| offset.is_multiple_of(ty.align()))?;
    *word = (*word).max(Some(class));
    Some(())
}

/// The registers that are still free.
#[derive(Clone)]
struct Registers {
    integers: Range<usize>,
    floats: Range<usize>,
}

impl Registers {
    /// A register for each word of a value, or for none.
    fn take(&mut self, ty: &CType) -> Option<Vec<usize>> {
        let mut left = self.clone();
        let next =
            |class| if class == RegisterClass::Float { left.floats.next() } else { left.integers.next() };
        let taken = classify(ty)?.into_iter().map(next).collect::<Option<_>>()?;
        *self = left;
        Some(taken)
    }
}

pub(in crate::arch) fn assign(params: &[CType], result: &CType) -> Assignment {
    let mut assignment = Assignment::default();
    let mut free = Registers { integers: INTEGERS, floats: FLOATS };
    match (Registers { integers: INTEGER_RESULTS, floats: FLOAT_RESULTS }).take(result) {
        Some(registers) => assignment.result = registers,
        None => assignment.result_address = free.integers.next().zip(Some(INTEGER_RESULTS.start)),
    }
    for param in params {
        assignment.arguments.extend(free.take(param).unwrap_or_else(|| {
            let start = STACK + assignment.stack;
            assignment.stack += param.words();
            (start..start + param.words()).collect()
        }));
    }
    assignment
}

/// The offset in bytes of a word of the image.
const fn at(word: usize) -> i32 {
    (word * WORD) as i32
}

/// A C function of a function's address and an image.
pub fn call_stub(stack: usize, _result: &CType) -> Vec<u8> {
    let mut asm = SimpleAssembler::new();
    dynasm!(asm; .arch x64; push rbp; mov rbp, rsp; push rbx; mov r11, rdi; mov rbx, rsi);
    if stack.is_multiple_of(2) {
        dynasm!(asm; .arch x64; sub rsp, 8);
    }
    for word in (STACK..STACK + stack).rev() {
        dynasm!(asm; .arch x64; push QWORD [rbx + at(word)]);
    }
    for (register, word) in (0u8..).zip(FLOATS) {
        dynasm!(asm; .arch x64; movq Rx(register), QWORD [rbx + at(word)]);
    }
    dynasm!(asm; .arch x64
        ; mov rdi, [rbx]; mov rsi, [rbx + 8]; mov rdx, [rbx + 16]
        ; mov rcx, [rbx + 24]; mov r8, [rbx + 32]; mov r9, [rbx + 40]
        // A variadic function needs an upper bound on the number of float registers.
        ; mov eax, FLOATS.len() as i32
        ; call r11
        ; mov [rbx + at(INTEGER_RESULTS.start)], rax
        ; mov [rbx + at(INTEGER_RESULTS.start + 1)], rdx
        ; movq QWORD [rbx + at(FLOAT_RESULTS.start)], xmm0
        ; movq QWORD [rbx + at(FLOAT_RESULTS.start + 1)], xmm1
        ; mov rbx, [rbp - 8]; leave; ret
    );
    asm.finalize()
}

/// A C function of a function's address, a list of the addresses of all but its first and last arguments, those two words,
/// and the address for its result. There is one if each piece takes one move, to or from a register.
pub(in crate::arch) fn listed_stub(
    pieces: &[Piece],
    assignment: &Assignment,
    result_size: usize,
) -> Option<Vec<u8>> {
    /// The numbers of `rdi`, `rsi`, `rdx`, `rcx`, `r8` and `r9`.
    const ARGUMENTS: [u8; 6] = [7, 6, 2, 1, 8, 9];
    /// Those of `rax` and `rdx`.
    const RESULTS: [u8; 2] = [0, 2];
    let (mut asm, last) = (SimpleAssembler::new(), pieces.last().filter(|_| assignment.stack == 0)?.argument);
    dynasm!(asm; .arch x64; push rbp; mov rbp, rsp; push r8; push r8; push rcx; push rdx; mov r11, rdi; mov r10, rsi);
    if assignment.result_address.is_some() {
        dynasm!(asm; .arch x64; mov rdi, r8);
    }
    for piece in pieces {
        match piece.argument {
            0 => dynasm!(asm; .arch x64; mov rax, rsp),
            argument if argument == last => dynasm!(asm; .arch x64; lea rax, [rsp + 8]),
            argument => dynasm!(asm; .arch x64; mov rax, [r10 + at(argument - 1)]),
        }
        let (offset, float) = (piece.offset as i32, piece.place.wrapping_sub(FLOATS.start) as u8);
        match (ARGUMENTS.get(piece.place).copied(), piece.size, piece.is_signed) {
            (Some(to), 8, _) => dynasm!(asm; .arch x64; mov Rq(to), [rax + offset]),
            (Some(to), 4, _) => dynasm!(asm; .arch x64; mov Rd(to), [rax + offset]),
            (Some(to), 2, true) => dynasm!(asm; .arch x64; movsx Rd(to), WORD [rax + offset]),
            (Some(to), 2, false) => dynasm!(asm; .arch x64; movzx Rd(to), WORD [rax + offset]),
            (Some(to), 1, true) => dynasm!(asm; .arch x64; movsx Rd(to), BYTE [rax + offset]),
            (Some(to), 1, false) => dynasm!(asm; .arch x64; movzx Rd(to), BYTE [rax + offset]),
            (None, 8, _) => dynasm!(asm; .arch x64; movq Rx(float), QWORD [rax + offset]),
            (None, 4, _) => dynasm!(asm; .arch x64; movd Rx(float), DWORD [rax + offset]),
            _ => return None,
        }
    }
    dynasm!(asm; .arch x64; call r11; mov rcx, [rbp - 8]);
    for (word, &place) in assignment.result.iter().enumerate() {
        let (offset, float) = (at(word), place.wrapping_sub(FLOAT_RESULTS.start) as u8);
        match (RESULTS.get(place - INTEGER_RESULTS.start).copied(), (result_size - word * WORD).min(WORD)) {
            (Some(from), 8) => dynasm!(asm; .arch x64; mov [rcx + offset], Rq(from)),
            (Some(from), 4) => dynasm!(asm; .arch x64; mov [rcx + offset], Rd(from)),
            (Some(from), 2) => dynasm!(asm; .arch x64; mov [rcx + offset], Rw(from)),
            (Some(from), 1) => dynasm!(asm; .arch x64; mov [rcx + offset], Rb(from)),
            (None, 8) => dynasm!(asm; .arch x64; movq QWORD [rcx + offset], Rx(float)),
            (None, 4) => dynasm!(asm; .arch x64; movd DWORD [rcx + offset], Rx(float)),
            _ => return None,
        }
    }
    dynasm!(asm; .arch x64; leave; ret);
    Some(asm.finalize())
}

/// A C function that makes an image of its arguments, and calls `handler` with `data` and that.
pub(in crate::arch) fn callback_stub(
    handler: usize,
    data: usize,
    assignment: &Assignment,
    _pops: bool,
    _result: &CType,
) -> Vec<u8> {
    let mut asm = SimpleAssembler::new();
    dynasm!(asm; .arch x64
        ; push rbp; mov rbp, rsp; sub rsp, at(LINK)
        ; mov [rsp], rdi; mov [rsp + 8], rsi; mov [rsp + 16], rdx
        ; mov [rsp + 24], rcx; mov [rsp + 32], r8; mov [rsp + 40], r9
    );
    for (register, word) in (0u8..).zip(FLOATS).filter(|(_, word)| assignment.arguments.contains(word)) {
        dynasm!(asm; .arch x64; movq QWORD [rsp + at(word)], Rx(register));
    }
    dynasm!(asm; .arch x64
        ; mov rdi, QWORD data as i64; mov rsi, rsp; mov rax, QWORD handler as i64
        ; call rax
        ; mov rax, [rsp + at(INTEGER_RESULTS.start)]
        ; mov rdx, [rsp + at(INTEGER_RESULTS.start + 1)]
        ; movq xmm0, QWORD [rsp + at(FLOAT_RESULTS.start)]
        ; movq xmm1, QWORD [rsp + at(FLOAT_RESULTS.start + 1)]
        ; leave; ret
    );
    asm.finalize()
}
