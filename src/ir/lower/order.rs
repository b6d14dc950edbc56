//! The order in which blocks get their registers and, but for loop rotation, their code.
//!
//! Hot blocks come first, with each loop in one piece, and cold blocks last. Every block comes after its
//! dominators, and every block but a root after at least one of its predecessors.

use std::ops::{Index, Range};

use crate::ir::{BlockId, Cfg, Dominators, Function, Loops, Terminator, Value};

/// The reachable blocks in order.
pub struct Order {
    pub cfg: Cfg,
    pub blocks: Vec<BlockId>,
    places: Vec<Place>,
    positions: Vec<u32>,
}

/// Where a block stands.
#[derive(Clone, Copy, Default)]
pub struct Place {
    /// The index in [`Order::blocks`].
    pub rank: u32,
    pub cold: bool,
    /// The header of the innermost loop around a hot block. A header is inside its own loop.
    pub header: Option<BlockId>,
    /// For a header, the number of hot blocks in its loop.
    loop_size: u32,
    depth: u32,
    /// The [positions](Order::position) of its first instruction and of its terminator.
    pub first: u32,
    pub last: u32,
}

impl Place {
    /// A guess at how often the block runs, compared with others.
    pub fn weight(&self) -> u64 {
        if self.cold { 1 } else { 16 << (3 * self.depth.min(8)) }
    }

    /// The ranks of the loop that this block heads. It is empty if there is none.
    pub fn loop_ranks(&self) -> Range<usize> {
        self.rank as usize..(self.rank + self.loop_size) as usize
    }
}

impl Index<BlockId> for Order {
    type Output = Place;
    fn index(&self, block: BlockId) -> &Place {
        &self.places[block.index()]
    }
}

impl Order {
    pub fn new(function: &Function) -> Self {
        let cfg = Cfg::new(function);
        let mut places = vec![Place::default(); function.blocks.len()];
        find_cold(function, &cfg, &mut places);
        let loops = cfg.has_backward_edge().then(|| Loops::new(&cfg, &Dominators::new(&cfg)));
        rank(&cfg, loops.as_ref(), &mut places);
        let mut blocks = cfg.order().to_vec();
        let (mut positions, mut next) = (vec![0; function.insts.len()], 0);
        for &block in cfg.order() {
            let place = &mut places[block.index()];
            blocks[place.rank as usize] = block;
            (place.first, place.last) = (next, next + function[block].insts.len() as u32);
            function[block].insts.iter().zip(next..).for_each(|(inst, at)| positions[inst.index()] = at);
            next = place.last + 1;
        }
        Self { cfg, blocks, places, positions }
    }

    /// The number of an instruction, if all of them and the terminators are counted in reverse post-order.
    pub fn position(&self, inst: Value) -> u32 {
        self.positions[inst.index()]
    }

    /// The order of the code. A loop that tests at its top has the test moved to its bottom, which saves a
    /// jump each time round. Each loop keeps its range of ranks.
    pub fn rotated(&self, function: &Function) -> Vec<BlockId> {
        let mut blocks = self.blocks.clone();
        for &header in self.blocks.iter().rev() {
            let ranks = self[header].loop_ranks();
            let leaves = |target: BlockId| !ranks.contains(&(self[target].rank as usize));
            if ranks.len() > 1
                && let Terminator::Branch { then, otherwise, .. } = function[header].terminator
                && (leaves(then) || leaves(otherwise))
                && function[blocks[ranks.end - 1]].terminator == Terminator::Jump(header)
            {
                blocks[ranks].rotate_left(1);
            }
        }
        blocks
    }
}

/// A block is cold if it says so, if it leads only to cold blocks, or if only cold blocks and unlikely branches lead to it.
fn find_cold(function: &Function, cfg: &Cfg, places: &mut [Place]) {
    for &block in cfg.order()[1..].iter().rev() {
        let terminator = &function[block].terminator;
        let mut doomed = !matches!(terminator, Terminator::Return(_) | Terminator::TailCall(..));
        terminator.visit_successors(|target| doomed &= places[target.index()].cold);
        places[block.index()].cold = doomed || function[block].cold;
    }
    for &block in &cfg.order()[1..] {
        let mut earlier =
            cfg.predecessors(block).iter().filter(|&&from| cfg.position(from) < cfg.position(block));
        let is_unlikely = |from: BlockId| {
            function[block].unlikely && !matches!(function[from].terminator, Terminator::Jump(_))
        };
        places[block.index()].cold |= earlier.all(|&from| places[from.index()].cold || is_unlikely(from));
    }
}

/// Each loop takes a range of ranks when its header is met, and hands them out in reverse post-order.
fn rank(cfg: &Cfg, loops: Option<&Loops>, places: &mut [Place]) {
    let all = loops.map_or(&[][..], Loops::all);
    // The function itself counts as one more loop, around all the others.
    let innermost = |block| loops.and_then(|loops| loops.innermost(block)).unwrap_or(all.len());
    let mut sizes = vec![0; all.len() + 1];
    for &block in cfg.order() {
        sizes[innermost(block)] += u32::from(!places[block.index()].cold);
    }
    for (index, inner) in all.iter().enumerate() {
        sizes[inner.parent.unwrap_or(all.len())] += sizes[index];
    }
    let mut next_cold = sizes[all.len()];
    let mut next = vec![0; sizes.len()];
    let take = |next: &mut u32, count| std::mem::replace(next, *next + count);
    for &block in cfg.order() {
        let place = &mut places[block.index()];
        if place.cold {
            place.rank = take(&mut next_cold, 1);
            continue;
        }
        let index = innermost(block);
        if let Some(around) = all.get(index) {
            (place.header, place.depth) = (Some(around.header), around.depth);
            if around.header == block {
                place.loop_size = sizes[index];
                next[index] = take(&mut next[around.parent.unwrap_or(all.len())], sizes[index]);
            }
        }
        place.rank = take(&mut next[index], 1);
    }
}
