//! Chunks: the aligned pieces of address space that hold objects, each after its [header](super::marks).

use std::ptr::NonNull;
use std::sync::atomic::Ordering::Relaxed;

use super::Span;
use super::mapping::{Mapping, PAGE};
use super::marks::{AREA, CHUNK, Header, LARGEST_SHARED, LINE, Side};
use super::notes::Table;

/// The unit in which memory is returned to the system.
const BLOCK: usize = CHUNK / u64::BITS as usize;
/// Holes are searched for by the logarithm of the size that is wanted, in lines.
pub const CLASSES: usize = (CHUNK / LINE).ilog2() as usize;

pub fn class_of(size: usize) -> usize {
    size.div_ceil(LINE).ilog2() as usize
}

/// Large pages are quicker to use, but a pause cannot wait for the [first store](super::supply) to one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pages {
    Small,
    Large,
}

pub struct Chunk {
    mapping: Mapping,
    _notes: Mapping,
    /// A bit for each block that has been handed out. The others are zero, and take no memory.
    committed: u64,
    /// For each class, where the search for a hole goes on.
    searches: [u32; CLASSES],
    /// The size of the lines that are in use, or of a solitary chunk's area if its object is old.
    pub used: usize,
    /// The bytes that the last cycle found alive here, and those that have been placed here since it began or ended.
    pub traced: usize,
    pub placed: usize,
    /// The offset up to which it has been [touched](Chunk::touch).
    pub prepared: usize,
    pub is_nursery: bool,
    /// For how many more cycles it is not closed, since what it has left could not be moved.
    pub stuck_for: u8,
}

impl Chunk {
    /// A chunk with room for an object of `size` bytes. `headroom` is as for [`Mapping::new`].
    pub fn new(size: usize, headroom: usize, pages: Pages) -> Option<Chunk> {
        let is_solitary = size > LARGEST_SHARED;
        let length =
            if is_solitary { size.checked_add(AREA)?.checked_next_multiple_of(PAGE)? } else { CHUNK };
        let mapping = Mapping::new(length, CHUNK, headroom)?;
        if pages == Pages::Large {
            mapping.prefer_large_pages();
        }
        let notes = Mapping::new(size_of::<Table>().next_multiple_of(PAGE), PAGE, 0)?;
        let header = mapping.span().start as *mut Header;
        // SAFETY: the memory is new, and zero is a value of the header's other fields.
        unsafe {
            (&raw mut (*header).is_solitary).write(is_solitary);
            (&raw mut (*header).notes.table).write(NonNull::new(notes.span().start as *mut Table)?);
        }
        Some(Chunk {
            mapping,
            _notes: notes,
            committed: 0,
            searches: [AREA as u32; CLASSES],
            used: 0,
            traced: 0,
            placed: 0,
            prepared: 0,
            is_nursery: false,
            stuck_for: 0,
        })
    }

    /// Has the system provide the pages at these offsets in a chunk that is still empty.
    pub fn touch(&mut self, offsets: Span) {
        assert!(self.committed == 0 && offsets.end <= self.mapping.span().len());
        for offset in (offsets.start.max(PAGE)..offsets.end).step_by(PAGE) {
            // SAFETY: all but the first page is still zero.
            unsafe { ((self.base() + offset) as *mut u8).write_volatile(0) };
        }
        self.prepared = offsets.end;
    }

    pub fn base(&self) -> usize {
        self.mapping.span().start
    }

    pub fn header(&self) -> &Header {
        // SAFETY: the address is the start of this chunk.
        unsafe { Header::of(self.base()) }
    }

    pub fn is_solitary(&self) -> bool {
        self.header().is_solitary
    }

    pub fn is_closed(&self) -> bool {
        self.header().is_closed.load(Relaxed)
    }

    /// Whether old objects may be put in it.
    pub fn is_open(&self) -> bool {
        !self.is_nursery && !self.is_solitary() && !self.is_closed()
    }

    /// The part that holds objects.
    pub fn area(&self) -> Span {
        self.base() + AREA..self.mapping.span().end
    }

