//! The control-flow graph: block order, predecessors, dominators and natural loops.
//!
//! Each is a snapshot, valid until an edge changes. The roots are the entry and the handlers. A block that
//! no root reaches is in no order, is nobody's predecessor, dominates nothing and is in no loop.

use super::{BlockId, Function, Terminator};

const NONE: u32 = u32::MAX;

/// The reachable blocks and their predecessors.
pub struct Cfg {
    order: Vec<BlockId>,
    position: Vec<u32>,
    /// Where each block's part of `predecessors` starts, and then where the last one ends.
    starts: Vec<u32>,
    predecessors: Vec<BlockId>,
}

impl Cfg {
    pub fn new(function: &Function) -> Self {
        let count = function.blocks.len();
        let order = reverse_post_order(function);
        let mut position = vec![NONE; count];
        let mut starts = vec![0; count + 1];
        let mut edges = Vec::with_capacity(2 * order.len());
        // Until the edges are listed, `position` holds the last block seen to lead to each one.
        for &block in &order {
            function[block].terminator.visit_successors(|&target| {
                if std::mem::replace(&mut position[target.index()], block.0) != block.0 {
                    starts[target.index()] += 1;
                    edges.push((block, target));
                }
            });
        }
        for (index, block) in order.iter().enumerate() {
            position[block.index()] = index as u32;
        }
        for index in 1..starts.len() {
            starts[index] += starts[index - 1];
        }
        let mut predecessors = vec![BlockId::ENTRY; edges.len()];
        for &(block, target) in edges.iter().rev() {
            starts[target.index()] -= 1;
            predecessors[starts[target.index()] as usize] = block;
        }
        Self { order, position, starts, predecessors }
    }

    /// The blocks that the entry reaches in reverse post-order, then likewise what each handler adds. A block
    /// comes after its dominators. An edge goes backwards only to close a cycle or to leave a handler.
    pub fn order(&self) -> &[BlockId] {
        &self.order
    }

    /// Where a reachable block is in [`order`](Self::order).
    pub fn position(&self, block: BlockId) -> usize {
        self.position[block.index()] as usize
    }

    pub fn is_reachable(&self, block: BlockId) -> bool {
        self.position[block.index()] != NONE
    }

    /// Each reachable predecessor once, in the order of [`order`](Self::order).
    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        &self.predecessors[self.starts[block.index()] as usize..self.starts[block.index() + 1] as usize]
    }

    /// Whether any edge goes backwards. If none does, there are no cycles.
    pub fn has_backward_edge(&self) -> bool {
        self.order.iter().any(|&block| {
            self.predecessors(block).last().is_some_and(|&last| self.position(last) >= self.position(block))
        })
    }
}

impl Function {
    /// The entry, then the first block of each handler.
    pub fn roots(&self) -> impl Iterator<Item = BlockId> {
        std::iter::once(BlockId::ENTRY).chain(self.handlers.iter().map(|handler| handler.block))
    }
}

/// The target of edge number `index`, counted from the last.
fn successor_from_end(terminator: &Terminator, index: usize) -> Option<BlockId> {
    match (terminator, index) {
        (Terminator::Jump(target), 0)
        | (Terminator::Branch { otherwise: target, .. } | Terminator::Switch { default: target, .. }, 0)
        | (Terminator::Branch { then: target, .. }, 1) => Some(*target),
        (Terminator::Switch { targets, .. }, _) => Some(targets[targets.len().checked_sub(index)?]),
        _ => None,
    }
}

fn reverse_post_order(function: &Function) -> Vec<BlockId> {
    let mut seen = vec![false; function.blocks.len()];
    let mut order = Vec::with_capacity(seen.len());
    let mut path = Vec::with_capacity(seen.len());
    for root in function.roots() {
        if !std::mem::replace(&mut seen[root.index()], true) {
            path.push((root, 0));
        }
        let first = order.len();
        while let Some((block, edge)) = path.last_mut() {
            if let Some(target) = successor_from_end(&function[*block].terminator, *edge) {
                *edge += 1;
                if !std::mem::replace(&mut seen[target.index()], true) {
                    path.push((target, 0));
                }
            } else {
                order.push(*block);
                path.pop();
            }
        }
        order[first..].reverse();
    }
    order
}

/// The dominator tree, under a virtual root that leads to the entry and to every handler.
pub struct Dominators {
    nodes: Vec<Node>,
    preorder: Vec<BlockId>,
}

#[derive(Clone, Copy)]
struct Node {
    parent: Option<BlockId>,
    /// The block's subtree is `size` blocks of the preorder, starting at `first`.
    first: u32,
    size: u32,
}

impl Dominators {
    pub fn new(cfg: &Cfg) -> Self {
        let parents = immediate_dominators(cfg);
        let mut nodes = vec![Node { parent: None, first: NONE, size: 0 }; cfg.position.len()];
        let mut sizes = vec![1; parents.len()];
        for number in (1..parents.len()).rev() {
            sizes[parents[number] as usize] += sizes[number];
        }
        // Once a node is placed, its entry in `sizes` becomes the next free place under it.
        sizes[0] = 0;
        let mut preorder = vec![BlockId::ENTRY; cfg.order.len()];
        for (number, &block) in (1..).zip(&cfg.order) {
            let parent = parents[number] as usize;
            let (first, size) = (sizes[parent], sizes[number]);
            sizes[parent] += size;
            sizes[number] = first + 1;
            preorder[first as usize] = block;
            nodes[block.index()] =
                Node { parent: parent.checked_sub(1).map(|at| cfg.order[at]), first, size };
        }
        Self { nodes, preorder }
    }

