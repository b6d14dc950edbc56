//! Loop rotation: a loop that tests at the top gets a copy of the test in front, and then tests at the
//! bottom.
//!
//! A trip then takes one branch, and the body is sure to run once the loop is entered, so checks can leave
//! it. This runs before promotion, while a test has next to no values in common with other blocks.

use super::duplicate;
use super::induction::staying_condition;
use super::support::{Graph, redirect};
use crate::ir::{BlockId, Function, Op};

/// The largest test that is copied. Much of it is loads and stores of slots, which will go.
const MAX_COST: usize = 32;

/// Returns whether it rotated any loop.
pub fn run(function: &mut Function, graph: &Graph) -> bool {
    let mut headers = Vec::new();
    for (index, found) in graph.loops.all().iter().enumerate() {
        let exits = |block| staying_condition(function, graph, index, block).is_some();
        if exits(found.header)
            && !graph
                .latches(found.header)
                .all(|latch| latch == found.header || exits(latch) && polls(function, latch))
            && duplicate::cost(function, &[found.header]) <= MAX_COST
        {
            headers.push(found.header);
        }
    }
    if headers.is_empty() {
        return false;
    }
    duplicate::isolate(function, &graph.cfg, &headers);
    // Later loops go first, so that the copy of an earlier header that leads to one has the new edge.
    for &header in &headers {
        let guard = duplicate::copy(function, &[header]);
        for entry in graph.entries(header) {
            redirect(function, entry, header, guard);
        }
    }
    true
}

/// Whether a block ends in a backward branch of the source, which marks the loop's own test. A latch that can
/// leave without one only ends in a `break`.
fn polls(function: &Function, block: BlockId) -> bool {
    function[block].insts.iter().any(|&value| function[value].op == Op::Poll)
}
