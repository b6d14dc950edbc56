//! Arguments of which C gets a pointer: to the managed values if they are blittable, else to a converted copy.

use super::length::Length;
use super::protocol::{Argument, Flow, Parameter, STAND_IN};
use crate::icalls::common::interop::convert::arrays::Elements;
use crate::icalls::common::interop::crossing::Crossing;
use crate::icalls::common::interop::directive::{Directive, native};
use crate::icalls::common::interop::refusal::{Planned, unsupported};
use crate::icalls::common::pointer::{Pointer, allocate};
use crate::loader::Type;
use crate::vm::{Array, Object, Result};

/// Where the managed values are.
#[derive(Clone, Copy)]
pub enum Source {
    /// In the variable that a `ref` or an `out` points to.
    Variable,
    /// In the argument, which is marked `LPStruct`.
    Argument,
    Object,
    /// In an array of this type. Only a callback needs its length to be declared.
    Array(Type, Option<Length>),
}

pub struct Buffer {
    source: Source,
    elements: Elements,
    flow: Flow,
    /// Whether C gets the managed values themselves.
    is_shared: bool,
}

impl Buffer {
    pub fn new(source: Source, elements: Elements, directive: Directive) -> Self {
        let is_shared = elements.are_blittable() && directive.native != Some(native::ANY);
        Self { source, elements, flow: Flow::of(directive, matches!(source, Source::Variable)), is_shared }
    }

    fn is_variable(&self) -> bool {
        matches!(self.source, Source::Variable)
    }

    /// Whether a callback gets C's own variable.
    fn is_lent(&self) -> bool {
        self.is_variable() && self.is_shared
    }

    /// The first managed value and the number of them, unless the argument is null.
    fn values(&self, managed: Pointer) -> Option<(Pointer, usize)> {
        match self.source {
            Source::Variable => managed.target().map(|variable| (variable, 1)),
            Source::Argument => Some((managed, 1)),
            Source::Object => {
                let object = managed.get::<Option<Object>>()?;
                // SAFETY: the object is one of the elements.
                Some((unsafe { Pointer::to(object.value()) }, 1))
            }
            Source::Array(..) => {
                let array = managed.get::<Option<Array>>()?;
                // SAFETY: the array has that many elements.
                Some((unsafe { Pointer::to_elements(array) }, array.len()))
            }
        }
    }

    /// The managed values, C's, and the number of them.
    fn both(&self, argument: Argument) -> Option<(Pointer, Pointer, usize)> {
        let (values, count) = self.values(argument.managed)?;
        Some((values, argument.native.target()?, count))
    }
}

impl Parameter for Buffer {
    fn is_blittable(&self) -> bool {
        self.is_lent()
    }

    fn is_direct(&self) -> bool {
        self.is_shared && matches!(self.source, Source::Variable | Source::Array(..))
    }

    fn counter(&self) -> Option<usize> {
        if let Source::Array(_, length) = self.source { length?.counter() } else { None }
    }

    fn prepare(&self, cx: &Crossing<'_>, Argument { managed, native, .. }: Argument) -> Result<()> {
        let Some((values, count)) = self.values(managed) else { return Ok(()) };
        if self.is_shared {
            native.set(cx, cx.pins.add(values.address()));
            return Ok(());
        }
        // SAFETY: the block has room for that many elements.
        let copy = unsafe { allocate(cx, count.saturating_mul(self.elements.native_size)) }?;
        native.set(cx, copy.address());
        if self.flow.inward {
            self.elements.to_native(cx, values, copy, count)
        } else if self.is_variable() {
            self.elements.converter.expect(cx, copy)
        } else {
            Ok(())
        }
    }

    fn copy_back(&self, cx: &Crossing<'_>, argument: Argument) -> Result<()> {
        if !self.flow.outward || self.is_shared {
            return Ok(());
        }
        let Some((values, copy, count)) = self.both(argument) else { return Ok(()) };
        if !self.flow.inward && self.is_variable() {
            // What an `out` variable held has no say in what it gets.
            values.of_type(self.elements.ty).unbox(cx, None)?;
        }
        self.elements.to_managed(cx, copy, values, count)
    }

    fn release(&self, _: &Crossing<'_>, argument: Argument) -> Result<()> {
        if !self.is_shared
            && let Some((_, copy, count)) = self.both(argument)
        {
            self.elements.release(copy, count);
            argument.native.free_target();
        }
        Ok(())
    }

    fn callback_size(&self, ty: Type) -> Planned<usize> {
        match self.source {
            Source::Array(_, None) => unsupported(ty, Length::INVALID),
            Source::Variable if !self.is_lent() => Ok(STAND_IN + self.elements.managed_size),
            _ => Ok(ty.size()? as usize),
        }
    }

    fn receive(&self, cx: &Crossing<'_>, argument: Argument) -> Result<()> {
        let Some(original) = argument.native.target() else { return Ok(()) };
        match self.source {
            Source::Variable if self.is_lent() => {
                argument.managed.set(cx, original.address());
                return Ok(());
            }
            Source::Variable => _ = argument.stand_in(cx),
            Source::Argument | Source::Array(_, None) => {}
            Source::Object => argument.managed.set(cx, Some(cx.new_object(self.elements.ty)?)),
            Source::Array(ty, Some(length)) => {
                let array = self.elements.new_array(cx, ty, length.get(cx, argument.counter)?)?;
                argument.managed.set(cx, Some(array));
            }
        }
        match self.values(argument.managed) {
            Some((values, count)) if self.flow.inward => {
                self.elements.to_managed(cx, original, values, count)
            }
            _ => Ok(()),
        }
    }

    /// C's memory may be read-only, so nothing is written unless the declaration says so.
    fn reply(&self, cx: &Crossing<'_>, argument: Argument) -> Result<()> {
        match self.both(argument) {
            Some((values, original, count)) if self.flow.outward && !self.is_lent() => {
                self.elements.to_native(cx, values, original, count)
            }
            _ => Ok(()),
        }
    }
}
