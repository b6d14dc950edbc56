//! Chooses the converter for a type and its directive. Those of structs and arrays come back here for their parts.

use super::arrays::Elements;
use super::converter::{Converter, Position, is_any_delegate};
use super::custom::Custom;
use super::handles::handle_class;
use super::structs::Structure;
use super::{arrays, delegates, handles, ole, scalars, structs, text};
use crate::arch::CType;
use crate::icalls::common::interop::directive::{Directive, native};
use crate::icalls::common::interop::refusal::{Planned, unsupported};
use crate::loader::{Primitive, Storage, Type, known};

/// The converter for a variable of type `ty`.
pub fn converter(ty: Type, directive: Directive, position: Position) -> Planned<Box<dyn Converter>> {
    if let Some(name) = directive.marshaler {
        return match position {
            Position::Argument => Ok(Box::new(Custom::new(ty, name)?)),
            Position::Field(_) => unsupported(ty, "a field cannot have a custom marshaler"),
        };
    }
    Ok(match ty.storage {
        Storage::Void => Box::new(scalars::Same(CType::Void)),
        Storage::Primitive(Primitive::Bool) if !ty.is_enum() => scalars::boolean(ty, directive)?,
        Storage::Primitive(Primitive::Char) if !ty.is_enum() => scalars::character(directive),
        Storage::Primitive(primitive) => Box::new(scalars::Same::number(primitive)),
        Storage::Struct => struct_converter(ty, directive, position)?,
        Storage::Reference => reference_converter(ty, directive, position)?,
        Storage::ByRef => return unsupported(ty, "only a parameter can be passed by reference"),
    })
}

fn struct_converter(ty: Type, directive: Directive, position: Position) -> Planned<Box<dyn Converter>> {
    Ok(match directive.native {
        Some(native::CURRENCY) if known::Decimal.is(ty) => Box::new(ole::Currency::new(ty)?),
        Some(native::STRUCT_POINTER) if position == Position::Argument => {
            Box::new(structs::StructPointer(converter(ty, directive.without_form(), position)?))
        }
        _ if known::DateTime.is(ty) => Box::new(ole::Date::new(ty)?),
        _ if known::HandleRef.is(ty) => Box::new(handles::HandleRef::new(ty, position)?),
        _ if known::ArrayWithOffset.is(ty) => Box::new(arrays::WithOffset::new(ty)?),
        _ => Box::new(Structure::of(ty, position)?),
    })
}

fn reference_converter(ty: Type, directive: Directive, position: Position) -> Planned<Box<dyn Converter>> {
    let (is_field, is_string) = (position != Position::Argument, ty == ty.loader.basics().string);
    Ok(match (ty.array_element(), directive.native) {
        (_, Some(native::INLINE_STRING)) if is_field && is_string => {
            Box::new(text::InlineString { encoding: directive.encoding, count: directive.count })
        }
        _ if is_string => text::string(ty, directive)?,
        (Some(element), Some(native::INLINE_ARRAY)) if is_field => {
            let elements = Elements::new(element, directive.of_elements(), position)?;
            Box::new(arrays::InlineArray { ty, run: arrays::Run { elements, count: directive.count } })
        }
        (Some(_), _) => return unsupported(ty, "an array must be a parameter, or a ByValArray field"),
        _ if !is_field && known::StringBuilder.is(ty) => Box::new(text::Builder::new(ty, directive)?),
        _ if is_any_delegate(ty)? => Box::new(delegates::FunctionPointer(ty)),
        _ => match handle_class(ty)? {
            Some(class) => Box::new(handles::Handle::new(ty, class, position)?),
            None if is_field => Box::new(structs::InlineClass(Structure::of(ty, position)?)),
            None => Box::new(structs::ClassPointer(structs::InlineClass(Structure::of(ty, position)?))),
        },
    })
}
