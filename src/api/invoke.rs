//! Calling a managed method with Rust values.

use std::mem::MaybeUninit;

use super::Error;
use super::access::is_callable;
use super::convert::{Load, Pass, Room, Scratch, Store, Value, Variable};
use super::link::{Call, Step};
use super::members::describe;
use crate::loader::{Method, Type};
use crate::vm::Fault;

/// The most arguments of a call.
pub const MAX_ARGUMENTS: usize = 16;

/// A call of a [callable](is_callable) method, whose arguments are being made ready.
pub struct Outgoing<'a> {
    call: Call<'a>,
    /// What will run. For a virtual method, the receiver decides.
    target: Method,
    params: &'static [Type],
    ret: Type,
    /// Whether the first argument is `this`.
    starts_with_this: bool,
}

impl<'a> Outgoing<'a> {
    /// With `has_receiver`, `this` is not among the arguments.
    #[inline(always)]
    pub fn new(call: Call<'a>, method: Method, has_receiver: bool) -> Step<Self> {
        let signature = method.signature()?;
        let starts_with_this = signature.has_this && !has_receiver;
        Ok(Self { call, target: method, params: &signature.params, ret: signature.ret, starts_with_this })
    }

    #[inline(always)]
    pub fn is_this(&self, index: usize) -> bool {
        index == 0 && self.starts_with_this
    }

    /// The type of an argument. For `this` it is the method's class or struct.
    #[inline(always)]
    pub fn parameter(&self, index: usize) -> Type {
        let position = index.wrapping_sub(usize::from(self.starts_with_this));
        self.params.get(position).copied().unwrap_or(self.target.owner)
    }

    /// Chooses the method that runs for this receiver, and returns the address of its `this`.
    #[inline(always)]
    pub fn choose_target(&mut self, this: &(impl Store + ?Sized), room: &mut Room) -> Step<usize> {
        let (call, method) = (self.call, self.target);
        let object = match this.as_object() {
            Some(object) if method.owner.args().is_empty() || method.owner.nullable_value().is_none() => {
                call.object(object)?
            }
            _ => {
                let variable = Variable::temporary(call, method.owner, &mut room.value)?;
                this.store(call, variable)?;
                if method.owner.is_value_type() {
                    let address = variable.address();
                    return Ok(room.point_to(address));
                }
                variable.object(call)?.ok_or_else(|| call.thread.fault(Fault::NullReference))?
            }
        };
        let class = object.ty();
        self.target = call.thread.receiving(class, method)?.ok_or_else(|| not_a_receiver(class, method))?;
        let is_box = !self.target.owner.is_reference();
        Ok(room.point_to(if is_box { object.value().address() } else { object.address() }))
    }

    /// The address of the variable for an argument.
    ///
    /// # Safety
    /// `P` suits that parameter.
    #[inline(always)]
    pub unsafe fn lend<P>(
        &mut self,
        index: usize,
        argument: &mut impl Pass<P>,
        room: &mut Room,
    ) -> Step<usize> {
        if self.is_this(index)
            && let Some(this) = argument.as_value()
        {
            return self.choose_target(this, room);
        }
        // SAFETY: the caller's promise.
        unsafe { argument.lend(self.call, self.parameter(index), room) }
    }

    /// The same for a value of any type, which is checked and copied.
    pub fn convert(&mut self, index: usize, argument: &dyn Store, room: &mut Room) -> Step<usize> {
        if self.is_this(index) {
            return self.choose_target(argument, room);
        }
        let variable = Variable::temporary(self.call, self.parameter(index), &mut room.value)?;
        argument.store(self.call, variable)?;
        Ok(variable.address())
    }

    /// Makes the call, which leaves its result at an address.
    ///
    /// # Safety
    /// `list` has the address of a variable for each argument, `this` first, and one place more. The result fits.
    #[inline(always)]
    pub unsafe fn finish_at(&self, list: &mut [usize], result: usize) -> Step<()> {
        if let Some(last) = list.last_mut() {
            *last = result;
        }
        // SAFETY: the caller's promise. An override has the signature of what it overrides.
        Ok(unsafe { self.call.thread.invoke(self.target, list) }?)
    }

    /// Makes the call, and converts its result.
    ///
    /// # Safety
    /// As [`Outgoing::finish_at`] says of `list`.
    pub unsafe fn finish_converting<R: Load>(&self, list: &mut [usize]) -> Step<R> {
        let mut room = Scratch::EMPTY;
        let result = Variable::temporary(self.call, self.ret, &mut room)?;
        // SAFETY: the caller's promise, and the variable has the type of the result.
        unsafe { self.finish_at(list, result.address()) }?;
        R::load(self.call, result)
    }

    /// # Safety
    /// The same, and `R` fits the result.
    #[inline(always)]
    pub unsafe fn finish<R: Value>(&self, list: &mut [usize]) -> Step<R> {
        let mut result = MaybeUninit::<R>::uninit();
        let address = result.as_mut_ptr().expose_provenance();
        // SAFETY: the caller's promise. A blittable result is written as Rust has it.
        unsafe {
            if !R::is_blittable() {
                return self.finish_converting(list);
            }
            self.finish_at(list, address)?;
            Ok(R::read_at(address))
        }
    }
}

impl Call<'_> {
    /// Calls a method, virtually if it is virtual. Neither it nor the arguments have been checked.
    pub(crate) fn invoke_dynamic<R: Load>(self, method: Method, args: &[&dyn Store]) -> Step<R> {
        if !is_callable(method) {
            return Err(Error::Mismatch(format!("{} cannot be called as it is.", describe(method))).into());
        }
        let mut outgoing = Outgoing::new(self, method, false)?;
        let count = usize::from(outgoing.starts_with_this) + outgoing.params.len();
        if args.len() != count || count > MAX_ARGUMENTS {
            let message = format!("The number of arguments does not suit {}.", describe(method));
            return Err(Error::Mismatch(message).into());
        }
        let (mut rooms, mut list) = ([Room::EMPTY; MAX_ARGUMENTS], [0; MAX_ARGUMENTS + 1]);
        for (index, &argument) in args.iter().enumerate() {
            list[index] = outgoing.convert(index, argument, &mut rooms[index])?;
        }
        // SAFETY: each variable was made for its type in the signature.
        unsafe { outgoing.finish_converting(&mut list[..=count]) }
    }
}

#[cold]
fn not_a_receiver(class: Type, method: Method) -> Error {
    Error::Mismatch(format!("A '{}' has no '{method}'.", class.short_name()))
}
