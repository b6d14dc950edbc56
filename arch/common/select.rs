//! Instruction selection: tells the register allocator what each instruction needs.
//!
//! No step needs more than four integer registers. A constant is never a step: it becomes an immediate, or is
//! made where it is used. Nor is a load that its only user can take as a memory operand.

use super::LONG_MODE;
use super::registers::{AX, CX, DX, Places, VOLATILE};
use crate::abi::Cell;
use crate::arch::target::{BYTE_REGISTERS, HIDDEN, THREAD};
use crate::ir::lower::{Order, Uses};
use crate::ir::regalloc::Role::{Def, LateUse, Use};
use crate::ir::regalloc::{Loc, Program, Reg, RegSet, Role, Rule};
use crate::ir::{
    Address, Alias, AtomicOp, Base, BinaryOp, BlockId, Call, Callee, CheckedOp, Cond, Conversion, Function,
    Mem, Op, Terminator, Ty, Value,
};

/// How many instructions a load may be moved past, to become an operand.
const FOLDING_DISTANCE: usize = 4;

/// What selection learns about a function.
#[derive(Default)]
pub struct Selection {
    /// For each value, whether it is a load that has become an operand.
    folded: Vec<bool>,
    /// The most bytes that a call passes on the stack.
    pub outgoing: u32,
    pub has_calls: bool,
    pub has_slow_paths: bool,
    pub has_stack_alloc: bool,
}

impl Selection {
    /// The address of a load that has become an operand.
    pub fn folded(&self, function: &Function, value: Value) -> Option<Address> {
        match function[value].op {
            Op::Load(_, address, _) if self.folded[value.index()] => Some(address),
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

pub fn type_of(function: &Function, value: Value) -> Ty {
    function[value].ty.unwrap_or(Ty::WORD)
}

/// The value of an integer constant that fits in an instruction.
pub fn immediate(function: &Function, value: Value) -> Option<i32> {
    function.as_const(value)?.try_into().ok()
}

/// The base and the offset of an address as one number, if they fit in an instruction.
pub fn absolute(function: &Function, address: Address) -> Option<i32> {
    let Base::Value(base) = address.base else { return None };
    let sum = function.as_const(base)?.wrapping_add(address.offset.into());
    // Half the range is left for the offsets that a copy adds.
    (!LONG_MODE || (0..1 << 30).contains(&sum)).then_some(sum as i32)
}

/// Whether a store must dirty a card.
pub fn needs_barrier(function: &Function, mem: Mem, address: Address, value: Value) -> bool {
    mem == Mem::Ref && matches!(address.base, Base::Value(_)) && function.as_const(value) != Some(0)
}

/// A comparison with its operands in the order that the instruction wants: a constant second, and floats such
/// that the flags of an unordered result give the right answer.
pub fn ordered(function: &Function, cond: Cond, left: Value, right: Value) -> (Cond, Value, Value) {
    let swap = match type_of(function, left).is_float() {
        true => matches!(cond, Cond::Lt | Cond::Le | Cond::GtU | Cond::GeU),
        false => function.as_const(left).is_some(),
    };
    if swap { (cond.swapped(), right, left) } else { (cond, left, right) }
}

/// The size of the stack area that the callee of a managed call pops.
pub fn popped_by(function: &Function, call: &Call) -> u32 {
    Places::stack_size(call.args.iter().map(|&arg| type_of(function, arg)))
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
                Op::Const(_) => self.program.permanent(inst, Loc::Const(inst)),
                Op::Thread => self.program.permanent(inst, Loc::Reg(THREAD)),
                Op::Param(_) | Op::Hidden | Op::Phi(_) | Op::Result(..) => {}
                Op::Compare(..) if self.uses[inst] == 0 => {}
                Op::Load(..) if self.selection.folded[inst.index()] => {}
                Op::Call(call) => {
                    self.arguments(call);
                    self.results(call, &insts[index + 1..]);
                    self.program.end_step(Some(inst));
                }
                #[cfg(target_arch = "x86")]
                op @ Op::Pair(pair_op, operands) => {
                    self.selection.has_slow_paths |= op.can_throw();
                    let results: crate::ir::Values = results(function, &insts[index + 1..]).collect();
                    crate::arch::target::pairs::select(self, *pair_op, operands, &results);
                    self.program.end_step(Some(inst));
                }
                op => {
                    self.selection.has_slow_paths |=
                        op.can_throw() || matches!(op, Op::Lookup(_) | Op::IsSubtype { .. });
                    self.instruction(inst);
                    self.program.end_step(Some(inst));
                }
            }
        }
        self.terminator(&function[block].terminator);
        self.program.end_block(block);
    }

