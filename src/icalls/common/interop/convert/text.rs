//! Strings and string builders. What .NET calls ANSI is UTF-8 here.

use super::converter::Converter;
use crate::abi::WORD;
use crate::arch::CType;
use crate::icalls::common::interop::crossing::Crossing;
use crate::icalls::common::interop::directive::{Directive, Encoding, native};
use crate::icalls::common::interop::refusal::{Planned, unsupported};
use crate::icalls::common::pointer::{Pointer, allocate, allocate_text};
use crate::loader::{Known, Method, Type, known};
use crate::vm::{Object, Result, Str, Thread};

impl Encoding {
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
    pub fn unit(self) -> usize {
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
    pub fn decode(self, thread: &Thread, text: Pointer, count: usize) -> Result<Str<'_>> {
        match self {
            Self::Utf8 => thread.new_string(&String::from_utf8_lossy(text.bytes(count))),
            Self::Utf16 => thread.new_string_utf16(&text.utf16().take(count).collect::<Vec<_>>()),
        }
    }

    /// The string that ends at the first NUL, or after `limit` code units.
    pub fn decode_within(self, thread: &Thread, text: Pointer, limit: usize) -> Result<Str<'_>> {
        let is_nul =
            |&index: &usize| text.plus(index * self.unit()).bytes(self.unit()).iter().all(|&byte| byte == 0);
        self.decode(thread, text, (0..limit).find(is_nul).unwrap_or(limit))
    }

    /// The string that ends at the first NUL, or null for null.
    pub fn read(self, thread: &Thread, text: Option<Pointer>) -> Result<Option<Str<'_>>> {
        text.map(|text| self.decode_within(thread, text, usize::MAX)).transpose()
    }
}

/// The converter for a string that C gets a pointer to.
pub fn string(ty: Type, directive: Directive) -> Planned<Box<dyn Converter>> {
    Ok(match directive.native {
        Some(native::PREFIXED_STRING | native::PLATFORM_PREFIXED_STRING) => {
            Box::new(Prefixed(Encoding::Utf16))
        }
        Some(native::NARROW_PREFIXED_STRING) => Box::new(Prefixed(Encoding::Utf8)),
        _ => Box::new(StringPointer(Encoding::of(ty, directive)?)),
    })
}

/// A pointer to characters that end in a NUL.
struct StringPointer(Encoding);

impl Converter for StringPointer {
    fn to_native(&self, cx: &Crossing<'_>, managed: Pointer, native: Pointer) -> Result<()> {
        let copy = |text: Str| allocate_text(cx, &self.0.encode(text.chars()));
        native.set(cx, managed.get::<Option<Str>>().map_or(Ok(0), copy)?);
        Ok(())
    }

    fn to_managed(&self, cx: &Crossing<'_>, native: Pointer, managed: Pointer) -> Result<()> {
        managed.set(cx, self.0.read(cx, native.target())?);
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

    fn to_native(&self, _: &Crossing<'_>, managed: Pointer, native: Pointer) -> Result<()> {
        let encode = |text: Str| self.encoding.encode_within(text.chars(), self.count.saturating_sub(1));
        let mut bytes = managed.get::<Option<Str>>().map(encode).unwrap_or_default();
        bytes.resize(self.count * self.encoding.unit(), 0);
        native.write(&bytes);
        Ok(())
    }

    fn to_managed(&self, cx: &Crossing<'_>, native: Pointer, managed: Pointer) -> Result<()> {
        managed.set(cx, Some(self.encoding.decode_within(cx, native, self.count)?));
        Ok(())
    }
}

/// A `BSTR`: a pointer to characters that end in a NUL, and have their size in bytes just before them. Its
/// block starts a word before them.
pub struct Prefixed(pub Encoding);

impl Prefixed {
    fn size_of(text: Pointer) -> Pointer {
        text.plus(size_of::<u32>().wrapping_neg())
    }

    pub fn block_of(text: Pointer) -> Pointer {
        text.plus(WORD.wrapping_neg())
    }