    /// The immediate dominator, unless that is the virtual root.
    pub fn parent(&self, block: BlockId) -> Option<BlockId> {
        self.nodes[block.index()].parent
    }

    /// Whether every path from a root to `block` passes `dominator`. A block dominates itself.
    pub fn dominates(&self, dominator: BlockId, block: BlockId) -> bool {
        let (above, below) = (self.nodes[dominator.index()], self.nodes[block.index()]);
        below.first.wrapping_sub(above.first) < above.size
    }

    /// The reachable blocks, each followed at once by those it dominates. Siblings keep the graph's order.
    pub fn preorder(&self) -> &[BlockId] {
        &self.preorder
    }
}

/// The algorithm of Cooper, Harvey and Kennedy. The virtual root is number 0, and the blocks follow in order.
fn immediate_dominators(cfg: &Cfg) -> Vec<u32> {
    let mut parents = vec![NONE; cfg.order.len() + 1];
    parents[0] = 0;
    let cyclic = cfg.has_backward_edge();
    loop {
        let mut changed = false;
        for (number, &block) in (1..).zip(&cfg.order) {
            // Starting with the last predecessor keeps a long ladder of exits to one block linear.
            let numbers = cfg.predecessors(block).iter().rev().map(|from| cfg.position[from.index()] + 1);
            let known = numbers.filter(|&from| parents[from as usize] != NONE);
            let parent = known.reduce(|a, b| common_ancestor(&parents, a, b)).unwrap_or(0);
            changed |= std::mem::replace(&mut parents[number], parent) != parent;
        }
        if !(changed && cyclic) {
            return parents;
        }
    }
}

fn common_ancestor(parents: &[u32], mut a: u32, mut b: u32) -> u32 {
    while a != b {
        (a, b) = (a.min(b), parents[a.max(b) as usize]);
    }
    a
}

/// A natural loop: a header, and the blocks that it dominates and that can get back to it.
#[derive(Clone, Copy, Debug)]
pub struct Loop {
    pub header: BlockId,
    /// The index of the loop around this one.
    pub parent: Option<usize>,
    /// 1 for an outermost loop.
    pub depth: u32,
}

/// The natural loops. A cycle with two ways in, such as one that a handler rejoins, is not among them.
pub struct Loops {
    loops: Vec<Loop>,
    innermost: Vec<u32>,
}

impl Loops {
    pub fn new(cfg: &Cfg, dominators: &Dominators) -> Self {
        let mut loops: Vec<Loop> = Vec::new();
        let mut innermost = vec![NONE; cfg.position.len()];
        // For each loop, one around it or itself: a union-find forest whose roots are the outermost so far.
        let mut outer: Vec<usize> = Vec::new();
        let mut pending: Vec<BlockId> = Vec::new();
        for &header in cfg.order.iter().rev() {
            pending
                .extend(cfg.predecessors(header).iter().filter(|&&from| dominators.dominates(header, from)));
            if pending.is_empty() {
                continue;
            }
            let index = loops.len();
            loops.push(Loop { header, parent: None, depth: 1 });
            outer.push(index);
            innermost[header.index()] = index as u32;
            while let Some(block) = pending.pop() {
                if innermost[block.index()] == NONE {
                    innermost[block.index()] = index as u32;
                    pending.extend(cfg.predecessors(block));
                    continue;
                }
                let mut inner = innermost[block.index()] as usize;
                while outer[inner] != inner {
                    outer[inner] = outer[outer[inner]];
                    inner = outer[inner];
                }
                if inner != index {
                    (outer[inner], loops[inner].parent) = (index, Some(index));
                    pending.extend(cfg.predecessors(loops[inner].header));
                }
            }
        }
        for index in (0..loops.len()).rev() {
            loops[index].depth += loops[index].parent.map_or(0, |parent| loops[parent].depth);
        }
        Self { loops, innermost }
    }

    /// Every loop, each before the one around it.
    pub fn all(&self) -> &[Loop] {
        &self.loops
    }

    /// The index of the innermost loop that has this block.
    pub fn innermost(&self, block: BlockId) -> Option<usize> {
        self.innermost.get(block.index()).filter(|&&index| index != NONE).map(|&index| index as usize)
    }

    /// How many loops have this block.
    pub fn depth(&self, block: BlockId) -> u32 {
        self.innermost(block).map_or(0, |index| self.loops[index].depth)
    }

    /// Whether the loop with this index has the block, itself or in an inner loop.
    pub fn contains(&self, index: usize, block: BlockId) -> bool {
        let mut around = std::iter::successors(self.innermost(block), |&inner| self.loops[inner].parent);
        around.find(|&outer| outer >= index) == Some(index)
    }
}
