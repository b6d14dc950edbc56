//! Removes what nothing needs.
//!
//! A store into a frame slot or a new object is needed only once something else needs that slot or object,
//! so an object that is only written goes, with its stores. A slot that nothing names is left with size zero.

use super::support::Lists;
use crate::ir::{Alias, Base, Cfg, Function, Op};

pub fn run(function: &mut Function, cfg: &Cfg) {
    // Values and slots are numbered together, the slots last.
    let first_slot = function.insts.len();
    let number = |base| match base {
        Base::Value(value) => value.index(),
        Base::Slot(slot) => first_slot + slot.index(),
    };
    let mut needs =
        Needs { needed: vec![false; first_slot + function.slots.len()], pending: Vec::with_capacity(64) };
    let mut stores_into = Lists::new(needs.needed.len());
    for &block in cfg.order() {
        for &value in &function[block].insts {
            let op = &function[value].op;
            if let Some(base) = private_target(function, op) {
                stores_into.push(number(base), value);
            } else if op.has_effect() || matches!(op, Op::Param(_) | Op::Hidden) {
                needs.add(value.index());
            }
        }
        function[block].terminator.visit_values(|operand| needs.add(operand.index()));
    }
    while let Some(index) = needs.pending.pop() {
        for store in stores_into.get(index) {
            needs.add(store.index());
        }
        if let Some(inst) = function.insts.get(index) {
            inst.op.visit_values(|operand| needs.add(operand.index()));
            for address in inst.op.addresses().into_iter().flatten() {
                needs.add(number(address.base));
            }
        }
    }
    for &block in cfg.order() {
        function[block].insts.retain(|value| needs.needed[value.index()]);
    }
    for (slot, _) in
        function.slots.iter_mut().zip(&needs.needed[first_slot..]).filter(|(_, needed)| !**needed)
    {
        slot.size = 0;
    }
}

struct Needs {
    needed: Vec<bool>,
    pending: Vec<usize>,
}

impl Needs {
    fn add(&mut self, index: usize) {
        if !std::mem::replace(&mut self.needed[index], true) {
            self.pending.push(index);
        }
    }
}

/// The slot or new object that an operation writes, if that is all it does.
fn private_target(function: &Function, op: &Op) -> Option<Base> {
    let base = op.addresses()[0]?.base;
    let private = match base {
        Base::Slot(slot) => !function.slots[slot.index()].pinned,
        Base::Value(object) => matches!(function[object].op, Op::New { .. } | Op::NewArray { .. }),
    };
    (private && !matches!(op, Op::Store(.., Alias::Volatile))).then_some(base)
}
