//! Moves objects into the holes between old ones. The world is stopped throughout.

use super::chunk::Pages;
use super::marks::LINE;
use super::notes::Flag;
use super::object::Allocated;
use super::space::{LARGEST_MOVED, Space};
use super::{KIB, Span};
use crate::abi::object::ALIGNMENT;

/// The most of a hole that is taken at once.
const BITE: usize = 32 * KIB;

/// A hole that is being filled upwards.
#[derive(Default)]
struct Destination {
    start: usize,
    free: Span,
}

pub struct Copier<'a> {
    pub space: &'a mut Space,
    /// Whether a cycle is under way, for which a copy counts as alive.
    is_marking: bool,
    /// For any object, and for those above a line that do not fit there. So no small hole is passed over.
    small: Destination,
    overflow: Destination,
    /// The size of the largest object that may yet find room.
    largest: usize,
    bytes: usize,
}

impl<'a> Copier<'a> {
    pub fn new(space: &'a mut Space, is_marking: bool) -> Self {
        let (small, overflow) = Default::default();
        Self { space, is_marking, small, overflow, largest: LARGEST_MOVED, bytes: 0 }
    }

    /// An old copy of the object, unless that is large or fixed, or there is no room.
    #[inline(always)]
    pub fn copy(&mut self, object: Allocated) -> Option<Allocated> {
        let size = object.span().len();
        if object.may_have_flags() {
            return self.copy_with_flags(object, size);
        }
        let address = self.reserve(size)?;
        // SAFETY: that much has just been reserved.
        Some(unsafe { self.place(object, address, size) })
    }

    #[inline(never)]
    fn copy_with_flags(&mut self, object: Allocated, size: usize) -> Option<Allocated> {
        if object.is(Flag::Fixed) {
            return None;
        }
        let hash = (object.is(Flag::Hashed) || object.is(Flag::Carries)).then(|| object.hash());
        let mut address = self.reserve(size + if hash.is_some() { 2 * ALIGNMENT } else { 0 })?;
        if let Some(hash) = hash {
            // The hash code must be on a line that the object itself keeps.
            address += if (address + ALIGNMENT).is_multiple_of(LINE) { 2 * ALIGNMENT } else { ALIGNMENT };
            // SAFETY: the word is among those that were reserved.
            unsafe { ((address - ALIGNMENT) as *mut u32).write(hash) };
        }
        // SAFETY: that much is left of what was reserved.
        let copy = unsafe { self.place(object, address, size) };
        if hash.is_some() {
            copy.set(Flag::Carries);
        }
        if object.is(Flag::Finalizable) && object.take(Flag::Finalizable) {
            copy.set(Flag::Finalizable);
        }
        Some(copy)
    }

    /// # Safety
    /// `size` bytes at `address` have been reserved.
    #[inline(always)]
    unsafe fn place(&mut self, object: Allocated, address: usize, size: usize) -> Allocated {
        // SAFETY: the caller's promise.
        let copy = unsafe { object.move_to(address, size) };
        copy.chunk().marks(self.space.old).mark(address);
        if self.is_marking {
            copy.chunk().marks(self.space.old.other()).mark(address);
        }
        copy
    }

    #[inline(always)]
    fn reserve(&mut self, size: usize) -> Option<usize> {
        if size > self.small.free.end - self.small.free.start {
            return self.reserve_slowly(size);
        }
        self.small.free.start += size;
        Some(self.small.free.start - size)
    }

    #[inline(never)]
    fn reserve_slowly(&mut self, size: usize) -> Option<usize> {
        if size > self.largest {
            return None;
        }
        let mut destination = std::mem::take(if size <= LINE { &mut self.small } else { &mut self.overflow });
        if size > destination.free.len() {
            self.retire(destination);
            let least = size.next_multiple_of(LINE);
            let Some(hole) = self.space.take_hole(least, least.max(BITE), Pages::Small) else {
                self.largest = least - LINE;
                return None;
            };
            destination = Destination { start: hole.run.start, free: hole.run };
        }
        let address = destination.free.start;
        destination.free.start += size;
        *(if size <= LINE { &mut self.small } else { &mut self.overflow }) = destination;
        Some(address)
    }

    fn retire(&mut self, Destination { start, free }: Destination) {
        self.bytes += free.start - start;
        if self.is_marking
            && let Some(chunk) = self.space.chunk_containing(start)
        {
            chunk.header().marks(self.space.old.other()).put_lines(start..free.start, true);
        }
        self.space.give_back(free.start.next_multiple_of(LINE)..free.end);
    }

    /// Frees what is left of its holes, and returns the bytes that it has filled.
    pub fn finish(mut self) -> usize {
        for destination in [std::mem::take(&mut self.small), std::mem::take(&mut self.overflow)] {
            self.retire(destination);
        }
        self.bytes
    }
}
