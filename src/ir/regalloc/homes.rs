//! When each spilled word is live, for the collector.

use std::ops::Range;

use super::scan::Scan;
use crate::ir::{BlockId, Ty, Value};

/// Each spilled word with a range of [positions](crate::ir::lower::Order::position) across which it is live. A value
/// may have several.
pub fn lives(scan: &Scan<'_>, spilled: &[Value]) -> Vec<(Value, Range<u32>)> {
    let (order, liveness) = (scan.order, scan.liveness);
    let mut lives = Vec::new();
    let mut is_live_in_other_blocks = false;
    for &value in spilled.iter().filter(|&&value| scan.ty(value) == Ty::WORD) {
        let life = &liveness.lives[value.index()];
        let steps = scan.program.blocks[life.block.index()];
        let start = match life.born == steps.start {
            true => order[life.block].first,
            false => position(scan, life.block, life.born - 1) + 1,
        };
        is_live_in_other_blocks |= life.hull.start < steps.start || life.hull.end >= steps.end;
        lives
            .push((value, if life.is_exiled { 0..u32::MAX } else { start..end_in(scan, life.block, value) }));
    }
    if !is_live_in_other_blocks {
        return lives;
    }
    // The index of the latest range of each value, which the next block often continues.
    let mut latest = vec![None; scan.values.len()];
    for (index, (value, _)) in lives.iter().enumerate() {
        latest[value.index()] = Some(index);
    }
    for &block in order.cfg.order() {
        for &value in &liveness.live_in[block.index()] {
            let Some(index) = &mut latest[value.index()] else { continue };
            let range = order[block].first..end_in(scan, block, value);
            if lives[*index].1.end == range.start {
                lives[*index].1.end = range.end;
            } else {
                *index = lives.len();
                lives.push((value, range));
            }
        }
    }
    lives
}

fn position(scan: &Scan<'_>, block: BlockId, step: u32) -> u32 {
    scan.program.steps[step as usize].inst.map_or(scan.order[block].last, |inst| scan.order.position(inst))
}

/// The position of the value's last use in a block where it is live, or the one after the block if it outlives that.
fn end_in(scan: &Scan<'_>, block: BlockId, value: Value) -> u32 {
    let mut is_live_out = false;
    scan.function[block]
        .terminator
        .visit_successors(|&next| is_live_out |= scan.liveness.is_live_in(next, value));
    if is_live_out {
        return scan.order[block].last + 1;
    }
    let steps = scan.program.blocks[block.index()];
    let uses = scan.liveness.uses_from(value, steps.start);
    let last = uses[..uses.partition_point(|site| site.step < steps.end)].last();
    last.map_or(scan.order[block].first, |site| position(scan, block, site.step))
}
