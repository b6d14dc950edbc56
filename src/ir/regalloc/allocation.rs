//! The result of register allocation: where each operand is, the moves in between, and the spill slots.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use super::lists::{Lists, Span};
use super::moves::{Edge, Edit};
use super::scan::{Ends, Scan};
use super::{Loc, Move, Operand, Program, RegSet, homes};
use crate::ir::{BlockId, HandlerKind, Ty, Value};

pub struct Allocation {
    /// Every register that holds a value or a temporary somewhere.
    pub used: RegSet,
    pub spill_slots: u32,
    program: Program,
    edits: Vec<Edit>,
    edges: Vec<Edge>,
    ends: Vec<Ends>,
    /// For each value. Empty, like `early_stores`, if nothing is spilled.
    spills: Vec<Spill>,
    /// For each step, the stores of the values that were defined just before it.
    early_stores: Option<Lists<Move>>,
    /// See [`homes::lives`].
    pub spilled_words: Vec<(Value, Range<u32>)>,
}

#[derive(Clone, Copy, Default)]
struct Spill {
    slot: u32,
    at_definition: bool,
}

impl Allocation {
    pub(super) fn new(scan: Scan<'_>) -> Self {
        let mut spilled: Vec<Value> = (0..scan.values.len())
            .filter(|&index| scan.values[index].store_weight > 0)
            .map(Value::new)
            .collect();
        let mut spills = vec![Spill::default(); if spilled.is_empty() { 0 } else { scan.values.len() }];
        let spill_slots = assign_slots(&scan, &mut spilled, &mut spills);
        let (spilled_words, mut stores) = (homes::lives(&scan, &spilled), Vec::new());
        for value in spilled {
            let (state, life) = (scan.values[value.index()], &scan.liveness.lives[value.index()]);
            let at_definition = state.store_weight > scan.order[life.block].weight();
            spills[value.index()].at_definition = at_definition;
            if let (true, Some(reg)) = (at_definition, state.first_reg) {
                stores.push((
                    life.born,
                    Move { to: Loc::Spill(value), from: Loc::Reg(reg), ty: scan.ty(value) },
                ));
            }
        }
        let early_stores = (!stores.is_empty()).then(|| Lists::new(scan.program.steps.len(), &stores));
        let Scan { used, program, edits, edges, ends, .. } = scan;
        Self { used, spill_slots, program, edits, edges, ends, spills, early_stores, spilled_words }
    }

    /// The steps of a block. The last is its terminator.
    pub fn steps(&self, block: BlockId) -> Range<usize> {
        self.program.blocks[block.index()].range()
    }

    pub fn inst(&self, step: usize) -> Option<Value> {
        self.program.steps[step].inst
    }

    pub fn operands(&self, step: usize) -> &[Operand] {
        &self.program.operands[self.program.steps[step].operands.range()]
    }

    /// The registers that hold a value throughout a step, and those of them that hold a reference.
    pub fn live_registers(&self, step: usize) -> (RegSet, RegSet) {
        (self.program.steps[step].live, self.program.steps[step].references)
    }

    /// The number of the slot that [`Loc::Spill`] stands for.
    pub fn spill_slot(&self, value: Value) -> u32 {
        self.spills[value.index()].slot
    }

    /// The moves that must come just before a step.
    pub fn moves_before(&self, step: usize) -> impl Iterator<Item = Move> {
        let stores = self.early_stores.as_ref().map_or(&[][..], |stores| &stores[step]);
        stores.iter().copied().chain(self.moves(self.program.steps[step].moves))
    }

    /// The moves that must come between a terminator and one of its targets.
    pub fn moves_between(&self, from: BlockId, target: BlockId) -> impl Iterator<Item = Move> {
        let edges = &self.edges[self.ends[from.index()].edges.range()];
        let found = edges.binary_search_by_key(&target, |edge| edge.target);
        self.moves(found.map_or(Span::default(), |index| edges[index].edits))
    }

    fn moves(&self, edits: Span) -> impl Iterator<Item = Move> {
        self.edits[edits.range()].iter().filter_map(|&edit| match edit {
            Edit::Spill(value, _) if self.spills[value.index()].at_definition => None,
            Edit::Spill(_, action) | Edit::Move(action) => Some(action),
        })
    }
}

/// Lets values whose lives do not overlap share a slot, and returns the number of slots. A vector takes two.
fn assign_slots(scan: &Scan<'_>, spilled: &mut [Value], spills: &mut [Spill]) -> u32 {
    // A filter runs in a frame that is stopped at a call, and that call may yet return.
    let may_share = scan.function.handlers.iter().all(|handler| handler.kind != HandlerKind::Filter);
    let hull = |value: &Value| scan.liveness.lives[value.index()].hull;
    spilled.sort_unstable_by_key(|value| hull(value).start);
    let (mut narrow, mut wide, mut count) = (BinaryHeap::new(), BinaryHeap::new(), 0);
    for value in &*spilled {
        let (slots, width) = if scan.ty(*value) == Ty::V128 { (&mut wide, 2) } else { (&mut narrow, 1) };
        let mut slot = count;
        if let Some(&Reverse((free_from, oldest))) = slots.peek()
            && may_share
            && free_from <= hull(value).start
        {
            slots.pop();
            slot = oldest;
        } else {
            count += width;
        }
        slots.push(Reverse((hull(value).end, slot)));
        spills[value.index()].slot = slot;
    }
    count
}
