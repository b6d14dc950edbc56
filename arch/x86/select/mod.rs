//! Instruction selection: tells the register allocator what each instruction needs.
//!
//! No step needs more than four integer registers. A constant or a symbol is never a step: it becomes an
//! immediate, or is made where it is used. Nor is a load that its only user can take as a memory operand.

mod folding;
mod instructions;
mod queries;

pub use queries::{
    UNROLLED, absolute, constant_divisor, immediate, needs_barrier, ordered, popped_by, type_of,
};

use super::LONG_MODE;
use super::registers::{AX, CONVENTION, VOLATILE};
use crate::abi::Cell;
use crate::arch::layout::Needs;
use crate::arch::x86::mode::{HIDDEN, THREAD};
use crate::ir::lower::{Order, Uses};
use crate::ir::regalloc::Role::{Def, Use};
use crate::ir::regalloc::{Loc, Program, Reg, RegSet, Role, Rule};
use crate::ir::{Address, Base, BlockId, Call, Callee, Function, Op, Terminator, Ty, Value};

/// What selection learns about a function.
#[derive(Default)]
pub struct Selection {
    /// For each value, whether it is a load that has become an operand, or a mask that has become a test.
    folded: Vec<bool>,
    pub needs: Needs,
}

impl Selection {
    /// The address of a load that has become an operand.
    pub fn folded(&self, function: &Function, value: Value) -> Option<Address> {
        match function[value].op {
            Op::Load(_, address, _) if self.folded[value.index()] => Some(address),
            _ => None,
        }
    }

    /// The value and the bits of a mask whose result is only compared with zero.
    pub fn tested(&self, function: &Function, value: Value) -> Option<(Value, i32)> {
        match function[value].op {
            Op::Binary(_, tested, mask) if self.folded[value.index()] => {
                Some((tested, immediate(function, mask)?))
            }
            _ => None,
        }
    }
}

pub fn select(function: &Function, order: &Order) -> (Program, Selection) {
    let selection = Selection { folded: vec![false; function.insts.len()], ..Selection::default() };
    let uses = Uses::new(function, &order.blocks);
    let mut selector = Selector { function, uses, program: Program::new(function), selection };
    for &block in &order.blocks {
        selector.block(block);
    }
    (selector.program, selector.selection)
}

/// The results at the start of `following`.
fn results(function: &Function, following: &[Value]) -> impl Iterator<Item = Value> {
    following.iter().copied().take_while(|&inst| matches!(function[inst].op, Op::Result(..)))
}

pub struct Selector<'a> {
    function: &'a Function,
    uses: Uses,
    program: Program,
    selection: Selection,
}

