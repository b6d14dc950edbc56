//! A function as the allocator sees it: a sequence of steps, each with its demands for registers.
//!
//! A target adds the steps of each block in the order of [`Order`](crate::ir::lower::Order). The last step of
//! a block is its terminator. Phis are not steps: the allocator reads them from the function.

use super::lists::Span;
use super::{Reg, RegSet};
use crate::ir::{BlockId, Function, Value};

/// Where a value is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Loc {
    Reg(Reg),
    /// The spill slot of this value.
    Spill(Value),
    /// The function's stack argument at this offset.
    Incoming(u32),
    /// A callee's stack argument, or a helper's cell, at this offset.
    Outgoing(u32),
    /// Nowhere: it is made from this constant whenever it is needed.
    Const(Value),
    /// A place of the target's choice, which holds one value while a cycle of moves is broken.
    Spare,
}

impl Loc {
    pub fn reg(self) -> Option<Reg> {
        if let Loc::Reg(reg) = self { Some(reg) } else { None }
    }
}

/// What a step does with an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Reads it before it writes any result, so that a result may get the same register.
    Use,
    /// May read it until the end.
    LateUse,
    /// Needs a register of its own, for no value.
    Temp,
    /// Writes it.
    Def,
}

/// Where an operand may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    /// In one of these registers.
    In(RegSet),
    /// In a register or at home. For uses only.
    Anywhere,
    /// Just here. A definition outside the registers makes that place the value's home.
    At(Loc),
}

#[derive(Clone, Copy, Debug)]
pub struct Operand {
    /// Meaningless for a temporary.
    pub value: Value,
    pub role: Role,
    pub rule: Rule,
    /// The allocator's answer.
    pub loc: Loc,
    /// Whether the value is dead after this step.
    pub(super) dies: bool,
}

impl Operand {
    pub fn is_use(&self) -> bool {
        matches!(self.role, Role::Use | Role::LateUse)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Step {
    pub inst: Option<Value>,
    pub operands: Span,
    /// The registers that the step overwrites, whatever the allocator chooses.
    pub clobbers: RegSet,
    /// The registers in which it wants uses.
    pub fixed: RegSet,
    pub has_fixed_use: bool,
    pub is_call: bool,
    /// How many integers and floats are used here for the last time.
    pub deaths: [u32; 2],
    /// The moves that come before it.
    pub moves: Span,
    /// The registers that hold a value throughout, and those of them that hold a reference.
    pub live: RegSet,
    pub references: RegSet,
}

/// The steps of a function.
pub struct Program {
    pub(super) steps: Vec<Step>,
    pub(super) operands: Vec<Operand>,
    /// The steps of each block.
    pub(super) blocks: Vec<Span>,
    pub(super) homes: Vec<Loc>,
    open: Step,
    block_start: usize,
}

impl Program {
    pub fn new(function: &Function) -> Self {
        let values = function.insts.len();
        Self {
            steps: Vec::with_capacity(values),
            operands: Vec::with_capacity(2 * values),
            blocks: vec![Span::default(); function.blocks.len()],
            homes: (0..values).map(|index| Loc::Spill(Value::new(index))).collect(),
            open: Step::default(),
            block_start: 0,
        }
    }

    /// Says that a value needs no definition, because it is always to be had from `home`: a constant, or a
    /// register that is not allocatable.
    pub fn permanent(&mut self, value: Value, home: Loc) {
        self.homes[value.index()] = home;
    }

    pub(super) fn is_permanent(&self, value: Value) -> bool {
        matches!(self.homes[value.index()], Loc::Const(_) | Loc::Reg(_))
    }

    /// Adds an operand to the open step.
    pub fn operand(&mut self, value: Value, role: Role, rule: Rule) {
        let mut loc = Loc::Spare;
        if let Rule::At(place) = rule {
            loc = place;
            self.open.has_fixed_use |= role != Role::Def;
            match (role, place) {
                (Role::Def, Loc::Reg(reg)) => self.open.clobbers |= reg,
                (Role::Def, _) => self.homes[value.index()] = place,
                (_, Loc::Reg(reg)) => self.open.fixed |= reg,
                _ => {}
            }
        }
        self.operands.push(Operand { value, role, rule, loc, dies: false });
    }

    pub fn temp(&mut self, allowed: RegSet) {
        self.operand(Value(u32::MAX), Role::Temp, Rule::In(allowed));
    }

    pub fn clobber(&mut self, registers: RegSet) {
        self.open.clobbers |= registers;
    }

    /// Makes the open step a call, which overwrites these registers.
    pub fn call(&mut self, caller_saved: RegSet) {
        self.open.is_call = true;
        self.clobber(caller_saved);
    }

    /// Closes the open step, which stands for `inst`.
    pub fn end_step(&mut self, inst: Option<Value>) {
        let end = self.operands.len() as u32;
        let step = std::mem::take(&mut self.open);
        self.steps.push(Step { inst, operands: Span { start: step.operands.start, end }, ..step });
        self.open.operands.start = end;
    }

    /// Closes the open step as the terminator of `block`.
    pub fn end_block(&mut self, block: BlockId) {
        self.end_step(None);
        self.blocks[block.index()] = Span::new(self.block_start, self.steps.len());
        self.block_start = self.steps.len();
    }
}
