//! What metadata says about marshalling: `MarshalAs` (ECMA-335 II.23.4), `In` and `Out`, and character sets.

use super::refusal::Planned;
use crate::loader::{Assembly, MethodDef, TypeDef};
use crate::metadata::blob::Reader;
use crate::metadata::{TableId, Token};

/// The values of `UnmanagedType` that change how a value is converted.
pub mod native {
    pub const BOOL: u32 = 0x02;
    pub const I1: u32 = 0x03;
    pub const U1: u32 = 0x04;
    pub const I4: u32 = 0x07;
    pub const U4: u32 = 0x08;
    pub const CURRENCY: u32 = 0x0f;
    pub const PREFIXED_STRING: u32 = 0x13;
    pub const STRING: u32 = 0x14;
    pub const WIDE_STRING: u32 = 0x15;
    pub const PLATFORM_STRING: u32 = 0x16;
    pub const INLINE_STRING: u32 = 0x17;
    pub const INLINE_ARRAY: u32 = 0x1e;
    pub const BASIC_STRING: u32 = 0x22;
    pub const NARROW_PREFIXED_STRING: u32 = 0x23;
    pub const PLATFORM_PREFIXED_STRING: u32 = 0x24;
    pub const VARIANT_BOOL: u32 = 0x25;
    pub const ANY: u32 = 0x28;
    pub const ARRAY: u32 = 0x2a;
    pub const STRUCT_POINTER: u32 = 0x2b;
    pub const CUSTOM: u32 = 0x2c;
    pub const UTF8_STRING: u32 = 0x30;
    /// In place of an array's element type.
    pub const UNSPECIFIED: u32 = 0x50;
}

/// How C holds text. An invalid sequence becomes U+FFFD on its way to or from UTF-8.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Encoding {
    #[default]
    Utf8,
    Utf16,
}

impl Encoding {
    pub fn wide_if(is_wide: bool) -> Self {
        if is_wide { Self::Utf16 } else { Self::Utf8 }
    }
}

/// The `ICustomMarshaler` that a directive names.
#[derive(Clone, Copy)]
pub struct MarshalerName {
    /// The assembly from which the class is looked for.
    pub home: &'static Assembly,
    pub class: &'static str,
    pub cookie: &'static str,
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
    pub marshaler: Option<MarshalerName>,
    pub is_in: bool,
    pub is_out: bool,
}

impl Directive {
    /// The directive of a value without attributes.
    pub fn plain(encoding: Encoding) -> Self {
        Self { encoding, ..Self::default() }
    }

    /// The directive of a field or a parameter.
    pub fn of(home: &'static Assembly, token: Token, encoding: Encoding) -> Planned<Self> {
        let mut directive = Self::plain(encoding);
        let Some(blob) = home.image.marshalling_of(token)? else { return Ok(directive) };
        let mut blob = Reader(blob);
        directive.native = blob.number();
        match directive.native {
            Some(native::INLINE_STRING | native::INLINE_ARRAY) => {
                directive.count = blob.number().unwrap_or(0) as usize;
                directive.element = blob.number();
            }
            Some(native::ARRAY) => {
                // A last zero says that the parameter's index only fills its place.
                let [element, param, count, has_param] = std::array::from_fn(|_| blob.number());
                directive.element = element;
                directive.count_param = param.filter(|_| has_param != Some(0)).map(|index| index as usize);
                directive.count = count.unwrap_or(0) as usize;
            }
            Some(native::CUSTOM) => {
                let [_guid, _native_name, class, cookie] =
                    std::array::from_fn(|_| blob.text().flatten().unwrap_or_default());
                directive.marshaler = Some(MarshalerName { home, class, cookie });
            }
            _ => {}
        }
        Ok(directive)
    }

