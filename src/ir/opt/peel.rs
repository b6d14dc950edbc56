//! Peels the first trip off small inner loops that repeat an invariant check, load or class initialisation.
//!
//! Those could not be hoisted, since they may throw or rely on something before them. After peeling, their
//! copies dominate the loop, and value numbering removes the originals.

use super::duplicate;
use super::memory::Regions;
use super::support::{Graph, homes, redirect};
use crate::ir::{BlockId, Function, Op};

const MAX_COST: usize = 96;
/// The most that peeling may add to one function.
const BUDGET: usize = 512;
/// What a slow operation is worth, in checks. A loop that makes calls is peeled only for this much.
const SLOW: usize = 4;

/// Returns whether it peeled any loop. If so, the function needs promotion again.
pub fn run(function: &mut Function, graph: &Graph) -> bool {
    let (homes, writes) = (homes(function, &graph.cfg), Regions::written_by_loops(function, graph));
    let mut budget = BUDGET;
    let mut bodies = Vec::new();
    for (index, (body, is_leaf)) in graph.bodies().into_iter().zip(graph.leaves()).enumerate() {
        let cost = duplicate::cost(function, &body) + body.len();
        if is_leaf
            && !function.is_brief_loop(&body)
            && cost <= MAX_COST.min(budget)
            && is_worthwhile(function, graph, &body, &homes, writes[index])
        {
            budget -= cost;
            bodies.push(body);
        }
    }
    if bodies.is_empty() {
        return false;
    }
    duplicate::isolate(function, &graph.cfg, &bodies.iter().flatten().copied().collect::<Vec<_>>());
    for body in bodies {
        let copies = duplicate::region(function, &body);
        for preheader in graph.entries(body[0]) {
            redirect(function, preheader, body[0], copies[0]);
        }
    }
    true
}

fn is_worthwhile(
    function: &Function,
    graph: &Graph,
    body: &[BlockId],
    homes: &[BlockId],
    written: Regions,
) -> bool {
    let (header, last) = (body[0], graph.last_common_block(body[0]));
    let (mut gain, mut calls) = (0, false);
    for &block in body.iter().filter(|&&block| graph.dominators.dominates(block, last)) {
        for &value in &function[block].insts {
            let op = &function[value].op;
            let mut invariant = true;
            op.visit_values(|operand| {
                invariant &= !graph.dominators.dominates(header, homes[operand.index()])
            });
            calls |= matches!(op, Op::Call(_));
            gain += match op {
                _ if !invariant => 0,
                Op::Lookup(_) | Op::InitClass(_) | Op::Dispatch { .. } | Op::IsSubtype { .. } => SLOW,
                Op::Load(mem, address, alias) => {
                    usize::from(!Regions::of(address, mem.size(), *alias).overlaps(written))
                }
                Op::Check(..) => 1,
                _ => 0,
            };
        }
    }
    !function[header].cold && gain >= if calls { SLOW } else { 1 }
}
