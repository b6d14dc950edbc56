//! Gives each frame slot that is still in use its place.

use super::Order;
use crate::ir::{Base, Function, Op, SlotId};

const ALIGNMENT: u64 = 8;

/// Where the slots are in one area of the frame.
pub struct SlotLayout {
    pub size: u64,
    offsets: Vec<u64>,
}

impl SlotLayout {
    pub fn new(function: &Function, order: &Order) -> Self {
        let mut layout = Self { size: 0, offsets: vec![u64::MAX; function.slots.len()] };
        for &inst in order.blocks.iter().flat_map(|&block| &function[block].insts) {
            let addresses = match function[inst].op {
                Op::Load(_, at, _) | Op::Store(_, at, ..) | Op::AddressOf(at) | Op::Zero { to: at, .. } => {
                    [at, at]
                }
                Op::Copy { to, from, .. } => [to, from],
                _ => continue,
            };
            for address in addresses {
                if let Base::Slot(slot) = address.base
                    && layout.offsets[slot.index()] == u64::MAX
                {
                    layout.offsets[slot.index()] = layout.size;
                    layout.size +=
                        u64::from(function.slots[slot.index()].size.max(1)).next_multiple_of(ALIGNMENT);
                }
            }
        }
        layout
    }

    pub fn offset(&self, slot: SlotId) -> u64 {
        self.offsets[slot.index()]
    }
}
