//! The operands of each instruction but a call.

use super::{Selector, UNROLLED, constant_divisor, immediate, needs_barrier, ordered};
use crate::arch::x86::mode::BYTE_REGISTERS;
use crate::arch::x86::registers::{AX, CX, DX};
use crate::ir::regalloc::Role::{Def, LateUse, Use};
use crate::ir::regalloc::{Reg, RegSet, Rule};
use crate::ir::{
    Address, AtomicOp, BinaryOp, CheckedOp, Cond, Conversion, Failure, Mem, Op, Value, VectorOp,
};

impl Selector<'_> {
    pub(super) fn comparison(&mut self, cond: Cond, left: Value, right: Value) {
        let (_, left, right) = ordered(self.function, cond, left, right);
        if let Some((tested, _)) = self.selection.tested(self.function, left) {
            self.place(tested, Use);
        } else if self.is_folded(left) || immediate(self.function, right).is_some() {
            self.place(left, Use);
            self.reg_or_immediate(right, Use);
        } else {
            self.reg(left, Use);
            self.any(right, Use);
        }
    }

    pub(super) fn instruction(&mut self, inst: Value) {
        match self.function[inst].op {
            Op::Binary(op, left, right) => return self.binary(inst, op, left, right),
            Op::Checked(CheckedOp::MulU, left, right) => return self.widening(inst, left, right, AX),
            Op::Checked(op, left, right) => {
                self.two_address(left, right, !matches!(op, CheckedOp::Sub | CheckedOp::SubU))
            }
            Op::Convert(Conversion::Narrow(mem), value) if mem.size() == 1 => {
                self.program.operand(value, Use, Rule::In(BYTE_REGISTERS))
            }
            Op::Unary(_, value) | Op::Convert(_, value) => self.place(value, Use),
            Op::Compare(cond, left, right) => {
                self.comparison(cond, left, right);
                return self.program.operand(inst, Def, Rule::In(BYTE_REGISTERS));
            }
            Op::Select(cond, left, right, choices) => {
                self.comparison(cond, left, right);
                for choice in choices {
                    self.place(choice, Use);
                }
            }
            Op::Vector(op, _, ref operands) => self.vector(op, operands),
            Op::Check(cond, left, right, failure) => {
                if let Failure::Cast { class, target } = failure {
                    self.any(class, Use);
                    self.any(target, Use);
                }
                self.comparison(cond, left, right)
            }
            Op::Load(_, address, _) | Op::AddressOf(address) => self.address(address, Use),
            Op::Store(mem, address, value, _) => self.store(mem, address, value),
            Op::Copy { to, from, .. } => {
                self.address(to, Use);
                self.address(from, Use);
                self.program.temp(BYTE_REGISTERS);
            }
            Op::Zero { to, size } => {
                self.address(to, Use);
                if size > UNROLLED {
                    self.temp();
                }
            }
            Op::Atomic { op, mem, pointer, operand } => return self.atomic(inst, op, mem, pointer, operand),
            Op::Count(counter) => self.reg(counter, Use),
            Op::KeepAlive(value) => self.program.operand(value, Use, Rule::Anywhere),
            _ => self.runtime_operation(inst),
        }
        if self.function[inst].ty.is_some() {
            self.def(inst);
        }
    }

    /// A slow path reads the operands after the fast path has written the result, so they are all late.
    fn runtime_operation(&mut self, inst: Value) {
        match self.function[inst].op {
            Op::StackAlloc(size) => {
                self.selection.needs.has_stack_alloc = true;
                self.any(size, LateUse);
            }
            Op::Lookup(lookup) => self.reg(lookup.context, LateUse),
            Op::InitClass(vtable) => self.reg(vtable, LateUse),
            Op::New { vtable, .. } => {
                self.any(vtable, LateUse);
                self.temp();
            }
            Op::NewArray { vtable, length, .. } => {
                self.any(vtable, LateUse);
                self.any(length, LateUse);
                self.temp();
            }
            Op::IsSubtype { vtable, target, offset } => {
                self.reg(vtable, LateUse);
                self.any(target, LateUse);
                self.reg_or_immediate(offset, LateUse);
            }
            Op::Dispatch { vtable, selector } => {
                self.reg(vtable, LateUse);
                self.reg_or_immediate(selector, LateUse);
                self.temp();
            }
            _ => {}
        }
    }

    fn binary(&mut self, inst: Value, op: BinaryOp, left: Value, right: Value) {
        use BinaryOp::*;
        match op {
            Div | DivU | Rem | RemU if constant_divisor(self.function, right).is_some() => {
                self.reg(left, LateUse);
                self.clobber(RegSet::of(&[AX, DX]));
                return self.fixed(inst, Def, DX);
            }
            Div | DivU if !self.ty(inst).is_float() => return self.widening(inst, left, right, AX),
            Rem | RemU | MulHigh => return self.widening(inst, left, right, DX),
            Shl | Shr | ShrU | Rotate => {
                self.any(left, Use);
                if self.function.as_literal(right).is_none() {
                    self.fixed(right, LateUse, CX);
                }
            }
            _ => self.two_address(left, right, !matches!(op, Sub | Div)),
        }
        self.def(inst);
    }

    /// An operand in memory would have to be aligned, so only one that is copied to the result may be there.
    fn vector(&mut self, op: VectorOp, operands: &[Value]) {
        match *operands {
            [vector, count] if matches!(op, VectorOp::Shl | VectorOp::Shr | VectorOp::ShrU) => {
                self.any(vector, Use);
                self.reg_or_immediate(count, LateUse);
            }
            [first, second] => {
                self.any(first, Use);
                self.reg(second, LateUse);
            }
            _ => self.reg(operands[0], Use),
        }
    }

    /// The result starts as a copy of one operand, which must not overwrite the other.
    fn two_address(&mut self, left: Value, right: Value, commutes: bool) {
        self.any(left, if commutes && self.is_folded(left) { LateUse } else { Use });
        self.any(right, if commutes && !self.is_folded(right) { Use } else { LateUse });
    }

    /// An instruction that works on `DX:AX`.
    fn widening(&mut self, inst: Value, left: Value, right: Value, result: Reg) {
        self.fixed(left, Use, AX);
        self.place(right, LateUse);
        self.clobber(RegSet::of(&[AX, DX]));
        self.fixed(inst, Def, result);
    }

    fn store(&mut self, mem: Mem, address: Address, value: Value) {
        self.address(address, Use);
        if mem.size() == 1 && immediate(self.function, value).is_none() {
            self.program.operand(value, Use, Rule::In(BYTE_REGISTERS));
        } else {
            self.reg_or_immediate(value, Use);
        }
        if needs_barrier(self.function, mem, address, value) {
            self.temp();
        }
    }

    fn atomic(&mut self, inst: Value, op: AtomicOp, mem: Mem, pointer: Value, operand: Value) {
        self.reg(pointer, LateUse);
        if mem == Mem::Ref {
            self.temp();
        }
        if let AtomicOp::CompareExchange { expected } = op {
            self.reg(operand, LateUse);
            self.fixed(expected, Use, AX);
            self.fixed(inst, Def, AX);
        } else {
            self.any(operand, Use);
            self.def(inst);
        }
    }
}
