//! Finds the words that can only be references, which point to the start of an object and never past its end.
//!
//! The IR has no type for them, so this goes by how a word is made and used. Missing one is harmless.

use crate::abi::WORD;
use crate::ir::{Address, Alias, Base, Cfg, FrameSlotId, Function, Mem, Op, Value};

pub struct References {
    values: Vec<bool>,
    slots: Vec<bool>,
}

impl References {
    pub fn new(function: &Function, cfg: &Cfg) -> Self {
        let mut found =
            Self { values: vec![false; function.insts.len()], slots: vec![false; function.slots.len()] };
        let mut phis = Vec::new();
        for &inst in cfg.order().iter().flat_map(|&block| &function[block].insts) {
            match function[inst].op {
                Op::New { .. } | Op::NewArray { .. } => found.values[inst.index()] = true,
                Op::Load(mem, address, alias) => found.access(function, mem, address, alias, inst),
                Op::Store(mem, address, value, alias) => found.access(function, mem, address, alias, value),
                Op::Phi(ref inputs) => phis.push((inst, inputs)),
                _ => {}
            }
        }
        // A variable has one type, so one input that is a reference stands for all.
        for (phi, inputs) in phis {
            let is_reference =
                |&(_, input): &(_, Value)| found.values[input.index()] && function[input].op.bits().is_none();
            found.values[phi.index()] |= inputs.iter().any(is_reference);
        }
        found
    }

    fn access(&mut self, function: &Function, mem: Mem, address: Address, alias: Alias, value: Value) {
        self.values[value.index()] |= mem == Mem::Ref;
        match address.base {
            Base::Slot(slot) => {
                self.slots[slot.index()] |=
                    mem == Mem::Ref && function.slots[slot.index()].size as usize == WORD;
            }
            Base::Value(base) => {
                self.values[base.index()] |=
                    matches!(alias, Alias::Field | Alias::Immutable) && address.index.is_none()
            }
        }
    }

    pub fn has(&self, value: Value) -> bool {
        self.values[value.index()]
    }

    pub fn has_slot(&self, slot: FrameSlotId) -> bool {
        self.slots[slot.index()]
    }
}
