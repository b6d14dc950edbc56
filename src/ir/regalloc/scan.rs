//! The scan itself: gives each step its registers, evicting the values that are needed furthest away.

use super::lists::Span;
use super::liveness::{Life, Liveness};
use super::moves::{Edge, Edit, Move, ParallelMove};
use super::{Loc, Machine, Operand, Program, Reg, RegSet, Role, Rule};
use crate::ir::lower::{Order, References};
use crate::ir::{BlockId, Function, Ty, Value};

/// How far a chain of phis is followed in search of a register to agree with.
const HINT_DEPTH: usize = 3;

/// The store weight of a value that is in its slot from the start. It outweighs any definition.
pub const ALWAYS_STORED: u64 = u64::MAX / 2;

/// What the scan knows about a value.
#[derive(Clone, Copy, Default)]
pub struct State {
    pub reg: Option<Reg>,
    /// The register in which it was defined.
    pub first_reg: Option<Reg>,
    /// The register that would save a move.
    pub hint: Option<Reg>,
    /// The total weight of the places at which it is stored to its spill slot.
    pub store_weight: u64,
}

/// What the scan leaves behind for a block. The first two are parts of [`Scan::snapshots`].
#[derive(Clone, Copy, Default)]
pub struct Ends {
    pub entry: Span,
    pub exit: Span,
    /// The registers that are taken at the entry.
    pub taken: RegSet,
    /// A part of [`Scan::edges`].
    pub edges: Span,
}

pub struct Scan<'a> {
    pub function: &'a Function,
    pub order: &'a Order,
    pub liveness: &'a Liveness,
    references: &'a References,
    pub program: Program,
    pub machine: Machine,

    pub values: Vec<State>,
    pub ends: Vec<Ends>,
    pub snapshots: Vec<(Reg, Value)>,
    pub edits: Vec<Edit>,
    pub edges: Vec<Edge>,
    pub parallel: ParallelMove,
    /// The most integers and floats that are live at once in each block. Filled at the first loop.
    pub pressure: Vec<[u32; 2]>,
    /// Every register that has been chosen so far.
    pub used: RegSet,

    pub block: BlockId,
    step: u32,
    pub owners: [Value; Reg::COUNT],
    pub taken: RegSet,
    /// The registers whose latest value is a reference.
    referring: RegSet,
    /// The registers that the current step reads or writes.
    busy: RegSet,
    /// Those of them that it needs until its end.
    late: RegSet,
}

impl<'a> Scan<'a> {
    pub fn new(
        function: &'a Function,
        order: &'a Order,
        liveness: &'a Liveness,
        references: &'a References,
        program: Program,
        machine: Machine,
    ) -> Self {
        let initial = |(life, home): (&Life, &Loc)| State {
            hint: life.wanted_in,
            store_weight: if life.is_exiled && matches!(home, Loc::Spill(_)) { ALWAYS_STORED } else { 0 },
            ..State::default()
        };
        Self {
            function,
            order,
            liveness,
            references,
            machine,
            values: liveness.lives.iter().zip(&program.homes).map(initial).collect(),
            ends: vec![Ends::default(); function.blocks.len()],
            snapshots: Vec::with_capacity(8 * order.blocks.len()),
            edits: Vec::with_capacity(program.steps.len()),
            edges: Vec::new(),
            parallel: ParallelMove::default(),
            pressure: Vec::new(),
            used: RegSet::EMPTY,
            program,
            block: BlockId::ENTRY,
            step: 0,
            owners: [Value(0); Reg::COUNT],
            taken: RegSet::EMPTY,
            referring: RegSet::EMPTY,
            busy: RegSet::EMPTY,
            late: RegSet::EMPTY,
        }
    }

