//! Loop counters, and the facts that hold of them on every trip. These are what removes bounds checks.

use super::facts::Facts;
use super::support::{Graph, edge_condition, successors};
use crate::ir::fold::Range;
use crate::ir::{BinaryOp, BlockId, Cond, Function, Op, Value};

/// A phi that changes by a constant on each trip round a loop with one latch.
pub struct Counter {
    pub phi: Value,
    /// Its value for the next trip.
    pub next: Value,
    pub step: i64,
}

impl Counter {
    pub fn new(function: &Function, phi: Value, latch: BlockId) -> Option<Self> {
        let next = function.phi_input(phi, latch)?;
        let (base, step) = function.with_constant(BinaryOp::Add, next)?;
        (base == phi).then_some(Self { phi, next, step })
    }
}

/// A comparison as a condition on `subject` and the value that it is compared with.
pub fn about(subject: Value, (cond, left, right): (Cond, Value, Value)) -> Option<(Cond, Value)> {
    if left == subject { Some((cond, right)) } else { (right == subject).then_some((cond.swapped(), left)) }
}

/// The comparison that holds when a block, which may leave the loop with this index, stays in it.
pub fn staying_condition(
    function: &Function,
    graph: &Graph,
    index: usize,
    block: BlockId,
) -> Option<(Cond, Value, Value)> {
    let &[a, b] = successors(function, block).as_slice() else { return None };
    match (graph.loops.contains(index, a), graph.loops.contains(index, b)) {
        (true, false) => edge_condition(function, block, a),
        (false, true) => edge_condition(function, block, b),
        _ => None,
    }
}

/// The two ways into a loop's header.
#[derive(Clone, Copy)]
pub struct Edges {
    pub entry: BlockId,
    pub latch: BlockId,
}

/// Adds what holds of a header's phi on every trip, to the facts that hold on entry. `invariant` gives the
/// current name of a value that is defined before the loop.
pub fn assume(
    facts: &mut Facts,
    function: &Function,
    graph: &Graph,
    (header, edges): (BlockId, Edges),
    phi: Value,
    invariant: impl Fn(Value) -> Option<Value>,
) -> Option<()> {
    let next = function.phi_input(phi, edges.latch)?;
    let (start, ty) = (invariant(function.phi_input(phi, edges.entry)?)?, function[phi].ty?);
    // What both edges into the header say of their input is true of the phi.
    if let Some((cond, limit)) =
        edge_condition(function, edges.latch, header).and_then(|test| about(next, test))
        && let Some(limit) = invariant(limit)
        && facts.decide(function, cond, start, limit) == Some(true)
    {
        facts.assume(function, cond, phi, limit);
    }
    let step = Counter::new(function, phi, edges.latch)?.step;
    let mut stepping = facts.range(function, phi);
    let test = staying_condition(function, graph, graph.loops.innermost(header)?, header);
    if let Some((cond, limit)) = test.and_then(|test| about(phi, test)) {
        let limit =
            function.as_literal(limit).map_or(Range::of_type(ty), |limit| Range::between(limit, limit));
        stepping = stepping.given(cond, limit);
    }
    // A counter that never wraps round stays on one side of its start.
    stepping.plus(step, ty)?;
    facts.assume(function, if step > 0 { Cond::Ge } else { Cond::Le }, phi, start);
    Some(())
}

/// Whether a loop has a check or a division, which facts about its counter may simplify.
pub fn has_uses(function: &Function, graph: &Graph) -> bool {
    let blocks = graph.cfg.order().iter().filter(|&&block| graph.loops.depth(block) > 0);
    blocks.flat_map(|&block| &function[block].insts).any(|&value| match function[value].op {
        Op::Check(cond, ..) => cond != Cond::Eq,
        Op::Binary(op, ..) => op.is_division(),
        _ => false,
    })
}
