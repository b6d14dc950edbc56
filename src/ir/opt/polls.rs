//! Removes the polls that no cycle needs.
//!
//! A loop needs only one, if every trip passes it, and a short counted loop needs none. A call does not stand
//! in for a poll, because a leaf makes none. Polls stay wherever a cycle may run that is not a natural loop.

use super::duplicate;
use super::induction::{Counter, about, staying_condition};
use super::support::Graph;
use crate::ir::{BlockId, Cfg, Cond, Function, Op, Ty, Value};

/// The largest body that may run up to 2^32 times without a poll.
const MAX_COST: usize = 48;

pub fn run(function: &mut Function, cfg: Cfg) {
    if function.handlers.is_empty() && !cfg.has_backward_edge() {
        return cfg.order().iter().for_each(|&block| remove(function, block, None));
    }
    let graph = Graph::new(cfg);
    let tangled = tangled_blocks(function, &graph);
    for &block in graph.cfg.order() {
        if !tangled[block.index()] && graph.loops.depth(block) == 0 {
            remove(function, block, None);
        }
    }
    // An outer loop without a poll of its own on every trip may rely on any that is inside it.
    let (bodies, leaves) = (graph.bodies(), graph.leaves());
    let mut settled = vec![false; bodies.len()];
    for (index, body) in bodies.iter().enumerate().rev() {
        if tangled[body[0].index()] || graph.loops.all()[index].parent.is_some_and(|parent| !settled[parent])
        {
            continue;
        }
        let last = graph.last_common_block(body[0]);
        let passed = body.iter().filter(|&&block| graph.dominators.dominates(block, last));
        let mut insts = passed.flat_map(|&block| &function[block].insts).copied();
        let Some(poll) = insts.rfind(|&value| function[value].op == Op::Poll) else { continue };
        settled[index] = true;
        let kept = (!(leaves[index] && ends_soon(function, &graph, index, body))).then_some(poll);
        body.iter().for_each(|&block| remove(function, block, kept));
    }
}

/// The blocks after a handler, which can close a cycle that the graph does not show, or after a backward edge
/// that does not close a natural loop.
fn tangled_blocks(function: &Function, graph: &Graph) -> Vec<bool> {
    let cfg = &graph.cfg;
    let is_tangle =
        |&block: &BlockId| graph.entries(block).any(|from| cfg.position(from) > cfg.position(block));
    let mut pending: Vec<_> =
        cfg.order().iter().copied().filter(is_tangle).chain(function.roots().skip(1)).collect();
    let mut tangled = vec![false; function.blocks.len()];
    while let Some(block) = pending.pop() {
        if !std::mem::replace(&mut tangled[block.index()], true) {
            function[block].terminator.visit_successors(|&target| pending.push(target));
        }
    }
    tangled
}

fn remove(function: &mut Function, block: BlockId, kept: Option<Value>) {
    let Function { blocks, insts, .. } = function;
    blocks[block.index()]
        .insts
        .retain(|&value| !matches!(insts[value.index()].op, Op::Poll) || Some(value) == kept);
}

/// Whether an inner loop is a small straight line without calls, which a 32-bit counter is sure to end.
fn ends_soon(function: &Function, graph: &Graph, index: usize, body: &[BlockId]) -> bool {
    let (header, latch) = (body[0], body[body.len() - 1]);
    let insts = || body.iter().flat_map(|&block| &function[block].insts);
    let is_slow = |op: &Op| {
        matches!(
            op,
            Op::Call(_) | Op::NewArray { .. } | Op::Copy { size: 256.., .. } | Op::Zero { size: 256.., .. }
        )
    };
    if duplicate::cost(function, body) > MAX_COST
        || !graph.latches(header).eq([latch])
        || !body.iter().all(|&block| graph.dominators.dominates(block, latch))
        || insts().any(|&value| is_slow(&function[value].op))
    {
        return false;
    }
    let narrow = function.phis(header).iter().filter(|&&phi| function[phi].ty == Some(Ty::I32));
    narrow.filter_map(|&phi| Counter::new(function, phi, latch)).any(|counter| {
        let tests = body.iter().filter_map(|&block| staying_condition(function, graph, index, block));
        let mut limits = tests.filter_map(|test| about(counter.next, test).or(about(counter.phi, test)));
        // An odd step takes the counter through every value, so it is enough that one fails the test.
        counter.step % 2 != 0
            && limits.any(|(cond, limit)| {
                insts().all(|&value| value != limit) && can_fail(cond, function.as_const(limit))
            })
    })
}

/// Whether some `I32` fails a comparison with a limit, which may be unknown.
fn can_fail(cond: Cond, limit: Option<i64>) -> bool {
    let is_not = |extreme: i32| limit.is_some_and(|limit| limit != i64::from(extreme));
    match cond {
        Cond::Le => is_not(i32::MAX),
        Cond::Ge => is_not(i32::MIN),
        Cond::LeU => is_not(-1),
        Cond::GeU => is_not(0),
        _ => true,
    }
}
