//! Strings, and the table of interned ones.

use std::fmt;
use std::ops::Deref;

use hashbrown::HashMap;
use parking_lot::Mutex;

use crate::abi::object::{CHARS, SequenceHeader};
use crate::loader::{self};
use crate::vm::{Object, Root, Storable, Thread};

/// A reference to a string.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Str<'t>(pub(super) Object<'t>);

// SAFETY: a variable of such a type holds such an object, or null.
unsafe impl<'t> Storable<'t> for Option<Str<'t>> {
    const HAS_REFERENCES: bool = true;
}

/// The interned strings, by their own characters.
#[derive(Default)]
pub struct Interned(Mutex<Table>);

type Table = HashMap<&'static [u16], Literal>;

struct Literal {
    address: usize,
    _root: Root,
    /// How often units have borrowed it. `None` if it stays for as long as the runtime.
    borrowers: Option<usize>,
}

impl Literal {
    /// Whether only code that has been compiled ahead has it. The program does not know of it yet.
    fn is_tentative(&self) -> bool {
        self.borrowers == Some(0)
    }
}

impl Interned {
    /// Undoes one [`Self::borrow`].
    pub(in crate::vm) fn release(&self, chars: &[u16]) {
        let mut table = self.0.lock();
        match table.get_mut(chars).and_then(|literal| literal.borrowers.as_mut()) {
            Some(1) => drop(table.remove(chars)),
            Some(borrowers) => *borrowers -= 1,
            None => {}
        }
    }
}

impl<'t> Deref for Str<'t> {
    type Target = Object<'t>;
    fn deref(&self) -> &Object<'t> {
        &self.0
    }
}

impl<'t> Object<'t> {
    pub fn as_str(self) -> Option<Str<'t>> {
        (self.ty() == self.ty().loader.basics().string).then_some(Str(self))
    }
}

impl<'t> Str<'t> {
    /// # Safety
    /// The object is a string.
    pub unsafe fn new(object: Object<'t>) -> Self {
        Self(object)
    }

    pub fn chars(&self) -> &[u16] {
        // SAFETY: the string is alive while `self` is on the stack.
        unsafe { &*self.raw_chars() }
    }

    pub(super) fn raw_chars(self) -> *mut [u16] {
        // SAFETY: a string starts with this header.
        let length = unsafe { self.0.0.header().cast::<SequenceHeader>().as_ref() }.length;
        std::ptr::slice_from_raw_parts_mut((self.address() + CHARS as usize) as *mut u16, length as usize)
    }
}

/// An unpaired surrogate is shown as U+FFFD.
impl fmt::Display for Str<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&String::from_utf16_lossy(self.chars()))
    }
}

impl Interned {
    /// The interned string with these characters, if there is one.
    pub fn find<'t>(&self, thread: &'t Thread, chars: &[u16]) -> Option<Str<'t>> {
        self.find_if(thread, chars, |literal| !literal.is_tentative())
    }

    fn find_if<'t>(&self, _: &'t Thread, chars: &[u16], counts: fn(&Literal) -> bool) -> Option<Str<'t>> {
        let address = self.0.lock().get(chars).filter(|literal| counts(literal))?.address;
        // SAFETY: the table had a root for the string, and no collection has run since.
        Some(Str(unsafe { Object::from_address(address) }))
    }

    /// The interned string that equals `string`, which becomes it if there is none.
    pub fn intern<'t>(&self, thread: &'t Thread, string: Str<'t>) -> Str<'t> {
        let mut table = self.0.lock();
        if table.get(string.chars()).is_some_and(Literal::is_tentative) {
            table.remove(string.chars());
        }
        insert(&mut table, thread, string, |borrowers| *borrowers = None)
    }

    /// A literal for code that may never run. That code must [confirm](Self::confirm) it first.
    pub(in crate::vm) fn propose<'t>(&self, thread: &'t Thread, chars: &[u16]) -> loader::Result<Str<'t>> {
        let string = self.find_or_make(thread, chars)?;
        Ok(insert(&mut self.0.lock(), thread, string, |_| ()))
    }

    /// Interns a proposed string for good, unless the program has interned another in its place.
    pub(in crate::vm) fn confirm(&self, chars: &[u16], address: usize) -> bool {
        let mut table = self.0.lock();
        let Some(literal) = table.get_mut(chars).filter(|literal| literal.address == address) else {
            return false;
        };
        literal.borrowers = None;
        true
    }

    pub(in crate::vm) fn literal<'t>(&self, thread: &'t Thread, chars: &[u16]) -> loader::Result<Str<'t>> {
        let string = self.find_or_make(thread, chars)?;
        Ok(insert(&mut self.0.lock(), thread, string, |borrowers| *borrowers = None))
    }

    /// As [`Self::literal`], but only until it is [released](Interned::release).
    pub(in crate::vm) fn borrow<'t>(&self, thread: &'t Thread, chars: &[u16]) -> loader::Result<Str<'t>> {
        let borrow = |borrowers: &mut Option<usize>| *borrowers = borrowers.map(|count| count + 1);
        let string = self.find_or_make(thread, chars)?;
        Ok(insert(&mut self.0.lock(), thread, string, borrow))
    }

    fn find_or_make<'t>(&self, thread: &'t Thread, chars: &[u16]) -> loader::Result<Str<'t>> {
        self.find_if(thread, chars, |_| true).map_or_else(|| thread.try_new_string(chars), Ok)
    }
}

fn insert<'t>(
    table: &mut Table,
    thread: &'t Thread,
    string: Str<'t>,
    count: impl FnOnce(&mut Option<usize>),
) -> Str<'t> {
    // SAFETY: the characters are kept only with a root that pins their string.
    let chars = unsafe { &*string.raw_chars() };
    let new =
        || Literal { address: string.address(), _root: Root::pinned(thread, *string), borrowers: Some(0) };
    let literal = table.entry(chars).or_insert_with(new);
    count(&mut literal.borrowers);
    // SAFETY: the table has a root for the string.
    Str(unsafe { Object::from_address(literal.address) })
}
