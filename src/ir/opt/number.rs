//! Value numbering: one walk of the dominator tree that folds each instruction, and drops it if a dominating
//! one gives the same result or the [facts](super::facts) decide it.
//!
//! A load is also dropped after a load or store of its address, if no [write](super::memory) that may overlap
//! it lies on any path between. Constants gather in the top block of their tree, so they never keep a block
//! from being empty. Blocks that decided branches cut off are skipped, and their inputs to phis ignored.

use std::hash::BuildHasher;

use hashbrown::hash_table::Entry;
use hashbrown::{DefaultHashBuilder, HashTable};
use smallvec::SmallVec;

use super::facts::Facts;
use super::induction::{self, Edges};
use super::key::{Key, is_repeatable};
use super::memory::{Regions, Writes};
use super::support::{Graph, Substitution, edge_condition, reopen, successors, with_builder};
use super::thread::{self, Shortcut};
use super::tidy::sole_input;
use super::{narrow, origins};
use crate::abi::Trap;
use crate::ir::fold::Folded;
use crate::ir::{Alias, BinaryOp, BlockId, Builder, Cond, Failure, Function, Op, Terminator, Value};

#[derive(Default)]
pub struct Numbered {
    /// Whether an edge was removed. Phis may then still have inputs for it.
    pub cut_edges: bool,
    /// Whether the function makes any object.
    pub allocates: bool,
    pub shortcuts: Vec<Shortcut>,
}

pub fn run(function: &mut Function, graph: &Graph) -> Numbered {
    with_builder(function, |builder| {
        let function = &builder.function;
        let listed: usize = graph.cfg.order().iter().map(|&block| function[block].insts.len()).sum();
        let numbering = Numbering {
            graph,
            substitution: Substitution::for_all_of(function),
            facts: Facts::new(function),
            hasher: DefaultHashBuilder::default(),
            known: HashTable::with_capacity(listed),
            seen: vec![false; function.insts.len()],
            top: BlockId::ENTRY,
            constants: Vec::with_capacity(16),
            clock: 0,
            writes: Writes::default(),
            loop_writes: Regions::written_by_loops(function, graph),
            states: vec![State::Waiting; function.blocks.len()],
            exits: Vec::with_capacity(graph.cfg.order().len()),
            result: Numbered::default(),
            builder,
        };
        numbering.walk()
    })
}

/// An instruction that later ones may reuse, in the blocks that its own dominates.
#[derive(Clone, Copy)]
struct Known {
    hash: u32,
    value: Value,
    block: BlockId,
    time: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Waiting,
    CutOff,
    /// Finished, with this index in `exits`. If its terminator was decided, only one edge is left.
    Done {
        exit: u32,
        only_to: Option<BlockId>,
    },
}

struct Numbering<'a> {
    builder: &'a mut Builder,
    graph: &'a Graph,
    substitution: Substitution,
    facts: Facts,
    hasher: DefaultHashBuilder,
    known: HashTable<Known>,
    /// Which of the values that the pass started with it has passed.
    seen: Vec<bool>,
    /// The top of the current tree, and the constants that it is to get.
    top: BlockId,
    constants: Vec<Value>,
    clock: u32,
    writes: Writes,
    loop_writes: Vec<Regions>,
    states: Vec<State>,
    exits: Vec<Writes>,
    result: Numbered,
}

