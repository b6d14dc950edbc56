//! The mark bits at the start of each chunk.
//!
//! ```text
//! | a bit per 8 bytes: an old object starts here | a bit per line: an old object lies here | objects ... |
//! ```
//!
//! The alignment leads from an object to its bits by a mask. An object above [`LARGEST_SHARED`] has a chunk
//! to itself, as long as it needs, and no line bits. Bits change only while the world is stopped.

use super::bitmap::{BITS, Bitmap};
use super::{MIB, Span};
use crate::abi::object::ALIGNMENT;

/// The size of a shared chunk, and the alignment of every chunk.
pub const CHUNK: usize = 4 * MIB;
/// The unit in which memory is handed out and reclaimed.
pub const LINE: usize = 256;
/// The largest object that shares a chunk with others.
pub const LARGEST_SHARED: usize = CHUNK / 2;

/// The start of a chunk.
#[repr(C)]
pub struct Marks {
    pub objects: Bitmap<{ CHUNK / ALIGNMENT / BITS }>,
    pub lines: Bitmap<{ CHUNK / LINE / BITS }>,
}

impl Marks {
    /// # Safety
    /// `address` must lie in the first [`CHUNK`] bytes of a chunk that outlives `'a`.
    #[inline]
    pub unsafe fn of<'a>(address: usize) -> &'a Marks {
        // SAFETY: a chunk starts with its marks, for which any bits are valid.
        unsafe { &*((address & !(CHUNK - 1)) as *const Marks) }
    }

    #[inline]
    pub fn is_marked(&self, address: usize) -> bool {
        self.objects.get(address % CHUNK / ALIGNMENT)
    }

    /// Marks the object at `address`, and tells whether it was unmarked.
    #[inline]
    pub fn mark(&self, address: usize) -> bool {
        self.objects.insert(address % CHUNK / ALIGNMENT)
    }

    /// Keeps the lines under an object from being reclaimed.
    #[inline]
    pub fn mark_lines(&self, object: Span) {
        if object.len() <= LARGEST_SHARED {
            let (first, last) = (object.start % CHUNK / LINE, (object.end - 1) % CHUNK / LINE);
            self.lines.insert(last);
            for line in first..last {
                self.lines.insert(line);
            }
        }
    }
}
