//! What metadata says about marshalling: `MarshalAs` (ECMA-335 II.23.4), `In` and `Out`, and character sets.

use super::Planned;
use super::convert::Encoding;
use crate::loader::{MethodDef, TypeDef};
use crate::metadata::{BlobIndex, Image, Rid, TableId, Token, read_compressed_u32};

/// The values of `UnmanagedType` that change how a value is converted.
pub mod native {
    pub const BOOL: u32 = 0x02;
    pub const I1: u32 = 0x03;
    pub const U1: u32 = 0x04;
    pub const I4: u32 = 0x07;
    pub const U4: u32 = 0x08;
    pub const STRING: u32 = 0x14;
    pub const WIDE_STRING: u32 = 0x15;
    pub const PLATFORM_STRING: u32 = 0x16;
    pub const INLINE_STRING: u32 = 0x17;
    pub const INLINE_ARRAY: u32 = 0x1e;
    pub const VARIANT_BOOL: u32 = 0x25;
    pub const ARRAY: u32 = 0x2a;
    pub const STRUCT_POINTER: u32 = 0x2b;
    pub const CUSTOM: u32 = 0x2c;
    pub const UTF8_STRING: u32 = 0x30;
    /// In place of an array's element type.
    pub const UNSPECIFIED: u32 = 0x50;
}

/// How one parameter, result or field is to be marshalled.
#[derive(Clone, Copy, Default)]
pub struct Directive {
    /// The character set of the method or the struct.
    pub encoding: Encoding,
    pub native: Option<u32>,
    element: Option<u32>,
    /// `SizeConst`.
    pub count: usize,
    /// `SizeParamIndex`.
    pub count_param: Option<usize>,
    pub is_in: bool,
    pub is_out: bool,
}

impl Directive {
    /// The directive of a field or a parameter.
    pub fn of(image: &Image<'_>, token: Token, encoding: Encoding) -> Planned<Self> {
        let mut directive = Self { encoding, ..Self::default() };
        let Some(blob) = image.tables().field_marshal_of(token)? else { return Ok(directive) };
        let mut rest = image.blob(BlobIndex(blob))?;
        let mut next = || {
            let (number, size) = read_compressed_u32(rest).ok()?;
            rest = rest.get(size..)?;
            Some(number)
        };
        directive.native = next();
        let (element, param, count) = match directive.native {
            Some(native::INLINE_STRING | native::INLINE_ARRAY) => {
                let count = next();
                (next(), None, count)
            }
            Some(native::ARRAY) => {
                // A last zero says that the parameter's index only fills its place.
                let (element, param, count, has_param) = (next(), next(), next(), next());
                (element, param.filter(|_| has_param != Some(0)), count)
            }
            _ => (None, None, None),
        };
        directive.element = element.filter(|&element| element != native::UNSPECIFIED);
        directive.count_param = param.map(|index| index as usize);
        directive.count = count.unwrap_or(0) as usize;
        Ok(directive)
    }

    /// The directives of a method's result and then of each parameter.
    pub fn of_method(method: &MethodDef, encoding: Encoding) -> Planned<Vec<Self>> {
        const IN: u16 = 1;
        const OUT: u16 = 2;
        let image = &method.owner.assembly.image;
        let mut all = vec![Self { encoding, ..Self::default() }; method.signature()?.params.len() + 1];
        for row in image.tables().param_range(Rid::new(method.token.rid()))? {
            let param = image.tables().param(row)?;
            if let Some(directive) = all.get_mut(usize::from(param.sequence)) {
                let (is_in, is_out) = (param.flags & IN != 0, param.flags & OUT != 0);
                *directive =
                    Self { is_in, is_out, ..Self::of(image, Token::new(TableId::Param, row), encoding)? };
            }
        }
        Ok(all)
    }

    /// The directive for the elements of an array.
    pub fn of_elements(self) -> Self {
        Self { encoding: self.encoding, native: self.element, ..Self::default() }
    }
}

/// What `DllImport` or `UnmanagedFunctionPointer` says about a whole function.
#[derive(Clone, Copy, Default)]
pub struct Options {
    pub encoding: Encoding,
    pub sets_last_error: bool,
}

impl Options {
    /// From the `PInvokeAttributes` of ECMA-335 II.23.1.8.
    pub fn of_import(flags: u16) -> Self {
        const CHARACTER_SET: u16 = 0x6;
        const UNICODE: u16 = 0x4;
        const SETS_LAST_ERROR: u16 = 0x40;
        let encoding = Encoding::wide_if(flags & CHARACTER_SET == UNICODE);
        Self { encoding, sets_last_error: flags & SETS_LAST_ERROR != 0 }
    }

    pub fn of_delegate(class: &TypeDef) -> Planned<Self> {
        let (namespace, name) = ("System.Runtime.InteropServices", "UnmanagedFunctionPointerAttribute");
        let blob = class.assembly.image.attribute(class.token, namespace, name)?.unwrap_or_default();
        // A named argument ends in the length of its name, the name and the value. `CharSet.Unicode` is 3.
        let has = |argument: &[u8]| blob.windows(argument.len()).any(|bytes| bytes == argument);
        let encoding = Encoding::wide_if(has(b"\x07CharSet\x03"));
        Ok(Self { encoding, sets_last_error: has(b"\x0cSetLastError\x01") })
    }
}
