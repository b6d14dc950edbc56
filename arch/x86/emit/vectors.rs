//! Operations on vectors. The other lanes of a register that holds a float are undefined.

use super::Emitter;
use crate::arch::x86::asm::packed::{self, SHUFFLE_DOUBLE_WORDS, SHUFFLE_WORDS};
use crate::arch::x86::registers::SCRATCH;
use crate::arch::x86::select::immediate;
use crate::ir::{Lane, Ty, Value, VectorOp};

impl Emitter<'_> {
    pub(super) fn vector(&mut self, op: VectorOp, lane: Lane, operands: &[Value]) {
        let (to, last) = (self.result(), operands[operands.len() - 1]);
        if let &[first, _] = operands {
            self.copy_to(to, first);
        }
        match op {
            VectorOp::Splat => self.splat(lane, last),
            VectorOp::Extract(index) => self.extract(lane, index, last),
            VectorOp::Shl | VectorOp::Shr | VectorOp::ShrU => self.shift_lanes(op, lane, last),
            _ => {
                let (form, immediate) = packed::instruction(op, lane);
                self.asm.op_with(form, self.ty(last), to, self.reg(last), immediate);
            }
        }
    }

    fn splat(&mut self, lane: Lane, scalar: Value) {
        let to = self.result();
        self.copy_to(to, scalar);
        if lane == Lane::I8 {
            self.asm.op(packed::instruction(VectorOp::InterleaveLow, lane).0, Ty::V128, to, to);
        }
        if lane.bits() < 32 {
            self.asm.op_with(SHUFFLE_WORDS, Ty::V128, to, to, 0);
        }
        self.asm.op_with(
            SHUFFLE_DOUBLE_WORDS,
            Ty::V128,
            to,
            to,
            if lane.bits() == 64 { 0b01_00_01_00 } else { 0 },
        );
    }

    fn extract(&mut self, lane: Lane, index: u8, vector: Value) {
        let (to, from, index) = (self.result(), self.reg(vector), i32::from(index));
        if index == 0 && lane.bits() >= 32 {
            self.asm.mov(lane.ty(), to, from);
        } else if lane.is_float() {
            self.asm.op_with(
                SHUFFLE_DOUBLE_WORDS,
                Ty::V128,
                to,
                from,
                if lane == Lane::F32 { index } else { 0b11_10 },
            );
        } else {
            self.asm.op_with(packed::extraction(lane), lane.ty(), from, to, index);
        }
    }

    fn shift_lanes(&mut self, op: VectorOp, lane: Lane, count: Value) {
        let to = self.result();
        if let Some(count) = immediate(self.function, count) {
            self.asm.unary_with(packed::shift_by_immediate(op, lane), Ty::V128, to, count.min(64));
        } else {
            self.asm.mov(Ty::I32, SCRATCH, self.reg(count));
            self.asm.op(packed::instruction(op, lane).0, Ty::V128, to, SCRATCH);
        }
    }
}
