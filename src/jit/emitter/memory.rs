//! Places, and the reading, writing and copying of what is in them, with the barriers that references need.

use super::Emitter;
use crate::abi::WORD;
use crate::ir::{Address, Alias, AtomicOp, Base, BinaryOp, Cond, Mem, Op, Ty, Value, Values};
use crate::jit::Service;
use crate::jit::convention::{Part, Repr};

/// A block with more references than this is copied whole, and its cards are dirtied by a call.
const MAX_INLINE_BARRIERS: usize = 8;

/// Memory that can be read and written.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub address: Address,
    pub alias: Alias,
}

impl Place {
    pub fn new(pointer: Value, offset: i32, alias: Alias) -> Self {
        Self { address: Address::at(pointer, offset), alias }
    }

    pub fn plus(self, offset: i32) -> Self {
        Self { address: self.address.plus(offset), ..self }
    }

    pub fn is_in_frame(self) -> bool {
        matches!(self.address.base, Base::Slot(_))
    }

    /// Whether a volatile access may straddle two cache lines: a 32-bit target aligns a 64-bit field to four bytes.
    fn may_tear(self, mem: Mem) -> bool {
        mem.size() as usize > WORD && mem != Mem::V128 && self.alias == Alias::Volatile
    }
}

impl Emitter<'_> {
    /// A new piece of the frame.
    pub fn temporary(&mut self, size: u32) -> Place {
        Place { address: Address::slot(self.new_slot(size)), alias: Alias::Any }
    }

    /// Says whether a piece of the frame is transient, as its `FrameSlot` defines that. A block on the stack
    /// is, until the program can get its address.
    pub fn set_transient(&mut self, place: Place, transient: bool) {
        if let Base::Slot(slot) = place.address.base {
            self.function.slots[slot.index()].transient = transient;
        }
    }

    /// Makes a piece of the frame show the collector what it holds, until the call ends.
    pub fn pin(&mut self, place: Place) {
        if let Base::Slot(slot) = place.address.base {
            self.function.slots[slot.index()].pinned = true;
        }
    }

    /// A new piece of the frame that holds `value`.
    pub fn variable(&mut self, value: Value) -> Place {
        let ty = self.ty(value);
        let place = self.temporary(ty.size());
        self.assign(place, value);
        place
    }

    pub fn read(&mut self, mem: Mem, place: Place) -> Value {
        if !place.may_tear(mem) {
            return self.load(mem, place.address, place.alias);
        }
        let result = self.temporary(mem.size());
        let plain = |ir: &mut Self| {
            let value = ir.load(mem, place.address, place.alias);
            ir.assign(result, value);
        };
        self.by_alignment(place, plain, |ir, pointer| {
            let bits = ir.read_locked(Mem::I64, pointer);
            let value = ir.with_same_bits(bits, mem.ty());
            ir.assign(result, value);
        });
        self.read(mem, result)
    }

    /// Reads an integer in one piece wherever it lies, as a full fence.
    pub fn read_locked(&mut self, mem: Mem, pointer: Value) -> Value {
        let zero = self.zero(mem);
        let op = AtomicOp::CompareExchange { expected: zero };
        self.value(Op::Atomic { op, mem, pointer, operand: zero }, mem.ty())
    }

    /// Runs what `aligned` emits if a 64-bit variable is on its natural boundary, and else what `locked` does.
    fn by_alignment(
        &mut self,
        place: Place,
        aligned: impl FnOnce(&mut Self),
        locked: impl FnOnce(&mut Self, Value),
    ) {
        let (pointer, mask, zero) = (self.pointer_to(place), self.word(size_of::<u64>() - 1), self.word(0));
        let excess = self.binary(BinaryOp::And, pointer, mask);
        self.when(Cond::Eq, excess, zero, aligned);
        self.rarely_when(Cond::Ne, excess, zero, |ir| locked(ir, pointer));
    }

    pub fn write(&mut self, mem: Mem, place: Place, value: Value) {
        if !place.may_tear(mem) {
            return self.store(mem, place.address, value, place.alias);
        }
        let plain = |ir: &mut Self| ir.store(mem, place.address, value, place.alias);
        self.by_alignment(place, plain, |ir, pointer| {
            let operand = ir.with_same_bits(value, Ty::I64);
            ir.value(Op::Atomic { op: AtomicOp::Exchange, mem: Mem::I64, pointer, operand }, Ty::I64);
        });
    }

    /// Writes the whole of `value`, with no barrier.
    pub fn assign(&mut self, place: Place, value: Value) {
        self.write(Mem::of(self.ty(value)), place, value);
    }

    pub fn pointer_to(&mut self, place: Place) -> Value {
        match place.address {
            Address { base: Base::Value(pointer), index: None, offset: 0 } => pointer,
            address => self.address_of(address),
        }
    }

    pub fn read_parts(&mut self, parts: &[Part], place: Place) -> Values {
        parts.iter().map(|part| self.read(part.mem, place.plus(part.offset))).collect()
    }

    pub fn write_parts(&mut self, parts: &[Part], place: Place, values: &[Value]) {
        for (part, &value) in parts.iter().zip(values) {
            self.write(part.mem, place.plus(part.offset), value);
        }
    }

    /// Copies a block, with the barriers that its references need.
    pub fn copy(&mut self, to: Place, from: Place, size: u32, references: &[u32]) {
        if to.is_in_frame() || references.is_empty() || references.len() > MAX_INLINE_BARRIERS {
            self.copy_bytes(to, from, 0..size);
            if !to.is_in_frame() && !references.is_empty() {
                let args = [self.pointer_to(to), self.word(size as usize)];
                self.service(Service::WriteBarrier, &args);
            }
            return;
        }
        let mut done = 0;
        for &offset in references {
            self.copy_bytes(to, from, done..offset);
            let reference = self.read(Mem::Ref, from.plus(offset as i32));
            self.write(Mem::Ref, to.plus(offset as i32), reference);
            done = offset + WORD as u32;
        }
        self.copy_bytes(to, from, done..size);
    }

    fn copy_bytes(&mut self, to: Place, from: Place, range: std::ops::Range<u32>) {
        if !range.is_empty() {
            let (start, is_volatile) =
                (range.start as i32, [to.alias, from.alias].contains(&Alias::Volatile));
            let (to, from) = (to.address.plus(start), from.address.plus(start));
            let copy = Op::Copy { to, from, size: range.end - range.start };
            if is_volatile {
                for op in [Op::Fence, copy, Op::Fence] {
                    self.effect(op);
                }
            } else {
                self.effect(copy);
            }
        }
    }

    /// A copy of a block, in the frame.
    pub fn duplicate(&mut self, from: Place, size: u32) -> Place {
        let copy = self.temporary(size);
        self.copy_bytes(copy, from, 0..size);
        copy
    }

    pub fn clear(&mut self, repr: &Repr, place: Place) {
        if let Repr::Block { size, .. } = *repr {
            self.effect(Op::Zero { to: place.address, size });
        }
        for part in repr.parts() {
            let zero = self.zero(part.mem);
            self.assign_part(part, place, zero);
        }
    }

    /// Writes a part that needs no barrier.
    fn assign_part(&mut self, part: &Part, place: Place, value: Value) {
        self.write(if part.mem == Mem::Ref { Mem::WORD } else { part.mem }, place.plus(part.offset), value);
    }
}
