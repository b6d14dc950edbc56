//! Aligned, zeroed memory from the operating system, returned when it is dropped.

use std::ptr;

use rustix::mm::{Advice, MapFlags, ProtFlags, madvise, mmap_anonymous, munmap};

use super::{KIB, Span};

pub const PAGE: usize = 4 * KIB;

pub struct Mapping(Span);

impl Mapping {
    /// Maps `size` bytes, a multiple of [`PAGE`], provided that the process could have `headroom` more.
    pub fn new(size: usize, alignment: usize, headroom: usize) -> Option<Mapping> {
        let padded =
            size.checked_add(alignment - PAGE)?.checked_add(headroom)?.checked_next_multiple_of(PAGE)?;
        let access = ProtFlags::READ | ProtFlags::WRITE;
        // SAFETY: a new anonymous mapping overlaps nothing.
        let low = unsafe { mmap_anonymous(ptr::null_mut(), padded, access, MapFlags::PRIVATE) }.ok()?;
        let (low, high) = (low as usize, low as usize + padded);
        // The kernel places mappings downwards, so keeping the top leaves no gap before the next one.
        let start = (high - size) / alignment * alignment;
        drop([Mapping(low..start), Mapping(start + size..high)]);
        Some(Mapping(start..start + size))
    }

    pub fn span(&self) -> Span {
        self.0.clone()
    }

    /// Asks for large pages, which save page faults and TLB misses. The kernel may decline.
    pub fn prefer_large_pages(&self) {
        // SAFETY: the advice does not change the contents of this mapping.
        let _ = unsafe { madvise(self.0.start as *mut _, self.0.len(), Advice::LinuxHugepage) };
    }

    /// Gives the pages of `span` back to the system, and says whether that worked. They are then zero.
    ///
    /// # Safety
    /// They are whole pages of this mapping, and nothing depends on their contents.
    pub unsafe fn discard(&self, span: Span) -> bool {
        // SAFETY: the caller's promise.
        unsafe { madvise(span.start as *mut _, span.len(), Advice::LinuxDontNeed) }.is_ok()
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        if !self.0.is_empty() {
            // SAFETY: this value is the only owner of these pages.
            let _ = unsafe { munmap(self.0.start as *mut _, self.0.len()) };
        }
    }
}
