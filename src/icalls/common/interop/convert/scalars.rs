//! The values that are one number in C.

use super::converter::Converter;
use crate::arch::CType;
use crate::icalls::common::interop::crossing::Crossing;
use crate::icalls::common::interop::directive::{Directive, Encoding, native};
use crate::icalls::common::interop::refusal::{Planned, unsupported};
use crate::icalls::common::pointer::Pointer;
use crate::loader::{Primitive, Type};
use crate::vm::Result;

/// A value that needs no conversion.
pub struct Same(pub CType);

impl Same {
    pub fn number(primitive: Primitive) -> Self {
        use Primitive::{I, I1, I2, I4, I8, R4, R8};
        let size = primitive.size() as usize;
        Self(match primitive {
            R4 | R8 => CType::Float(size),
            I1 | I2 | I4 | I8 | I => CType::Signed(size),
            _ => CType::Unsigned(size),
        })
    }
}

impl Converter for Same {
    fn c_type(&self) -> CType {
        self.0.clone()
    }

    fn is_blittable(&self) -> bool {
        true
    }

    fn to_native(&self, _: &Crossing<'_>, managed: Pointer, native: Pointer) -> Result<()> {
        native.write(managed.bytes(self.0.size()));
        Ok(())
    }

    fn to_managed(&self, _: &Crossing<'_>, native: Pointer, managed: Pointer) -> Result<()> {
        managed.write(native.bytes(self.0.size()));
        Ok(())
    }
}

/// A `bool`, with the bytes that C has for true.
struct Boolean(&'static [u8]);

pub fn boolean(ty: Type, directive: Directive) -> Planned<Box<dyn Converter>> {
    Ok(Box::new(Boolean(match directive.native {
        None | Some(native::BOOL | native::I4 | native::U4) => &[1, 0, 0, 0],
        Some(native::I1 | native::U1) => &[1],
        Some(native::VARIANT_BOOL) => &[0xff, 0xff],
        Some(_) => return unsupported(ty, "its MarshalAs does not suit it"),
    })))
}

impl Converter for Boolean {
    fn c_type(&self) -> CType {
        CType::Signed(self.0.len())
    }

    fn to_native(&self, _: &Crossing<'_>, managed: Pointer, native: Pointer) -> Result<()> {
        native.write(if managed.get::<u8>() == 0 { &[0; 4][..self.0.len()] } else { self.0 });
        Ok(())
    }

    fn to_managed(&self, cx: &Crossing<'_>, native: Pointer, managed: Pointer) -> Result<()> {
        managed.set(cx, u8::from(native.bytes(self.0.len()).iter().any(|&byte| byte != 0)));
        Ok(())
    }
}

/// A `char` in one byte, which holds the first 256 code points.
struct NarrowChar;

pub fn character(directive: Directive) -> Box<dyn Converter> {
    match (directive.native, directive.encoding) {
        (Some(native::I1 | native::U1), _) | (None, Encoding::Utf8) => Box::new(NarrowChar),
        _ => Box::new(Same::number(Primitive::Char)),
    }
}

impl Converter for NarrowChar {
    fn c_type(&self) -> CType {
        CType::Unsigned(1)
    }

    fn to_native(&self, cx: &Crossing<'_>, managed: Pointer, native: Pointer) -> Result<()> {
        native.set(cx, u8::try_from(managed.get::<u16>()).unwrap_or(b'?'));
        Ok(())
    }

    fn to_managed(&self, cx: &Crossing<'_>, native: Pointer, managed: Pointer) -> Result<()> {
        managed.set(cx, u16::from(native.get::<u8>()));
        Ok(())
    }
}
