//! Copies blocks, for threading, rotation and peeling.
//!
//! A copy gives each value a second definition. Rather than repair SSA form here, [`isolate`] first moves
//! whatever enters by a phi or leaves the block into frame slots, and promotion later builds the phis anew.

use smallvec::SmallVec;

use super::support::{homes, reopen, successors, with_builder};
use crate::ir::{Address, Alias, Block, BlockId, Builder, Cfg, FrameSlotId, Function, Inst, Mem, Op, Value};

/// Prepares blocks to be copied: neither they nor their successors have phis, and no other block uses their
/// values. Edges into and out of them can then be added and redirected freely.
pub fn isolate(function: &mut Function, cfg: &Cfg, blocks: &[BlockId]) {
    let mut chosen = vec![false; function.blocks.len()];
    let mut loses_phis = chosen.clone();
    for &block in blocks {
        chosen[block.index()] = true;
        loses_phis[block.index()] = true;
        for target in successors(function, block) {
            loses_phis[target.index()] = true;
        }
    }
    let homes = homes(function, cfg);
    let home = |value: Value| homes.get(value.index()).copied().filter(|home| chosen[home.index()]);
    with_builder(function, |builder| {
        for &block in cfg.order() {
            let phis = builder.function.phis(block);
            let mut lose = loses_phis[block.index()];
            for &phi in phis {
                builder.function[phi].op.visit_values(|&input| lose |= home(input).is_some());
            }
            if lose {
                for phi in SmallVec::<[Value; 8]>::from(phis) {
                    demote_phi(builder, phi);
                }
            }
        }
        let mut exports = Exports { slots: vec![None; homes.len()], stores: Vec::new() };
        let mut old = Vec::new();
        for &block in cfg.order() {
            let mut import = |builder: &mut Builder, operand: &mut Value| {
                if let Some(home) = home(*operand).filter(|&home| home != block) {
                    *operand = exports.import(builder, home, *operand);
                }
            };
            reopen(builder, block, &mut old);
            for &value in &old {
                let mut op = std::mem::replace(&mut builder.function[value].op, Op::Fence);
                op.visit_values_mut(|operand| import(builder, operand));
                builder.function[value].op = op;
                builder.function[block].insts.push(value);
            }
            let mut terminator = std::mem::take(&mut builder.function[block].terminator);
            terminator.visit_values_mut(|operand| import(builder, operand));
            builder.function[block].terminator = terminator;
        }
        for (home, slot, value) in exports.stores {
            store_at_end(builder, home, slot, value);
        }
    });
}

fn store_at_end(builder: &mut Builder, block: BlockId, slot: FrameSlotId, value: Value) {
    builder.block = block;
    builder.store(Mem::of(builder.ty(value)), Address::slot(slot), value, Alias::Any);
}

/// Turns a phi into a load of a slot that each predecessor stores.
fn demote_phi(builder: &mut Builder, phi: Value) {
    let mem = Mem::of(builder.ty(phi));
    let slot = builder.new_slot(mem.size());
    let load = Op::Load(mem, Address::slot(slot), Alias::Any);
    if let Op::Phi(inputs) = std::mem::replace(&mut builder.function[phi].op, load) {
        for (from, input) in inputs {
            store_at_end(builder, from, slot, input);
        }
    }
}

/// The values that leave their blocks through slots.
struct Exports {
    slots: Vec<Option<FrameSlotId>>,
    stores: Vec<(BlockId, FrameSlotId, Value)>,
}

impl Exports {
    /// Gets a value from block `home` into the current one.
    fn import(&mut self, builder: &mut Builder, home: BlockId, value: Value) -> Value {
        let ty = builder.ty(value);
        let mut has_operands = false;
        builder.function[value].op.visit_values(|_| has_operands = true);
        if let op @ (Op::Const(_) | Op::Symbol(_) | Op::AddressOf(_)) = &builder.function[value].op
            && !has_operands
        {
            return builder.value(op.clone(), ty);
        }
        let slot = *self.slots[value.index()].get_or_insert_with(|| {
            let slot = builder.new_slot(ty.size());
            self.stores.push((home, slot, value));
            slot
        });
        builder.load(Mem::of(ty), Address::slot(slot), Alias::Any)
    }
}

/// Makes one block of the instructions of an isolated path, with the terminator of its last block.
pub fn copy(function: &mut Function, path: &[BlockId]) -> BlockId {
    let mut copy = Block { unlikely: function[path[0]].unlikely, ..Block::default() };
    for &block in path {
        let originals = function[block].insts.clone();
        let first = function.insts.len();
        let mut copies: Vec<(Value, Value)> =
            originals.iter().copied().zip((first..).map(Value::new)).collect();
        copies.sort_unstable();
        let rename = |operand: &mut Value| {
            if let Ok(index) = copies.binary_search_by_key(operand, |pair| pair.0) {
                *operand = copies[index].1;
            }
        };
        for value in originals {
            let mut inst: Inst = function[value].clone();
            inst.op.visit_values_mut(rename);
            copy.insts.push(function.add_inst(inst));
        }
        copy.terminator = function[block].terminator.clone();
        copy.terminator.visit_values_mut(rename);
        copy.cold |= function[block].cold;
    }
    function.add_block(copy)
}

/// Copies isolated blocks, with the edges between them. An edge to the first still leads to the original.
pub fn region(function: &mut Function, blocks: &[BlockId]) -> Vec<BlockId> {
    let copies: Vec<_> = blocks.iter().map(|&block| copy(function, &[block])).collect();
    for &copy in &copies {
        function[copy].terminator.visit_successors_mut(|target| {
            if let Some(index @ 1..) = blocks.iter().position(|block| block == target) {
                *target = copies[index];
            }
        });
    }
    copies
}

/// How many instructions a copy of these blocks adds to the machine code, roughly.
pub fn cost(function: &Function, blocks: &[BlockId]) -> usize {
    let insts = blocks.iter().flat_map(|&block| &function[block].insts);
    insts.filter(|&&value| !matches!(function[value].op, Op::Const(_) | Op::Symbol(_) | Op::Phi(_))).count()
}
