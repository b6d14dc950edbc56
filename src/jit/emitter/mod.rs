//! Sequences of IR that both the importer and the stubs need. They know representations, but no types.

mod memory;

use std::ops::{Deref, DerefMut};

pub use memory::Place;

use crate::abi::{Trap, object, vtable};
use crate::ir;
use crate::ir::{
    Address, Alias, BlockId, Builder, Callee, Cond, Conversion, Failure, Mem, Op, Symbol, SymbolKind,
    Terminator, Ty, Value, Values,
};
use crate::jit::{Host, Service};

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
        let is_repeat = |op: &Op| matches!(*op, Op::Check(_, checked, _, Failure::Trap(Trap::NullReference)) if checked == pointer);
        for block in &mut function.blocks[1..] {
            block.insts.retain(|inst| !is_repeat(&function.insts[inst.index()].op));
        }
    }

    /// Whether what was computed in `block` is known to be there in the current one, unless that is a handler's.
    pub fn has_been_through(&self, block: BlockId) -> bool {
        block == self.block || self.first_block == Some(block) && self.block != BlockId::ENTRY
    }

    /// `value` as another type of its size.
    pub fn with_same_bits(&mut self, value: Value, ty: Ty) -> Value {
        if self.ty(value) == ty { value } else { self.convert(Conversion::Bitcast, value, ty) }
    }

    pub fn zero(&mut self, mem: Mem) -> Value {
        self.value(Op::Const(0), mem.ty())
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

    /// The word at `offset` in the record of a vtable's type. If it is still zero, `service` makes it.
    pub fn made_for_class(&mut self, vtable: Value, offset: usize, service: Service) -> Value {
        let ty = self.fixed_word(vtable, vtable::OWNER);
        let known = self.load(Mem::WORD, Address::at(ty, offset as i32), Alias::Any);
        let (word, zero) = (self.variable(known), self.word(0));
        self.rarely_when(Cond::Eq, known, zero, |ir| {
            let made = ir.service_value(service, &[vtable], Ty::WORD);
            ir.assign(word, made);
        });
        self.read(Mem::WORD, word)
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
