//! The collector's view of objects and of the words that refer to them.
//!
//! Making an [`Allocated`] or a [`Slot`] is unsafe, so that using one is not.

use std::marker::PhantomData;
use std::num::NonZeroUsize;
use std::ptr::NonNull;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::Span;
use super::marks::{self, Side};
use super::notes::Flag;
use crate::abi::object::{ALIGNMENT, Header, SequenceHeader};
use crate::abi::{VTable, WORD};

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

    /// A number that stays the same for all of the object's life, wherever it moves.
    #[inline]
    pub fn identity_hash(self) -> u32 {
        Allocated::of(self).hash()
    }
}

/// Tells the address of a copy from that of a vtable, in a header.
const MOVED: usize = 1;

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

    /// The same, with any hash code that it carries.
    pub fn span_with_hash(self) -> Span {
        let carries = self.may_have_flags() && self.is(Flag::Carries);
        self.address() - if carries { ALIGNMENT } else { 0 }..self.span().end
    }

    #[inline]
    pub fn chunk(&self) -> &marks::Header {
        // SAFETY: an object starts within the first `CHUNK` bytes of its chunk.
        unsafe { marks::Header::of(self.address()) }
    }

    #[inline]
    pub fn is_marked(self, side: Side) -> bool {
        self.chunk().marks(side).has(self.address())
    }

    /// Marks the object and its lines.
    #[inline]
    pub fn mark_in_place(self, side: Side) {
        let marks = self.chunk().marks(side);
        marks.mark(self.address());
        marks.mark_lines(self.span());
    }

    /// Where this collection has moved the object to. If it has, nothing else may be asked about the original.
    #[inline]
    pub fn moved_to(self) -> Option<Allocated> {
        // SAFETY: every object starts with a word.
        let word = unsafe { (self.address() as *const usize).read() };
        if word & MOVED == 0 { None } else { NonZeroUsize::new(word - MOVED).map(Allocated) }
    }

    /// Copies the object, which takes `size` bytes, and leaves its new address in its header.
    ///
    /// # Safety
    /// The world is stopped, and that many bytes at `address` are free, in a chunk.
    #[inline]
    pub unsafe fn move_to(self, address: usize, size: usize) -> Allocated {
        /// Up to this size, a loop is quicker than a call.
        const SMALL: usize = 64;
        let (from, to) = (self.address() as *mut u64, address as *mut u64);
        // SAFETY: the caller's promise. Both addresses and the size are aligned.
        unsafe {
            if size <= SMALL {
                (0..size / ALIGNMENT).for_each(|index| to.add(index).write_volatile(from.add(index).read()));
            } else {
                to.copy_from_nonoverlapping(from, size / ALIGNMENT);
            }
            from.cast::<usize>().write(address + MOVED);
            Allocated(NonZeroUsize::new_unchecked(address))
        }
    }

    /// Shows `visit` the references in the part of the object that is `within`, and perhaps those in the rest.
    #[inline(always)]
    pub fn visit_slots(self, within: Span, mut visit: impl FnMut(Slot)) {
        let vtable = self.vtable();
        // SAFETY: the vtable says which words of an object or an element are references.
        let slot = |address| unsafe { Slot::at(address) };
        match (vtable.element_size as usize, vtable.references) {
            (_, []) => {}
            (0, offsets) => {
                for &offset in offsets {
                    visit(slot(self.address() + offset as usize));
                }
            }
            (WORD, _) => {
                let start = within.start.max(self.address() + vtable.base_size as usize);
                for word in start / WORD..self.contents_end().min(within.end) / WORD {
                    visit(slot(word * WORD));
                }
            }
            (_, offsets) => {
                for element in self.elements(within) {
                    for &offset in offsets {
                        visit(slot(element + offset as usize));
                    }
                }
            }
        }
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
    /// `address` must be that of such a word, for as long as the slot is used.
    #[inline]
    pub unsafe fn at(address: usize) -> Slot {
        Slot(address)
    }

    #[inline]
    fn word(&self) -> &AtomicUsize {
        // SAFETY: the word is aligned, and other threads store to it in one piece.
        unsafe { AtomicUsize::from_ptr(self.0 as *mut usize) }
    }

    /// While the program runs, a young object that this returns may not have its header yet.
    #[inline]
    pub fn get(self) -> Option<Allocated> {
        // SAFETY: the word holds null or an object, and only a pause frees one.
        unsafe { Allocated::at(self.word().load(Relaxed)) }
    }

    /// Only while the world is stopped.
    #[inline]
    pub fn set(self, target: Option<Allocated>) {
        self.word().store(target.map_or(0, Allocated::address), Relaxed);
    }
}
