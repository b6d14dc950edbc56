//! Gives the exceptional path its own copy of a `finally` body, or drops that path.
//!
//! Such a body is entered with a number in a slot, and ends in a switch on it. While the paths share it, a
//! handler seems to reach all the code after it, which keeps that code's variables in the frame and spoils
//! any loop around it. Once they are apart, promotion decides the switches.

use hashbrown::HashSet;

use super::duplicate;
use super::support::{Graph, redirect};
use crate::ir::{Address, BlockId, Function, Op, Terminator};

/// The largest body that is copied, before promotion has shrunk it.
const MAX_COST: usize = 256;

/// Returns whether it copied any body.
pub fn run(function: &mut Function, graph: &Graph) -> bool {
    let Some(first) = function.handlers.first() else { return false };
    let normal_blocks = graph.cfg.position(first.block);
    let throwers = |head| {
        let sources = graph.cfg.predecessors(head);
        &sources[sources.partition_point(|&from| graph.cfg.position(from) < normal_blocks)..]
    };
    // A block that both the entry and a handler lead to is the top of a dominator tree.
    let trees = graph.dominators.preorder().chunk_by(|_, &next| graph.dominators.parent(next).is_some());
    let shared = trees.filter(|tree| graph.cfg.position(tree[0]) < normal_blocks);
    let bodies: Vec<_> =
        shared.filter_map(|tree| body(function, graph, tree, *throwers(tree[0]).first()?)).collect();
    if bodies.is_empty() {
        return false;
    }
    duplicate::isolate(function, &graph.cfg, &bodies.concat());
    for body in bodies {
        let copies = duplicate::region(function, &body);
        for &copy in &copies {
            function[copy].cold = true;
        }
        for &from in throwers(body[0]) {
            redirect(function, from, body[0], copies[0]);
        }
    }
    true
}

/// The blocks from the top of a tree to the switches on a number that `thrower` stores.
fn body(function: &Function, graph: &Graph, tree: &[BlockId], thrower: BlockId) -> Option<Vec<BlockId>> {
    let is_end = |&block: &BlockId| {
        matches!(function[block].terminator, Terminator::Switch { index, .. }
            if matches!(function[index].op, Op::Load(_, from, _) if stores_constant(function, thrower, from)))
    };
    let mut pending: Vec<_> = tree.iter().copied().filter(is_end).collect();
    let mut body = vec![pending.first().and(Some(tree[0]))?];
    let mut seen = HashSet::<BlockId>::from_iter([tree[0]]);
    while let Some(block) = pending.pop() {
        if seen.insert(block) {
            body.push(block);
            pending.extend(graph.cfg.predecessors(block));
        }
    }
    (duplicate::cost(function, &body) + body.len() <= MAX_COST).then_some(body)
}

fn stores_constant(function: &Function, block: BlockId, address: Address) -> bool {
    function[block].insts.iter().any(|&value| {
        let Op::Store(_, to, stored, _) = function[value].op else { return false };
        to == address && function.as_const(stored).is_some()
    })
}

/// Drops all the handlers if nothing can throw on the way to them. Returns whether it has.
pub fn drop_handlers(function: &mut Function) -> bool {
    if function.handlers.is_empty() {
        return false;
    }
    let can_throw = |&block: &BlockId| {
        let block = &function[block];
        matches!(block.terminator, Terminator::TailCall(..))
            || block.insts.iter().any(|&it| function[it].op.can_throw())
    };
    let mut reached = vec![false; function.blocks.len()];
    let mut pending = vec![BlockId::ENTRY];
    while let Some(block) = pending.pop() {
        if can_throw(&block) {
            return false;
        }
        function[block].terminator.visit_successors(|&next| {
            if !std::mem::replace(&mut reached[next.index()], true) {
                pending.push(next);
            }
        });
    }
    function.handlers.clear();
    true
}
