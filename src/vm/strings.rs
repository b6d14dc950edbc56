//! Strings, and the table of interned ones.

use std::fmt;
use std::ops::Deref;

use hashbrown::HashMap;
use parking_lot::Mutex;

use super::{Object, Result, Thread};
use crate::abi::object::{CHARS, SequenceHeader};
use crate::loader::{self, LoadError};

/// A reference to a string.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Str(Object);

/// The address of each interned string, by its characters. The strings are immortal.
#[derive(Default)]
pub struct Interned(Mutex<HashMap<&'static [u16], usize>>);

impl Deref for Str {
    type Target = Object;
    fn deref(&self) -> &Object {
        &self.0
    }
}

impl Object {
    pub fn as_str(self) -> Option<Str> {
        (self.ty() == self.ty().loader.basics().string).then_some(Str(self))
    }
}

impl Str {
    /// # Safety
    /// The object is a string.
    pub unsafe fn new(object: Object) -> Self {
        Self(object)
    }

    pub fn chars(&self) -> &[u16] {
        // SAFETY: the string is alive while `self` is on the stack.
        unsafe { &*self.raw_chars() }
    }

    fn raw_chars(self) -> *mut [u16] {
        // SAFETY: a string starts with this header.
        let length = unsafe { self.0.0.cast::<SequenceHeader>().as_ref() }.length;
        std::ptr::slice_from_raw_parts_mut((self.address() + CHARS as usize) as *mut u16, length as usize)
    }
}

/// An unpaired surrogate is shown as U+FFFD.
impl fmt::Display for Str {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&String::from_utf16_lossy(self.chars()))
    }
}

impl Thread {
    pub fn new_string(&self, text: &str) -> Result<Str> {
        self.new_string_utf16(&text.encode_utf16().collect::<Vec<_>>())
    }

    pub fn new_string_utf16(&self, chars: &[u16]) -> Result<Str> {
        self.load(self.try_new_string(chars))
    }

    /// A string of `length` NULs.
    pub fn allocate_string(&self, length: u32) -> Result<Str> {
        self.allocate(self.load(self.vm.vtable(self.vm.loader.basics().string))?, length).map(Str)
    }

    pub(super) fn try_new_string(&self, chars: &[u16]) -> loader::Result<Str> {
        let vtable = self.vm.vtable(self.vm.loader.basics().string)?;
        let string = u32::try_from(chars.len()).ok().and_then(|length| self.try_allocate(vtable, length));
        let string = Str(string.ok_or_else(LoadError::out_of_memory)?);
        // SAFETY: nothing else has seen the string yet.
        unsafe { &mut *string.raw_chars() }.copy_from_slice(chars);
        Ok(string)
    }

    /// The interned string with these characters, if there is one.
    pub fn interned(&self, chars: &[u16]) -> Option<Str> {
        let address = *self.vm.strings.0.lock().get(chars)?;
        // SAFETY: the table holds immortal strings.
        Some(Str(unsafe { Object::from_address(address) }))
    }

    /// The interned string that equals `string`, which becomes it if there is none.
    pub fn intern(&self, string: Str) -> Str {
        // SAFETY: the characters are kept only if the string is made immortal.
        let chars = unsafe { &*string.raw_chars() };
        self.vm.strings.0.lock().entry(chars).or_insert_with(|| {
            self.make_immortal(string.0);
            string.address()
        });
        self.interned(chars).unwrap_or(string)
    }

    pub(super) fn literal(&self, chars: &[u16]) -> loader::Result<Str> {
        self.interned(chars).map_or_else(|| Ok(self.intern(self.try_new_string(chars)?)), Ok)
    }
}
