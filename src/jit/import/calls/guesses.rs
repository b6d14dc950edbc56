//! Guarded calls. Where few classes have been seen that can receive a virtual call, the code tests for each
//! and calls its method directly, so that it can be inlined. Any other class takes the virtual call. An
//! interface call with more, and the call of a delegate, test for the target that quick code has mostly seen.

use crate::ir::{Alias, BinaryOp, Callee, Cond, Mem, Op, Symbol, SymbolKind, Ty, Value};
use crate::jit::emitter::{Emitter, Place};
use crate::jit::import::body::operands::argument_types;
use crate::jit::import::calls::dispatch::Target;
use crate::jit::import::importer::Importer;
use crate::jit::import::state::item::{Item, KnownClass};
use crate::jit::import::state::join::Join;
use crate::jit::profile::Record;
use crate::loader::{Method, Result, Signature, Type, Types};

/// With more classes than this, the tests cost more than they save.
const MAX_GUESSES: usize = 3;

impl Importer<'_> {
    /// Calls what `declared` runs on `object`, which is not null and is on the stack with the other arguments.
    pub fn call_virtual(
        &mut self,
        declared: Method,
        object: Value,
        class: KnownClass,
        is_tail: bool,
    ) -> Result<()> {
        if self.is_quick && declared.owner.is_interface() {
            let vtable = self.ir.vtable_of(object);
            self.ir.observe(self.compiler.profile.of_receivers(self.cursor.call_site()), vtable);
        }
        let guesses = if is_tail { Types::new() } else { self.guess(declared, class) };
        if guesses.is_empty() {
            let entry = self.virtual_entry(object, declared)?;
            return self.call_unknown(declared, Callee::Entry(entry), is_tail);
        }
        let args = self.pop_arguments(&argument_types(declared)?)?;
        let (below, mut join) = (self.stack.take(), Join::default());
        let vtable = self.ir.vtable_of(object);
        for (index, &ty) in guesses.iter().enumerate() {
            let expected = self.vtable(ty)?;
            let (hit, miss) = (self.ir.new_block(), self.ir.new_block());
            self.ir.function[miss].cold = index + 1 == guesses.len();
            self.ir.branch(Cond::Eq, vtable, expected, hit, miss);
            self.ir.block = hit;
            self.stack.extend(args.iter().cloned());
            self.stack[0] = Item::Ref(object, KnownClass::Exactly(ty));
            match self.dispatch(declared)? {
                Target::Known(method) => self.call_direct(method)?,
                _ => self.call_through_vtable(declared, object)?,
            }
            join.wait(self.ir.block, self.stack.take());
            self.ir.block = miss;
        }
        self.stack.extend(args);
        self.call_through_vtable(declared, object)?;
        join.wait(self.ir.block, self.stack.take());
        self.enter(&mut join, None)?;
        self.stack.put_under(below);
        Ok(())
    }

    fn call_through_vtable(&mut self, declared: Method, object: Value) -> Result<()> {
        let entry = self.virtual_entry(object, declared)?;
        self.call_unknown(declared, Callee::Entry(entry), false)
    }

    /// Calls a delegate that is not null. It is the first of `args`, which are those of `invoke`.
    pub fn call_delegate(
        &mut self,
        invoke: Method,
        delegate: Value,
        args: &[Item],
        is_tail: bool,
    ) -> Result<()> {
        let (fields, signature) = (self.compiler.delegates, invoke.signature()?);
        let field = |offset| Place::new(delegate, offset, Alias::Field);
        let call_blindly = |this: &mut Self| {
            let (callee, first) = fields.callee(&mut this.ir, delegate);
            let args: Vec<_> = [Item::Native(first)].into_iter().chain(args[1..].iter().cloned()).collect();
            this.emit_call(callee, &args, signature.ret, is_tail)
        };
        if self.is_quick {
            let method = fields.bound_entry(&mut self.ir, delegate);
            self.ir.observe(self.compiler.profile.of_delegates(self.cursor.call_site()), method);
        }
        let usual = self
            .compiler
            .profile
            .usual_method(self.cursor.call_site())
            .filter(|_| self.may_guess() && !is_tail);
        let Some(method) = usual.filter(|&method| can_stand_for(method, signature)) else {
            return call_blindly(self);
        };
        let (below, mut join) = (self.stack.take(), Join::default());
        let (found, expected) = (
            self.ir.read(Mem::WORD, field(fields.naming(method))),
            self.ir.address(SymbolKind::Entry, method.address()),
        );
        let (hit, miss) = (self.ir.new_block(), self.ir.new_cold_block());
        self.ir.branch(Cond::Eq, found, expected, hit, miss);
        self.ir.block = hit;
        if !method.def.is_static() {
            let target = Item::load(
                &mut self.ir,
                field(fields.target.unwrap_or(fields.first_argument)),
                method.owner,
            )?;
            self.push(target)?;
        }
        self.stack.extend(args[1..].iter().cloned());
        self.call_direct(method)?;
        join.wait(self.ir.block, self.stack.take());
        self.ir.block = miss;
        call_blindly(self)?;
        join.wait(self.ir.block, self.stack.take());
        self.enter(&mut join, None)?;
        self.stack.put_under(below);
        Ok(())
    }

    /// Only code that was recompiled because it is hot knows what is in use.
    fn may_guess(&self) -> bool {
        self.compiler.options.is_tiered && self.inliner.is_thorough() && !self.cursor.is_throwing()
    }

    /// The classes to test for.
    fn guess(&self, declared: Method, class: KnownClass) -> Types {
        if !self.may_guess() || declared.owner.has_holes() {
            return Types::new();
        }
        let known =
            class.ty().filter(|ty| !ty.has_holes() && ty.is_subtype_of(declared.owner).unwrap_or(false));
        let mut classes = self.ir.host.classes_in_use(known.unwrap_or(declared.owner), MAX_GUESSES);
        if classes.is_empty() && declared.owner.is_interface() {
            let usual = self.compiler.profile.usual_class(self.cursor.call_site());
            classes.extend(usual.filter(|ty| ty.is_subtype_of(declared.owner).unwrap_or(false)));
        }
        classes.retain(|ty| matches!(ty.resolve_virtual(declared), Ok(Some(_))));
        classes
    }
}

