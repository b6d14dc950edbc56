//! Stores, block copies, atomics and the write barrier.

use super::Emitter;
use crate::abi::{WORD, thread};
use crate::arch::x86::asm::{Addr, Arg, Asm, Cc, forms};
use crate::arch::x86::mode::{BYTE_REGISTERS, THREAD};
use crate::arch::x86::registers::{SCRATCH, SP};
use crate::arch::x86::select::{UNROLLED, immediate, needs_barrier};
use crate::ir::{Address, AtomicOp, Mem, Ty, Value};

const VECTOR: u32 = 16;
/// A block of up to this size is copied word by word. It has often just been written so, and a wider load
/// would have to wait for those stores.
const WORDWISE: u32 = 3 * WORD as u32;

/// Cuts a range into the largest pieces that `widest` allows. Each is an offset and a size.
fn pieces(mut start: u32, end: u32, widest: u32) -> impl Iterator<Item = (i32, u32)> {
    std::iter::from_fn(move || {
        let size = widest.min(1 << (end - start).checked_ilog2()?);
        start += size;
        Some(((start - size) as i32, size))
    })
}

/// The integer access of a size of at most a word.
fn access(size: u32) -> Mem {
    match size {
        1 => Mem::U8,
        2 => Mem::U16,
        4 => Mem::I32,
        _ => Mem::I64,
    }
}

fn store(asm: &mut Asm, mem: Mem, to: Addr, from: Arg) {
    match (mem.size(), from) {
        (1, Arg::Reg(from)) => asm.byte_op(forms::STORE_8, from, to),
        (2, Arg::Reg(from)) => asm.op(forms::STORE_16, Ty::I32, from, to),
        (1, Arg::Imm(value)) => asm.unary_with(forms::STORE_IMMEDIATE_8, Ty::I32, to, value),
        (2, Arg::Imm(value)) => asm.unary_with(forms::STORE_IMMEDIATE_16, Ty::I32, to, value),
        _ => asm.mov(mem.ty(), to, from),
    }
}

impl Emitter<'_> {
    pub(super) fn store(&mut self, mem: Mem, address: Address, value: Value) {
        let to = self.address(address);
        let from = match immediate(self.function, value) {
            Some(value) => value.into(),
            None if mem.size() == 1 => self.reg_in(value, BYTE_REGISTERS).into(),
            None => self.reg(value).into(),
        };
        store(&mut self.asm, mem, to, from);
        if needs_barrier(self.function, mem, address, value) {
            self.dirty_card(to);
        }
    }

    fn dirty_card(&mut self, addr: Addr) {
        let card = self.temp();
        // The mask keeps only bits that come from the low half of the address.
        const { assert!(thread::CARD_MASK <= (u32::MAX >> thread::CARD_SHIFT) as usize) };
        self.asm.lea(Ty::I32, card, addr);
        self.asm.shift(forms::SHR, Ty::I32, card, thread::CARD_SHIFT);
        if thread::CARD_MASK != (u32::MAX >> thread::CARD_SHIFT) as usize {
            self.asm.alu(forms::AND, Ty::I32, card, thread::CARD_MASK as i32);
        }
        self.asm.alu(forms::ADD, Ty::WORD, card, Addr::at(THREAD, thread::CARDS));
        store(&mut self.asm, Mem::U8, Addr::at(card, 0), i32::from(thread::CARD_DIRTY).into());
    }

    pub(super) fn copy(&mut self, to: Addr, from: Addr, size: u32) {
        let temp = self.temp();
        let looped = self.vector_loop(size, |asm, at| {
            asm.op(forms::LOAD_VECTOR, Ty::F64, SCRATCH, at(from));
            asm.op(forms::STORE_VECTOR, Ty::F64, SCRATCH, at(to));
        });
        for (offset, size) in pieces(looped, size, if size <= WORDWISE { WORD as u32 } else { VECTOR }) {
            let (to, from) = (to.plus(offset), from.plus(offset));
            if size == VECTOR {
                self.asm.op(forms::LOAD_VECTOR, Ty::F64, SCRATCH, from);
                self.asm.op(forms::STORE_VECTOR, Ty::F64, SCRATCH, to);
            } else if size > WORD as u32 {
                self.asm.mov(Ty::F64, to, from);
            } else {
                self.load(access(size), temp, from.into());
                store(&mut self.asm, access(size), to, temp.into());
            }
        }
    }

    pub(super) fn zero(&mut self, to: Addr, size: u32) {
        if size > WORD as u32 {
            self.asm.constant(Ty::F64, SCRATCH, 0);
        }
        let looped = self.vector_loop(size, |asm, at| asm.op(forms::STORE_VECTOR, Ty::F64, SCRATCH, at(to)));
        for (offset, size) in pieces(looped, size, VECTOR) {
            if size == VECTOR {
                self.asm.op(forms::STORE_VECTOR, Ty::F64, SCRATCH, to.plus(offset));
            } else if size > WORD as u32 {
                self.asm.mov(Ty::F64, to.plus(offset), SCRATCH);
            } else {
                store(&mut self.asm, access(size), to.plus(offset), 0.into());
            }
        }
    }

    /// Runs `body` on each whole vector of a large block, and returns how many bytes that covers. The body
    /// gets a function from the start of a block to the current vector in it.
    fn vector_loop(&mut self, size: u32, body: impl FnOnce(&mut Asm, &dyn Fn(Addr) -> Addr)) -> u32 {
        if size <= UNROLLED {
            return 0;
        }
        let (covered, index) = (size - size % VECTOR, self.temp());
        self.asm.constant(Ty::WORD, index, -i64::from(covered));
        let again = self.asm.here();
        body(&mut self.asm, &|start| start.plus(covered as i32).indexed(index, 1));
        self.asm.alu(forms::ADD, Ty::WORD, index, VECTOR as i32);
        self.asm.jump_if(Cc::NotEqual, again);
        covered
    }

    pub(super) fn atomic(&mut self, op: AtomicOp, mem: Mem, pointer: Value, operand: Value) {
        let addr = Addr::at(self.reg(pointer), 0);
        if let AtomicOp::CompareExchange { .. } = op {
            self.asm.op(forms::COMPARE_EXCHANGE, mem.ty(), self.reg(operand), addr);
        } else {
            let form = if op == AtomicOp::Add { forms::EXCHANGE_ADD } else { forms::EXCHANGE };
            self.copy_to(self.result(), operand);
            self.asm.op(form, mem.ty(), self.result(), addr);
        }
        if mem == Mem::Ref {
            self.dirty_card(addr);
        }
    }

    pub(super) fn fence(&mut self) {
        self.asm.unary(forms::FENCE, Ty::I32, Addr::at(SP, 0));
    }
}