impl Numbering<'_> {
    fn walk(mut self) -> Numbered {
        let dominators = &self.graph.dominators;
        let mut scopes: Vec<(BlockId, usize)> = Vec::new();
        let mut old = Vec::new();
        for &block in dominators.preorder() {
            while let Some((_, height)) = scopes.pop_if(|scope| !dominators.dominates(scope.0, block)) {
                self.facts.cut_back(height);
            }
            if scopes.is_empty() {
                self.place_constants();
                self.top = block;
            }
            scopes.push((block, self.facts.height()));
            if !self.enter(block) {
                self.states[block.index()] = State::CutOff;
                continue;
            }
            reopen(self.builder, block, &mut old);
            for &value in &old {
                self.inst(value);
                if let Some(seen) = self.seen.get_mut(value.index()) {
                    *seen = true;
                }
            }
            self.leave(block);
        }
        self.place_constants();
        self.substitution.update_phis(&mut self.builder.function, &self.graph.cfg);
        self.result
    }

    fn place_constants(&mut self) {
        let function = &mut self.builder.function;
        let leads = |value: &&Value| matches!(function[**value].op, Op::Phi(_) | Op::Param(_) | Op::Hidden);
        let at = function[self.top].insts.iter().take_while(leads).count();
        function[self.top].insts.splice(at..at, self.constants.drain(..));
    }

    fn may_take_edge(&self, from: BlockId, to: BlockId) -> bool {
        match self.states[from.index()] {
            State::Waiting => true,
            State::CutOff => false,
            State::Done { only_to, .. } => only_to.is_none_or(|only| only == to),
        }
    }

    /// Gathers what is known at the start of a block, and returns whether control can get there.
    fn enter(&mut self, block: BlockId) -> bool {
        let graph = self.graph;
        if graph.dominators.parent(block).is_some_and(|parent| self.states[parent.index()] == State::CutOff) {
            return false;
        }
        let entries: SmallVec<[_; 4]> =
            graph.entries(block).filter(|&from| self.may_take_edge(from, block)).collect();
        if entries.is_empty() {
            return graph.cfg.predecessors(block).is_empty();
        }
        self.writes = Writes::default();
        for &from in &entries {
            match self.states[from.index()] {
                State::Done { exit, .. } => self.writes.merge(&self.exits[exit as usize]),
                _ => self.write(Regions::ALL),
            }
        }
        let heads = graph.loops.innermost(block).filter(|&index| graph.loops.all()[index].header == block);
        if let Some(index) = heads {
            self.write(self.loop_writes[index]);
        }
        if let [entry] = entries[..]
            && self.states[entry.index()] != State::Waiting
        {
            self.assume_edge(entry, block);
            if let [latch] = graph.latches(block).collect::<SmallVec<[_; 2]>>()[..] {
                self.assume_counters(block, Edges { entry, latch });
            }
        }
        true
    }

    fn assume_edge(&mut self, from: BlockId, to: BlockId) {
        if let Some((cond, left, right)) = edge_condition(&self.builder.function, from, to) {
            self.facts.assume(&self.builder.function, cond, left, right);
        }
    }

    fn assume_counters(&mut self, header: BlockId, edges: Edges) {
        let function = &self.builder.function;
        let invariant = |value: Value| {
            let is_earlier =
                function.as_literal(value).is_some() || self.seen.get(value.index()) != Some(&false);
            is_earlier.then(|| self.substitution.resolve(value))
        };
        for &phi in function.phis(header) {
            induction::assume(&mut self.facts, function, self.graph, (header, edges), phi, invariant);
        }
    }

    fn write(&mut self, regions: Regions) {
        if regions != Regions::NONE {
            self.clock += 1;
            self.writes.record(regions, self.clock);
        }
    }

    fn inst(&mut self, value: Value) {
        let block = self.builder.block;
        match &self.builder.function[value].op {
            Op::Const(_) | Op::Symbol(_) => return self.number(value),
            Op::Phi(inputs) => {
                let live = inputs.iter().filter(|input| self.may_take_edge(input.0, block));
                // An input that is still to come may yet give way to the phi itself.
                let sole = sole_input(value, live.map(|input| self.substitution.resolve(input.1)));
                return match sole.filter(|sole| self.seen.get(sole.index()) != Some(&false)) {
                    Some(sole) => self.substitution.replace(value, sole),
                    None => self.keep(value),
                };
            }
            _ => self.update_operands(value),
        }
        if let Op::Check(Cond::Eq, pointer, null, failure @ Failure::Trap(Trap::NullReference)) =
            self.builder.function[value].op
            && self.builder.as_const(null) == Some(0)
        {
            let function = &self.builder.function;
            let is_not_null = |base| self.facts.decide(function, Cond::Eq, base, null) == Some(false);
            let is_seen = |start: Value| self.seen.get(start.index()) == Some(&true);
            let origin = self.substitution.resolve(origins::of(function, pointer, is_not_null, is_seen));
            self.builder.function[value].op = Op::Check(Cond::Eq, origin, null, failure);
        }
        let height = self.builder.function[block].insts.len();
        let folded = self.builder.refold(value);
        if self.number_additions(height) {
            self.update_operands(value);
        }
        match folded {
            Folded::Kept => self.number(value),
            Folded::Value(equal) => self.substitution.replace(value, equal),
            Folded::Gone => {}
        }
    }

    fn update_operands(&mut self, value: Value) {
        self.builder.function[value].op.visit_values_mut(|operand| self.substitution.update(operand));
    }

    /// Numbers what the builder added since the block had `height` instructions. Returns whether it added
    /// any.
    fn number_additions(&mut self, height: usize) -> bool {
        let insts = &mut self.builder.function[self.builder.block].insts;
        if insts.len() == height {
            return false;
        }
        for value in insts.drain(height..).collect::<SmallVec<[_; 8]>>() {
            self.update_operands(value);
            self.number(value);
        }
        true
    }

    /// Replaces a value with the one that `make` builds.
    fn rebuild(&mut self, value: Value, make: impl FnOnce(&mut Builder) -> Value) {
        let height = self.builder.function[self.builder.block].insts.len();
        let equal = make(self.builder);
        self.number_additions(height);
        self.substitution.replace(value, equal);
    }

    fn keep(&mut self, value: Value) {
        self.builder.function[self.builder.block].insts.push(value);
    }

    /// Keeps a folded instruction, unless it is redundant.
    fn number(&mut self, value: Value) {
        let function = &self.builder.function;
        let written = Regions::written_by(&function[value].op);
        match function[value].op {
            Op::Const(_) | Op::Symbol(_) => {
                return match self.find_or_record(value, self.top, Regions::NONE) {
                    Some(equal) => self.substitution.replace(value, equal),
                    None => self.constants.push(value),
                };
            }
            Op::Check(cond, left, right, _) => {
                if self.facts.decide(function, cond, left, right) == Some(false) {
                    return;
                }
                self.facts.assume(function, cond.negated(function.is_float(left)), left, right);
            }
            Op::Load(.., Alias::Volatile) | Op::Store(.., Alias::Volatile) => {}
            Op::Load(mem, address, alias) => {
                let read = Regions::of(&address, mem.size(), alias);
                if let Some(earlier) = self.find_or_record(value, self.builder.block, read) {
                    return match self.builder.function[earlier].op {
                        Op::Store(_, _, stored, _) => {
                            self.rebuild(value, |builder| builder.reinterpret(stored, mem))
                        }
                        _ => self.substitution.replace(value, earlier),
                    };
                }
            }
            Op::Store(..) => {
                // The write puts any earlier access out of date, so this one takes its place.
                self.write(written);
                self.find_or_record(value, self.builder.block, written);
                return self.keep(value);
            }
            Op::New { .. } => self.result.allocates = true,
            Op::Checked(..) => return self.arithmetic(value),
            Op::Binary(op, ..) if op.is_division() => return self.arithmetic(value),
            Op::Compare(cond, left, right) => {
                if let Some(holds) = self.facts.decide(function, cond, left, right) {
                    return self.rebuild(value, |builder| builder.i32(holds.into()));
                }
                return self.reuse_or_keep(value);
            }
            ref op if is_repeatable(op) => return self.reuse_or_keep(value),
            _ => {}
        }
        self.write(written);
        self.keep(value);
    }

    /// Numbers a division or a checked operation, in the cheapest form that the facts allow.
    fn arithmetic(&mut self, value: Value) {
        let function = &mut self.builder.function;
        if let Some(op) = narrow::simpler(&self.facts, function, &function[value].op) {
            function[value].op = op;
        }
        let bound = narrow::bound(&self.facts, function, &function[value].op);
        let height = function[self.builder.block].insts.len();
        match self.builder.divide_by_constant(value) {
            Some(equal) => {
                self.number_additions(height);
                self.substitution.replace(value, equal);
            }
            None => self.reuse_or_keep(value),
        }
        if let Some((cond, limit)) = bound {
            self.facts.assume(&self.builder.function, cond, self.substitution.resolve(value), limit);
        }
    }

    fn reuse_or_keep(&mut self, value: Value) {
        match self.find_or_record(value, self.builder.block, Regions::NONE) {
            Some(equal) => self.substitution.replace(value, equal),
            None => {
                self.write(Regions::written_by(&self.builder.function[value].op));
                self.keep(value);
            }
        }
    }

    /// Finds an equal instruction that dominates this one, with no write to `regions` since. Failing that,
    /// records this one as being in `block`. The walk never returns to where the one it displaces was of use.
    fn find_or_record(&mut self, value: Value, block: BlockId, regions: Regions) -> Option<Value> {
        let function = &self.builder.function;
        let inst = &function[value];
        let key = Key::of(inst);
        let hash = self.hasher.hash_one(&key) as u32;
        let is_equal = |known: &Known| known.hash == hash && Key::of(&function[known.value]) == key;
        let spread = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        let entry = self.known.entry(spread(hash), is_equal, |known| spread(known.hash));
        if let Entry::Occupied(found) = &entry
            && self.graph.dominators.dominates(found.get().block, block)
            && !self.writes.any_after(regions, found.get().time)
        {
            return Some(found.get().value);
        }
        entry.insert(Known { hash, value, block, time: self.clock });
        None
    }

    fn leave(&mut self, block: BlockId) {
        let mut terminator = std::mem::take(&mut self.builder.function[block].terminator);
        let had_choice = !matches!(terminator, Terminator::Jump(_));
        terminator.visit_values_mut(|operand| self.substitution.update(operand));
        if let Terminator::Branch { cond: Cond::Eq | Cond::Ne, left, right, .. } = &mut terminator
            && let Some((flipped, bits)) = self.builder.function.with_constant(BinaryOp::Xor, *left)
            && let Some(constant) = self.builder.as_const(*right)
        {
            let height = self.builder.function[block].insts.len();
            let ty = self.builder.ty(flipped);
            let unflipped = self.builder.int(ty, constant ^ bits);
            self.number_additions(height);
            (*left, *right) = (flipped, self.substitution.resolve(unflipped));
        }
        self.builder.fold_terminator(&mut terminator);
        if let Terminator::Branch { cond, left, right, then, otherwise } = terminator
            && let Some(holds) = self.facts.decide(&self.builder.function, cond, left, right)
        {
            terminator = Terminator::Jump(if holds { then } else { otherwise });
        }
        let only_to = if let Terminator::Jump(target) = terminator { Some(target) } else { None };
        self.result.cut_edges |= had_choice && only_to.is_some();
        self.builder.function[block].terminator = terminator;
        self.states[block.index()] = State::Done { exit: self.exits.len() as u32, only_to };
        self.exits.push(self.writes);
        for target in successors(&self.builder.function, block) {
            self.look_ahead(block, target);
        }
    }

    /// Notes a shortcut, if what is known on this edge decides a branch just ahead.
    fn look_ahead(&mut self, from: BlockId, to: BlockId) {
        let Some(ahead) = thread::branch_ahead(&self.builder.function, &self.graph.cfg, from, to) else {
            return;
        };
        let height = self.facts.height();
        self.assume_edge(from, to);
        let (function, input) = (&self.builder.function, self.substitution.resolve(ahead.input));
        let outcome = self.facts.decide(function, ahead.cond, input, ahead.constant);
        // A copy of the branch can test a comparison directly, which is nearly as good as no branch.
        if outcome.is_some() || matches!(function[input].op, Op::Compare(..)) {
            self.result.shortcuts.push(Shortcut { from, path: ahead.path, outcome });
        }
        self.facts.cut_back(height);
    }
}
