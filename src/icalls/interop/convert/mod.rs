//! One value, from its managed form to C's and back.
//!
//! A type and its directive choose a [`Converter`]. Whatever C's form points to comes from C's allocator, so
//! either side may free it.

mod scalars;
mod structs;
mod text;

pub use scalars::{Handle, handle_class};
pub use structs::{Elements, Structure};
pub use text::Encoding;

use super::directive::{Directive, native};
use super::{Planned, unsupported};
use crate::arch::CType;
use crate::icalls::pointer::Pointer;
use crate::loader::{Primitive, Storage, Type, TypeKind};
use crate::vm::{Result, Thread};

/// Converts between a managed variable and C's form of it. Both pointers are to values of its types.
pub trait Converter: Send + Sync {
    fn c_type(&self) -> CType {
        CType::POINTER
    }

    /// Whether the two forms are the same bytes.
    fn is_blittable(&self) -> bool {
        false
    }

    fn to_native(&self, thread: &Thread, managed: Pointer, native: Pointer) -> Result<()>;

    fn to_managed(&self, thread: &Thread, native: Pointer, managed: Pointer) -> Result<()>;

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

/// The converter for a variable of type `ty`.
pub fn converter(ty: Type, directive: Directive, position: Position) -> Planned<Box<dyn Converter>> {
    if directive.native == Some(native::CUSTOM) {
        return unsupported(ty, "custom marshalers are not supported");
    }
    Ok(match ty.storage {
        Storage::Void => Box::new(scalars::Same(CType::Void)),
        Storage::Primitive(Primitive::Bool) if !ty.is_enum() => scalars::boolean(ty, directive)?,
        Storage::Primitive(Primitive::Char) if !ty.is_enum() => scalars::character(directive),
        Storage::Primitive(primitive) => Box::new(scalars::Same::number(primitive)),
        Storage::Struct if ty.is("System.Runtime.InteropServices", "HandleRef") => {
            Box::new(scalars::HandleRef(ty.field("_handle")?.offset()? as usize))
        }
        Storage::Struct => Box::new(Structure::of(ty, position)?),
        Storage::Reference => reference_converter(ty, directive, position)?,
        Storage::ByRef => return unsupported(ty, "only a parameter can be passed by reference"),
    })
}

fn reference_converter(ty: Type, directive: Directive, position: Position) -> Planned<Box<dyn Converter>> {
    let is_field = position != Position::Argument;
    Ok(match (ty.kind, directive.native) {
        (_, Some(native::INLINE_STRING)) if is_field && ty == ty.loader.basics().string => {
            Box::new(text::InlineString { encoding: directive.encoding, count: directive.count })
        }
        _ if ty == ty.loader.basics().string => Box::new(text::StringPointer(Encoding::of(ty, directive)?)),
        (TypeKind::Vector(element), Some(native::INLINE_ARRAY)) if is_field => {
            let elements = Elements::new(element, directive.of_elements(), position)?;
            Box::new(structs::InlineArray { elements, count: directive.count })
        }
        _ if ty.array_element().is_some() => {
            return unsupported(ty, "an array must be a parameter passed by value, or a ByValArray field");
        }
        _ if is_any_delegate(ty)? => Box::new(scalars::FunctionPointer(ty)),
        _ if handle_class(ty)?.is_some() => Box::new(Handle(ty)),
        _ if is_field => Box::new(structs::InlineClass(Structure::of(ty, position)?)),
        _ => Box::new(structs::ClassPointer(structs::InlineClass(Structure::of(ty, position)?))),
    })
}

/// Whether the type is a delegate type, or one of the abstract classes above those.
pub fn is_any_delegate(ty: Type) -> Planned<bool> {
    Ok(ty.is_subtype_of(ty.loader.basics().delegate)?)
}
