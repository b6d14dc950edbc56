//! Exact liveness, found one value at a time by walking back from each use to the definition.
//!
//! A phi is defined at the start of its block, where it is not counted as live-in, and its inputs are used at the
//! ends of the predecessors.
//!
//! The work is proportional to the sizes of the live sets, which a budget keeps linear. Once it is spent, a
//! value that lives in many blocks is *exiled*: it is stored at its definition, has its slot to itself, and is
//! counted as live-in nowhere, so that each block that uses it loads it.

use super::lists::{Lists, Span};
use super::{Loc, Program, Reg, Role, Rule};
use crate::ir::lower::Order;
use crate::ir::{BlockId, Function, Op, Value};

const NONE: u32 = u32::MAX;
/// The budget for the live sets, for each step of the function.
const LIVE_PER_STEP: usize = 8;
/// No value is exiled that is live into at most this many blocks.
const FEW_BLOCKS: usize = 64;

/// A use of a value.
#[derive(Clone, Copy)]
pub struct Use {
    pub step: u32,
    pub block: BlockId,
    /// `NONE` for the input of a phi.
    operand: u32,
}

/// What a phi takes from one predecessor.
#[derive(Clone, Copy)]
pub struct Transfer {
    pub target: BlockId,
    pub phi: Value,
    pub input: Value,
}

/// The life of one value.
#[derive(Clone, Copy)]
pub struct Life {
    /// Where it is defined.
    pub block: BlockId,
    /// The first step at which it is there to be used.
    pub born: u32,
    /// Steps that include all of its life.
    pub hull: Span,
    /// Whether it lives across a call in a hot block.
    pub crosses_call: bool,
    pub is_exiled: bool,
    /// A phi that takes it as input.
    pub feeds: Option<Value>,
    /// The register that its first fixed use wants.
    pub wanted_in: Option<Reg>,
}

pub struct Liveness {
    pub lives: Vec<Life>,
    /// For each value, in the order of the steps.
    pub uses: Lists<Use>,
    /// For each block, ascending.
    pub live_in: Lists<Value>,
    /// For each predecessor, in the order of the targets' ranks.
    pub transfers: Lists<Transfer>,
    /// For each step and for the end, the number of hot calls before it.
    calls_before: Vec<u32>,
}

/// The phis of a block.
pub fn phis(function: &Function, block: BlockId) -> impl Iterator<Item = (Value, &[(BlockId, Value)])> {
    function[block].insts.iter().map_while(|&inst| match &function[inst].op {
        Op::Phi(inputs) => Some((inst, &inputs[..])),
        _ => None,
    })
}

/// 0 for an integer and 1 for a float.
pub fn class_index(function: &Function, value: Value) -> usize {
    usize::from(function[value].ty.is_some_and(|ty| !ty.is_integer()))
}

impl Liveness {
    /// Also marks the operands of `program` at which a value dies.
    pub fn new(function: &Function, order: &Order, program: &mut Program) -> Self {
        let unborn = Life {
            block: BlockId::ENTRY,
            born: 0,
            hull: Span::default(),
            crosses_call: false,
            is_exiled: false,
            feeds: None,
            wanted_in: None,
        };
        let mut lives = vec![unborn; function.insts.len()];
        let transfers = list_transfers(function, order, program, &mut lives);
        let (uses, calls_before) = list_uses(order, program, &transfers, &mut lives);
        let mut walk = Walk {
            function,
            order,
            program,
            calls_before: &calls_before,
            marks: vec![Marks { live_in: NONE, live_out: NONE }; function.blocks.len()],
            pending: Vec::new(),
            live_in: Vec::with_capacity(4 * order.blocks.len()),
        };
        for (index, life) in lives.iter_mut().enumerate() {
            if !uses[index].is_empty() {
                walk.value(Value::new(index), life, &uses[index]);
            }
        }
        let live_in = Lists::new(function.blocks.len(), &walk.live_in);
        Self { lives, uses, live_in, transfers, calls_before }
    }

    pub fn is_live_in(&self, block: BlockId, value: Value) -> bool {
        self.live_in[block.index()].binary_search(&value).is_ok()
    }

    pub fn is_used(&self, value: Value) -> bool {
        !self.uses[value.index()].is_empty()
    }

    /// The uses of a value at `step` and later.
    pub fn uses_from(&self, value: Value, step: u32) -> &[Use] {
        let uses = &self.uses[value.index()];
        &uses[uses.partition_point(|site| site.step < step)..]
    }

    pub fn has_call(&self, steps: Span) -> bool {
        self.calls_before[steps.start as usize] != self.calls_before[steps.end as usize]
    }
}