    pub fn allocate(&self, thread: &Thread, chars: &[u16]) -> Result<usize> {
        let bytes = self.0.encode(chars);
        // SAFETY: the block has room for the size and the bytes.
        let text = unsafe { allocate(thread, WORD + bytes.len() + size_of::<u16>()) }?.plus(WORD);
        Self::size_of(text).set(thread, bytes.len() as u32);
        text.write(&bytes);
        Ok(text.address())
    }

    pub fn read<'t>(&self, thread: &'t Thread, text: Pointer) -> Result<Str<'t>> {
        self.0.decode(thread, text, Self::size_of(text).get::<u32>() as usize / self.0.unit())
    }
}

impl Converter for Prefixed {
    fn to_native(&self, cx: &Crossing<'_>, managed: Pointer, native: Pointer) -> Result<()> {
        native.set(cx, managed.get::<Option<Str>>().map_or(Ok(0), |text| self.allocate(cx, text.chars()))?);
        Ok(())
    }

    fn to_managed(&self, cx: &Crossing<'_>, native: Pointer, managed: Pointer) -> Result<()> {
        managed.set(cx, native.target().map(|text| self.read(cx, text)).transpose()?);
        Ok(())
    }

    fn release(&self, native: Pointer) {
        if let Some(text) = native.target() {
            native.write(&Self::block_of(text).address().to_ne_bytes());
            native.free_target();
        }
    }
}

/// A `StringBuilder`. C gets room for its capacity and a NUL. As a [`Converter`] it makes a new builder of C's text.
pub struct Builder {
    pub encoding: Encoding,
    constructor: Method,
    text: Method,
    capacity: Method,
    set_length: Method,
    append: Method,
}

impl Builder {
    pub fn new(ty: Type, directive: Directive) -> Planned<Self> {
        Ok(Self {
            encoding: Encoding::of(ty, directive)?,
            constructor: known::StringBuilder::new.resolve(ty.loader)?,
            text: known::StringBuilder::ToString.resolve(ty.loader)?,
            capacity: known::StringBuilder::get_Capacity.resolve(ty.loader)?,
            set_length: known::StringBuilder::set_Length.resolve(ty.loader)?,
            append: known::StringBuilder::Append.resolve(ty.loader)?,
        })
    }

    pub fn make<'t>(&self, thread: &'t Thread, text: Option<Str<'t>>) -> Result<Object<'t>> {
        thread.construct(self.constructor, &[&text])
    }

    pub fn text<'t>(&self, thread: &'t Thread, builder: Object<'t>) -> Result<Str<'t>> {
        thread.call_on(self.text, builder, &[])
    }

    /// The address of C's buffer, which is empty unless it `has_text`.
    pub fn allocate(&self, thread: &Thread, builder: Object, has_text: bool) -> Result<usize> {
        /// The most bytes that either encoding needs for one `char`.
        const WIDEST: usize = 3;
        let text = self.text(thread, builder)?;
        let capacity: u32 = thread.call_on(self.capacity, builder, &[])?;
        // SAFETY: the block has room for the text in either encoding.
        let room = unsafe {
            allocate(thread, (text.chars().len().max(capacity as usize) + 2).saturating_mul(WIDEST))
        }?;
        if has_text {
            room.write(&self.encoding.encode(text.chars()));
        }
        Ok(room.address())
    }

    /// Gives a builder the text in C's buffer.
    pub fn refill(&self, thread: &Thread, builder: Object, buffer: Option<Pointer>) -> Result<()> {
        let text = self.encoding.read(thread, buffer)?;
        thread.call_on::<()>(self.set_length, builder, &[&0])?;
        thread.call_on::<Object>(self.append, builder, &[&text]).map(drop)
    }
}

impl Converter for Builder {
    fn to_native(&self, cx: &Crossing<'_>, managed: Pointer, native: Pointer) -> Result<()> {
        let builder = managed.get::<Option<Object>>();
        native.set(cx, builder.map_or(Ok(0), |builder| self.allocate(cx, builder, true))?);
        Ok(())
    }

    fn to_managed(&self, cx: &Crossing<'_>, native: Pointer, managed: Pointer) -> Result<()> {
        let text = self.encoding.read(cx, native.target())?;
        managed.set(cx, text.map(|text| self.make(cx, Some(text))).transpose()?);
        Ok(())
    }

    fn release(&self, native: Pointer) {
        native.free_target();
    }
}
