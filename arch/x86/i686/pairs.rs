//! The operations on 64-bit integers that their halves cannot do apart.
//!
//! The first operand and the result are in `EDX:EAX`. The second may be anywhere else.

#![allow(clippy::useless_conversion, reason = "dynasm converts the number of each register")]

use dynasmrt::{DynasmApi, dynasm};

use crate::abi::Trap;
use crate::arch::x86::asm::forms::{self, Alu};
use crate::arch::x86::asm::{Asm, Cc};
use crate::arch::x86::emit::Emitter;
use crate::arch::x86::registers::{AX, BX, CX, DX, SCRATCH, SI};
use crate::arch::x86::select::Selector;
use crate::ir::regalloc::Role::{Def, LateUse, Use};
use crate::ir::regalloc::{Reg, RegSet};
use crate::ir::{PairOp, Ty, Value};

/// `results` are the values that receive the results, in order.
pub fn select(selector: &mut Selector<'_>, op: PairOp, operands: &[Value], results: &[Value]) {
    use PairOp::*;
    let registers: &[Reg] = match op {
        Join => {
            for &half in operands {
                selector.place(half, Use);
            }
            return selector.def(results[0]);
        }
        Halves => {
            selector.reg(operands[0], Use);
            for &half in results {
                selector.def(half);
            }
            return;
        }
        Product => {
            selector.place(operands[1], LateUse);
            &[AX]
        }
        Shl | Shr | ShrU => &[AX, DX, CX],
        AtomicAdd | AtomicExchange | AtomicCompareExchange => {
            selector.clobber(RegSet::of(&[BX, CX]));
            &[SI, BX, CX, AX, DX]
        }
        _ => {
            for &half in &operands[2..] {
                selector.any(half, LateUse);
            }
            &[AX, DX]
        }
    };
    for (&value, &reg) in operands.iter().zip(registers) {
        selector.fixed(value, Use, reg);
    }
    selector.clobber(RegSet::of(&[AX, DX]));
    for (&value, reg) in results.iter().zip([AX, DX]) {
        selector.fixed(value, Def, reg);
    }
}

pub fn emit(emitter: &mut Emitter<'_>, op: PairOp, operands: &[Value]) {
    use PairOp::*;
    match op {
        Add | CheckedAdd | CheckedAddU => with_carry(emitter, [forms::ADD, forms::ADC], operands),
        Sub | CheckedSub | CheckedSubU | Less | LessU => {
            with_carry(emitter, [forms::SUB, forms::SBB], operands)
        }
        Product => {
            let factor = emitter.arg(operands[1]);
            emitter.asm.unary(forms::WIDE_MUL, Ty::I32, factor);
        }
        Shl | Shr | ShrU => shift(&mut emitter.asm, op),
        Join => {
            let (to, low, high) = (emitter.result(), emitter.arg(operands[0]), emitter.arg(operands[1]));
            emitter.asm.mov(Ty::I32, to, low);
            emitter.asm.mov(Ty::I32, SCRATCH, high);
            join(&mut emitter.asm, to, SCRATCH);
        }
        Halves => {
            let (from, low, high) = (emitter.reg(operands[0]), emitter.result(), emitter.nth(Def, 1));
            emitter.asm.mov(Ty::I32, low, from);
            dynasm!(emitter.asm; .arch x86; pshufd Rx(SCRATCH.number()), Rx(from.number()), 1);
            emitter.asm.mov(Ty::I32, high, SCRATCH);
        }
        AtomicCompareExchange => dynasm!(emitter.asm; .arch x86; lock cmpxchg8b [esi]),
        AtomicAdd | AtomicExchange => update(&mut emitter.asm, op),
    }
    match op {
        CheckedAdd | CheckedSub => emitter.trap_if(Cc::Overflow, Trap::Overflow),
        CheckedAddU | CheckedSubU => emitter.trap_if(Cc::Below, Trap::Overflow),
        Less => dynasm!(emitter.asm; .arch x86; setl al; movzx eax, al),
        LessU => dynasm!(emitter.asm; .arch x86; setb al; movzx eax, al),
        _ => {}
    }
}

/// Makes the low half of `high` the high half of `low`.
pub fn join(asm: &mut Asm, low: Reg, high: Reg) {
    dynasm!(asm; .arch x86; punpckldq Rx(low.number()), Rx(high.number()));
}

fn with_carry(emitter: &mut Emitter<'_>, steps: [&Alu; 2], operands: &[Value]) {
    for ((alu, left), &right) in steps.into_iter().zip([AX, DX]).zip(&operands[2..]) {
        let right = emitter.arg(right);
        emitter.asm.alu(alu, Ty::I32, left, right);
    }
}

/// The instructions count modulo 32, so a count with the next bit set moves a whole half afterwards.
fn shift(asm: &mut Asm, op: PairOp) {
    let done = asm.new_label();
    match op {
        PairOp::Shl => dynasm!(asm; .arch x86; shld edx, eax, cl; shl eax, cl),
        PairOp::Shr => dynasm!(asm; .arch x86; shrd eax, edx, cl; sar edx, cl),
        _ => dynasm!(asm; .arch x86; shrd eax, edx, cl; shr edx, cl),
    }
    dynasm!(asm; .arch x86; test cl, 32);
    asm.jump_if(Cc::Equal, done);
    match op {
        PairOp::Shl => dynasm!(asm; .arch x86; mov edx, eax; xor eax, eax),
        PairOp::Shr => dynasm!(asm; .arch x86; mov eax, edx; cdq),
        _ => dynasm!(asm; .arch x86; mov eax, edx; xor edx, edx),
    }
    asm.bind(done);
}

/// Retries a compare-and-exchange until it succeeds. That needs every register, so the operand of an addition
/// waits on the stack.
fn update(asm: &mut Asm, op: PairOp) {
    let adds = op == PairOp::AtomicAdd;
    if adds {
        dynasm!(asm; .arch x86; push ecx; push ebx);
    }
    dynasm!(asm; .arch x86; mov eax, [esi]; mov edx, [esi + 4]);
    let again = asm.here();
    if adds {
        dynasm!(asm; .arch x86; mov ebx, [esp]; mov ecx, [esp + 4]; add ebx, eax; adc ecx, edx);
    }
    dynasm!(asm; .arch x86; lock cmpxchg8b [esi]);
    asm.jump_if(Cc::NotEqual, again);
    if adds {
        dynasm!(asm; .arch x86; add esp, 8);
    }
}
