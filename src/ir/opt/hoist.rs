//! Moves what is the same on every trip out of loops.
//!
//! Arithmetic, pure lookups and loads that cannot fault move from any block that is not cold. Checks, class
//! initialisation, and other lookups and loads move only from the start of the header, which is sure to run,
//! and only while that changes neither which exception comes first nor what has been read or done by then.

use smallvec::SmallVec;

use super::memory::Regions;
use super::support::{Graph, Lists, homes, redirect};
use super::tidy::sole_input;
use crate::abi::object;
use crate::ir::{
    Address, Alias, Base, Block, BlockId, Cfg, Cond, Function, Inst, Op, Purity, Terminator, Ty, Value,
};

/// Returns the new graph, in which each loop has a preheader: a sole entry, which only jumps to it.
/// Also returns whether anything moved.
pub fn run(function: &mut Function, mut graph: Graph) -> (Graph, bool) {
    let mut added = false;
    for found in graph.loops.all() {
        added |= add_preheader(function, &graph, found.header);
    }
    if added {
        graph = Graph::new(Cfg::new(function));
    }
    let mut hoister = Hoister {
        homes: homes(function, &graph.cfg),
        null_checks: Lists::new(function.insts.len()),
        graph: &graph,
        moved: false,
    };
    for &value in graph.cfg.order().iter().flat_map(|&block| &function[block].insts) {
        if let Op::Check(Cond::Eq, pointer, null, _) = function[value].op
            && function.as_const(null) == Some(0)
        {
            hoister.null_checks.push(pointer.index(), value);
        }
    }
    let writes = Regions::written_by_loops(function, &graph);
    for (index, body) in graph.bodies().iter().enumerate() {
        let Some(preheader) = graph.entries(body[0]).next() else { continue };
        for &block in body {
            if block == body[0] || !function[block].cold {
                let state = if block == body[0] { Progress::Fresh } else { Progress::Guarded };
                hoister.block(function, block, state, &Target { index, preheader, written: writes[index] });
            }
        }
    }
    let moved = hoister.moved;
    (graph, moved)
}

fn add_preheader(function: &mut Function, graph: &Graph, header: BlockId) -> bool {
    let entries: SmallVec<[BlockId; 2]> = graph.entries(header).collect();
    if matches!(entries[..], [only] if matches!(function[only].terminator, Terminator::Jump(_))) {
        return false;
    }
    let cold = function[header].cold;
    let preheader =
        function.add_block(Block { terminator: Terminator::Jump(header), cold, ..Block::default() });
    for phi in function.phis(header).to_vec() {
        let Inst { op: Op::Phi(inputs), ty, site } = function[phi].clone() else { continue };
        let (mut inside, outside): (SmallVec<[_; 2]>, SmallVec<[_; 2]>) = inputs
            .into_iter()
            .partition(|input: &(BlockId, Value)| graph.dominators.dominates(header, input.0));
        let start = sole_input(phi, outside.iter().map(|input| input.1)).unwrap_or_else(|| {
            let start = function.add_inst(Inst { op: Op::Phi(outside), ty, site });
            function[preheader].insts.push(start);
            start
        });
        inside.insert(0, (preheader, start));
        function[phi].op = Op::Phi(inside);
    }
    for entry in entries {
        redirect(function, entry, header, preheader);
    }
    true
}

/// What has stayed in the loop, ahead of an instruction.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Progress {
    /// Nothing that a program can see.
    Fresh,
    /// A load, which a static constructor must not overtake.
    Read,
    /// Effects, which a throw must not overtake.
    Acted,
    /// A check, a call or a branch, on which the instruction may rely.
    Guarded,
}

struct Target {
    index: usize,
    preheader: BlockId,
    written: Regions,
}

struct Hoister<'a> {
    graph: &'a Graph,
    homes: Vec<BlockId>,
    null_checks: Lists<Value>,
    moved: bool,
}

/// How many of a pointer's null checks are searched for one that comes before a loop.
const MAX_SEARCH: usize = 32;

impl Hoister<'_> {
    fn block(&mut self, function: &mut Function, block: BlockId, mut progress: Progress, target: &Target) {
        let mut insts = std::mem::take(&mut function[block].insts);
        insts.retain(|&value| {
            let op = &function[value].op;
            let mut moves = self.may_run_early(function, op, progress, target);
            op.visit_values(|operand| {
                moves = moves && !self.graph.loops.contains(target.index, self.homes[operand.index()])
            });
            if moves {
                self.moved = true;
                function[target.preheader].insts.push(value);
                self.homes[value.index()] = target.preheader;
            } else {
                progress = progress.max(match op {
                    Op::Poll => Progress::Fresh,
                    Op::New { .. } | Op::NewArray { .. } => Progress::Acted,
                    _ if op.can_throw() => Progress::Guarded,
                    _ if op.has_effect() => Progress::Acted,
                    Op::Load(..) => Progress::Read,
                    _ => Progress::Fresh,
                });
            }
            !moves
        });
        function[block].insts = insts;
    }

    fn may_run_early(&self, function: &Function, op: &Op, progress: Progress, target: &Target) -> bool {
        match *op {
            Op::Binary(op, left, _) if op.is_division() && !function.is_float(left) => {
                progress < Progress::Guarded
            }
            Op::Const(_)
            | Op::Symbol(_)
            | Op::Thread
            | Op::Unary(..)
            | Op::Binary(..)
            | Op::Convert(..)
            | Op::Select(..)
            | Op::Vector(..)
            | Op::Compare(..) => true,
            Op::AddressOf(_) => true,
            Op::Lookup(lookup) => match lookup.purity {
                Purity::Pure => true,
                Purity::Fallible => progress <= Progress::Read,
                Purity::Impure => progress == Progress::Fresh,
            },
            Op::InitClass(_) => progress == Progress::Fresh,
            Op::IsSubtype { .. } => progress < Progress::Guarded,
            Op::Check(..) | Op::Checked(..) | Op::Dispatch { .. } => progress <= Progress::Read,
            Op::Load(mem, address, alias) => {
                !Regions::of(&address, mem.size(), alias).overlaps(target.written)
                    && (progress < Progress::Guarded || self.cannot_fault(function, op, target.preheader))
            }
            _ => false,
        }
    }

    /// Whether a load is valid at the end of `preheader`, whatever guards it in the loop.
    fn cannot_fault(&self, function: &Function, load: &Op, preheader: BlockId) -> bool {
        let Op::Load(mem, Address { base: Base::Value(base), index: None, offset }, alias) = *load else {
            return false;
        };
        match (&function[base].op, alias) {
            (Op::Lookup(_), Alias::Immutable | Alias::Static) => true,
            (Op::Symbol(_), Alias::Static) => true,
            (_, Alias::Immutable) if offset == object::VTABLE && mem.ty() == Ty::WORD => {
                let mut checks = self.null_checks.get(base.index()).take(MAX_SEARCH);
                checks.any(|check| self.graph.dominators.dominates(self.homes[check.index()], preheader))
            }
            _ => false,
        }
    }
}
