//! Places phis: on the iterated dominance frontier of a variable's stores, wherever the variable is live.
//!
//! Liveness is found for one variable at a time, by walking back from its loads, so the work is the size of
//! the live ranges. A root at which a variable is live counts as storing it.
//!
//! That can be variables times blocks, and so can the phis. So the work is paid for: each variable has an
//! allowance, and draws on a common fund beyond it. One that cannot pay stays in the frame.

use smallvec::SmallVec;

use super::layout::{Layout, Variable};
use crate::ir::opt::support::{Graph, Lists};
use crate::ir::{BlockId, Cfg, Function, Inst, Op, Site, Value};

// Work is counted in the edges that a search follows.
const ALLOWANCE: usize = 64;
const ALLOWANCE_PER_EVENT: usize = 16;
const FUND: usize = 16384;
const FUND_PER_ACCESS: usize = 64;
const PHI_INPUT_COST: usize = 8;
const RELOAD_COST: usize = 32;

/// Where a variable's value is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Home {
    Values,
    /// Its loads go, and its stores stay.
    WrittenThrough,
    Frame,
}

pub struct Placement {
    /// The new phis are the values from this one on. They have no inputs yet.
    first_phi: usize,
    phi_variables: Vec<u32>,
    pub homes: Vec<Home>,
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
    let pinned = |variable: &Variable| function.slots[variable.slot.index()].pinned;
    let mut placement = Placement {
        first_phi: function.insts.len(),
        phi_variables: Vec::new(),
        homes: variables
            .iter()
            .map(|v| if pinned(v) { Home::WrittenThrough } else { Home::Values })
            .collect(),
        reloads: Lists::new(function.blocks.len()),
    };
    if graph.cfg.order().len() == 1 {
        return placement;
    }
    let events = events(function, layout, variables.len());
    let mut search = Search {
        frontiers: frontiers(function, graph),
        marks: vec![Marks::default(); function.blocks.len()],
        fund: FUND + FUND_PER_ACCESS * layout.accesses.len(),
        has_handlers: !function.handlers.is_empty(),
        cfg: &graph.cfg,
        live: Blocks::new(),
        stores: Blocks::new(),
        handlers: Blocks::new(),
        joins: Blocks::new(),
    };
    for (index, variable) in variables.iter().enumerate() {
        if search.run(index as u32 + 1, events.get(index)).is_none() {
            placement.homes[index] = Home::Frame;
            continue;
        }
        for handler in &search.handlers {
            placement.homes[index] = Home::WrittenThrough;
            placement.reloads.push(handler.index(), index as u32);
        }
        for &join in &search.joins {
            let (op, ty) = (Op::Phi(Default::default()), Some(variable.piece.mem.ty()));
            let phi = function.add_inst(Inst { op, ty, site: Site::PROLOGUE });
            function[join].insts.insert(0, phi);
            placement.phi_variables.push(index as u32);
        }
    }
    placement
}

type Blocks = SmallVec<[BlockId; 16]>;

/// Finds the `handlers` at which a variable is live, and the `joins` at which it needs a phi.
struct Search<'a> {
    cfg: &'a Cfg,
    frontiers: Lists<BlockId>,
    has_handlers: bool,
    marks: Vec<Marks>,
    fund: usize,
    live: Blocks,
    stores: Blocks,
    handlers: Blocks,
    joins: Blocks,
}

impl Search<'_> {
    /// Fails if the variable cannot pay.
    fn run(&mut self, mark: u32, events: impl Iterator<Item = Event>) -> Option<()> {
        for list in [&mut self.live, &mut self.stores, &mut self.handlers, &mut self.joins] {
            list.clear();
        }
        let mut credit = std::mem::take(&mut self.fund) + ALLOWANCE;
        for Event { block, is_store } in events {
            let marks = &mut self.marks[block.index()];
            *if is_store { &mut marks.stored } else { &mut marks.live_in } = mark;
            if is_store { &mut self.stores } else { &mut self.live }.push(block);
            credit += ALLOWANCE_PER_EVENT;
        }
        // Without handlers, a store in the entry dominates everything, and alone it needs no phi.
        if !self.live.is_empty() && (self.has_handlers || self.stores[..] != [BlockId::ENTRY]) {
            credit = self.find_live_blocks(mark, credit)?;
            credit = self.find_joins(mark, credit)?;
        }
        self.fund = credit;
        Some(())
    }

    /// Returns the credit that is left.
    fn find_live_blocks(&mut self, mark: u32, mut credit: usize) -> Option<usize> {
        while let Some(block) = self.live.pop() {
            let sources = self.cfg.predecessors(block);
            credit = credit.checked_sub(if sources.is_empty() { RELOAD_COST } else { sources.len() })?;
            if sources.is_empty() {
                self.stores.push(block);
                self.handlers.extend((block != BlockId::ENTRY).then_some(block));
            }
            for &source in sources {
                let marks = &mut self.marks[source.index()];
                if marks.stored != mark && std::mem::replace(&mut marks.live_in, mark) != mark {
                    self.live.push(source);
                }
            }
        }
        Some(credit)
    }

    /// Returns the credit that is left.
    fn find_joins(&mut self, mark: u32, mut credit: usize) -> Option<usize> {
        while let Some(block) = self.stores.pop() {
            for join in self.frontiers.get(block.index()) {
                let marks = &mut self.marks[join.index()];
                credit = credit.checked_sub(1)?;
                if marks.live_in == mark && std::mem::replace(&mut marks.has_phi, mark) != mark {
                    credit = credit.checked_sub(PHI_INPUT_COST * self.cfg.predecessors(join).len())?;
                    self.joins.push(join);
                    self.stores.push(join);
                }
            }
        }
        Some(credit)
    }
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
