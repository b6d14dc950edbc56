//! Turns a new object that never escapes into a frame slot, which promotion then takes apart.
//!
//! An object escapes unless it is used only as the base of accesses to its own fields. Folding has by now
//! removed its null checks and the loads of its vtable. No phi takes it, so even in a loop every use means
//! the latest allocation, and one slot serves them all.

use crate::abi::object;
use crate::ir::{Address, Alias, Base, Cfg, FrameSlotId, Function, Op};

const MAX_SIZE: u32 = 128;

#[derive(Clone, Copy, Default)]
struct Allocation {
    /// How many uses are not accesses to a field.
    escapes: u32,
    slot: Option<FrameSlotId>,
}

/// Returns whether it replaced any object.
pub fn run(function: &mut Function, cfg: &Cfg) -> bool {
    let insts = || cfg.order().iter().flat_map(|&block| &function[block].insts).copied();
    let mut candidates: Vec<_> =
        insts().filter(|&value| matches!(function[value].op, Op::New { size: ..=MAX_SIZE, .. })).collect();
    if candidates.is_empty() {
        return false;
    }
    let mut objects = count_escapes(function, cfg);
    candidates.retain(|value| objects[value.index()].escapes == 0);
    if candidates.is_empty() {
        return false;
    }
    for value in candidates {
        let Op::New { size, .. } = function[value].op else { continue };
        let slot = function.add_slot(size);
        objects[value.index()].slot = Some(slot);
        (function[value].op, function[value].ty) = (Op::Zero { to: Address::slot(slot), size }, None);
    }
    for &block in cfg.order() {
        for value in &function.blocks[block.index()].insts {
            move_to_frame(&mut function.insts[value.index()].op, &objects);
        }
    }
    true
}

fn count_escapes(function: &Function, cfg: &Cfg) -> Vec<Allocation> {
    let mut objects = vec![Allocation::default(); function.insts.len()];
    for &block in cfg.order() {
        function[block].terminator.visit_values(|operand| objects[operand.index()].escapes += 1);
        for &value in &function[block].insts {
            let op = &function[value].op;
            op.visit_values(|operand| objects[operand.index()].escapes += 1);
            let accessed = match *op {
                Op::Load(.., Alias::Volatile) | Op::Store(.., Alias::Volatile) => continue,
                Op::Load(mem, ..) | Op::Store(mem, ..) => mem.size(),
                Op::Copy { size, .. } | Op::Zero { size, .. } => size,
                _ => continue,
            };
            for address in op.addresses().into_iter().flatten() {
                if let Address { base: Base::Value(base), index: None, offset: offset @ object::FIELDS.. } =
                    *address
                    && let Op::New { size, .. } = function[base].op
                    && accessed.saturating_add(offset as u32) <= size
                {
                    objects[base.index()].escapes -= 1;
                }
            }
        }
    }
    objects
}

fn move_to_frame(op: &mut Op, objects: &[Allocation]) {
    let rebase = |address: &mut Address| {
        let Base::Value(base) = address.base else { return false };
        objects[base.index()].slot.map(|slot| address.base = Base::Slot(slot)).is_some()
    };
    match op {
        Op::Load(_, address, alias) | Op::Store(_, address, _, alias) => {
            *alias = if rebase(address) { Alias::Any } else { *alias };
        }
        Op::Zero { to, .. } => _ = rebase(to),
        Op::Copy { to, from, .. } => _ = [to, from].map(rebase),
        _ => {}
    }
}
