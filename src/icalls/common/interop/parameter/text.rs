//! Text that is not simply copied in: a UTF-16 string, a `StringBuilder`, and Visual Basic's string buffer.

use super::protocol::{Argument, Flow, Parameter};
use crate::abi::WORD;
use crate::icalls::common::interop::convert::converter::Converter;
use crate::icalls::common::interop::convert::text::{Builder, Prefixed};
use crate::icalls::common::interop::crossing::Crossing;
use crate::icalls::common::interop::directive::{Directive, Encoding};
use crate::icalls::common::interop::refusal::Planned;
use crate::loader::Type;
use crate::vm::{Object, Result, Str};

/// C gets the string's own characters, which end in a NUL.
pub struct WideString;

impl Parameter for WideString {
    fn prepare(&self, cx: &Crossing<'_>, argument: Argument) -> Result<()> {
        if let Some(text) = argument.managed.get::<Option<Str>>() {
            argument.native.set(cx, cx.pins.add(text.chars().as_ptr().expose_provenance()));
        }
        Ok(())
    }

    fn callback_size(&self, _: Type) -> Planned<usize> {
        Ok(WORD)
    }

    fn receive(&self, cx: &Crossing<'_>, argument: Argument) -> Result<()> {
        argument.managed.set(cx, Encoding::Utf16.read(cx, argument.native.target())?);
        Ok(())
    }
}

/// A `StringBuilder` that is passed by value, and so is changed in place.
pub struct BuilderBuffer {
    builder: Builder,
    flow: Flow,
}

impl BuilderBuffer {
    pub fn new(ty: Type, directive: Directive) -> Planned<Self> {
        Ok(Self { builder: Builder::new(ty, directive)?, flow: Flow::of(directive, true) })
    }
}

impl Parameter for BuilderBuffer {
    fn prepare(&self, cx: &Crossing<'_>, argument: Argument) -> Result<()> {
        if let Some(object) = argument.managed.get::<Option<Object>>() {
            argument.native.set(cx, self.builder.allocate(cx, object, self.flow.inward)?);
        }
        Ok(())
    }

    fn copy_back(&self, cx: &Crossing<'_>, argument: Argument) -> Result<()> {
        match argument.managed.get::<Option<Object>>() {
            Some(object) if self.flow.outward => self.builder.refill(cx, object, argument.native.target()),
            _ => Ok(()),
        }
    }

    fn release(&self, _: &Crossing<'_>, argument: Argument) -> Result<()> {
        argument.native.free_target();
        Ok(())
    }

    fn callback_size(&self, _: Type) -> Planned<usize> {
        Ok(WORD)
    }

    fn receive(&self, cx: &Crossing<'_>, argument: Argument) -> Result<()> {
        let Some(buffer) = argument.native.target() else { return Ok(()) };
        let text = if self.flow.inward { self.builder.encoding.read(cx, Some(buffer))? } else { None };
        argument.managed.set(cx, Some(self.builder.make(cx, text)?));
        Ok(())
    }

    /// C's text may be constant, so it is written only if it has changed. The program vouches for the room.
    fn reply(&self, cx: &Crossing<'_>, argument: Argument) -> Result<()> {
        let both = argument.managed.get::<Option<Object>>().zip(argument.native.target());
        let Some((object, buffer)) = both.filter(|_| self.flow.outward) else { return Ok(()) };
        let (encoding, text) = (self.builder.encoding, self.builder.text(cx, object)?);
        if self.flow.inward && encoding.decode_within(cx, buffer, usize::MAX)?.chars() == text.chars() {
            return Ok(());
        }
        let mut bytes = encoding.encode(text.chars());
        bytes.resize(bytes.len() + encoding.unit(), 0);
        buffer.write(&bytes);
        Ok(())
    }
}

/// A `ref string` that is marked `VBByRefStr`. C gets a copy, of which all comes back, NULs too.
pub struct BasicString(pub Prefixed);

impl Parameter for BasicString {
    fn prepare(&self, cx: &Crossing<'_>, argument: Argument) -> Result<()> {
        argument.managed.target().map_or(Ok(()), |variable| self.0.to_native(cx, variable, argument.native))
    }

    fn copy_back(&self, cx: &Crossing<'_>, argument: Argument) -> Result<()> {
        argument.managed.target().map_or(Ok(()), |variable| self.0.to_managed(cx, argument.native, variable))
    }

    fn release(&self, _: &Crossing<'_>, argument: Argument) -> Result<()> {
        self.0.release(argument.native);
        Ok(())
    }
}
