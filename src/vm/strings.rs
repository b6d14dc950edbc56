//! Strings, and the table of interned ones.

use std::fmt;
use std::ops::Deref;

use hashbrown::HashMap;
use parking_lot::Mutex;

use super::{Object, Result, Root, Thread};
use crate::abi::object::{CHARS, SequenceHeader};
use crate::loader::{self, LoadError};

/// A reference to a string.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Str(Object);

/// The interned strings, by their own characters.
#[derive(Default)]
pub struct Interned(Mutex<HashMap<&'static [u16], Literal>>);

struct Literal {
    address: usize,
    _root: Root,
    /// How often units have borrowed it. `None` if it stays for as long as the runtime.
    borrowers: Option<usize>,
}

impl Interned {
    /// Undoes one [`Thread::borrow_literal`].
    pub(super) fn release(&self, chars: &[u16]) {
        let mut table = self.0.lock();
        match table.get_mut(chars).and_then(|literal| literal.borrowers.as_mut()) {
            Some(1) => drop(table.remove(chars)),
            Some(borrowers) => *borrowers -= 1,
            None => {}
        }
    }
}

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
        let address = self.vm.strings.0.lock().get(chars)?.address;
        // SAFETY: the table had a root for the string, and no collection has run since.
        Some(Str(unsafe { Object::from_address(address) }))
    }

    /// The interned string that equals `string`, which becomes it if there is none.
    pub fn intern(&self, string: Str) -> Str {
        self.enter_literal(string, |borrowers| *borrowers = None)
    }

    pub(super) fn literal(&self, chars: &[u16]) -> loader::Result<Str> {
        Ok(self.intern(self.interned_or_new(chars)?))
    }

    /// As [`Thread::literal`], but only until it is [released](Interned::release).
    pub(super) fn borrow_literal(&self, chars: &[u16]) -> loader::Result<Str> {
        let borrow = |borrowers: &mut Option<usize>| *borrowers = borrowers.map(|count| count + 1);
        Ok(self.enter_literal(self.interned_or_new(chars)?, borrow))
    }

    fn interned_or_new(&self, chars: &[u16]) -> loader::Result<Str> {
        self.interned(chars).map_or_else(|| self.try_new_string(chars), Ok)
    }

    fn enter_literal(&self, string: Str, count: impl FnOnce(&mut Option<usize>)) -> Str {
        // SAFETY: the characters are kept only with a root for their string.
        let chars = unsafe { &*string.raw_chars() };
        let new =
            || Literal { address: string.address(), _root: Root::new(self, *string), borrowers: Some(0) };
        let mut table = self.vm.strings.0.lock();
        let literal = table.entry(chars).or_insert_with(new);
        count(&mut literal.borrowers);
        // SAFETY: the table has a root for the string.
        Str(unsafe { Object::from_address(literal.address) })
    }
}
