//! Strings. What .NET calls ANSI is UTF-8 here.

use super::Converter;
use crate::arch::CType;
use crate::icalls::interop::directive::{Directive, native};
use crate::icalls::interop::{Planned, unsupported};
use crate::icalls::pointer::{Pointer, allocate_text};
use crate::loader::Type;
use crate::vm::{Result, Str, Thread};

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

    /// The encoding of a string or a `StringBuilder` that is passed as a pointer.
    pub fn of(ty: Type, directive: Directive) -> Planned<Self> {
        match directive.native {
            None => Ok(directive.encoding),
            Some(native::STRING | native::PLATFORM_STRING | native::UTF8_STRING) => Ok(Self::Utf8),
            Some(native::WIDE_STRING) => Ok(Self::Utf16),
            Some(_) => unsupported(ty, "its MarshalAs is not supported"),
        }
    }

    /// The size of a code unit.
    fn unit(self) -> usize {
        if self == Self::Utf8 { 1 } else { 2 }
    }

    pub fn encode(self, chars: &[u16]) -> Vec<u8> {
        self.encode_within(chars, usize::MAX)
    }

    /// Encodes as much as fits in `limit` code units, without splitting a sequence of UTF-8.
    fn encode_within(self, chars: &[u16], limit: usize) -> Vec<u8> {
        if self == Self::Utf16 {
            return chars.iter().take(limit).flat_map(|unit| unit.to_ne_bytes()).collect();
        }
        let mut text = String::from_utf16_lossy(chars);
        while text.len() > limit {
            text.pop();
        }
        text.into_bytes()
    }

    /// The string that `count` code units make.
    pub fn decode(self, thread: &Thread, text: Pointer, count: usize) -> Result<Str> {
        match self {
            Self::Utf8 => thread.new_string(&String::from_utf8_lossy(text.bytes(count))),
            Self::Utf16 => thread.new_string_utf16(&text.utf16().take(count).collect::<Vec<_>>()),
        }
    }

    /// The string that ends at the first NUL, or after `limit` code units.
    pub fn decode_within(self, thread: &Thread, text: Pointer, limit: usize) -> Result<Str> {
        let is_nul =
            |&index: &usize| text.plus(index * self.unit()).bytes(self.unit()).iter().all(|&byte| byte == 0);
        self.decode(thread, text, (0..limit).find(is_nul).unwrap_or(limit))
    }

    /// The string that ends at the first NUL, or null for null.
    pub fn read(self, thread: &Thread, text: Option<Pointer>) -> Result<Option<Str>> {
        text.map(|text| self.decode_within(thread, text, usize::MAX)).transpose()
    }
}

/// A pointer to characters that end in a NUL.
pub struct StringPointer(pub Encoding);

impl Converter for StringPointer {
    fn to_native(&self, thread: &Thread, managed: Pointer, native: Pointer) -> Result<()> {
        let copy = |text: Str| allocate_text(thread, &self.0.encode(text.chars()));
        native.set(thread, managed.get::<Option<Str>>().map_or(Ok(0), copy)?);
        Ok(())
    }

    fn to_managed(&self, thread: &Thread, native: Pointer, managed: Pointer) -> Result<()> {
        managed.set(thread, self.0.read(thread, native.target())?);
        Ok(())
    }

    fn release(&self, native: Pointer) {
        native.free_target();
    }
}

/// An array of characters inside a struct. A string that is too long is cut to leave room for the NUL.
pub struct InlineString {
    pub encoding: Encoding,
    pub count: usize,
}

impl Converter for InlineString {
    fn c_type(&self) -> CType {
        CType::Array(Box::new(CType::Unsigned(self.encoding.unit())), self.count)
    }

    fn to_native(&self, _: &Thread, managed: Pointer, native: Pointer) -> Result<()> {
        let encode = |text: Str| self.encoding.encode_within(text.chars(), self.count.saturating_sub(1));
        let mut bytes = managed.get::<Option<Str>>().map(encode).unwrap_or_default();
        bytes.resize(self.count * self.encoding.unit(), 0);
        native.write(&bytes);
        Ok(())
    }

    fn to_managed(&self, thread: &Thread, native: Pointer, managed: Pointer) -> Result<()> {
        managed.set(thread, Some(self.encoding.decode_within(thread, native, self.count)?));
        Ok(())
    }
}
