//! Removes the polls that no cycle needs.
//!
//! A loop needs only one, if every trip passes it, and a small counted loop only one for each of its
//! [strips](super::strips). A call does not stand in for a poll, because a leaf makes none. Polls stay wherever a
//! cycle may run that is not a natural loop.

use super::strips::CountedLoop;
use super::support::Graph;
use crate::ir::{BlockId, Cfg, Function, Op, Value};

pub fn run(function: &mut Function, cfg: Cfg) {
    if function.handlers.is_empty() && !cfg.has_backward_edge() {
        for &block in cfg.order() {
            remove(function, block, None);
        }
        return;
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
    let mut long_loops = Vec::new();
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
        let counted = if leaves[index] { CountedLoop::new(function, &graph, index, body) } else { None };
        let counted =
            counted.filter(|counted| counted.fits_one_strip(function) || !function.is_brief_loop(body));
        let kept = if counted.is_some() { None } else { Some(poll) };
        for &block in body {
            remove(function, block, kept);
        }
        if let Some(counted) = counted.filter(|counted| !counted.fits_one_strip(function)) {
            long_loops.push((counted, poll));
        }
    }
    for (counted, poll) in long_loops {
        counted.cut_into_strips(function, poll);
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
