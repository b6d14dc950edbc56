//! Jump threading: an edge that decides a branch on a phi just ahead goes straight to where that leads.
//!
//! This undoes the joins that inlined predicates and type tests leave. No shortcut passes the head of a
//! cycle, so none gives a loop a second way in.

use smallvec::SmallVec;

use super::duplicate;
use super::support::redirect;
use crate::ir::fold::Range;
use crate::ir::{BlockId, Cfg, Cond, Conversion, Function, Op, Terminator, Value};

const MAX_PATH: usize = 3;
/// The most instructions that one shortcut may copy.
const MAX_COST: usize = 6;
/// A join with more predecessors is not worth searching its phis for each.
const MAX_PREDECESSORS: usize = 32;

/// Blocks that jump each to the next, of which the last ends in a branch.
pub type Path = SmallVec<[BlockId; MAX_PATH]>;

/// A branch that tests `input cond constant` when it is reached by a certain edge.
pub struct BranchAhead {
    pub path: Path,
    pub cond: Cond,
    pub input: Value,
    pub constant: Value,
}

/// An edge that should get its own copy of the path that it leads to.
pub struct Shortcut {
    pub from: BlockId,
    pub path: Path,
    /// Whether the branch is taken, if that is known.
    pub outcome: Option<bool>,
}

/// Finds a branch on a phi to which the edge from `from` to `to` gives its input.
pub fn branch_ahead(function: &Function, cfg: &Cfg, from: BlockId, to: BlockId) -> Option<BranchAhead> {
    if cfg.predecessors(to).len() < 2 || function.phis(to).is_empty() {
        return None;
    }
    let mut path = Path::new();
    let mut block = to;
    let (cond, tested, constant) = loop {
        let sources = cfg.predecessors(block);
        let heads_cycle = cfg.position(*sources.last()?) >= cfg.position(block);
        if heads_cycle || sources.len() > MAX_PREDECESSORS || path.len() == MAX_PATH {
            return None;
        }
        path.push(block);
        match function[block].terminator {
            Terminator::Jump(next) => block = next,
            Terminator::Branch { cond, left, right, .. } => {
                break function.plain_comparison(cond, left, right);
            }
            _ => return None,
        }
    };
    function.as_literal(constant)?;
    // A predicate's result is narrowed to a `bool`, which changes no comparison's outcome.
    let (mut input, kept) = match function[tested].op {
        Op::Convert(Conversion::Narrow(mem), wide) => (wide, Some(Range::of_mem(mem))),
        _ => (tested, None),
    };
    for (index, &block) in path.iter().enumerate().rev() {
        if function.phis(block).contains(&input) {
            input = function.phi_input(input, index.checked_sub(1).map_or(from, |before| path[before]))?;
            if index == 0 {
                let is_unchanged = kept.is_none_or(|kept| function.range(input).is_within(kept));
                return is_unchanged.then_some(BranchAhead { path, cond, input, constant });
            }
        }
    }
    None
}

/// Returns whether it took any shortcut. If so, the function needs promotion again.
pub fn run(function: &mut Function, cfg: &Cfg, shortcuts: &[Shortcut]) -> bool {
    // Numbering went on after it found these, and may have decided their branches or cut them off.
    let chosen: Vec<_> = shortcuts
        .iter()
        .filter(|shortcut| cfg.is_reachable(shortcut.from) && cfg.predecessors(shortcut.path[0]).len() > 1)
        .filter(|shortcut| duplicate::cost(function, &shortcut.path) <= MAX_COST)
        .filter_map(|shortcut| match function[*shortcut.path.last()?].terminator {
            Terminator::Branch { .. } => Some(shortcut),
            _ => None,
        })
        .collect();
    if chosen.is_empty() {
        return false;
    }
    let blocks: Vec<_> = chosen.iter().flat_map(|shortcut| shortcut.path.iter().copied()).collect();
    duplicate::isolate(function, cfg, &blocks);
    for shortcut in chosen {
        let copy = duplicate::copy(function, &shortcut.path);
        if let (Terminator::Branch { then, otherwise, .. }, Some(taken)) =
            (&function[copy].terminator, shortcut.outcome)
        {
            function[copy].terminator = Terminator::Jump(if taken { *then } else { *otherwise });
        }
        function[copy].cold |= function[shortcut.from].cold;
        redirect(function, shortcut.from, shortcut.path[0], copy);
    }
    true
}
