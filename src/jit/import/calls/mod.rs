//! Calls: from a token and the arguments on the stack to a callee, and from there to its result.

pub mod c_functions;
mod delegates;
mod dispatch;
mod guesses;
mod inline;
pub mod natives;
mod tail_calls;

use std::sync::atomic::Ordering::Acquire;

use crate::abi::WORD;
use crate::ir::{Callee, Symbol, SymbolKind, Terminator, Values};
use crate::jit::convention::Repr;
use crate::jit::import::body::operands::{Name, argument_types, passed_types};
use crate::jit::import::calls::dispatch::Target;
use crate::jit::import::errors::invalid;
use crate::jit::import::importer::Importer;
use crate::jit::import::state::item::{Deferred, Item, Items, KnownClass};
use crate::loader::{
    Convention, LoadError, Member, Method, Primitive, Result, Signature, Storage, Type, Types,
};
use crate::metadata::Token;
use crate::metadata::cil::Prefixes;
use crate::metadata::flags::MethodFlags;
use crate::sharing::{ContextSource, SlotKey};

impl Importer<'_> {
    /// `call` and `callvirt`.
    pub fn call(&mut self, token: Token, is_virtual: bool, prefixes: &Prefixes) -> Result<()> {
        let declared = match self.cursor.member(token)? {
            Member::Method(method) => method,
            Member::VarArgCall(method, site) => self.pack_further_arguments(site).map(|()| method)?,
            Member::ArrayMethod(ty, method) => return self.array_method(ty, method, prefixes.readonly),
            _ => return Err(invalid("the token names no method")),
        };
        if declared.signature()?.convention != Convention::Managed
            && !matches!(self.cursor.scope.member(token)?, Member::VarArgCall(..))
        {
            self.pack_further_arguments(declared.signature()?)?;
        }
        if is_virtual && declared.def.is_static() {
            return Err(invalid(format!("'{declared}' is static")));
        }
        self.pins.note_call(
            self.cursor.method,
            declared.signature()?,
            declared.def.flags.contains(MethodFlags::PINVOKE),
        );
        if prefixes.tail {
            // A box that is not made would be passed as an address in this frame.
            self.stack = self.stack.take().try_map(|item| self.materialize(item))?;
        }
        let target = match prefixes.constrained {
            Some(token) => self.dispatch_constrained(self.cursor.ty(token)?, declared)?,
            None if is_virtual => self.dispatch(declared)?,
            None => {
                self.prepare_receiver(declared)?;
                Target::Known(declared.in_own_class()?)
            }
        };
        match target {
            Target::Known(method) => self.call_known(method, prefixes.tail, false),
            Target::Virtual(object, class) => self.call_virtual(declared, object, class, prefixes.tail),
            Target::Indirect(callee) => self.call_unknown(declared, callee, prefixes.tail),
        }
    }

    /// Makes the `this` of a direct call an object of its class. An intrinsic would take it on trust.
    fn prepare_receiver(&mut self, method: Method) -> Result<()> {
        if method.def.is_static() || !method.owner.is_reference() {
            return Ok(());
        }
        let at = self.stack.receiver_index(method)?;
        match self.stack[at] {
            Item::Ref(object, class) => self.guard(object, class, method.owner)?,
            Item::Native(address) => self.stack[at] = Item::Ref(address, KnownClass::Unknown),
            _ => {}
        }
        Ok(())
    }

    /// Calls something that has the signature of `declared`, with the arguments on the stack.
    pub fn call_unknown(&mut self, declared: Method, callee: Callee, is_tail: bool) -> Result<()> {
        let mut types = argument_types(declared)?;
        self.retype_receiver(declared.signature()?, &mut types)?;
        let args = self.pop_arguments(&types)?;
        self.emit_call(callee, &args, declared.signature()?.ret, is_tail)
    }

    /// Makes `this` whatever the stack has, an object or a pointer, for a callee that is not known.
    fn retype_receiver(&mut self, signature: &Signature, types: &mut Types) -> Result<()> {
        if signature.has_this {
            let receiver = &self.stack[self.stack.index_under(types.len() - 1)?];
            let is_object = matches!(receiver, Item::Ref(..) | Item::Deferred(_));
            types[0] = if is_object { self.basics.object } else { self.basics.object.by_ref()? };
        }
        Ok(())
    }

    /// Calls a method with the arguments on the stack.
    pub fn call_direct(&mut self, method: Method) -> Result<()> {
        self.call_known(method, false, false)
    }

    /// As [`Importer::call_direct`], for a method that stands in for an instruction.
    pub fn call_expanded(&mut self, method: Method) -> Result<()> {
        self.call_known(method, false, true)
    }

    fn call_known(&mut self, method: Method, is_tail: bool, prefers_inlining: bool) -> Result<()> {
        if self.expand_runtime_method(method, is_tail)?
            || !is_tail && self.inline(method, prefers_inlining)?
        {
            return Ok(());
        } else if method.def.is_abstract() {
            return Err(LoadError::bad_image(format!(
                "'{method}' is abstract, and cannot be called directly."
            )));
        }
        let args = self.pop_arguments(&argument_types(method)?)?;
        let callee = match self.final_code(method) {
            Some(code) if !is_tail => code,
            _ => self.sharing.callee(&mut self.ir, self.compiler, method)?,
        };
        self.emit_call(callee, &args, method.signature()?.ret, is_tail)?;
        if !is_tail && self.inliner.only_throws(method) {
            self.ir.terminate(Terminator::Unreachable);
            // The rest of the CIL block goes to a block that nothing reaches.
            self.ir.block = self.ir.new_block();
        }
        Ok(())
    }

    /// The code that `method` will always run, if that is settled and needs nothing from an entry.
    fn final_code(&self, method: Method) -> Option<Callee> {
        if self.is_quick || method.has_holes() || method.def.is_editable() {
            return None;
        } else if method == self.root.method && !self.is_continuation {
            return Some(Callee::Itself);
        }
        let code = self.compiler.code.starting_at(method.entry.code.load(Acquire))?;
        (code.context != Some(ContextSource::Hidden))
            .then_some(Callee::Fixed(Symbol::new(SymbolKind::Code, code.start)))
    }

    pub fn pop_arguments(&mut self, types: &[Type]) -> Result<Items> {
        let mut args = Items::with_capacity(types.len());
        for &ty in types.iter().rev() {
            let item = self.stack.pop()?;
            args.push(self.conform(item, ty)?);
        }
        args.reverse();
        Ok(args)
    }

    /// Calls managed code, and pushes its result.
    pub fn emit_call(&mut self, callee: Callee, args: &[Item], ret: Type, is_tail: bool) -> Result<()> {
        let result = Repr::of(ret)?;
        if is_tail && self.tail_call(callee, args, &result)? {
            return Ok(());
        }
        let mut values: Values = args.iter().flat_map(|arg| arg.flatten(&mut self.ir)).collect();
        let buffer = if result.is_block() { Some(self.ir.temporary(ret.size()?)) } else { None };
        let blocks =
            args.iter().filter_map(|arg| if let Item::Block(_, place) = *arg { Some(place) } else { None });
        for place in blocks.chain(buffer) {
            self.ir.set_transient(place, true);
        }
        values.extend(buffer.map(|buffer| self.ir.pointer_to(buffer)));
        let results = self.ir.call(callee, &values, &result.results());
        match buffer {
            _ if ret.storage == Storage::Void => Ok(()),
            Some(buffer) => self.push(Item::Block(ret, buffer)),
            None => self.push(Item::of(ret, results)),
        }
    }

    /// `calli`
    pub fn call_indirect(&mut self, token: Token, is_tail: bool) -> Result<()> {
        let signature = self.cursor.scope.signature(token)?.substitute(self.cursor.method.generics())?;
        if signature.convention == Convention::Unmanaged {
            return self.call_unmanaged(&signature);
        }
        let callee = match self.stack.pop()? {
            Item::Deferred(Deferred::Function(method)) => {
                self.sharing.callee(&mut self.ir, self.compiler, method)?
            }
            Item::Deferred(Deferred::FunctionOfEntry(entry)) => Callee::Entry(entry),
            other => {
                self.push(other)?;
                let code = self.pop_scalar(Storage::Primitive(Primitive::I))?;
                self.ir.check_not_null(code);
                Callee::Code(code)
            }
        };
        if signature.convention != Convention::Managed {
            self.pack_further_arguments(&signature)?;
        }
        let mut types = passed_types(signature.has_this.then_some(self.basics.object), &signature);
        self.retype_receiver(&signature, &mut types)?;
        let args = self.pop_arguments(&types)?;
        self.emit_call(callee, &args, signature.ret, is_tail)
    }

    /// `jmp`
    pub fn jump_to_method(&mut self, method: Method) -> Result<()> {
        if !self.stack.is_empty() {
            return Err(invalid("the stack is not empty"));
        }
        for index in 0..self.variables.argument_count() {
            self.load_variable(Name::Argument(index as u16))?;
        }
        self.call_known(method, true, false)?;
        if self.blocks.is_reachable() { self.return_from_method() } else { Ok(()) }
    }

    /// Replaces the arguments after the fixed ones with the address of a list: their number, then the
    /// type handle and the address of each.
    pub fn pack_further_arguments(&mut self, site: &Signature) -> Result<()> {
        let types = &site.params[site.fixed_params().len()..];
        let list = self.ir.temporary(((1 + 2 * types.len()) * WORD) as u32);
        let mut words = vec![self.ir.word(types.len())];
        for (item, &ty) in self.pop_arguments(types)?.into_iter().zip(types) {
            let place = self.spill(ty, item)?;
            words.extend([self.handle(SlotKey::TypeHandle(ty))?, self.ir.pointer_to(place)]);
        }
        for (index, word) in words.into_iter().enumerate() {
            self.ir.assign(list.plus((index * WORD) as i32), word);
        }
        self.push(Item::Address(list))
    }
}
