//! An argument with a custom marshaler, by value or by reference, and when each side's data is cleaned up.

use super::protocol::{Argument, Flow, Parameter, STAND_IN};
use crate::abi::WORD;
use crate::icalls::common::interop::convert::custom::Custom;
use crate::icalls::common::interop::crossing::Crossing;
use crate::icalls::common::interop::directive::{Directive, MarshalerName};
use crate::icalls::common::interop::refusal::Planned;
use crate::icalls::common::pointer::{Pointer, allocate};
use crate::loader::{Type, TypeKind};
use crate::vm::Result;

pub struct CustomParameter {
    custom: Custom,
    is_by_ref: bool,
    flow: Flow,
}

impl CustomParameter {
    pub fn new(ty: Type, name: MarshalerName, directive: Directive) -> Planned<Self> {
        let (ty, is_by_ref) =
            if let TypeKind::ByRef(target) = ty.kind { (target, true) } else { (ty, false) };
        Ok(Self { custom: Custom::new(ty, name)?, is_by_ref, flow: Flow::of(directive, is_by_ref) })
    }

    /// The variables that hold the object and C's pointer.
    fn variables(&self, Argument { managed, native, .. }: Argument) -> Option<(Pointer, Pointer)> {
        if self.is_by_ref { managed.target().zip(native.target()) } else { Some((managed, native)) }
    }
}

impl Parameter for CustomParameter {
    fn prepare(&self, cx: &Crossing<'_>, argument: Argument) -> Result<()> {
        self.custom.marshaler(cx)?;
        if self.is_by_ref && argument.managed.target().is_some() {
            // SAFETY: the block is for C's pointer.
            argument.native.set(cx, unsafe { allocate(cx, WORD) }?.address());
        }
        if let Some((managed, native)) = self.variables(argument)
            && self.flow.inward
        {
            native.set(cx, self.custom.make_native(cx, managed.get())?);
        }
        Ok(())
    }

    /// By value, the marshaler's answer is dropped: it can only update the object that it was given.
    fn copy_back(&self, cx: &Crossing<'_>, argument: Argument) -> Result<()> {
        let Some((managed, native)) = self.variables(argument).filter(|_| self.flow.outward) else {
            return Ok(());
        };
        if self.is_by_ref && self.flow.inward {
            self.custom.clean_managed(cx, managed.get())?;
        }
        let made = self.custom.make_managed(cx, native.get())?;
        if self.is_by_ref {
            managed.set(cx, made);
        }
        Ok(())
    }

    fn release(&self, cx: &Crossing<'_>, argument: Argument) -> Result<()> {
        let Some((_, native)) = self.variables(argument) else { return Ok(()) };
        let cleaned = self.custom.clean_native(cx, native.get());
        if self.is_by_ref {
            argument.native.free_target();
        }
        cleaned
    }

    fn callback_size(&self, _: Type) -> Planned<usize> {
        Ok(STAND_IN + WORD)
    }

    fn receive(&self, cx: &Crossing<'_>, argument: Argument) -> Result<()> {
        if self.is_by_ref && argument.native.target().is_some() {
            argument.stand_in(cx);
        }
        if let Some((managed, native)) = self.variables(argument)
            && self.flow.inward
        {
            managed.set(cx, self.custom.make_managed(cx, native.get())?);
        }
        Ok(())
    }

    fn reply(&self, cx: &Crossing<'_>, argument: Argument) -> Result<()> {
        let Some((managed, native)) = self.variables(argument) else { return Ok(()) };
        if self.is_by_ref && self.flow.inward && self.flow.outward {
            self.custom.clean_native(cx, native.get())?;
        }
        if self.flow.outward {
            native.set(cx, self.custom.make_native(cx, managed.get())?);
        }
        self.custom.clean_managed(cx, managed.get())
    }
}
