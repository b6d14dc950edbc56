//! Empty chunks whose pages the system has already provided, so that a pause need not wait for it.
//!
//! The first store to a large page takes a tenth of a millisecond, and in a virtual machine up to several. So only the
//! heap's thread prepares chunks with large pages. If it is late, the program's threads prepare one with small pages,
//! a step at a time.

use super::chunk::{Chunk, Pages};
use super::marks::{CHUNK, LINE};
use super::{KIB, MIB};

/// A smaller heap does not grow fast, or not for long.
const SMALLEST_HEAP: usize = 12 * MIB;
/// How many collections the heap's thread works ahead.
const LEAD: usize = 6;
const STEP: usize = 64 * KIB;

#[derive(Default)]
pub struct Supply {
    ready: Vec<Chunk>,
    /// The one with small pages, and how much of it is ready.
    partial: Option<(Chunk, usize)>,
    /// The bytes that the next few collections are expected to take from it, and that the very next is.
    wanted: usize,
    needed: usize,
}

/// A chunk with large pages. This is slow, and needs no lock.
pub fn prepare(headroom: usize) -> Option<Chunk> {
    let mut chunk = Chunk::new(LINE, headroom, Pages::Large)?;
    chunk.touch(0..CHUNK);
    Some(chunk)
}

impl Supply {
    /// Plans for collections that move as much as the last one, in a heap that has `free` of `committed` bytes.
    pub fn plan(&mut self, moved: usize, free: usize, committed: usize) {
        let shortfall = |collections| moved.saturating_mul(collections).saturating_sub(free);
        (self.wanted, self.needed) = if committed >= SMALLEST_HEAP {
            (shortfall(LEAD).min(2 * CHUNK), shortfall(1).min(CHUNK))
        } else {
            (0, 0)
        };
    }

    /// Whether it should get a [prepared](prepare) chunk.
    pub fn is_low(&self) -> bool {
        self.ready.len() * CHUNK < self.wanted
    }

    pub fn add(&mut self, prepared: Option<Chunk>) {
        match prepared {
            Some(chunk) if self.wanted != 0 => self.ready.push(chunk),
            _ => self.wanted = 0,
        }
    }

    /// Whether the next collection would have to wait for pages.
    pub fn is_short(&self) -> bool {
        self.needed != 0
            && self.ready.is_empty()
            && self.partial.as_ref().is_none_or(|&(_, ready)| ready < CHUNK)
    }

    /// One step towards a chunk with small pages.
    pub fn advance(&mut self, headroom: usize) {
        if self.partial.is_none() {
            self.partial = Chunk::new(LINE, headroom, Pages::Small).map(|chunk| (chunk, 0));
        }
        match &mut self.partial {
            Some((chunk, ready)) if *ready < CHUNK => {
                chunk.touch(*ready..*ready + STEP);
                *ready += STEP;
            }
            _ => self.needed = 0,
        }
    }

    pub fn take(&mut self) -> Option<Chunk> {
        self.ready.pop().or_else(|| Some(self.partial.take()?.0))
    }

    pub fn committed(&self) -> usize {
        self.ready.len() * CHUNK + self.partial.as_ref().map_or(0, |&(_, ready)| ready)
    }
}