/// Whether a delegate with this `Invoke` that holds `method` passes it the arguments, after its target if it has one.
fn can_stand_for(method: Method, invoke: &Signature) -> bool {
    let is_alike = |a: Type, b: Type| a == b || a.is_reference() && b.is_reference();
    let has_plain_body = !method.def.awaits_body() && method.def.body().is_ok_and(|body| body.is_some());
    (method.def.is_static() || method.owner.is_reference())
        && has_plain_body
        && method.signature().is_ok_and(|own| {
            own.convention == invoke.convention
                && own.params.len() == invoke.params.len()
                && own.params.iter().zip(&invoke.params).all(|(&a, &b)| is_alike(a, b))
                && is_alike(own.ret, invoke.ret)
        })
}

impl Emitter<'_> {
    /// Has the code put `target` on record, and count it if it is not the one before.
    fn observe(&mut self, record: &Record, target: Value) {
        let start = self.symbol(Symbol::of(SymbolKind::Counter, record));
        let [latest, changes] =
            [Record::LATEST, Record::CHANGES].map(|offset| Place::new(start, offset, Alias::Static));
        let before = self.read(Mem::WORD, latest);
        let has_changed = self.value(Op::Compare(Cond::Ne, before, target), Ty::I32);
        let count = self.read(Mem::I32, changes);
        let count = self.binary(BinaryOp::Add, count, has_changed);
        self.assign(changes, count);
        self.assign(latest, target);
    }
}
