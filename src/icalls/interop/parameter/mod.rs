//! What happens to one argument before and after a call, in either direction.
//!
//! A type and its directive choose a [`Parameter`].

mod array_variable;
mod buffer;
mod custom;
mod dynamic;
mod length;
mod text;

use buffer::{Buffer, Source};
use dynamic::Dynamic;

use super::convert::text::Prefixed;
use super::convert::{Converter, Elements, Position, Structure, converter, handle_class, is_any_delegate};
use super::crossing::Crossing;
use super::directive::{Directive, Encoding, native};
use super::{Planned, unsupported};
use crate::arch::CType;
use crate::icalls::pointer::Pointer;
use crate::loader::{Storage, Type, TypeKind};
use crate::vm::Result;

/// Where one argument of a call is.
#[derive(Clone, Copy)]
pub struct Argument {
    /// The argument as managed code has it.
    pub managed: Pointer,
    /// The argument as C has it. In a call of C it starts as zeros.
    pub native: Pointer,
    /// The managed argument that [`Parameter::counter`] names.
    pub counter: Option<Pointer>,
}

/// A call of C runs `prepare`, `copy_back` and `release`. A callback runs `receive` and `reply`.
pub trait Parameter: Send + Sync {
    fn c_type(&self) -> CType {
        CType::POINTER
    }

    /// The index of the parameter that says how long this array is.
    fn counter(&self) -> Option<usize> {
        None
    }

    /// Makes the argument for C. `release` follows even if this fails.
    fn prepare(&self, cx: &Crossing<'_>, argument: Argument) -> Result<()>;

    /// Brings back what C has changed.
    fn copy_back(&self, _cx: &Crossing<'_>, _argument: Argument) -> Result<()> {
        Ok(())
    }

    fn release(&self, _cx: &Crossing<'_>, _argument: Argument) -> Result<()> {
        Ok(())
    }

    /// The bytes that a callback needs for the managed argument, and for a variable that it points to.
    fn callback_size(&self, ty: Type) -> Planned<usize> {
        unsupported(ty, "a callback cannot take one")
    }

    /// Makes the managed argument, in zeroed bytes of [`Parameter::callback_size`].
    fn receive(&self, _cx: &Crossing<'_>, _argument: Argument) -> Result<()> {
        Ok(())
    }

    /// Hands over what managed code has changed.
    fn reply(&self, _cx: &Crossing<'_>, _argument: Argument) -> Result<()> {
        Ok(())
    }
}

/// The parameter for an argument of type `ty`, in a function that takes `all`.
pub fn parameter(ty: Type, directive: Directive, all: &[Type]) -> Planned<Box<dyn Parameter>> {
    let (position, basics) = (Position::Argument, ty.loader.basics());
    let buffer = |source, elements| Box::new(Buffer::new(source, elements, directive));
    if let Some(name) = directive.marshaler {
        return Ok(Box::new(custom::CustomParameter::new(ty, name, directive)?));
    }
    Ok(match (ty.kind, directive.native) {
        (TypeKind::ByRef(target), Some(native::BASIC_STRING)) if target == basics.string => {
            Box::new(text::BasicString(Prefixed(directive.encoding)))
        }
        (TypeKind::ByRef(target), _) => match target.array_element() {
            Some(element) => Box::new(array_variable::ArrayVariable::new(target, element, directive, all)?),
            None => buffer(Source::Variable, Elements::new(target, directive, position)?),
        },
        (TypeKind::Vector(element) | TypeKind::Array(element, _), _) => {
            if element.is("System.Text", "StringBuilder") {
                return unsupported(ty, "its builders could not be filled");
            }
            let source = Source::Array(ty, length::Length::of(directive, all));
            buffer(source, Elements::new(element, directive.of_elements(), position)?)
        }
        (_, Some(native::STRUCT_POINTER)) if ty.storage == Storage::Struct => {
            buffer(Source::Argument, Elements::new(ty, directive.without_form(), position)?)
        }
        (_, Some(native::ANY)) if ty == basics.object => Box::new(Dynamic::any(directive)),
        _ if ty == basics.string && matches!(Encoding::of(ty, directive), Ok(Encoding::Utf16)) => {
            Box::new(text::WideString)
        }
        _ if ty.is("System.Text", "StringBuilder") => Box::new(text::BuilderBuffer::new(ty, directive)?),
        _ if !ty.is_reference()
            || ty == basics.string
            || is_any_delegate(ty)?
            || handle_class(ty)?.is_some() =>
        {
            Box::new(Value(converter(ty, directive, position)?))
        }
        _ => Box::new(Dynamic::class(ty, fields_of(ty, directive)?, directive)),
    })
}

/// A pointer to the fields of an object, or of a box, whose type is exactly `ty`.
fn fields_of(ty: Type, directive: Directive) -> Planned<Box<dyn Parameter>> {
    let elements = Elements::converted_by(ty, Box::new(Structure::of(ty, Position::Argument)?))?;
    Ok(Box::new(Buffer::new(Source::Object, elements, directive)))
}

/// The directions in which a copy is made.
#[derive(Clone, Copy)]
struct Flow {
    inward: bool,
    outward: bool,
}

impl Flow {
    fn of(directive: Directive, is_out_by_default: bool) -> Self {
        let outward = directive.is_out || !directive.is_in && is_out_by_default;
        Self { inward: directive.is_in || !directive.is_out, outward }
    }
}

/// In a callback, the distance from a `ref` argument to the variable that stands in for C's.
const STAND_IN: usize = size_of::<u64>();

impl Argument {
    /// In a callback, makes a `ref` argument point to the variable after it, and returns that.
    fn stand_in(self, cx: &Crossing<'_>) -> Pointer {
        let variable = self.managed.plus(STAND_IN);
        self.managed.set(cx, variable.address());
        variable
    }
}

/// C gets a converted copy.
pub struct Value(pub Box<dyn Converter>);

impl Parameter for Value {
    fn c_type(&self) -> CType {
        self.0.c_type()
    }

    fn prepare(&self, cx: &Crossing<'_>, argument: Argument) -> Result<()> {
        self.0.to_native(cx, argument.managed, argument.native)
    }

    fn release(&self, _: &Crossing<'_>, argument: Argument) -> Result<()> {
        self.0.release(argument.native);
        Ok(())
    }

    fn callback_size(&self, ty: Type) -> Planned<usize> {
        if ty.is_reference() && handle_class(ty)?.is_some() {
            return unsupported(ty, "a callback does not own the handles that it gets");
        }
        Ok(ty.size()? as usize)
    }

    fn receive(&self, cx: &Crossing<'_>, argument: Argument) -> Result<()> {
        self.0.to_managed(cx, argument.native, argument.managed)
    }
}
