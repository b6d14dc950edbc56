//! Gives each frame slot that is still in use its place. Slots whose lives do not overlap share one.
//!
//! A life is a range of [positions](Order::position). It runs from the first access to the last, or to
//! the end once the slot's address has got out of sight. It then grows to cover each cycle that it touches,
//! unless the slot starts afresh on every trip.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};
use std::ops::Range;

use super::Order;
use crate::abi::WORD;
use crate::ir::{Address, Base, BlockId, Cfg, FrameSlotId, Function, Inst, Op, Site, Value};

const ALIGNMENT: u64 = 8;
const END: u32 = u32::MAX;

/// Where the slots are in one area of the frame.
#[derive(Default)]
pub struct SlotLayout {
    pub size: u64,
    offsets: Vec<u64>,
    lives: Vec<Option<Life>>,
}

/// Both ends are included.
#[derive(Clone, Copy)]
struct Life {
    first: u32,
    last: u32,
    /// The block that has all the accesses, if the first of them makes the old contents irrelevant.
    fresh_in: Option<BlockId>,
}

impl SlotLayout {
    pub fn new(function: &Function, order: &Order) -> Self {
        if function.slots.is_empty() {
            return Self::default();
        }
        let mut layout =
            Self { size: 0, offsets: vec![0; function.slots.len()], lives: lives(function, order) };
        let mut lives: Vec<_> =
            (0..).zip(&layout.lives).filter_map(|(slot, &life)| Some((slot, life?))).collect();
        lives.sort_by_key(|(_, life)| life.first);
        // Each place is a size and an offset.
        let (mut free, mut taken) = (BTreeSet::new(), BinaryHeap::new());
        for (slot, life) in lives {
            while let Some(&Reverse((last, place))) = taken.peek()
                && last < life.first
            {
                taken.pop();
                free.insert(place);
            }
            let size = u64::from(function.slots[slot].size.max(1)).next_multiple_of(ALIGNMENT);
            let place = free.range((size, 0)..).next().copied().unwrap_or_else(|| {
                layout.size += size;
                (size, layout.size - size)
            });
            free.remove(&place);
            taken.push(Reverse((life.last, place)));
            layout.offsets[slot] = place.1;
        }
        layout
    }

    pub fn offset(&self, slot: FrameSlotId) -> u64 {
        self.offsets[slot.index()]
    }

    /// The positions at which the slot has its place.
    pub fn life(&self, slot: FrameSlotId) -> Option<Range<u32>> {
        self.lives[slot.index()].map(|life| life.first..life.last.saturating_add(1))
    }
}

/// Clears, on entry, each slot that a handler may come to use. Its life is the whole call, so until it is written the
/// collector would find in it what earlier calls have left.
pub fn clear_for_handlers(function: &mut Function) {
    if function.handlers.is_empty() {
        return;
    }
    let (cfg, mut needs_clearing) = (Cfg::new(function), vec![false; function.slots.len()]);
    let is_handler = |block: &BlockId| *block != BlockId::ENTRY && cfg.predecessors(*block).is_empty();
    let handling = cfg.order().iter().skip_while(|block| !is_handler(block));
    for &inst in handling.flat_map(|&block| &function[block].insts) {
        for slot in function[inst].op.addresses().into_iter().flatten().filter_map(Address::frame_slot) {
            needs_clearing[slot.index()] = function.slots[slot.index()].size as usize >= WORD;
        }
    }
    let entry = &function[BlockId::ENTRY].insts;
    for slot in entry.iter().filter_map(|&inst| function.overwritten_slot(&function[inst].op)) {
        needs_clearing[slot.index()] = false;
    }
    let start = entry.iter().take_while(|&&inst| !function[inst].op.has_effect()).count();
    for slot in (0..needs_clearing.len()).filter(|&slot| needs_clearing[slot]) {
        let op = Op::Zero { to: Address::slot(FrameSlotId::new(slot)), size: function.slots[slot].size };
        let zero = function.add_inst(Inst { op, ty: None, site: Site::PROLOGUE });
        function[BlockId::ENTRY].insts.insert(start, zero);
    }
}

