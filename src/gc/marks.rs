//! The header of each chunk: two sets of marks, and the way to its [notes](super::notes).
//!
//! A set has a bit for each 8 bytes, "an object starts here", and one for each line, "this is in use". One set
//! describes the old objects. A cycle fills in the other, and ends by swapping their roles.
//!
//! The alignment leads from an object to its header by a mask. An object above [`LARGEST_SHARED`] has a chunk to
//! itself, as long as it needs, and no line bits.

use std::sync::atomic::AtomicBool;

use super::bitmap::{BITS, Bitmap};
use super::notes::Notes;
use super::object::Allocated;
use super::{MIB, Span};
use crate::abi::object::ALIGNMENT;

/// The size of a shared chunk, and the alignment of every chunk.
pub const CHUNK: usize = 4 * MIB;
/// The unit in which memory is handed out and reclaimed.
pub const LINE: usize = 256;
/// The largest object that shares a chunk with others.
pub const LARGEST_SHARED: usize = CHUNK / 2;

pub type LineBits = Bitmap<{ CHUNK / LINE / BITS }>;

/// One of the two sets of marks.
#[derive(Clone, Copy, Default)]
pub struct Side(bool);

impl Side {
    #[inline]
    pub fn other(self) -> Side {
        Side(!self.0)
    }
}

/// The start of a chunk.
#[repr(C)]
pub struct Header {
    /// Whether the chunk holds one large object and nothing else.
    pub is_solitary: bool,
    /// Whether the current cycle is to move its objects out. Nothing is allocated in it meanwhile.
    pub is_closed: AtomicBool,
    pub notes: Notes,
    sides: [Marks; 2],
}

#[repr(C)]
pub struct Marks {
    lines: LineBits,
    objects: Bitmap<{ CHUNK / ALIGNMENT / BITS }>,
}

/// Where a chunk's objects start.
pub const AREA: usize = size_of::<Header>().next_multiple_of(super::mapping::PAGE);

impl Header {
    /// # Safety
    /// `address` must lie in the first [`CHUNK`] bytes of a chunk that outlives `'a`.
    #[inline]
    pub unsafe fn of<'a>(address: usize) -> &'a Header {
        // SAFETY: a chunk starts with its header.
        unsafe { &*((address & !(CHUNK - 1)) as *const Header) }
    }

    #[inline]
    pub fn marks(&self, side: Side) -> &Marks {
        &self.sides[usize::from(side.0)]
    }

    /// The bits of the objects that may start in `span`.
    #[inline]
    fn bits(&self, span: Span) -> Span {
        let (base, last) = (self.sides[0].base(), if self.is_solitary { AREA + ALIGNMENT } else { CHUNK });
        let bit = |address: usize| (address - base).min(last).div_ceil(ALIGNMENT);
        bit(span.start)..bit(span.end)
    }

    /// The last marked object that starts in `span`.
    #[inline]
    pub fn last_object(&self, side: Side, span: Span) -> Option<Allocated> {
        self.marks(side).object_for(self.marks(side).objects.last_set(self.bits(span))?)
    }

    /// The marked object that contains `address`, which is in this chunk.
    pub fn object_containing(&self, side: Side, address: usize) -> Option<Allocated> {
        let marks = self.marks(side);
        if !self.is_solitary && !marks.lines.get(address % CHUNK / LINE) {
            return None;
        }
        self.last_object(side, marks.base()..address + 1).filter(|object| object.span().contains(&address))
    }

    /// The marked objects that start in `span`, ascending.
    #[inline]
    pub fn objects(&self, side: Side, span: Span) -> impl Iterator<Item = Allocated> {
        let marks = self.marks(side);
        marks.objects.ones(self.bits(span)).filter_map(|bit| marks.object_for(bit))
    }
}

/// The numbers of the lines that `span` touches, which is within the first [`CHUNK`] bytes of a chunk.
#[inline]
pub fn lines_of(span: Span) -> Span {
    if span.is_empty() { 0..0 } else { span.start % CHUNK / LINE..(span.end - 1) % CHUNK / LINE + 1 }
}

impl Marks {
    #[inline]
    fn base(&self) -> usize {
        std::ptr::from_ref(self) as usize & !(CHUNK - 1)
    }

    #[inline]
    fn object_for(&self, set_bit: usize) -> Option<Allocated> {
        // SAFETY: only an object's first bit is ever set, and its memory is not reused while that is so.
        unsafe { Allocated::at(self.base() + set_bit * ALIGNMENT) }
    }

    #[inline]
    pub fn has(&self, address: usize) -> bool {
        self.objects.get(address % CHUNK / ALIGNMENT)
    }

    /// Marks the object at `address`, and tells whether it was unmarked.
    #[inline]
    pub fn mark(&self, address: usize) -> bool {
        self.objects.insert(address % CHUNK / ALIGNMENT)
    }

    pub fn unmark(&self, address: usize) {
        self.objects.put_shared(address % CHUNK / ALIGNMENT, false);
    }

    /// Keeps the lines under an object from being reclaimed.
    #[inline]
    pub fn mark_lines(&self, object: Span) {
        if object.len() <= LINE {
            self.lines.insert(object.start % CHUNK / LINE);
            self.lines.insert((object.end - 1) % CHUNK / LINE);
        } else if object.len() <= LARGEST_SHARED {
            self.put_lines(object, true);
        }
    }

    /// Takes or frees the lines that `span` touches.
    pub fn put_lines(&self, span: Span, is_used: bool) {
        self.lines.fill(lines_of(span), is_used);
    }

    /// The stretches of used, or of free, lines that `span` touches, in a shared chunk.
    #[inline]
    pub fn lines(&self, span: Span, is_used: bool) -> impl Iterator<Item = Span> {
        let base = self.base();
        let stretches = self.lines.stretches(lines_of(span), is_used);
        stretches.map(move |lines| base + lines.start * LINE..base + lines.end * LINE)
    }

    /// The size of the lines that are in use.
    pub fn used(&self) -> usize {
        self.lines.count() * LINE
    }

    /// Unmarks all that lies within `extent` bytes of the chunk's start.
    pub fn clear(&self, extent: usize) {
        self.objects.clear_below(extent / ALIGNMENT);
        self.lines.clear_below(extent / LINE);
    }
}