    /// Gives their registers to the steps of the block that has just been entered.
    pub fn finish_block(&mut self) {
        let (block, steps) = (self.block, self.program.blocks[self.block.index()]);
        let (entry, taken) = (self.snapshot(), self.taken);
        self.ends[block.index()] = Ends { entry, taken, ..Ends::default() };
        for step in steps.start..steps.end {
            self.step = step;
            self.allocate_step();
        }
        self.ends[block.index()].exit = self.snapshot();
        self.release_all();
    }

    fn snapshot(&mut self) -> Span {
        let start = self.snapshots.len();
        self.snapshots.extend(self.taken.map(|reg| (reg, self.owners[reg.index()])));
        Span::new(start, self.snapshots.len())
    }

    pub fn ty(&self, value: Value) -> Ty {
        self.function[value].ty.unwrap_or(Ty::WORD)
    }

    pub fn loc(&self, value: Value) -> Loc {
        self.values[value.index()].reg.map_or(self.program.homes[value.index()], Loc::Reg)
    }

    pub fn assign(&mut self, value: Value, reg: Reg) {
        self.values[value.index()].reg = Some(reg);
        self.owners[reg.index()] = value;
        self.taken |= reg;
        self.referring = if self.references.has(value) { self.referring | reg } else { self.referring - reg };
        self.used |= reg;
    }

    /// Assigns a value its first register, and suggests the same to the phi that it feeds.
    pub fn define(&mut self, value: Value, reg: Reg) {
        self.assign(value, reg);
        self.values[value.index()].first_reg = Some(reg);
        if let Some(phi) = self.liveness.lives[value.index()].feeds
            && self.phi_hint(value).is_none()
        {
            self.values[phi.index()].hint = Some(reg);
        }
    }

    pub fn release(&mut self, value: Value) {
        if let Some(reg) = self.values[value.index()].reg.take() {
            self.taken = self.taken - reg;
        }
    }

    pub fn release_all(&mut self) {
        for reg in self.taken {
            self.release(self.owners[reg.index()]);
        }
    }

    /// Stores a value that is in `reg`, unless its home is up to date by nature.
    pub fn store(&mut self, value: Value, reg: Reg, weight: u64) {
        if let to @ Loc::Spill(_) = self.program.homes[value.index()] {
            self.values[value.index()].store_weight += weight;
            self.edits.push(Edit::Spill(value, Move { to, from: Loc::Reg(reg), ty: self.ty(value) }));
        }
    }

    fn copy(&mut self, value: Value, to: Reg) {
        self.edits.push(Edit::Move(Move { to: Loc::Reg(to), from: self.loc(value), ty: self.ty(value) }));
    }

    fn allocate_step(&mut self) {
        let step = self.program.steps[self.step as usize];
        let first_edit = self.edits.len();
        (self.busy, self.late) = (step.clobbers | step.fixed, RegSet::EMPTY);
        self.used |= self.busy;
        if step.has_fixed_use || !step.clobbers.is_empty() {
            self.place_fixed(step.operands, step.clobbers);
        }
        // Uses that are in a register are settled first, so that loading another cannot evict them.
        let mut unsettled = false;
        for index in step.operands.range() {
            unsettled |= !self.settle_in_place(index);
        }
        if unsettled {
            for index in step.operands.range() {
                self.settle(index);
            }
        }
        let mut vacated = None;
        for index in step.operands.range() {
            let operand = self.program.operands[index];
            if operand.dies {
                vacated =
                    vacated.or(self.values[operand.value.index()].reg.filter(|&reg| !self.late.has(reg)));
                self.release(operand.value);
            }
        }
        let record = &mut self.program.steps[self.step as usize];
        (record.live, record.references) = (self.taken, self.taken & self.referring);
        self.place_results(step.operands, vacated);
        self.program.steps[self.step as usize].moves = Span::new(first_edit, self.edits.len());
    }

