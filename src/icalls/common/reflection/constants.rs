//! The values of literal fields, and the defaults of parameters and properties (ECMA-335 II.22.9).

use super::error::Result;
use crate::loader::{Assembly, LoadError, Primitive, Storage, Type};
use crate::metadata::Token;
use crate::vm::{Object, Thread};

#[derive(Clone, Copy)]
pub enum Constant {
    Null,
    /// Its bits, which are sign-extended if it is a signed integer.
    Primitive(Primitive, u64),
    /// In UTF-16.
    String(&'static [u8]),
}

impl Constant {
    pub fn of(assembly: &'static Assembly, parent: Token) -> Result<Option<Self>> {
        const STRING: u8 = 0x0e;
        let Some(row) = assembly.image.constant_of(parent)? else { return Ok(None) };
        let bytes = row.value;
        Ok(Some(match Primitive::from_element_type(row.element_type) {
            Some(primitive) => {
                let bits =
                    bits(primitive, bytes).ok_or_else(|| LoadError::bad_image("A constant is cut short."))?;
                Constant::Primitive(primitive, bits)
            }
            None if row.element_type == STRING => Constant::String(bytes),
            None => Constant::Null,
        }))
    }

    /// The value as an object. It is a `declared` if that is an enum, and otherwise has the constant's own type.
    pub fn boxed(self, thread: &Thread, declared: Option<Type>) -> Result<Option<Object<'_>>> {
        Ok(match self {
            Constant::Null => None,
            Constant::Primitive(primitive, bits) => {
                let own = thread.vm.loader.basics().primitive(primitive);
                Some(box_bits(thread, declared.filter(|ty| ty.is_enum()).unwrap_or(own), bits)?)
            }
            Constant::String(bytes) => {
                let chars: Vec<_> =
                    bytes.as_chunks().0.iter().map(|&pair| u16::from_le_bytes(pair)).collect();
                Some(*thread.vm.strings.intern(thread, thread.new_string_utf16(&chars)?))
            }
        })
    }
}

pub fn is_signed(primitive: Primitive) -> bool {
    matches!(primitive, Primitive::I1 | Primitive::I2 | Primitive::I4 | Primitive::I8 | Primitive::I)
}

/// The primitive that `bytes` start with, sign-extended if it is a signed integer.
pub fn bits(primitive: Primitive, bytes: &[u8]) -> Option<u64> {
    let bytes = bytes.get(..primitive.size() as usize)?;
    let mut wide = [if is_signed(primitive) && *bytes.last()? >= 0x80 { 0xff } else { 0 }; 8];
    wide[..bytes.len()].copy_from_slice(bytes);
    Some(u64::from_le_bytes(wide))
}

/// A box of a primitive or an enum, with as many of the low bits as it has room for.
pub fn box_bits(thread: &Thread, ty: Type, bits: u64) -> Result<Object<'_>> {
    if !matches!(ty.storage, Storage::Primitive(_)) {
        return Err(ty.unloadable("it is neither a primitive nor an enum").into());
    }
    let boxed = thread.new_object(ty)?;
    if let Some(value) = boxed.unboxed() {
        value.set_bits(bits);
    }
    Ok(boxed)
}

/// The value in a box of a primitive or an enum, as [`bits`] gives it.
pub fn unbox_bits(boxed: Object) -> Option<(Primitive, u64)> {
    let Storage::Primitive(primitive) = boxed.ty().storage else { return None };
    Some((primitive, bits(primitive, &boxed.unboxed()?.bits()?.to_le_bytes()[..primitive.size() as usize])?))
}
