//! Sequences of IR that both the importer and the stubs need. They know representations, but no types.

use std::ops::{Deref, DerefMut};

use super::convention::{Part, Repr};
use super::{Host, Service};
use crate::abi::{Trap, WORD, object};
use crate::ir::{
    self, Address, Alias, AtomicOp, Base, BinaryOp, BlockId, Builder, Callee, Cond, Conversion, Mem, Op,
    Symbol, SymbolKind, Terminator, Ty, Value, Values,
};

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
        mem.size() as usize > WORD && self.alias == Alias::Volatile
    }
}

/// A builder that can call the virtual machine.
pub struct Emitter<'a> {
    pub builder: Builder,
    pub host: &'a dyn Host,
    /// The block that all others but the entry block and the handlers come after.
    first_block: Option<BlockId>,
    /// The pointers that have been checked for null in that block.
    checked_first: Values,
    /// The pointer that was checked last, and where.
    checked_last: Option<(Value, BlockId)>,
}

impl Deref for Emitter<'_> {
    type Target = Builder;
    fn deref(&self) -> &Builder {
        &self.builder
    }
}

impl DerefMut for Emitter<'_> {
    fn deref_mut(&mut self) -> &mut Builder {
        &mut self.builder
    }
}

impl<'a> Emitter<'a> {
    pub fn new(host: &'a dyn Host, signature: ir::Signature) -> Self {
        let builder = Builder::new(signature);
        Self { builder, host, first_block: None, checked_first: Values::new(), checked_last: None }
    }

    /// Goes on in a new block, so that the entry block stays open for what turns out to be needed.
    pub fn leave_entry_open(&mut self) {
        let first = self.new_block();
        self.jump(first);
        (self.block, self.first_block) = (first, Some(first));
    }

    /// Leaves out the commonest repeated checks, since quick code has no pass that would remove them.
    pub fn check_not_null(&mut self, pointer: Value) {
        const REMEMBERED: usize = 4;
        let here = Some((pointer, self.block));
        if self.checked_last == here || self.block != BlockId::ENTRY && self.checked_first.contains(&pointer)
        {
            return;
        }
        self.builder.check_not_null(pointer);
        self.checked_last = here;
        if self.first_block == Some(self.block) && self.checked_first.len() < REMEMBERED {
            self.checked_first.push(pointer);
        }
    }

    /// Checks a pointer in the entry block, which is the current one, and so nowhere else.
    pub fn check_not_null_on_entry(&mut self, pointer: Value) {
        self.builder.check_not_null(pointer);
        self.checked_first.push(pointer);
        let function = &mut self.builder.function;
        let is_repeat =
            |op: &Op| matches!(*op, Op::Check(_, checked, _, Trap::NullReference) if checked == pointer);
        for block in &mut function.blocks[1..] {
            block.insts.retain(|inst| !is_repeat(&function.insts[inst.index()].op));
        }
    }

    /// Whether what was computed in `block` is known to be there in the current one, unless that is a handler's.
    pub fn has_been_through(&self, block: BlockId) -> bool {
        block == self.block || self.first_block == Some(block) && self.block != BlockId::ENTRY
    }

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

    /// `value` as another type of its size.
    pub fn with_same_bits(&mut self, value: Value, ty: Ty) -> Value {
        if self.ty(value) == ty { value } else { self.convert(Conversion::Bitcast, value, ty) }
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

    pub fn zero(&mut self, mem: Mem) -> Value {
        self.value(Op::Const(0), mem.ty())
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

    pub fn address(&mut self, kind: SymbolKind, address: usize) -> Value {
        self.symbol(Symbol::new(kind, address))
    }

    /// A word that never changes.
    pub fn fixed_word(&mut self, pointer: Value, offset: i32) -> Value {
        self.load(Mem::WORD, Address::at(pointer, offset), Alias::Immutable)
    }

    /// The vtable of an object that is not null.
    pub fn vtable_of(&mut self, object: Value) -> Value {
        self.fixed_word(object, object::VTABLE)
    }

    /// The length of an array or a string that is not null.
    pub fn length_of(&mut self, sequence: Value) -> Value {
        self.load(Mem::I32, Address::at(sequence, object::LENGTH), Alias::Immutable)
    }

    /// A word of the current thread's state.
    pub fn thread_word(&mut self, offset: i32) -> Value {
        let thread = self.value(Op::Thread, Ty::WORD);
        self.load(Mem::WORD, Address::at(thread, offset), Alias::Any)
    }

    pub fn service(&mut self, service: Service, args: &[Value]) {
        let callee = Callee::Helper(Symbol::helper(self.host.service(service)));
        self.call(callee, args, &[]);
    }

    pub fn service_value(&mut self, service: Service, args: &[Value], result: Ty) -> Value {
        let callee = Callee::Helper(Symbol::helper(self.host.service(service)));
        self.call(callee, args, &[result])[0]
    }

    /// Calls a service that does not return, and ends the block.
    pub fn raise(&mut self, service: Service, args: &[Value]) {
        self.service(service, args);
        let block = self.block;
        self.function[block].cold = true;
        self.terminate(Terminator::Unreachable);
    }

    /// Runs what `then` emits only if the condition holds.
    pub fn when(&mut self, cond: Cond, left: Value, right: Value, then: impl FnOnce(&mut Self)) {
        self.conditionally(false, (cond, left, right), then);
    }

    /// As [`Emitter::when`], for a condition that seldom holds.
    pub fn rarely_when(&mut self, cond: Cond, left: Value, right: Value, then: impl FnOnce(&mut Self)) {
        self.conditionally(true, (cond, left, right), then);
    }

    pub fn when_not_null(&mut self, pointer: Value, then: impl FnOnce(&mut Self)) {
        let null = self.word(0);
        self.when(Cond::Ne, pointer, null, then);
    }

    fn conditionally(&mut self, cold: bool, test: (Cond, Value, Value), then: impl FnOnce(&mut Self)) {
        let (cond, left, right) = test;
        match self.decide(cond, left, right) {
            Some(true) => then(self),
            Some(false) => {}
            None => {
                let arm = if cold { self.new_cold_block() } else { self.new_block() };
                let join = self.new_block();
                self.branch(cond, left, right, arm, join);
                self.block = arm;
                then(self);
                self.jump(join);
                self.block = join;
            }
        }
    }
}