    /// Clears the registers that the step names, and moves its fixed uses into place.
    fn place_fixed(&mut self, operands: Span, clobbers: RegSet) {
        let mut undisturbed = RegSet::EMPTY;
        let mut dying = RegSet::EMPTY;
        let mut still_read = RegSet::EMPTY;
        for operand in self.program.operands[operands.range()].iter().filter(|operand| operand.is_use()) {
            let from = self.loc(operand.value);
            let reg = self.values[operand.value.index()].reg.map_or(RegSet::EMPTY, RegSet::from);
            let Rule::At(to) = operand.rule else {
                still_read |= reg;
                continue;
            };
            self.parallel.add(Move { to, from, ty: self.ty(operand.value) });
            if operand.dies {
                dying |= reg;
            }
            if to == from {
                undisturbed |= reg - clobbers;
            }
            if let (Role::LateUse, Loc::Reg(reg)) = (operand.role, to) {
                self.late |= reg;
            }
        }
        let in_the_way = (self.busy & self.taken) - undisturbed;
        for reg in in_the_way - (dying - still_read) {
            self.evict(reg);
        }
        self.parallel.finish(&mut self.edits);
        for reg in dying - still_read {
            self.release(self.owners[reg.index()]);
        }
    }

    fn occupy(&mut self, index: usize, reg: Reg) {
        let operand = &mut self.program.operands[index];
        operand.loc = Loc::Reg(reg);
        self.busy |= reg;
        if operand.role != Role::Use {
            self.late |= reg;
        }
    }

    /// Leaves a use in the register that it is in, if that will do. False if there is more to be done.
    fn settle_in_place(&mut self, index: usize) -> bool {
        let Operand { value, role, rule, .. } = self.program.operands[index];
        let allowed = match (role, rule) {
            (Role::Def, _) | (_, Rule::At(_)) => return true,
            (Role::Temp, _) => return false,
            (_, Rule::In(allowed)) => allowed,
            (_, Rule::Anywhere) => RegSet::ALL,
        };
        let Some(reg) = self.values[value.index()].reg.filter(|&reg| allowed.has(reg)) else { return false };
        self.occupy(index, reg);
        true
    }

    /// Finds a place for a use or a temporary that has none yet.
    fn settle(&mut self, index: usize) {
        let operand = self.program.operands[index];
        if operand.loc != Loc::Spare || self.settle_in_place(index) {
            return;
        }
        let value = operand.value;
        let allowed = match operand.rule {
            Rule::In(allowed) => allowed,
            _ if self.is_worth_loading(&operand) => RegSet::class(self.ty(value)),
            _ => {
                self.program.operands[index].loc = self.loc(value);
                return;
            }
        };
        let free = self.make_room(allowed - self.busy);
        let becomes_resident = operand.role != Role::Temp
            && !self.program.is_permanent(value)
            && self.values[value.index()].reg.is_none();
        let reg = if becomes_resident { self.choose(value, free, None) } else { self.cheapest(free) };
        if operand.role != Role::Temp {
            self.copy(value, reg);
        }
        if becomes_resident {
            self.assign(value, reg);
        }
        self.used |= reg;
        self.occupy(index, reg);
    }

    /// Whether a value that could be read from memory will soon be wanted again, and a register is free.
    fn is_worth_loading(&self, operand: &Operand) -> bool {
        let end = self.program.blocks[self.block.index()].end;
        !(self.free() & RegSet::class(self.ty(operand.value))).is_empty()
            && self.liveness.uses_from(operand.value, self.step + 1).first().is_some_and(|next| {
                next.step < end && !self.liveness.has_call(Span { start: self.step, end: next.step })
            })
    }

    fn place_results(&mut self, operands: Span, vacated: Option<Reg>) {
        let mut unused = RegSet::EMPTY;
        for index in operands.range() {
            let Operand { value, role: Role::Def, rule, .. } = self.program.operands[index] else { continue };
            let reg = match rule {
                Rule::At(Loc::Reg(reg)) => reg,
                Rule::In(allowed) => {
                    let free = self.make_room(allowed - self.late);
                    let hint = self.phi_hint(value).filter(|&reg| free.has(reg));
                    hint.unwrap_or_else(|| self.choose(value, free, vacated))
                }
                _ => continue,
            };
            self.define(value, reg);
            self.occupy(index, reg);
            if !self.liveness.is_used(value) {
                unused |= reg;
            }
        }
        for reg in unused {
            self.release(self.owners[reg.index()]);
        }
    }

