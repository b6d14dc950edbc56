//! Places phis: on the iterated dominance frontier of a variable's stores, wherever the variable is live.
//!
//! Liveness is found for one variable at a time, by walking back from its loads, so the work is the size of
//! the live ranges. A root at which a variable is live counts as storing it.

use super::layout::{Layout, Variable};
use crate::ir::opt::support::{Graph, Lists};
use crate::ir::{BlockId, Function, Inst, Op, Site, Value};

pub struct Placement {
    /// The new phis are the values from this one on. They have no inputs yet.
    first_phi: usize,
    phi_variables: Vec<u32>,
    pub written_through: Vec<bool>,
    /// The variables that each handler's first block must load.
    pub reloads: Lists<u32>,
}

impl Placement {
    /// The variable of a new phi.
    pub fn variable_of(&self, value: Value) -> Option<usize> {
        self.phi_variables.get(value.index().wrapping_sub(self.first_phi)).map(|&variable| variable as usize)
    }
}

/// An access that matters outside its block.
#[derive(Clone, Copy)]
struct Event {
    block: BlockId,
    is_store: bool,
}

/// The last variable, counting from 1, of which each statement about a block was found true.
#[derive(Clone, Copy, Default)]
struct Marks {
    stored: u32,
    live_in: u32,
    has_phi: u32,
}

pub fn place(function: &mut Function, graph: &Graph, layout: &Layout, variables: &[Variable]) -> Placement {
    let mut placement = Placement {
        first_phi: function.insts.len(),
        phi_variables: Vec::new(),
        written_through: variables
            .iter()
            .map(|variable| function.slots[variable.slot.index()].pinned)
            .collect(),
        reloads: Lists::new(function.blocks.len()),
    };
    if graph.cfg.order().len() == 1 {
        return placement;
    }
    let events = events(function, layout, variables.len());
    let frontiers = frontiers(function, graph);
    let mut marks = vec![Marks::default(); function.blocks.len()];
    let (mut live, mut stores) = (Vec::with_capacity(16), Vec::with_capacity(16));
    for (index, variable) in variables.iter().enumerate() {
        let mark = index as u32 + 1;
        stores.clear();
        for Event { block, is_store } in events.get(index) {
            let marks = &mut marks[block.index()];
            *if is_store { &mut marks.stored } else { &mut marks.live_in } = mark;
            if is_store { &mut stores } else { &mut live }.push(block);
        }
        // Without handlers, a store in the entry dominates everything, and alone it needs no phi.
        if live.is_empty() || function.handlers.is_empty() && stores == [BlockId::ENTRY] {
            live.clear();
            continue;
        }
        while let Some(block) = live.pop() {
            let sources = graph.cfg.predecessors(block);
            if sources.is_empty() {
                stores.push(block);
                if block != BlockId::ENTRY {
                    placement.written_through[index] = true;
                    placement.reloads.push(block.index(), index as u32);
                }
            }
            for &source in sources {
                let marks = &mut marks[source.index()];
                if marks.stored != mark && std::mem::replace(&mut marks.live_in, mark) != mark {
                    live.push(source);
                }
            }
        }
        while let Some(block) = stores.pop() {
            for join in frontiers.get(block.index()) {
                let marks = &mut marks[join.index()];
                if marks.live_in == mark && std::mem::replace(&mut marks.has_phi, mark) != mark {
                    let ty = Some(variable.piece.mem.ty());
                    let phi =
                        function.add_inst(Inst { op: Op::Phi(Default::default()), ty, site: Site::PROLOGUE });
                    function[join].insts.insert(0, phi);
                    placement.phi_variables.push(index as u32);
                    stores.push(join);
                }
            }
        }
    }
    placement
}

/// For each variable, the blocks that store it and those that load it first.
fn events(function: &Function, layout: &Layout, variables: usize) -> Lists<Event> {
    let mut events = Lists::<Event>::new(variables);
    for &(block, access) in &layout.accesses {
        let is_store = function[access].ty.is_none();
        for variable in layout.variables_of(&function[access].op).unwrap_or_default() {
            let last = events.get(variable).next();
            if last.is_none_or(|last| last.block != block || is_store && !last.is_store) {
                events.push(variable, Event { block, is_store });
            }
        }
    }
    events
}

fn frontiers(function: &Function, graph: &Graph) -> Lists<BlockId> {
    let mut frontiers = Lists::new(function.blocks.len());
    for &join in graph.cfg.order() {
        let parent = graph.dominators.parent(join);
        for &source in graph.cfg.predecessors(join) {
            let mut runner = Some(source);
            while let Some(block) = runner
                && runner != parent
                && frontiers.get(block.index()).next() != Some(join)
            {
                frontiers.push(block.index(), join);
                runner = graph.dominators.parent(block);
            }
        }
    }
    frontiers
}
