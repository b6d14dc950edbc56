//! Chunks: the aligned pieces of address space that hold objects, each after its [marks](super::marks).

use std::cell::Cell;

use super::Span;
use super::mapping::{Mapping, PAGE};
use super::marks::{CHUNK, LARGEST_SHARED, LINE, Marks};
use super::object::Allocated;
use crate::abi::object::ALIGNMENT;

/// Where a chunk's objects start.
const AREA: usize = size_of::<Marks>().next_multiple_of(PAGE);

pub struct Chunk {
    mapping: Mapping,
    /// Whether the chunk holds one large object and nothing else.
    solitary: bool,
    /// Memory from here on has never been handed out, so it is still zero.
    pristine: Cell<usize>,
}

impl Chunk {
    /// A chunk with room for an object of `size` bytes. `headroom` is as for [`Mapping::new`].
    pub fn new(size: usize, headroom: usize) -> Option<Chunk> {
        let solitary = size > LARGEST_SHARED;
        let length = if solitary { size.checked_add(AREA)?.checked_next_multiple_of(PAGE)? } else { CHUNK };
        let mapping = Mapping::new(length, CHUNK, headroom)?;
        Some(Chunk { solitary, pristine: Cell::new(mapping.span().start + AREA), mapping })
    }

    pub fn mapping(&self) -> &Mapping {
        &self.mapping
    }

    pub fn is_solitary(&self) -> bool {
        self.solitary
    }

    fn base(&self) -> usize {
        self.mapping.span().start
    }

    fn marks(&self) -> &Marks {
        // SAFETY: the address is the start of this chunk.
        unsafe { Marks::of(self.base()) }
    }

    /// The part that holds objects.
    pub fn area(&self) -> Span {
        self.base() + AREA..self.mapping.span().end
    }

    /// The part of `span` that has ever been handed out.
    pub fn touched(&self, span: Span) -> Span {
        span.start..span.end.min(self.pristine.get()).max(span.start)
    }

    /// Records that `span` is handed out, and returns the part of it that may not be zero.
    pub fn hand_out(&self, span: Span) -> Span {
        let stale = self.touched(span.clone());
        self.pristine.update(|pristine| pristine.max(span.end));
        stale
    }

    /// Makes every object unmarked, and every line free.
    pub fn clear_marks(&self) {
        let used = if self.solitary { AREA + LINE } else { self.pristine.get() - self.base() };
        self.marks().objects.clear_below(used / ALIGNMENT);
        self.marks().lines.clear_below(used / LINE);
    }

    /// Whether no object is marked.
    pub fn is_empty(&self) -> bool {
        if self.solitary {
            !self.marks().is_marked(self.area().start)
        } else {
            self.lines(self.area(), true).next().is_none()
        }
    }

    /// The stretches of marked, or of free, lines that overlap `span`, in a shared chunk.
    pub fn lines(&self, span: Span, marked: bool) -> impl Iterator<Item = Span> {
        let base = self.base();
        let lines = (span.start - base) / LINE..(span.end - base).div_ceil(LINE);
        self.marks()
            .lines
            .stretches(lines, marked)
            .map(move |lines| base + lines.start * LINE..base + lines.end * LINE)
    }

    /// The marked object that contains `address`, which is in this chunk.
    pub fn marked_object_containing(&self, address: usize) -> Option<Allocated> {
        let offset = address - self.base();
        let bit = if self.solitary {
            Some(AREA / ALIGNMENT).filter(|_| !self.is_empty())
        } else if self.marks().lines.get(offset / LINE) {
            self.marks().objects.last_set_up_to(offset / ALIGNMENT)
        } else {
            None
        };
        self.object_for(bit?).filter(|object| object.span().contains(&address))
    }

    /// The marked objects that start in `span`, ascending.
    pub fn marked_objects(&self, span: Span) -> impl Iterator<Item = Allocated> {
        let last = if self.solitary { AREA + ALIGNMENT } else { CHUNK };
        let mut bits =
            (span.start - self.base()).min(last) / ALIGNMENT..(span.end - self.base()).min(last) / ALIGNMENT;
        std::iter::from_fn(move || {
            let bit = self.marks().objects.find(bits.clone(), true)?;
            bits.start = bit + 1;
            self.object_for(bit)
        })
    }

    fn object_for(&self, set_bit: usize) -> Option<Allocated> {
        // SAFETY: only an object's first bit is ever set, and a marked object is not swept.
        unsafe { Allocated::at(self.base() + set_bit * ALIGNMENT) }
    }
}
