//! Drops the clearing of a frame slot that every path overwrites before it uses it.
//!
//! Locals start at zero, so each struct that stays in the frame is cleared on entry. That takes time, and it
//! makes the lives of all such slots overlap.

use crate::ir::{Address, BlockId, Cfg, Function, Op, Value};

/// A bit for each slot that is looked at. Any further ones stay cleared.
type Slots = u64;

pub fn run(function: &mut Function, cfg: &Cfg) {
    let cleared = Cleared::find(function);
    if cleared.by.is_empty() {
        return;
    }
    let summaries: Vec<_> =
        cfg.order().iter().map(|&block| cleared.accesses(function, &function[block].insts)).collect();
    // The slots whose contents matter at the start of each block, by its position.
    let (mut live, mut has_changed) = (vec![0; summaries.len()], true);
    while std::mem::take(&mut has_changed) {
        for (at, &block) in cfg.order().iter().enumerate().rev() {
            let mut after = 0;
            function[block].terminator.visit_successors(|&next| after |= live[cfg.position(next)]);
            let before = summaries[at].used | after & !summaries[at].overwritten;
            has_changed |= std::mem::replace(&mut live[at], before) != before;
        }
    }
    // A handler may run at any time.
    let needed = function.roots().fold(0, |needed, root| needed | live[cfg.position(root)]);
    let is_needless =
        |inst| cleared.by.iter().position(|&by| by == inst).is_some_and(|bit| needed >> bit & 1 == 0);
    function[BlockId::ENTRY].insts.retain(|&inst| !is_needless(inst));
}

/// The slots that the entry block clears before it does anything else with them.
struct Cleared {
    /// For each bit, the instruction that clears its slot.
    by: Vec<Value>,
    /// For each slot, its bit or zero.
    bits: Vec<Slots>,
}

#[derive(Default)]
struct Accesses {
    /// Those that are read, written in part or pointed to before they are overwritten.
    used: Slots,
    overwritten: Slots,
}

impl Cleared {
    fn find(function: &Function) -> Self {
        let mut cleared = Self { by: Vec::new(), bits: vec![0; function.slots.len()] };
        let mut is_mentioned = vec![false; function.slots.len()];
        for &inst in &function[BlockId::ENTRY].insts {
            let op = &function[inst].op;
            if let (Op::Zero { .. }, Some(slot)) = (op, function.overwritten_slot(op))
                && !is_mentioned[slot.index()]
                && !function.slots[slot.index()].pinned
                && let Some(bit) = (1 as Slots).checked_shl(cleared.by.len() as u32)
            {
                cleared.bits[slot.index()] = bit;
                cleared.by.push(inst);
            }
            for slot in op.addresses().into_iter().flatten().filter_map(Address::frame_slot) {
                is_mentioned[slot.index()] = true;
            }
        }
        cleared
    }

    /// What some instructions do to the slots, other than the clearing itself.
    fn accesses(&self, function: &Function, insts: &[Value]) -> Accesses {
        let mut accesses = Accesses::default();
        for inst in insts {
            let op = &function[*inst].op;
            let [to, from] = op
                .addresses()
                .map(|at| at.and_then(Address::frame_slot).map_or(0, |slot| self.bits[slot.index()]));
            accesses.used |= from & !accesses.overwritten;
            if to == 0 || self.by.contains(inst) {
                continue;
            } else if function.overwritten_slot(op).is_some() {
                accesses.overwritten |= to;
            }
            accesses.used |= to & !accesses.overwritten;
        }
        accesses
    }
}
