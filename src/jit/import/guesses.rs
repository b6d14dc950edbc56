//! Guarded calls. Where few classes have been seen that can receive a virtual call, the code tests for each
//! and calls its method directly, so that it can be inlined. Any other class takes the virtual call.

use super::dispatch::Target;
use super::joins::Join;
use super::{Class, Importer, Item};
use crate::ir::{Callee, Cond, Value};
use crate::loader::{Method, Result, Types};

/// With more classes than this, the tests cost more than they save.
const MAX_GUESSES: usize = 3;

impl Importer<'_> {
    /// Calls what `declared` runs on `object`, which is not null and is on the stack with the other arguments.
    pub(super) fn call_virtual(
        &mut self,
        declared: Method,
        object: Value,
        class: Class,
        is_tail: bool,
    ) -> Result<()> {
        let guesses = if is_tail { Types::new() } else { self.guess(declared, class) };
        if guesses.is_empty() {
            let entry = self.virtual_entry(object, declared)?;
            return self.call_unknown(declared, Callee::Entry(entry), is_tail);
        }
        let args = self.pop_arguments(&Self::argument_types(declared)?)?;
        let (below, mut join) = (std::mem::take(&mut self.frame.stack), Join::default());
        let vtable = self.ir.vtable_of(object);
        for (index, &ty) in guesses.iter().enumerate() {
            let expected = self.vtable(ty)?;
            let (hit, miss) = (self.ir.new_block(), self.ir.new_block());
            self.ir.function[miss].cold = index + 1 == guesses.len();
            self.ir.branch(Cond::Eq, vtable, expected, hit, miss);
            self.ir.block = hit;
            self.frame.stack.extend(args.iter().cloned());
            self.frame.stack[0] = Item::Ref(object, Class::Exactly(ty));
            match self.dispatch(declared)? {
                Target::Known(method) => self.call_direct(method)?,
                _ => self.call_through_vtable(declared, object)?,
            }
            join.wait(self.ir.block, std::mem::take(&mut self.frame.stack));
            self.ir.block = miss;
        }
        self.frame.stack.extend(args);
        self.call_through_vtable(declared, object)?;
        join.wait(self.ir.block, std::mem::take(&mut self.frame.stack));
        self.enter(&mut join, false)?;
        self.frame.stack.splice(..0, below);
        Ok(())
    }

    fn call_through_vtable(&mut self, declared: Method, object: Value) -> Result<()> {
        let entry = self.virtual_entry(object, declared)?;
        self.call_unknown(declared, Callee::Entry(entry), false)
    }

    /// The classes to test for. Only code that was recompiled because it is hot knows which are in use.
    fn guess(&self, declared: Method, class: Class) -> Types {
        let is_hot = self.compiler.options.is_tiered && !self.is_quick && self.may_inline;
        if !is_hot || self.frame.is_throwing() || declared.owner.has_holes() {
            return Types::new();
        }
        let known =
            class.ty().filter(|ty| !ty.has_holes() && ty.is_subtype_of(declared.owner).unwrap_or(false));
        let mut classes = self.ir.host.classes_in_use(known.unwrap_or(declared.owner), MAX_GUESSES);
        classes.retain(|ty| matches!(ty.resolve_virtual(declared), Ok(Some(_))));
        classes
    }
}
