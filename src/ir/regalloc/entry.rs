//! Decides which values are in which registers at the start of a block.
//!
//! A block takes over the registers of one predecessor. A loop header instead gives them to the values that
//! the loop uses most, so that spills and reloads happen outside the loop.

use std::cmp::Reverse;

use smallvec::SmallVec;

use super::lists::Span;
use super::liveness::{class_index, phis};
use super::scan::Scan;
use super::{Reg, RegSet, Role, Rule};
use crate::ir::{BlockId, Value};

/// A value that is live at a loop header.
#[derive(Clone, Copy)]
struct Candidate {
    value: Value,
    /// Where it arrives.
    reg: Option<Reg>,
    /// The weight of its uses in the loop.
    benefit: u64,
    /// Whether a call always comes between the header and its first use.
    used_after_call: bool,
}

impl Scan<'_> {
    /// Makes `block` the current one, and chooses what is in each register at its start.
    pub fn enter(&mut self, block: BlockId) {
        self.block = block;
        let Some(from) = self.model_predecessor() else { return };
        for index in self.ends[from.index()].exit.range() {
            let (reg, value) = self.snapshots[index];
            if self.liveness.is_live_in(block, value) {
                self.assign(value, reg);
            }
        }
        if self.order[block].loop_ranks().is_empty() {
            self.place_phis(from);
        } else {
            self.enter_loop(from);
        }
    }

    /// The predecessor whose edge should need the fewest moves: a hot one, with many values in registers.
    fn model_predecessor(&self) -> Option<BlockId> {
        let (order, block) = (self.order, self.block);
        if let &[only] = order.cfg.predecessors(block) {
            return Some(only);
        }
        let scanned =
            order.cfg.predecessors(block).iter().filter(|&&from| order[from].rank < order[block].rank);
        scanned.copied().max_by_key(|&from| {
            let exit = &self.snapshots[self.ends[from.index()].exit.range()];
            let resident = exit.iter().filter(|&&(_, value)| self.liveness.is_live_in(block, value)).count();
            (order[from].weight(), resident)
        })
    }

    /// The phis of the current block that are used, each with the register that its input has in `from`.
    fn arriving_phis(&self, from: BlockId) -> SmallVec<[(Value, Option<Reg>); 8]> {
        let exit = &self.snapshots[self.ends[from.index()].exit.range()];
        let arrival = |inputs: &[(BlockId, Value)]| {
            let &(_, input) = inputs.iter().find(|&&(block, _)| block == from)?;
            exit.iter().find(|&&(_, value)| value == input).map(|&(reg, _)| reg)
        };
        let used = phis(self.function, self.block).filter(|&(phi, _)| self.liveness.is_used(phi));
        used.map(|(phi, inputs)| (phi, arrival(inputs))).collect()
    }

    fn place_phis(&mut self, from: BlockId) {
        let mut phis = self.arriving_phis(from);
        phis.retain(|&mut (phi, arrival)| {
            let Some(reg) = arrival.filter(|&reg| !self.taken.has(reg)) else { return true };
            self.define(phi, reg);
            false
        });
        for (phi, _) in phis {
            let free = (self.machine.allocatable - self.taken) & RegSet::class(self.ty(phi));
            if !free.is_empty() {
                let hint = self.phi_hint(phi).filter(|&reg| free.has(reg));
                self.define(phi, hint.unwrap_or_else(|| self.choose(phi, free, None)));
            }
        }
        // Cold predecessors are yet to be scanned.
        for reg in self.taken {
            let value = self.owners[reg.index()];
            if self.liveness.lives[value.index()].block == self.block {
                self.values[value.index()].hint = Some(reg);
            }
        }
    }

    fn enter_loop(&mut self, from: BlockId) {
        if self.pressure.is_empty() {
            self.pressure = self.measure_pressure();
        }
        let steps = self.loop_steps(self.block);
        let mut candidates = self.candidates(from, steps);
        candidates.sort_by_key(|candidate| Reverse(candidate.benefit));
        self.release_all();
        let body = &self.order.blocks[self.order[self.block].loop_ranks()];
        for (class, registers) in [RegSet::INTEGERS, RegSet::FLOATS].into_iter().enumerate() {
            let registers = registers & self.machine.allocatable;
            let of_class = |candidate: &&Candidate| class_index(self.function, candidate.value) == class;
            let candidates: Vec<_> = candidates.iter().filter(of_class).copied().collect();
            let peak = body.iter().map(|block| self.pressure[block.index()][class]).max().unwrap_or(0);
            let for_body = (peak as usize).saturating_sub(candidates.len()).min(registers.size().div_ceil(2));
            self.share_out(candidates, registers, registers.size() - for_body, self.liveness.has_call(steps));
        }
    }

    fn candidates(&self, from: BlockId, steps: Span) -> Vec<Candidate> {
        let certain_call = self.first_certain_call();
        let candidate = |value, reg, factor: u64| {
            let uses = self.liveness.uses_from(value, steps.start);
            let inside = uses.iter().take_while(|site| site.step < steps.end);
            let benefit = factor * inside.map(|site| self.order[site.block].weight()).sum::<u64>();
            let used_after_call =
                certain_call.is_some_and(|call| uses.first().is_none_or(|at| at.step > call));
            Candidate { value, reg, benefit, used_after_call }
        };
        // A phi in memory costs a store as well as a load.
        let phis = self.arriving_phis(from).into_iter().map(|(phi, reg)| candidate(phi, reg, 2));
        let others = self.liveness.live_in[self.block.index()].iter();
        phis.chain(others.map(|&value| candidate(value, self.values[value.index()].reg, 1))).collect()
    }

    /// The first call of the loop that no forward edge jumps over.
    fn first_certain_call(&self) -> Option<u32> {
        let ranks = self.order[self.block].loop_ranks();
        let mut furthest = ranks.start;
        for rank in ranks.clone() {
            let block = self.order.blocks[rank];
            let steps = self.program.blocks[block.index()];
            if furthest <= rank && self.liveness.has_call(steps) {
                return (steps.start..steps.end).find(|&step| self.program.steps[step as usize].is_call);
            }
            self.function[block].terminator.visit_successors(|&target| {
                let target = self.order[target].rank as usize;
                if ranks.contains(&target) {
                    furthest = furthest.max(target);
                }
            });
        }
        None
    }

    /// Gives at most `budget` of `registers` to the candidates, which are sorted with the best first.
    fn share_out(&mut self, candidates: Vec<Candidate>, registers: RegSet, budget: usize, has_call: bool) {
        let saved = registers & self.machine.callee_saved;
        let mut saved_left = if has_call { saved.size() } else { 0 };
        let mut chosen: SmallVec<[(Candidate, RegSet); 16]> = SmallVec::new();
        for candidate in candidates {
            let life = &self.liveness.lives[candidate.value.index()];
            let is_idle = candidate.benefit == 0 && life.block != self.block;
            if chosen.len() == budget || (is_idle && candidate.reg.is_none()) {
                continue;
            }
            if life.crosses_call && saved_left > 0 {
                saved_left -= 1;
                chosen.push((candidate, saved));
            } else if !(candidate.used_after_call || (is_idle && has_call)) {
                chosen.push((candidate, registers));
            }
        }
        // Those that need a callee-saved register pick first, and in each group those that can stay put.
        for group in [saved, registers] {
            chosen.retain(|&mut (candidate, allowed)| {
                let reg = candidate.reg.filter(|&reg| allowed == group && (allowed - self.taken).has(reg));
                let Some(reg) = reg else { return true };
                self.carry(candidate.value, reg);
                false
            });
            for (candidate, _) in chosen.iter().filter(|(_, allowed)| *allowed == group) {
                self.carry(candidate.value, self.choose(candidate.value, group - self.taken, None));
            }
            chosen.retain(|(_, allowed)| *allowed != group);
        }
    }

    /// Puts a value in the register to which it must return each time round the loop.
    fn carry(&mut self, value: Value, reg: Reg) {
        if self.liveness.lives[value.index()].block == self.block {
            self.define(value, reg);
        } else {
            self.assign(value, reg);
        }
        self.values[value.index()].hint = Some(reg);
    }

    fn measure_pressure(&self) -> Vec<[u32; 2]> {
        let mut peaks = vec![[0; 2]; self.function.blocks.len()];
        for &block in self.order.blocks.iter().filter(|&&block| self.order[block].header.is_some()) {
            let mut live = [0; 2];
            let used_phis =
                phis(self.function, block).map(|(phi, _)| phi).filter(|&phi| self.liveness.is_used(phi));
            for value in used_phis.chain(self.liveness.live_in[block.index()].iter().copied()) {
                live[class_index(self.function, value)] += 1;
            }
            let peak = &mut peaks[block.index()];
            for step in &self.program.steps[self.program.blocks[block.index()].range()] {
                let mut extra =
                    [if step.is_call { 0 } else { (step.clobbers | step.fixed).size() as u32 }, 0];
                let mut born = [0; 2];
                for operand in &self.program.operands[step.operands.range()] {
                    let value = operand.value;
                    match (operand.role, operand.rule) {
                        (Role::Temp, _) => extra[0] += 1,
                        (Role::Def, _) => {
                            born[class_index(self.function, value)] += u32::from(self.liveness.is_used(value))
                        }
                        (_, Rule::In(_)) if self.program.is_permanent(value) => {
                            extra[class_index(self.function, value)] += 1
                        }
                        _ => {}
                    }
                }
                for class in 0..2 {
                    peak[class] = peak[class].max(live[class] + extra[class] + born[class]);
                    live[class] = live[class] + born[class] - step.deaths[class];
                }
            }
        }
        peaks
    }
}
