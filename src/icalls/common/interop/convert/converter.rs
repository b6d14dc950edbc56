//! What every converter does.

use crate::arch::CType;
use crate::icalls::common::interop::crossing::Crossing;
use crate::icalls::common::interop::refusal::{Planned, unsupported};
use crate::icalls::common::pointer::Pointer;
use crate::loader::Type;
use crate::vm::Result;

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
    pub fn inside(self, ty: Type) -> Planned<Self> {
        /// How deep structs may lie inside each other. A class can contain itself, but not in C.
        const MAX_DEPTH: u16 = 32;
        match self {
            Position::Argument => Ok(Position::Field(1)),
            Position::Field(depth @ ..MAX_DEPTH) => Ok(Position::Field(depth + 1)),
            Position::Field(_) => unsupported(ty, "it contains itself"),
        }
    }
}

/// Whether the type is a delegate type, or one of the abstract classes above those.
pub fn is_any_delegate(ty: Type) -> Planned<bool> {
    Ok(ty.is_subtype_of(ty.loader.basics().delegate)?)
}
