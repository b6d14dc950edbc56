//! The optimiser: which passes run, and in what order.
//!
//! Each pass leaves a function that verifies, and takes time about linear in its size. None adds a poll, and
//! only [`polls`] removes one, so every cycle that came with a poll keeps one unless it has few trips.

mod duplicate;
mod escape;
mod facts;
mod finally;
mod hoist;
mod induction;
mod key;
mod memory;
mod narrow;
mod number;
mod origins;
mod peel;
mod polls;
mod promote;
mod rotate;
mod select;
mod strips;
mod support;
mod sweep;
#[cfg(test)]
mod tests;
mod thread;
mod tidy;
mod zeros;

use select::Choices;
use support::Graph;

use super::{Cfg, Function, verify};

/// How hard to optimise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    /// Only what the builder folds: the reference against which the passes are tested.
    None,
    Full,
}

/// How often the scalar passes may repeat because one gave another more to do.
const MAX_ROUNDS: usize = 6;

/// Optimises a function. Afterwards phis name only the predecessors that are reachable.
pub fn optimize(function: &mut Function, level: Level) {
    if level == Level::None {
        tidy::prune_phis(function, &Cfg::new(function));
        return check(function, "building");
    }
    let mut graph = Graph::new(tidy::run(function).cfg);
    check(function, "building");
    if finally::run(function, &graph) {
        graph = Graph::new(tidy::run(function).cfg);
        check(function, "copying finally bodies");
    }
    if rotate::run(function, &graph) {
        graph = Graph::new(tidy::run(function).cfg);
        check(function, "rotation");
    }
    let mut cfg = simplify(function, graph, true);
    if finally::drop_handlers(function) {
        let graph = Graph::new(tidy::run(function).cfg);
        cfg = simplify(function, graph, true);
    }
    if cfg.has_backward_edge() {
        cfg = optimize_loops(function, cfg);
    }
    if select::run(function, &cfg, Choices::All) {
        cfg = tidy::run(function).cfg;
        check(function, "selecting");
    }
    zeros::run(function, &cfg);
    polls::run(function, cfg);
    check(function, "removing zeros and polls");
}

/// Runs the scalar passes, and returns the graph that they leave.
fn simplify(function: &mut Function, mut graph: Graph, mut has_variables: bool) -> Cfg {
    let (mut round, mut exposed) = (1, 0);
    loop {
        if has_variables {
            exposed = promote::run(function, &graph);
        }
        check(function, "promotion");
        let numbered = number::run(function, &graph);
        let cfg = if numbered.cut_edges { Cfg::new(function) } else { graph.cfg };
        if numbered.cut_edges {
            tidy::prune_phis(function, &cfg);
        }
        check(function, "value numbering");
        sweep::run(function, &cfg);
        check(function, "sweeping");
        let may_repeat = round < MAX_ROUNDS;
        let freed = exposed > 0 && promote::count_exposed(function, &cfg) < exposed;
        let replaced = may_repeat && numbered.allocates && escape::run(function, &cfg);
        let selected = may_repeat && select::run(function, &cfg, Choices::Extremes);
        let threaded = may_repeat && !selected && thread::run(function, &cfg, &numbered.shortcuts);
        has_variables = may_repeat && freed || replaced || threaded;
        let tidied = tidy::run(function);
        check(function, "threading and tidying");
        if !(has_variables || selected || may_repeat && tidied.removed_phis) {
            if tidied.removed_branches {
                sweep::run(function, &tidied.cfg);
            }
            return tidied.cfg;
        }
        graph = Graph::new(tidied.cfg);
        round += 1;
    }
}

fn optimize_loops(function: &mut Function, cfg: Cfg) -> Cfg {
    let (mut graph, mut moved) = hoist::run(function, Graph::new(cfg));
    check(function, "hoisting");
    if peel::run(function, &graph) {
        check(function, "peeling");
        let cfg = simplify(function, Graph::new(Cfg::new(function)), true);
        (graph, moved) = hoist::run(function, Graph::new(cfg));
        check(function, "hoisting");
    }
    // Only now is each loop's limit one value, as the removal of bounds checks needs.
    if moved || induction::has_uses(function, &graph) {
        simplify(function, graph, false)
    } else {
        tidy::run(function).cfg
    }
}

fn check(function: &Function, pass: &str) {
    debug_assert_eq!(verify(function), Ok(()), "after {pass}:\n{function}");
}