impl Selector<'_> {
    fn block(&mut self, block: BlockId) {
        let function = self.function;
        let insts = &function[block].insts;
        self.fold_loads(block);
        if block == BlockId::ENTRY {
            self.parameters(insts);
        }
        for (index, &inst) in insts.iter().enumerate() {
            match &function[inst].op {
                Op::Const(_) | Op::Symbol(_) => self.program.permanent(inst, Loc::Const(inst)),
                Op::Thread => self.program.permanent(inst, Loc::Reg(THREAD)),
                Op::Param(_) | Op::Hidden | Op::Phi(_) | Op::Result(..) => {}
                Op::Compare(..) if self.uses[inst] == 0 => {}
                Op::Load(..) | Op::Binary(..) if self.selection.folded[inst.index()] => {}
                Op::Call(call) => {
                    self.arguments(call);
                    self.results(call, &insts[index + 1..]);
                    self.program.end_step(Some(inst));
                }
                #[cfg(target_arch = "x86")]
                op @ Op::Pair(pair_op, operands) => {
                    self.selection.needs.has_slow_paths |= op.can_throw();
                    let results: crate::ir::Values = results(function, &insts[index + 1..]).collect();
                    crate::arch::x86::mode::pairs::select(self, *pair_op, operands, &results);
                    self.program.end_step(Some(inst));
                }
                op => {
                    self.selection.needs.has_slow_paths |=
                        op.can_throw() || matches!(op, Op::Lookup(_) | Op::IsSubtype { .. });
                    self.instruction(inst);
                    self.program.end_step(Some(inst));
                }
            }
        }
        self.terminator(&function[block].terminator);
        self.program.end_block(block);
    }

    fn ty(&self, value: Value) -> Ty {
        type_of(self.function, value)
    }

    fn is_folded(&self, value: Value) -> bool {
        self.selection.folded[value.index()]
    }

    /// A use in a register.
    pub fn reg(&mut self, value: Value, role: Role) {
        let is_thread = matches!(self.function[value].op, Op::Thread);
        let rule = if is_thread { Rule::Anywhere } else { Rule::In(RegSet::class(self.ty(value))) };
        self.program.operand(value, role, rule);
    }

    /// A use in a register or in memory, or as an immediate.
    pub fn any(&mut self, value: Value, role: Role) {
        if let Some(address) = self.selection.folded(self.function, value) {
            self.address(address, role);
        } else if !LONG_MODE && self.ty(value).is_float() && matches!(self.function[value].op, Op::Const(_)) {
            self.reg(value, role);
        } else {
            self.program.operand(value, role, Rule::Anywhere);
        }
    }

    /// A use in a register or in memory.
    pub fn place(&mut self, value: Value, role: Role) {
        if self.function.as_literal(value).is_some() { self.reg(value, role) } else { self.any(value, role) }
    }

    /// A use in a register or as an immediate.
    pub fn reg_or_immediate(&mut self, value: Value, role: Role) {
        if immediate(self.function, value).is_some() { self.any(value, role) } else { self.reg(value, role) }
    }

    pub fn fixed(&mut self, value: Value, role: Role, reg: Reg) {
        self.program.operand(value, role, Rule::At(Loc::Reg(reg)));
    }

    pub fn def(&mut self, value: Value) {
        self.program.operand(value, Def, Rule::In(RegSet::class(self.ty(value))));
    }

    pub fn clobber(&mut self, registers: RegSet) {
        self.program.clobber(registers);
    }

    fn temp(&mut self) {
        self.program.temp(RegSet::INTEGERS);
    }

    fn address(&mut self, address: Address, role: Role) {
        if let (Base::Value(base), None) = (address.base, absolute(self.function, address)) {
            self.reg(base, role);
        }
        if let Some((index, _)) = address.index {
            self.reg(index, role);
        }
    }

    /// One step defines every parameter, so that none is overwritten before it has been seen.
    fn parameters(&mut self, insts: &[Value]) {
        let mut places = CONVENTION.arguments(Loc::Incoming);
        let places: smallvec::SmallVec<[Loc; 16]> =
            self.function.signature.params.iter().map(|&ty| places.next(ty)).collect();
        let mut step = None;
        for &inst in insts {
            let place = match self.function[inst].op {
                Op::Param(index) => places[index as usize],
                Op::Hidden => Loc::Reg(HIDDEN),
                _ => continue,
            };
            self.program.operand(inst, Def, Rule::At(place));
            step = Some(inst);
        }
        if step.is_some() {
            self.program.end_step(step);
        }
    }

    fn arguments(&mut self, call: &Call) {
        let stack_size = match call.callee {
            Callee::Entry(_) | Callee::Code(_) | Callee::C(_) | Callee::Fixed(_) | Callee::Itself => {
                let mut places = CONVENTION.arguments(Loc::Outgoing);
                for &arg in &call.args {
                    self.program.operand(arg, Use, Rule::At(places.next(self.ty(arg))));
                }
                if let Callee::Entry(callee) | Callee::Code(callee) | Callee::C(callee) = call.callee {
                    self.fixed(callee, Use, HIDDEN);
                }
                popped_by(self.function, call)
            }
            Callee::Helper(_) => {
                for (&arg, offset) in call.args.iter().zip((0..).step_by(size_of::<Cell>())) {
                    self.program.operand(arg, Use, Rule::At(Loc::Outgoing(offset)));
                }
                (call.args.len().max(1) * size_of::<Cell>()) as u32
            }
        };
        self.selection.needs.outgoing = self.selection.needs.outgoing.max(stack_size);
        self.selection.needs.has_calls = true;
    }

    fn results(&mut self, call: &Call, following: &[Value]) {
        self.program.call(VOLATILE);
        let mut places = CONVENTION.results();
        let places: smallvec::SmallVec<[Loc; 8]> = call.results.iter().map(|&ty| places.next(ty)).collect();
        for inst in results(self.function, following) {
            match (&self.function[inst].op, call.callee) {
                (&Op::Result(_, index), callee) if !matches!(callee, Callee::Helper(_)) => {
                    self.program.operand(inst, Def, Rule::At(places[usize::from(index)]))
                }
                _ => self.def(inst),
            }
        }
    }

    fn terminator(&mut self, terminator: &Terminator) {
        match *terminator {
            Terminator::Unreachable | Terminator::Jump(_) => {}
            Terminator::Branch { cond, left, right, .. } => self.comparison(cond, left, right),
            Terminator::Switch { index, .. } => {
                self.any(index, Use);
                self.temp();
                self.temp();
            }
            Terminator::Return(ref values) => {
                let mut places = CONVENTION.results();
                for &value in values {
                    self.program.operand(value, Use, Rule::At(places.next(self.ty(value))));
                }
            }
            Terminator::TailCall(ref call, _) => self.arguments(call),
            Terminator::EndFilter(verdict) => self.fixed(verdict, Use, AX),
        }
    }
}
