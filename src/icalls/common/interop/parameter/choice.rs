//! Chooses the parameter for a type and its directive.

use super::buffer::{Buffer, Source};
use super::dynamic::Dynamic;
use super::protocol::{Parameter, Value};
use super::{array_variable, custom, length, text};
use crate::icalls::common::interop::convert::arrays::Elements;
use crate::icalls::common::interop::convert::choice::converter;
use crate::icalls::common::interop::convert::converter::{Position, is_any_delegate};
use crate::icalls::common::interop::convert::handles::handle_class;
use crate::icalls::common::interop::convert::structs::Structure;
use crate::icalls::common::interop::convert::text::Prefixed;
use crate::icalls::common::interop::directive::{Directive, Encoding, native};
use crate::icalls::common::interop::refusal::{Planned, unsupported};
use crate::loader::{Storage, Type, TypeKind, known};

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
            if known::StringBuilder.is(element) {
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
        _ if known::StringBuilder.is(ty) => Box::new(text::BuilderBuffer::new(ty, directive)?),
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
pub fn fields_of(ty: Type, directive: Directive) -> Planned<Box<dyn Parameter>> {
    let elements = Elements::converted_by(ty, Box::new(Structure::of(ty, Position::Argument)?))?;
    Ok(Box::new(Buffer::new(Source::Object, elements, directive)))
}