    /// The part of the area up to the end of the last block that may hold an object.
    pub fn touched(&self) -> Span {
        let blocks = (u64::BITS - self.committed.leading_zeros()) as usize;
        if self.is_solitary() {
            self.area()
        } else {
            self.base() + AREA..self.base() + AREA.max(blocks * BLOCK)
        }
    }

    /// The memory that it takes from the system, without its header.
    pub fn committed(&self) -> usize {
        if self.is_solitary() {
            self.area().len()
        } else {
            let header = if self.committed & 1 << (AREA / BLOCK) == 0 { 0 } else { AREA % BLOCK };
            self.committed.count_ones() as usize * BLOCK - header
        }
    }

    fn blocks(&self, span: &Span) -> u64 {
        let (first, last) = ((span.start - self.base()) / BLOCK, (span.end - 1 - self.base()) / BLOCK);
        (u64::MAX << first) & (u64::MAX >> (u64::BITS as usize - 1 - last))
    }

    /// Records that free lines of a shared chunk are handed out, and returns the part of them that may not be zero.
    pub fn hand_out(&mut self, span: Span) -> Span {
        self.header().notes.wipe(span.clone());
        let stale = self.committed & self.blocks(&span);
        self.committed |= self.blocks(&span);
        let end = self.base() + (u64::BITS - stale.leading_zeros()) as usize * BLOCK;
        span.start..end.clamp(span.start, span.end)
    }

    /// Takes between `least` and `most` bytes, in whole lines, from the next hole that has them.
    pub fn take(&mut self, old: Side, least: usize, most: usize) -> Option<Span> {
        let (class, marks) = (class_of(least), self.header().marks(old));
        let rest = self.base() + self.searches[class] as usize..self.area().end;
        let hole = marks.lines(rest, false).find(|hole| hole.len() >= least);
        let taken = hole.map(|hole| hole.start..hole.end.min(hole.start + most));
        if let Some(taken) = &taken {
            marks.put_lines(taken.clone(), true);
        }
        self.searches[class] = taken.as_ref().map_or(CHUNK, |taken| taken.start - self.base()) as u32;
        let length = taken.as_ref()?.len();
        (self.used, self.placed) = (self.used + length, self.placed + length);
        taken
    }

    /// Frees lines that were [taken](Chunk::take), but for those under old objects.
    pub fn give_back(&mut self, old: Side, span: Span) {
        let header = self.header();
        header.marks(old).put_lines(span.clone(), false);
        header.objects(old, span.clone()).for_each(|object| header.marks(old).mark_lines(object.span()));
        let freed: usize = header.marks(old).lines(span.clone(), false).map(|hole| hole.len()).sum();
        (self.used, self.placed) = (self.used - freed, self.placed.saturating_sub(freed));
        let offset = (span.start - self.base()) as u32;
        self.searches.iter_mut().for_each(|search| *search = offset.min(*search));
    }

    /// Takes note of marks that have changed.
    pub fn recount(&mut self, old: Side) {
        let marks = self.header().marks(old);
        self.used = match self.is_solitary() {
            true if marks.has(self.area().start) => self.area().len(),
            true => 0,
            false => marks.used(),
        };
        self.searches = [AREA as u32; CLASSES];
    }

    pub fn clear_marks(&self, side: Side) {
        let extent = if self.is_solitary() { AREA + LINE } else { self.touched().end - self.base() };
        self.header().marks(side).clear(extent);
    }

    /// Gives the free blocks of a shared chunk back to the system, and returns their size.
    pub fn discard_holes(&mut self, old: Side) -> usize {
        let (before, mut discarded) = (self.committed(), 0);
        for hole in self.header().marks(old).lines(self.touched(), false) {
            let blocks = hole.start.next_multiple_of(BLOCK)..hole.end / BLOCK * BLOCK;
            let is_committed = !blocks.is_empty() && self.committed & self.blocks(&blocks) != 0;
            // SAFETY: a hole has no object in it.
            if is_committed && unsafe { self.mapping.discard(blocks.clone()) } {
                discarded |= self.blocks(&blocks);
            }
        }
        (self.committed, self.prepared) = (self.committed & !discarded, 0);
        before - self.committed()
    }
}
