//! The collector's view of objects and of the words that refer to them.
//!
//! Making an [`Allocated`] or a [`Slot`] is unsafe, so that using one is not.

use std::marker::PhantomData;
use std::num::NonZeroUsize;
use std::ptr::NonNull;

use super::Span;
use super::marks::Marks;
use crate::abi::VTable;
use crate::abi::object::{ALIGNMENT, Header, SequenceHeader};

/// A reference to a managed object, which its thread may use for `'t`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Object<'t>(NonNull<Header>, PhantomData<&'t ()>);

impl Object<'_> {
    /// # Safety
    /// A live object is at `address`, and the current thread is attached to its heap for the result's lifetime.
    #[inline]
    pub unsafe fn at(address: usize) -> Self {
        // SAFETY: no object is at zero.
        Self(unsafe { NonNull::new_unchecked(std::ptr::with_exposed_provenance_mut(address)) }, PhantomData)
    }

    #[inline]
    pub fn header(self) -> NonNull<Header> {
        self.0
    }
}

/// An object in a chunk, with its header written, whose memory has not been swept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Allocated(NonZeroUsize);

impl Allocated {
    /// # Safety
    /// `address` must be zero or that of such an object, for as long as the result is used.
    #[inline]
    pub unsafe fn at(address: usize) -> Option<Allocated> {
        NonZeroUsize::new(address).map(Allocated)
    }

    pub fn of(object: Object) -> Allocated {
        Allocated(object.0.addr())
    }

    /// The object, for a thread of its heap that is attached for as long as `_thread` is borrowed.
    pub fn object<T>(self, _thread: &T) -> Object<'_> {
        // SAFETY: this module hands out objects only to such a thread.
        unsafe { Object::at(self.address()) }
    }

    #[inline]
    pub fn address(self) -> usize {
        self.0.get()
    }

    #[inline]
    pub fn vtable(self) -> &'static VTable {
        // SAFETY: every object starts with a header.
        unsafe { (*(self.address() as *const Header)).vtable }
    }

    /// The end of the last field or element, before any padding.
    #[inline]
    pub fn contents_end(self) -> usize {
        let vtable = self.vtable();
        let length = match vtable.element_size {
            0 => 0,
            // SAFETY: an object whose vtable has an element size starts with a sequence header.
            _ => unsafe { (*(self.address() as *const SequenceHeader)).length },
        };
        self.address() + vtable.base_size as usize + length as usize * vtable.element_size as usize
    }

    /// The memory that the object takes.
    #[inline]
    pub fn span(self) -> Span {
        self.address()..self.contents_end().next_multiple_of(ALIGNMENT)
    }

    #[inline]
    pub fn marks(&self) -> &Marks {
        // SAFETY: an object starts within the first `CHUNK` bytes of its chunk.
        unsafe { Marks::of(self.address()) }
    }

    #[inline]
    pub fn is_marked(self) -> bool {
        self.marks().is_marked(self.address())
    }

    /// The addresses of the array's elements that overlap `within`.
    #[inline]
    pub fn elements(self, within: Span) -> impl Iterator<Item = usize> {
        let vtable = self.vtable();
        let (mut next, stride) = (self.address() + vtable.base_size as usize, vtable.element_size as usize);
        if within.start > next {
            next = within.start - (within.start - next) % stride;
        }
        let end = self.contents_end().min(within.end);
        std::iter::from_fn(move || {
            let element = Some(next).filter(|&element| element < end)?;
            next += stride;
            Some(element)
        })
    }
}

/// A word that holds a reference or null, in an object or in a registered root.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot(usize);

impl Slot {
    /// # Safety
    /// `address` must be that of such a word, and the slot may be used only while the world is stopped.
    #[inline]
    pub unsafe fn at(address: usize) -> Slot {
        Slot(address)
    }

    #[inline]
    pub fn get(self) -> Option<Allocated> {
        // SAFETY: the word is readable, and holds null or an object that is not swept before marking ends.
        unsafe { Allocated::at((self.0 as *const usize).read_unaligned()) }
    }

    pub fn set(self, target: Option<Allocated>) {
        // SAFETY: the word is writable, and no other thread is running.
        unsafe { (self.0 as *mut usize).write_unaligned(target.map_or(0, Allocated::address)) }
    }
}