/// `None` for a slot that nothing mentions.
fn lives(function: &Function, order: &Order) -> Vec<Option<Life>> {
    let (lives, cfg) = (vec![None; function.slots.len()], &order.cfg);
    let mut walk =
        Walk { function, lives, pointees: vec![None; function.insts.len()], block: BlockId::ENTRY, at: 0 };
    // Where each block starts, by its position; and the ranges that backward edges span, disjoint and ascending.
    let (mut starts, mut cycles) = (Vec::with_capacity(cfg.order().len()), Vec::<(u32, u32)>::new());
    let mut handlers = END;
    for &block in cfg.order() {
        walk.at = order[block].first;
        if block != BlockId::ENTRY && cfg.predecessors(block).is_empty() {
            handlers = handlers.min(walk.at);
        }
        starts.push(walk.at);
        walk.block(block);
        function[block].terminator.visit_successors(|&target| {
            let Some(mut start) = starts.get(cfg.position(target)).copied() else { return };
            while let Some((earlier, _)) = cycles.pop_if(|cycle| cycle.1 >= start) {
                start = start.min(earlier);
            }
            cycles.push((start, walk.at - 1));
        });
    }
    walk.lose_sight_of_phi_inputs(cfg);
    let around = |at: u32| {
        let cycle = cycles.get(cycles.partition_point(|cycle| cycle.1 < at));
        cycle.copied().filter(|cycle| cycle.0 <= at).unwrap_or((at, at))
    };
    for life in walk.lives.iter_mut().flatten() {
        if life.last >= handlers {
            // A handler may run at any time.
            (life.first, life.last) = (0, END);
        } else if life.fresh_in.is_none() {
            (life.first, life.last) = (around(life.first).0, around(life.last).1);
        }
    }
    walk.lives
}

struct Walk<'a> {
    function: &'a Function,
    lives: Vec<Option<Life>>,
    /// For each value, the slot that it is known to point into.
    pointees: Vec<Option<FrameSlotId>>,
    block: BlockId,
    at: u32,
}

impl Walk<'_> {
    fn block(&mut self, block: BlockId) {
        self.block = block;
        for &inst in &self.function[block].insts {
            self.instruction(inst);
            self.at += 1;
        }
        self.function[block].terminator.visit_values(|&value| self.lose_sight_of(value));
        self.at += 1;
    }

    fn instruction(&mut self, inst: Value) {
        let function = self.function;
        match function[inst].op {
            Op::AddressOf(address) => self.pointees[inst.index()] = self.slot_at(address),
            Op::Load(_, from, _) => self.access(from, 0),
            Op::Store(mem, to, value, _) => {
                self.access(to, mem.size());
                self.lose_sight_of(value);
            }
            Op::Zero { to, size } => self.access(to, size),
            Op::Copy { to, from, size } => {
                self.access(from, 0);
                self.access(to, size);
            }
            Op::Call(ref call) => call.visit_values(&mut |&arg| match self.pointees[arg.index()] {
                Some(slot) if function.slots[slot.index()].transient => self.mention(slot, true),
                _ => self.lose_sight_of(arg),
            }),
            ref op => op.visit_values(|&value| self.lose_sight_of(value)),
        }
    }

    /// The walk meets a phi before the inputs that come round a loop.
    fn lose_sight_of_phi_inputs(&mut self, cfg: &Cfg) {
        let function = self.function;
        for &phi in cfg.order().iter().flat_map(|&block| function.phis(block)) {
            function[phi].op.visit_values(|input| {
                if let Some(slot) = self.pointees[input.index()] {
                    self.lives[slot.index()] = Some(Life { first: 0, last: END, fresh_in: None });
                }
            });
        }
    }

    fn slot_at(&mut self, address: Address) -> Option<FrameSlotId> {
        if let Some((index, _)) = address.index {
            self.lose_sight_of(index);
        }
        match address.base {
            Base::Slot(slot) => Some(slot),
            Base::Value(pointer) => self.pointees[pointer.index()],
        }
    }

    fn access(&mut self, address: Address, written: u32) {
        let Some(slot) = self.slot_at(address) else { return };
        let about = self.function.slots[slot.index()];
        self.mention(slot, about.transient || (address == Address::slot(slot) && written >= about.size));
        if about.pinned {
            self.keep_to_the_end(slot);
        }
    }

    fn mention(&mut self, slot: FrameSlotId, overwrites: bool) {
        let fresh_in = overwrites.then_some(self.block);
        let life = self.lives[slot.index()].get_or_insert(Life { first: self.at, last: 0, fresh_in });
        life.last = life.last.max(self.at);
        life.fresh_in = life.fresh_in.filter(|&block| block == self.block);
    }

    fn lose_sight_of(&mut self, value: Value) {
        if let Some(slot) = self.pointees[value.index()] {
            self.keep_to_the_end(slot);
        }
    }

    fn keep_to_the_end(&mut self, slot: FrameSlotId) {
        let first = self.lives[slot.index()].map_or(self.at, |life| life.first);
        // One short of the end, which stands for "no handler".
        self.lives[slot.index()] = Some(Life { first, last: END - 1, fresh_in: None });
    }
}