    /// The directives of a method's result and then of each parameter.
    pub fn of_method(method: &MethodDef, encoding: Encoding) -> Planned<Vec<Self>> {
        const IN: u16 = 1;
        const OUT: u16 = 2;
        let (home, mut all) =
            (method.owner.assembly, vec![Self::plain(encoding); method.signature()?.params.len() + 1]);
        for param in home.image.params_of(method.token)? {
            let param = param?;
            if let Some(directive) = all.get_mut(usize::from(param.sequence)) {
                let (is_in, is_out) = (param.flags & IN != 0, param.flags & OUT != 0);
                *directive = Self { is_in, is_out, ..Self::of(home, param.token, encoding)? };
            }
        }
        Ok(all)
    }

    /// The directive for the elements of an array.
    pub fn of_elements(self) -> Self {
        Self {
            native: self.element.filter(|&element| element != native::UNSPECIFIED),
            ..Self::plain(self.encoding)
        }
    }

    /// The same directions and character set, without the `MarshalAs`.
    pub fn without_form(self) -> Self {
        Self { is_in: self.is_in, is_out: self.is_out, ..Self::plain(self.encoding) }
    }
}

/// What an assembly, and `DllImport` or `UnmanagedFunctionPointer`, say about a whole function.
#[derive(Clone, Copy, Default)]
pub struct Options {
    pub encoding: Encoding,
    pub sets_last_error: bool,
    /// `PreserveSig = false`: C returns an `HRESULT`, and stores the result through a last argument.
    pub returns_status: bool,
    /// `StdCall`, which differs from C's convention on 32-bit x86.
    pub callee_pops: bool,
    /// `DisableRuntimeMarshalling`: every value crosses as it is.
    pub is_verbatim: bool,
    /// `SuppressGCTransition`: the function neither blocks nor calls back, so a collection may wait for it.
    pub is_brief: bool,
}

impl Options {
    pub fn of_assembly(assembly: &Assembly) -> Planned<Self> {
        let (namespace, name) = ("System.Runtime.CompilerServices", "DisableRuntimeMarshallingAttribute");
        let attribute = assembly.image.attribute(Token::new(TableId::Assembly, 1), namespace, name)?;
        Ok(Self { is_verbatim: attribute.is_some(), ..Self::default() })
    }

    /// From the `PInvokeAttributes` of ECMA-335 II.23.1.8.
    pub fn of_import(method: &MethodDef, flags: u16) -> Planned<Self> {
        const CHARACTER_SET: u16 = 0x6;
        const UNICODE: u16 = 0x4;
        const SETS_LAST_ERROR: u16 = 0x40;
        const PRESERVES_SIGNATURE: u16 = 0x80;
        let (namespace, name) = ("System.Runtime.InteropServices", "SuppressGCTransitionAttribute");
        Ok(Self {
            is_brief: method.owner.assembly.image.attribute(method.token, namespace, name)?.is_some(),
            encoding: Encoding::wide_if(flags & CHARACTER_SET == UNICODE),
            sets_last_error: flags & SETS_LAST_ERROR != 0,
            returns_status: method.impl_flags.bits() & PRESERVES_SIGNATURE == 0,
            ..Self::of_assembly(method.owner.assembly)?
        })
    }

    pub fn of_delegate(class: &TypeDef) -> Planned<Self> {
        let (namespace, name) = ("System.Runtime.InteropServices", "UnmanagedFunctionPointerAttribute");
        let blob = class.assembly.image.attribute(class.token, namespace, name)?.unwrap_or_default();
        // A named argument ends in the length of its name, the name and the value. `CharSet.Unicode` is 3.
        let has = |argument: &[u8]| blob.windows(argument.len()).any(|bytes| bytes == argument);
        Ok(Self {
            encoding: Encoding::wide_if(has(b"\x07CharSet\x03")),
            sets_last_error: has(b"\x0cSetLastError\x01"),
            // The convention follows two bytes of prologue. `CallingConvention.StdCall` is 3.
            callee_pops: blob.get(2) == Some(&3),
            ..Self::of_assembly(class.assembly)?
        })
    }
}
