//! Calling a managed method with Rust values.

use super::Error;
use super::access::is_callable;
use super::convert::{Load, Scratch, Store, Variable};
use super::link::{Call, Step};
use super::members::describe;
use crate::loader::Method;
use crate::vm::Fault;

/// The most arguments of a call.
const MAX_ARGUMENTS: usize = 16;

/// What an instance method is called on.
#[derive(Clone, Copy)]
pub enum Receiver<'a> {
    /// The first argument.
    First,
    Given(&'a dyn Store),
}

impl Call<'_> {
    /// Calls a [callable](is_callable) method, virtually if it is virtual. `room` has a place for each argument.
    #[inline(always)]
    pub(super) fn invoke<R: Load>(
        self,
        method: Method,
        receiver: Receiver<'_>,
        args: &[&dyn Store],
        room: &mut [Scratch],
    ) -> Step<R> {
        let signature = method.signature()?;
        let (this, skipped) = match receiver {
            _ if !signature.has_this => (None, 0),
            Receiver::Given(this) => (Some(this), 0),
            Receiver::First => (args.first().copied(), 1),
        };
        let params = &signature.params[..];
        if args.len() != skipped + params.len() || args.len() > MAX_ARGUMENTS.min(room.len()) {
            return Err(wrong_count(method).into());
        }

        // For a typed call the number of rounds is a constant, so that each conversion is inlined.
        let mut list = [0; MAX_ARGUMENTS + 2];
        for index in 0..args.len() {
            if let Some(position) = index.checked_sub(skipped) {
                let variable = Variable::temporary(self, params[position], &mut room[index])?;
                args[index].store(self, variable)?;
                list[1 + position] = variable.address();
            }
        }
        let (mut result_room, mut this_room) = (Scratch::EMPTY, Scratch::EMPTY);
        let result = Variable::temporary(self, signature.ret, &mut result_room)?;
        list[1 + params.len()] = result.address();
        let (target, this_pointer) = match this {
            Some(this) => self.bind_receiver(method, this, &mut this_room)?,
            None => (method, 0),
        };
        list[0] = (&raw const this_pointer).expose_provenance();
        // SAFETY: each variable was made for its type in the signature, which an override shares.
        unsafe { self.thread.invoke(target, &list[usize::from(this.is_none())..]) }?;
        R::load(self, result)
    }

    /// As [`Call::invoke`], for a method and arguments that have not been checked.
    pub(crate) fn invoke_dynamic<R: Load>(self, method: Method, args: &[&dyn Store]) -> Step<R> {
        if !is_callable(method) {
            return Err(Error::Mismatch(format!("{} cannot be called as it is.", describe(method))).into());
        }
        self.invoke(method, Receiver::First, args, &mut [Scratch::EMPTY; MAX_ARGUMENTS])
    }

    /// The method that runs for this receiver, and its `this`.
    fn bind_receiver(self, method: Method, this: &dyn Store, room: &mut Scratch) -> Step<(Method, usize)> {
        let variable = Variable::temporary(self, method.owner, room)?;
        this.store(self, variable)?;
        let object = match this.as_object() {
            Some(object) if method.owner.nullable_value().is_none() => self.object(object)?,
            _ if method.owner.is_value_type() => return Ok((method, variable.address())),
            _ => variable.object(self)?.ok_or_else(|| self.thread.fault(Fault::NullReference))?,
        };
        let is_overridable = method.def.is_virtual() && method.owner.is_reference();
        let target = if is_overridable { self.thread.resolve_virtual(object.ty(), method)? } else { method };
        Ok((target, if target.owner.is_value_type() { object.value().address() } else { object.address() }))
    }
}

#[cold]
fn wrong_count(method: Method) -> Error {
    Error::Mismatch(format!("The number of arguments does not suit {}.", describe(method)))
}