    /// The registers that hold no value, and that the step has no use for.
    fn free(&self) -> RegSet {
        self.machine.allocatable - self.taken - self.busy
    }

    /// The free registers among `allowed`. If there are none, one is made free.
    fn make_room(&mut self, allowed: RegSet) -> RegSet {
        let allowed = allowed & self.machine.allocatable;
        if (allowed - self.taken).is_empty()
            && let Some(victim) = allowed.max_by_key(|reg| self.distance(self.owners[reg.index()]))
        {
            self.evict(victim);
        }
        allowed - self.taken
    }

    /// Moves the value in `reg` to another register, or else home.
    fn evict(&mut self, reg: Reg) {
        let value = self.owners[reg.index()];
        let place = self.order[self.block];
        let mut free = self.free() & RegSet::class(self.ty(value));
        if place.cold {
            // The prologue, which is hot, would have to save it.
            free = free - (self.machine.callee_saved - self.used);
        }
        if free.is_empty() {
            self.store(value, reg, place.weight());
            self.release(value);
        } else {
            let to = self.choose(value, free, None);
            self.copy(value, to);
            self.release(value);
            self.assign(value, to);
        }
    }

    /// How long it will be until a value is used. Any use in the current loop is nearer than one outside it.
    fn distance(&self, value: Value) -> u64 {
        let next = self.liveness.uses_from(value, self.step + 1).first().map_or(u32::MAX, |next| next.step);
        let Some(header) = self.order[self.block].header else { return next.into() };
        let steps = self.loop_steps(header);
        if next < steps.end {
            return next.into();
        }
        match self.liveness.uses_from(value, steps.start).first() {
            Some(first) if first.step < steps.end && self.liveness.is_live_in(header, value) => {
                u64::from(steps.end) + u64::from(first.step - steps.start)
            }
            _ => 2 * u64::from(steps.end) + u64::from(next),
        }
    }

    pub fn loop_steps(&self, header: BlockId) -> Span {
        let last = self.order.blocks[self.order[header].loop_ranks().end - 1];
        Span { start: self.program.blocks[header.index()].start, end: self.program.blocks[last.index()].end }
    }

    /// The register in which a phi that this value flows into would like it.
    pub fn phi_hint(&self, value: Value) -> Option<Reg> {
        let lives = &self.liveness.lives;
        let phis = std::iter::successors(lives[value.index()].feeds, |phi| lives[phi.index()].feeds);
        let hint = phis.take(HINT_DEPTH).find_map(|phi| self.values[phi.index()].hint)?;
        (self.machine.callee_saved.has(hint) || !lives[value.index()].crosses_call).then_some(hint)
    }

    /// The best of the `free` registers for a value. `vacated` is that of an operand it is computed from.
    pub fn choose(&self, value: Value, mut free: RegSet, vacated: Option<Reg>) -> Reg {
        if self.liveness.lives[value.index()].crosses_call {
            free = free.preferring(self.machine.callee_saved);
        }
        let hints = [self.values[value.index()].hint, vacated];
        hints.into_iter().flatten().find(|&reg| free.has(reg)).unwrap_or_else(|| self.cheapest(free))
    }

    /// Prefers a register that costs the prologue nothing, and that the loop does not want back.
    fn cheapest(&self, free: RegSet) -> Reg {
        let carried = self.order[self.block].header.map_or(RegSet::EMPTY, |at| self.ends[at.index()].taken);
        let free = free.preferring(RegSet::ALL - (self.machine.callee_saved - self.used));
        let free = free.preferring(RegSet::ALL - carried).preferring(RegSet::ALL - self.machine.callee_saved);
        free.first().expect("no step needs more registers than the target has")
    }
}
