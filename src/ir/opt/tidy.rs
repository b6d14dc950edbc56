//! Tidies the control-flow graph: bypasses empty blocks, drops trivial phis and joins straight lines.

use super::support::{Substitution, successors};
use crate::ir::{BlockId, Cfg, Function, Op, Terminator, Value};

pub struct Tidied {
    pub cfg: Cfg,
    /// Whether a phi gave way to its only input, which may let its uses fold.
    pub removed_phis: bool,
    /// Whether a branch became a jump, which may leave its operands unused.
    pub removed_branches: bool,
}

pub fn run(function: &mut Function) -> Tidied {
    let mut cfg = Cfg::new(function);
    if cfg.order().len() == 1 {
        return Tidied { cfg, removed_phis: false, removed_branches: false };
    }
    prune_phis(function, &cfg);
    let removed_phis = remove_trivial_phis(function, &cfg);
    let (bypassed, removed_branches) = bypass_empty_blocks(function, &cfg);
    if bypassed {
        cfg = Cfg::new(function);
    }
    if join_lines(function, &cfg) {
        cfg = Cfg::new(function);
    }
    Tidied { cfg, removed_phis, removed_branches }
}

/// Drops the inputs of phis that come by edges which no longer exist.
pub fn prune_phis(function: &mut Function, cfg: &Cfg) {
    for &block in cfg.order() {
        let sources = cfg.predecessors(block);
        for index in 0..function.phis(block).len() {
            let phi = function[block].insts[index];
            if let Op::Phi(inputs) = &mut function[phi].op
                && inputs.len() != sources.len()
            {
                let position = |block: &BlockId| cfg.position(*block);
                inputs.retain(|(from, _)| sources.binary_search_by_key(&position(from), position).is_ok());
            }
        }
    }
}

/// The one value, other than the phi itself, among its inputs.
pub fn sole_input(phi: Value, inputs: impl Iterator<Item = Value>) -> Option<Value> {
    let mut others = inputs.filter(|&input| input != phi);
    let first = others.next()?;
    others.all(|input| input == first).then_some(first)
}

fn remove_trivial_phis(function: &mut Function, cfg: &Cfg) -> bool {
    let mut substitution = Substitution::new();
    let mut removed = false;
    for &block in cfg.order() {
        let Function { blocks, insts, .. } = function;
        let list = &mut blocks[block.index()].insts;
        if !list.first().is_some_and(|first| matches!(insts[first.index()].op, Op::Phi(_))) {
            continue;
        }
        list.retain(|&value| {
            let Op::Phi(inputs) = &insts[value.index()].op else { return true };
            let sole = sole_input(value, inputs.iter().map(|input| substitution.resolve(input.1)));
            removed |= sole.is_some();
            sole.map(|input| substitution.replace(value, input)).is_none()
        });
    }
    if removed {
        for &block in cfg.order() {
            let block = &mut function.blocks[block.index()];
            for value in &block.insts {
                function.insts[value.index()].op.visit_values_mut(|operand| substitution.update(operand));
            }
            block.terminator.visit_values_mut(|operand| substitution.update(operand));
        }
    }
    removed
}

/// Returns whether an edge changed, and whether a branch became a jump. An empty block stays if it is where a
/// phi gets its input, or if it is all that marks an edge as cold.
fn bypass_empty_blocks(function: &mut Function, cfg: &Cfg) -> (bool, bool) {
    let (mut bypassed, mut removed_branches) = (false, false);
    for &block in cfg.order().iter().rev() {
        let mut terminator = std::mem::take(&mut function[block].terminator);
        let has_choice = !matches!(terminator, Terminator::Jump(_));
        terminator.visit_successors_mut(|target| {
            if let Terminator::Jump(next) = function[*target].terminator
                && function[*target].insts.is_empty()
                && function.phis(next).is_empty()
                && (function[next].cold
                    || !(function[*target].cold || has_choice && function[*target].unlikely))
            {
                (*target, bypassed) = (next, true);
            }
        });
        if let Terminator::Branch { then, otherwise, .. } = terminator
            && then == otherwise
        {
            (terminator, removed_branches) = (Terminator::Jump(then), true);
        }
        function[block].terminator = terminator;
    }
    (bypassed, removed_branches)
}

/// Appends to each block that ends in a jump the block that only it leads to.
fn join_lines(function: &mut Function, cfg: &Cfg) -> bool {
    let mut joined = false;
    for &block in cfg.order() {
        let mut last = block;
        while let Terminator::Jump(next) = function[block].terminator
            && cfg.predecessors(next).len() == 1
            && function.phis(next).is_empty()
        {
            let mut tail = std::mem::take(&mut function[next]);
            let head = &mut function[block];
            head.insts.append(&mut tail.insts);
            head.terminator = tail.terminator;
            head.cold |= tail.cold && block != BlockId::ENTRY;
            last = next;
        }
        if last != block {
            joined = true;
            for target in successors(function, block) {
                rename_source(function, target, last, block);
            }
        }
    }
    joined
}

/// Makes the phis of `block` take from `new` what they took from `old`.
fn rename_source(function: &mut Function, block: BlockId, old: BlockId, new: BlockId) {
    for index in 0..function.phis(block).len() {
        let phi = function[block].insts[index];
        if let Op::Phi(inputs) = &mut function[phi].op
            && let Some(input) = inputs.iter_mut().find(|input| input.0 == old)
        {
            input.0 = new;
        }
    }
}
