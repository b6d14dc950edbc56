//! How often quick code has run each block of a body, and what optimised code makes of that.
//!
//! The counts are those of a method's first calls, in all its instantiations. They decide only where code goes and what
//! is inlined. A loop is never taken for unlikely, since a later call may spend all its time there.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use crate::jit::import::body::flow::Flow;
use crate::loader::MethodDef;

/// A branch must have gone the other way this often, for one way to be unlikely.
const EVIDENCE: u32 = 100;

/// Where quick code counts each block. A body with one block needs no counters.
pub fn counters(def: &'static MethodDef, flow: &Flow) -> &'static [AtomicU32] {
    if flow.blocks.len() == 1 {
        return &[];
    }
    def.block_counts
        .get_or_init(|| def.arena().alloc(flow.blocks.iter().map(|_| AtomicU32::new(0)).collect()))
}

/// The counters, as they stood when the body was taken up.
pub struct Counts {
    runs: Vec<u32>,
    /// For each block that has not run, whether it leads to a loop that has not either.
    hides_loop: Vec<bool>,
    /// For the head of a loop, the runs of the blocks that lead back to it.
    returns: Vec<u32>,
}

impl Counts {
    /// `None` if quick code has not run the body.
    pub fn of(def: &MethodDef, flow: &Flow) -> Option<Self> {
        if flow.blocks.len() == 1 {
            return Some(Self { runs: vec![1], hides_loop: vec![false], returns: vec![0] });
        }
        let runs: Vec<_> = def.block_counts.get()?.iter().map(|count| count.load(Relaxed)).collect();
        if runs.len() != flow.blocks.len() || runs[0] == 0 {
            return None;
        }
        let mut hides_loop = vec![false; runs.len()];
        for &index in flow.order.iter().rev().filter(|&&index| runs[index] == 0) {
            let block = &flow.blocks[index];
            hides_loop[index] = block.is_loop_header || block.successors.iter().any(|&next| hides_loop[next]);
        }
        let (mut returns, mut is_passed) = (vec![0u32; runs.len()], vec![false; runs.len()]);
        for &index in &flow.order {
            is_passed[index] = true;
            for &head in flow.blocks[index].successors.iter().filter(|&&next| is_passed[next]) {
                returns[head] = returns[head].saturating_add(runs[index].max(1));
            }
        }
        Some(Self { runs, hides_loop, returns })
    }

    /// Whether a block starts a loop that is entered anew for a third of its trips or more.
    pub fn heads_brief_loop(&self, block: usize) -> bool {
        self.runs[block] >= EVIDENCE && (1..=self.runs[block] / 3 * 2).contains(&self.returns[block])
    }

    /// How often a block runs in one call.
    pub fn frequency(&self, block: usize) -> f32 {
        self.runs[block] as f32 / self.runs[0] as f32
    }

    /// Whether the branch at the end of block `from` has never gone to block `to`.
    pub fn is_unlikely(&self, flow: &Flow, from: usize, to: usize) -> bool {
        let is_only_way = |&&next: &&usize| next != to && flow.blocks[next].predecessors == 1;
        let elsewhere = flow.blocks[from].successors.iter().filter(is_only_way).map(|&next| self.runs[next]);
        let is_unseen = self.runs[to] == 0 || elsewhere.fold(0, u32::saturating_add) >= self.runs[from];
        self.runs[from] >= EVIDENCE && is_unseen && !self.hides_loop[to] && !flow.blocks[to].is_loop_header
    }
}