fn list_transfers(
    function: &Function,
    order: &Order,
    program: &Program,
    lives: &mut [Life],
) -> Lists<Transfer> {
    let mut pairs = Vec::new();
    for &target in &order.blocks {
        let born = program.blocks[target.index()].start;
        for (phi, inputs) in phis(function, target) {
            // A phi's home is written on the edges, so nothing that is live there may share it.
            let mut hull = Span { start: born, end: born + 1 };
            for &(from, input) in inputs.iter().filter(|(from, _)| order.cfg.is_reachable(*from)) {
                let end = program.blocks[from.index()].end;
                hull = Span { start: hull.start.min(end - 1), end: hull.end.max(end) };
                lives[input.index()].feeds = Some(phi);
                pairs.push((from.0, Transfer { target, phi, input }));
            }
            lives[phi.index()] = Life { block: target, born, hull, ..lives[phi.index()] };
        }
    }
    Lists::new(function.blocks.len(), &pairs)
}

fn list_uses(
    order: &Order,
    program: &Program,
    transfers: &Lists<Transfer>,
    lives: &mut [Life],
) -> (Lists<Use>, Vec<u32>) {
    let mut pairs = Vec::with_capacity(program.operands.len());
    let mut calls_before = Vec::with_capacity(program.steps.len() + 1);
    let mut calls = 0;
    for &block in &order.blocks {
        let steps = program.blocks[block.index()];
        for step in steps.start..steps.end {
            let record = &program.steps[step as usize];
            calls_before.push(calls);
            calls += u32::from(record.is_call && !order[block].cold);
            for (index, operand) in (record.operands.start..).zip(&program.operands[record.operands.range()])
            {
                if operand.role == Role::Def {
                    let life = &mut lives[operand.value.index()];
                    *life =
                        Life { block, born: step + 1, hull: Span { start: step, end: step + 1 }, ..*life };
                } else if operand.is_use() && !program.is_permanent(operand.value) {
                    pairs.push((operand.value.0, Use { step, block, operand: index }));
                    if let (Rule::At(Loc::Reg(reg)), false) = (operand.rule, order[block].cold) {
                        lives[operand.value.index()].wanted_in.get_or_insert(reg);
                    }
                }
            }
        }
        let inputs = transfers[block.index()].iter().filter(|transfer| !program.is_permanent(transfer.input));
        pairs.extend(
            inputs.map(|transfer| (transfer.input.0, Use { step: steps.end - 1, block, operand: NONE })),
        );
    }
    calls_before.push(calls);
    (Lists::new(lives.len(), &pairs), calls_before)
}

/// The last value that was found live at each end of a block.
#[derive(Clone, Copy)]
struct Marks {
    live_in: u32,
    live_out: u32,
}

struct Walk<'a> {
    function: &'a Function,
    order: &'a Order,
    program: &'a mut Program,
    calls_before: &'a [u32],
    marks: Vec<Marks>,
    /// Blocks out of which the value is live.
    pending: Vec<BlockId>,
    live_in: Vec<(u32, Value)>,
}

impl Walk<'_> {
    fn value(&mut self, value: Value, life: &mut Life, uses: &[Use]) {
        let start = self.live_in.len();
        let limit = (start + FEW_BLOCKS).max(LIVE_PER_STEP * self.program.steps.len());
        for site in uses {
            if site.operand == NONE {
                self.pending.push(site.block);
            } else {
                self.live_until(value, life, site.block, site.step);
            }
        }
        while let Some(block) = self.pending.pop() {
            if self.live_in.len() > limit {
                self.live_in.truncate(start);
                return self.exile(life, uses);
            }
            if std::mem::replace(&mut self.marks[block.index()].live_out, value.0) != value.0 {
                self.live_until(value, life, block, self.program.blocks[block.index()].end - 1);
            }
        }
        for in_block in uses.chunk_by(|a, b| a.block == b.block) {
            let last = in_block[in_block.len() - 1];
            if self.marks[last.block.index()].live_out != value.0 {
                self.program.steps[last.step as usize].deaths[class_index(self.function, value)] += 1;
                self.dies_after(in_block);
            }
        }
    }

    fn exile(&mut self, life: &mut Life, uses: &[Use]) {
        self.pending.clear();
        *life = Life { is_exiled: true, crosses_call: false, hull: Span { start: 0, end: NONE }, ..*life };
        for in_block in uses.chunk_by(|a, b| a.block == b.block) {
            if in_block[in_block.len() - 1].operand != NONE {
                self.dies_after(in_block);
            }
        }
    }

    /// Marks the operands of the last step among these uses.
    fn dies_after(&mut self, uses: &[Use]) {
        for site in uses.iter().rev().take_while(|site| site.step == uses[uses.len() - 1].step) {
            self.program.operands[site.operand as usize].dies = true;
        }
    }

    /// Makes the value live from the start of `block`, or from its definition there, up to `step`.
    fn live_until(&mut self, value: Value, life: &mut Life, block: BlockId, step: u32) {
        let mut start = life.born;
        if block != life.block {
            start = self.program.blocks[block.index()].start;
            if std::mem::replace(&mut self.marks[block.index()].live_in, value.0) != value.0 {
                self.live_in.push((block.0, value));
                self.pending.extend(self.order.cfg.predecessors(block));
            }
        }
        life.crosses_call |= self.calls_before[start as usize] != self.calls_before[step as usize];
        life.hull = Span { start: life.hull.start.min(start), end: life.hull.end.max(step + 1) };
    }
}