    fn fold_loads(&mut self, block: BlockId) {
        let (function, insts) = (self.function, &self.function[block].insts);
        for (index, &inst) in insts.iter().enumerate() {
            match function[inst].op {
                Op::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul, a, b)
                | Op::Binary(BinaryOp::And | BinaryOp::Or | BinaryOp::Xor, a, b) => {
                    self.fold_one(&insts[..index], a, b)
                }
                Op::Compare(..) if self.uses[inst] == 0 => {}
                Op::Check(cond, a, b, _) | Op::Compare(cond, a, b) => {
                    self.fold_compared(&insts[..index], cond, a, b)
                }
                Op::Convert(Conversion::SignExtend | Conversion::ZeroExtend, a) => {
                    self.fold_one(&insts[..index], a, a)
                }
                _ => {}
            }
        }
        if let Terminator::Branch { cond, left, right, .. } = function[block].terminator {
            self.fold_compared(insts, cond, left, right);
        }
    }

    fn fold_compared(&mut self, before: &[Value], cond: Cond, left: Value, right: Value) {
        let (_, left, right) = ordered(self.function, cond, left, right);
        self.fold_one(before, if self.ty(left).is_float() { right } else { left }, right);
    }

    /// Makes `a` or `b` an operand if it is loaded shortly before, with nothing but arithmetic in between.
    fn fold_one(&mut self, before: &[Value], a: Value, b: Value) {
        for &inst in before.iter().rev().take(FOLDING_DISTANCE) {
            match self.function[inst].op {
                Op::Load(_, _, Alias::Volatile) => return,
                Op::Load(mem, ..) if (inst == a || inst == b) && self.uses[inst] == 1 && mem.size() >= 4 => {
                    self.selection.folded[inst.index()] = true;
                    return;
                }
                Op::Const(_) | Op::Load(..) | Op::Binary(..) | Op::Convert(..) | Op::Compare(..) => {}
                _ => return,
            }
        }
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
        if self.function.as_const(value).is_some() { self.reg(value, role) } else { self.any(value, role) }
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
        let mut places = Places::arguments(Loc::Incoming);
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
            Callee::Entry(callee) | Callee::Code(callee) => {
                let mut places = Places::arguments(Loc::Outgoing);
                for &arg in &call.args {
                    self.program.operand(arg, Use, Rule::At(places.next(self.ty(arg))));
                }
                self.fixed(callee, Use, HIDDEN);
                popped_by(self.function, call)
            }
            Callee::Helper(_) => {
                for (&arg, offset) in call.args.iter().zip((0..).step_by(size_of::<Cell>())) {
                    self.program.operand(arg, Use, Rule::At(Loc::Outgoing(offset)));
                }
                (call.args.len().max(1) * size_of::<Cell>()) as u32
            }
        };
        self.selection.outgoing = self.selection.outgoing.max(stack_size);
        self.selection.has_calls = true;
    }

    fn results(&mut self, call: &Call, following: &[Value]) {
        self.program.call(VOLATILE);
        let mut places = Places::results();
        let places: smallvec::SmallVec<[Loc; 8]> = call.results.iter().map(|&ty| places.next(ty)).collect();
        for inst in results(self.function, following) {
            match (&self.function[inst].op, call.callee) {
                (&Op::Result(_, index), Callee::Entry(_) | Callee::Code(_)) => {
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
                let mut places = Places::results();
                for &value in values {
                    self.program.operand(value, Use, Rule::At(places.next(self.ty(value))));
                }
            }
            Terminator::TailCall(ref call, _) => self.arguments(call),
            Terminator::EndFilter(verdict) => self.fixed(verdict, Use, AX),
        }
    }

    fn comparison(&mut self, cond: Cond, left: Value, right: Value) {
        let (_, left, right) = ordered(self.function, cond, left, right);
        if self.is_folded(left) || immediate(self.function, right).is_some() {
            self.place(left, Use);
            self.reg_or_immediate(right, Use);
        } else {
            self.reg(left, Use);
            self.any(right, Use);
        }
    }

    fn instruction(&mut self, inst: Value) {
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
            Op::Check(cond, left, right, _) => self.comparison(cond, left, right),
            Op::Load(_, address, _) | Op::AddressOf(address) => self.address(address, Use),
            Op::Store(mem, address, value, _) => self.store(mem, address, value),
            Op::Copy { to, from, .. } => {
                self.address(to, Use);
                self.address(from, Use);
                self.program.temp(BYTE_REGISTERS);
            }
            Op::Zero { to, size } => {
                self.address(to, Use);
                if size > super::emit::UNROLLED {
                    self.temp();
                }
            }
            Op::Atomic { op, mem, pointer, operand } => return self.atomic(inst, op, mem, pointer, operand),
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
                self.selection.has_stack_alloc = true;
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
            Div | DivU if !self.ty(inst).is_float() => return self.widening(inst, left, right, AX),
            Rem | RemU => return self.widening(inst, left, right, DX),
            Shl | Shr | ShrU => {
                self.any(left, Use);
                if self.function.as_const(right).is_none() {
                    self.fixed(right, LateUse, CX);
                }
            }
            _ => self.two_address(left, right, !matches!(op, Sub | Div)),
        }
        self.def(inst);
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
