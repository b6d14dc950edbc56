//! How often each value is used.

use std::ops::Index;

use crate::ir::{BlockId, Function, Op, Value};

/// For each value its number of uses, up to 255. A comparison that has none uses nothing itself.
pub struct Uses(Vec<u8>);

impl Uses {
    /// Each of `blocks` comes after its dominators.
    pub fn new(function: &Function, blocks: &[BlockId]) -> Self {
        let mut counts = vec![0u8; function.insts.len()];
        let bump = |counts: &mut [u8], value: &Value| {
            counts[value.index()] = counts[value.index()].saturating_add(1)
        };
        let mut count = |value: &Value| bump(&mut counts, value);
        let mut comparisons = Vec::new();
        for &block in blocks {
            for &inst in &function[block].insts {
                match function[inst].op {
                    Op::Compare(..) => comparisons.push(inst),
                    ref op => op.visit_values(&mut count),
                }
            }
            function[block].terminator.visit_values(&mut count);
        }
        for inst in comparisons.into_iter().rev() {
            if counts[inst.index()] != 0 {
                function[inst].op.visit_values(|value| bump(&mut counts, value));
            }
        }
        Self(counts)
    }
}

impl Index<Value> for Uses {
    type Output = u8;
    fn index(&self, value: Value) -> &u8 {
        &self.0[value.index()]
    }
}
