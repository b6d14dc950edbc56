//! The small tools that several passes share.

use smallvec::SmallVec;

use crate::ir::{BlockId, Builder, Cfg, Cond, Dominators, Function, Loops, Site, Terminator, Value};

/// The analyses of one state of the control-flow graph.
pub struct Graph {
    pub cfg: Cfg,
    pub dominators: Dominators,
    pub loops: Loops,
}

impl Graph {
    pub fn new(cfg: Cfg) -> Self {
        let dominators = Dominators::new(&cfg);
        Self { loops: Loops::new(&cfg, &dominators), cfg, dominators }
    }

    /// The predecessors of a block from inside the loop that it heads.
    pub fn latches(&self, header: BlockId) -> impl Iterator<Item = BlockId> {
        self.cfg
            .predecessors(header)
            .iter()
            .copied()
            .filter(move |&from| self.dominators.dominates(header, from))
    }

    /// The other predecessors.
    pub fn entries(&self, header: BlockId) -> impl Iterator<Item = BlockId> {
        self.cfg
            .predecessors(header)
            .iter()
            .copied()
            .filter(move |&from| !self.dominators.dominates(header, from))
    }

    /// The last block that every trip round a loop passes. The others are those that dominate it.
    pub fn last_common_block(&self, header: BlockId) -> BlockId {
        let common = self.latches(header).reduce(|common, latch| {
            let mut above = std::iter::successors(Some(common), |&block| self.dominators.parent(block));
            above.find(|&block| self.dominators.dominates(block, latch)).unwrap_or(header)
        });
        common.unwrap_or(header)
    }

    /// For each loop, the blocks that are in it but in no inner loop, in order.
    pub fn bodies(&self) -> Vec<SmallVec<[BlockId; 4]>> {
        let mut bodies = vec![SmallVec::new(); self.loops.all().len()];
        for &block in self.cfg.order() {
            if let Some(index) = self.loops.innermost(block) {
                bodies[index].push(block);
            }
        }
        bodies
    }

    /// For each loop, whether it has no inner loop.
    pub fn leaves(&self) -> Vec<bool> {
        let mut leaves = vec![true; self.loops.all().len()];
        for parent in self.loops.all().iter().filter_map(|inner| inner.parent) {
            leaves[parent] = false;
        }
        leaves
    }
}

/// Values that have given way to others.
pub struct Substitution(Vec<Value>);

impl Substitution {
    pub fn new() -> Self {
        Self(Vec::new())
    }

    pub fn for_all_of(function: &Function) -> Self {
        Self((0..function.insts.len() as u32).map(Value).collect())
    }

    pub fn replace(&mut self, old: Value, new: Value) {
        if old.index() >= self.0.len() {
            self.0.extend((self.0.len() as u32..=old.0).map(Value));
        }
        self.0[old.index()] = new;
    }

    pub fn resolve(&self, mut value: Value) -> Value {
        while let Some(&new) = self.0.get(value.index()).filter(|&&new| new != value) {
            value = new;
        }
        value
    }

    pub fn update(&self, operand: &mut Value) {
        *operand = self.resolve(*operand);
    }

    /// Updates the inputs of phis, which a walk in dominator order meets before their definitions.
    pub fn update_phis(&self, function: &mut Function, cfg: &Cfg) {
        for &block in cfg.order() {
            for index in 0..function.phis(block).len() {
                let phi = function[block].insts[index];
                function[phi].op.visit_values_mut(|input| self.update(input));
            }
        }
    }
}

/// Many lists in two allocations. Each gives its items newest first.
pub struct Lists<T> {
    /// One more than the index in `items` of each list's newest item, or zero.
    heads: Vec<u32>,
    items: Vec<(T, u32)>,
}

impl<T: Copy> Lists<T> {
    pub fn new(lists: usize) -> Self {
        Self { heads: vec![0; lists], items: Vec::with_capacity(lists.min(64)) }
    }

    pub fn push(&mut self, list: usize, item: T) {
        self.items.push((item, self.heads[list]));
        self.heads[list] = self.items.len() as u32;
    }

    pub fn get(&self, list: usize) -> impl Iterator<Item = T> {
        let link = |number: u32| self.items.get((number as usize).wrapping_sub(1));
        std::iter::successors(link(self.heads[list]), move |item| link(item.1)).map(|item| item.0)
    }
}

/// Lends a function to a builder, so that a pass can add folded instructions to it.
pub fn with_builder<T>(function: &mut Function, pass: impl FnOnce(&mut Builder) -> T) -> T {
    let mut builder =
        Builder { function: std::mem::take(function), block: BlockId::ENTRY, site: Site::PROLOGUE };
    let result = pass(&mut builder);
    *function = builder.function;
    result
}

/// Moves the builder to a block and empties it into `old`, for a pass that adds back what it keeps.
pub fn reopen(builder: &mut Builder, block: BlockId, old: &mut Vec<Value>) {
    builder.block = block;
    old.clear();
    old.append(&mut builder.function[block].insts);
}

/// The block of each value that is part of the function.
pub fn homes(function: &Function, cfg: &Cfg) -> Vec<BlockId> {
    let mut homes = vec![BlockId::ENTRY; function.insts.len()];
    for &block in cfg.order() {
        for value in &function[block].insts {
            homes[value.index()] = block;
        }
    }
    homes
}

/// The targets of a block's edges, each once.
pub fn successors(function: &Function, block: BlockId) -> SmallVec<[BlockId; 4]> {
    let mut targets = SmallVec::<[BlockId; 4]>::new();
    function[block].terminator.visit_successors(|&target| targets.push(target));
    targets.sort_unstable();
    targets.dedup();
    targets
}

/// Makes the edges from `from` to `old` lead to `new`.
pub fn redirect(function: &mut Function, from: BlockId, old: BlockId, new: BlockId) {
    function[from].terminator.visit_successors_mut(|target| {
        if *target == old {
            *target = new;
        }
    });
}

/// The comparison that holds when a branch in `from` goes to `to`.
pub fn edge_condition(function: &Function, from: BlockId, to: BlockId) -> Option<(Cond, Value, Value)> {
    match function[from].terminator {
        Terminator::Branch { cond, left, right, then, otherwise } if then != otherwise => {
            Some((if then == to { cond } else { cond.negated(function.is_float(left)) }, left, right))
        }
        _ => None,
    }
}
