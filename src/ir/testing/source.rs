//! Writes structured code as the importer does: variables in zeroed slots, every check spelt out, and a poll
//! before each backward branch.

use std::ops::{Deref, DerefMut};

use super::helpers::{OBSERVE, TOUCH};
use crate::abi::{Trap, object};
use crate::ir::{
    Address, Alias, BinaryOp, BlockId, Builder, Callee, Cond, Function, Handler, HandlerKind, Mem, Op,
    Signature, Site, Symbol, Terminator, Ty, Value,
};

/// A comparison to branch on.
pub type Test = (Cond, Value, Value);

/// A local variable.
#[derive(Clone, Copy)]
pub struct Variable {
    pub address: Address,
    pub mem: Mem,
}

/// A builder, and whatever state its user's closures need.
pub struct Source<State = ()> {
    builder: Builder,
    pub state: State,
}

impl<State> Deref for Source<State> {
    type Target = Builder;
    fn deref(&self) -> &Builder {
        &self.builder
    }
}

impl<State> DerefMut for Source<State> {
    fn deref_mut(&mut self) -> &mut Builder {
        &mut self.builder
    }
}

impl Source {
    pub fn new(params: &[Ty]) -> Self {
        let mut builder = Builder::new(Signature { params: params.into(), ..Signature::default() });
        let body = builder.new_block();
        builder.jump(body);
        builder.block = body;
        Self { builder, state: () }
    }
}

impl<State> Source<State> {
    pub fn with_state<New>(self, state: New) -> Source<New> {
        Source { builder: self.builder, state }
    }

    /// Returns these values, which settles the signature.
    pub fn finish(mut self, results: &[Value]) -> Function {
        self.function.signature.results = results.iter().map(|&result| self.ty(result)).collect();
        self.terminate(Terminator::Return(results.into()));
        self.builder.function
    }

    /// A slot that is zeroed on entry.
    pub fn local(&mut self, size: u32) -> Address {
        let to = Address::slot(self.new_slot(size));
        let current = std::mem::replace(&mut self.block, BlockId::ENTRY);
        self.effect(Op::Zero { to, size });
        self.block = current;
        to
    }

    pub fn variable(&mut self, mem: Mem) -> Variable {
        Variable { address: self.local(mem.size()), mem }
    }

    /// A new variable that is given this value.
    pub fn keep(&mut self, value: Value) -> Variable {
        let variable = self.variable(Mem::of(self.ty(value)));
        self.set(variable, value);
        variable
    }

    pub fn get(&mut self, variable: Variable) -> Value {
        self.load(variable.mem, variable.address, Alias::Any)
    }

    pub fn set(&mut self, variable: Variable, value: Value) {
        self.store(variable.mem, variable.address, value, Alias::Any);
    }

    pub fn set_to(&mut self, variable: Variable, number: i64) {
        let value = self.int(variable.mem.ty(), number);
        self.set(variable, value);
    }

    /// `left op number`
    pub fn by(&mut self, op: BinaryOp, left: Value, number: i64) -> Value {
        let ty = if op.is_shift() { Ty::I32 } else { self.ty(left) };
        let right = self.int(ty, number);
        self.binary(op, left, right)
    }

    /// `variable += amount`
    pub fn increase(&mut self, variable: Variable, amount: Value) {
        let old = self.get(variable);
        let new = self.binary(BinaryOp::Add, old, amount);
        self.set(variable, new);
    }

    pub fn observe(&mut self, integer: Value) -> Value {
        let wide = self.resize(integer, Ty::I64, true);
        self.call(Callee::Helper(Symbol::helper(OBSERVE)), &[wide], &[Ty::I64])[0]
    }

    pub fn touch(&mut self, pointer: Value) {
        self.call(Callee::Helper(Symbol::helper(TOUCH)), &[pointer], &[]);
    }

    pub fn field(&mut self, object: Value, offset: i32) -> Address {
        self.check_not_null(object);
        Address::at(object, offset)
    }

    pub fn length(&mut self, array: Value) -> Value {
        let address = self.field(array, object::LENGTH);
        self.load(Mem::I32, address, Alias::Immutable)
    }

    /// An element of a vector of `I32`.
    pub fn element(&mut self, array: Value, index: Value) -> Address {
        let length = self.length(array);
        self.check(Cond::GeU, index, length, Trap::IndexOutOfRange);
        let index = self.resize(index, Ty::WORD, false);
        Address { index: Some((index, 4)), ..Address::at(array, object::ELEMENTS) }
    }

    /// Writes a block that ends by jumping to `next`.
    pub fn arm(&mut self, block: BlockId, next: BlockId, body: impl FnOnce(&mut Self)) {
        self.block = block;
        body(self);
        self.jump(next);
        self.block = next;
    }

    pub fn choose(&mut self, test: Test, then: impl FnOnce(&mut Self), otherwise: impl FnOnce(&mut Self)) {
        let [yes, no, join] = [(); 3].map(|()| self.new_block());
        self.branch(test.0, test.1, test.2, yes, no);
        self.arm(yes, join, then);
        self.arm(no, join, otherwise);
    }

    /// `while (test) body`. The body is given the block that a `break` goes to.
    pub fn repeat(&mut self, test: impl FnOnce(&mut Self) -> Test, body: impl FnOnce(&mut Self, BlockId)) {
        let [top, bottom, exit] = [(); 3].map(|()| self.new_block());
        self.jump(bottom);
        self.arm(top, bottom, |source| body(source, exit));
        let (cond, left, right) = test(self);
        self.effect(Op::Poll);
        self.branch(cond, left, right, top, exit);
        self.block = exit;
    }

    /// `for (counter = start; counter cond limit; counter += step) body`
    pub fn count(
        &mut self,
        (start, cond, step): (Value, Cond, i32),
        limit: impl FnOnce(&mut Self) -> Value,
        body: impl FnOnce(&mut Self, Variable),
    ) {
        let counter = self.keep(start);
        self.repeat(
            |source| (cond, source.get(counter), limit(source)),
            |source, _| {
                body(source, counter);
                let step = source.i32(step);
                source.increase(counter, step);
            },
        );
    }

    /// Adds a handler. Returns its block, and the site whose traps go to it.
    pub fn handler(&mut self, kind: HandlerKind) -> (BlockId, Site) {
        let block = self.new_cold_block();
        self.function.handlers.push(Handler { block, kind });
        (block, Site::new(self.function.handlers.len()))
    }

    /// Writes code whose traps go to the handler of `site`.
    pub fn protected(&mut self, site: Site, body: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.site, site);
        body(self);
        self.site = outer;
    }

    /// `try body catch handler`
    pub fn attempt(&mut self, body: impl FnOnce(&mut Self), handler: impl FnOnce(&mut Self)) {
        let ((landing, site), join) = (self.handler(HandlerKind::Landing), self.new_block());
        self.protected(site, body);
        self.jump(join);
        self.arm(landing, join, handler);
    }
}
