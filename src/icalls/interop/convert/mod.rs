//! One value, from its managed form to C's and back.
//!
//! A type and its directive choose a [`Converter`]. Whatever C's form points to comes from C's allocator, so
//! either side may free it.

mod arrays;
mod custom;
mod handles;
mod ole;
mod scalars;
mod structs;
pub mod text;
mod verbatim;

pub use arrays::Elements;
pub use custom::Custom;
pub use handles::handle_class;
pub use structs::Structure;
pub use verbatim::verbatim;

use super::crossing::Crossing;
use super::directive::{Directive, native};
use super::{Planned, unsupported};
use crate::arch::CType;
use crate::icalls::pointer::Pointer;
use crate::loader::{Primitive, Storage, Type};
use crate::vm::Result;

const INTEROP: &str = "System.Runtime.InteropServices";

/// Converts between a managed variable and C's form of it. Both pointers are to values of its types.
pub trait Converter: Send + Sync {
    fn c_type(&self) -> CType {
        CType::POINTER
    }

    /// Whether the two forms are the same bytes.
    fn is_blittable(&self) -> bool {
        false
    }

    fn to_native(&self, cx: &Crossing<'_>, managed: Pointer, native: Pointer) -> Result<()>;

    /// Makes what must exist before C stores a result, or an `out` argument, at `native`.
    fn expect(&self, _cx: &Crossing<'_>, _native: Pointer) -> Result<()> {
        Ok(())
    }

    fn to_managed(&self, cx: &Crossing<'_>, native: Pointer, managed: Pointer) -> Result<()>;

    /// Ends a callback whose result this was.
    fn dismiss(&self, _cx: &Crossing<'_>, _managed: Pointer) -> Result<()> {
        Ok(())
    }

    /// Frees what C's form points to. Zeros point to nothing.
    fn release(&self, _native: Pointer) {}
}

/// Where a value is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Position {
    /// A parameter or a result, or what one points to.
    Argument,
    /// Inside this many structs.
    Field(u16),
}

impl Position {
    /// The position of the fields of a `ty` that is here.
    fn inside(self, ty: Type) -> Planned<Self> {
        /// How deep structs may lie inside each other. A class can contain itself, but not in C.
        const MAX_DEPTH: u16 = 32;
        match self {
            Position::Argument => Ok(Position::Field(1)),
            Position::Field(depth @ ..MAX_DEPTH) => Ok(Position::Field(depth + 1)),
            Position::Field(_) => unsupported(ty, "it contains itself"),
        }
    }
}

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
        Some(native::CURRENCY) if ty.is("System", "Decimal") => Box::new(ole::Currency::new(ty)?),
        Some(native::STRUCT_POINTER) if position == Position::Argument => {
            Box::new(structs::StructPointer(converter(ty, directive.without_form(), position)?))
        }
        _ if ty.is("System", "DateTime") => Box::new(ole::Date::new(ty)?),
        _ if ty.is(INTEROP, "HandleRef") => Box::new(handles::HandleRef::new(ty, position)?),
        _ if ty.is(INTEROP, "ArrayWithOffset") => Box::new(arrays::WithOffset::new(ty)?),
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
        _ if !is_field && ty.is("System.Text", "StringBuilder") => {
            Box::new(text::Builder::new(ty, directive)?)
        }
        _ if is_any_delegate(ty)? => Box::new(scalars::FunctionPointer(ty)),
        _ => match handle_class(ty)? {
            Some(class) => Box::new(handles::Handle::new(ty, class, position)?),
            None if is_field => Box::new(structs::InlineClass(Structure::of(ty, position)?)),
            None => Box::new(structs::ClassPointer(structs::InlineClass(Structure::of(ty, position)?))),
        },
    })
}

/// Whether the type is a delegate type, or one of the abstract classes above those.
pub fn is_any_delegate(ty: Type) -> Planned<bool> {
    Ok(ty.is_subtype_of(ty.loader.basics().delegate)?)
}
