//! The chunks in which objects are born. Each minor collection empties them, but for what is pinned.
//!
//! A pinned object grows old where it is, and the nursery goes round it. A chunk that has too many of those is soon
//! used up, so another is added, and the next collection keeps the emptier of the two.

use super::chunk::Chunk;
use super::marks::Side;
use super::{KIB, Span};

/// A run below this costs more to hand out than to fill.
const SHORT_RUN: usize = KIB;

#[derive(Default)]
pub struct Nursery {
    /// The areas of its chunks.
    pub areas: Vec<Span>,
    /// How many of those have been entered since the last collection, and what is left of the last one.
    entered: usize,
    rest: Span,
    /// The hole that runs are being cut from.
    hole: Span,
}

impl Nursery {
    /// The part of a chunk that is to be searched next, or `None` if all are used up.
    pub fn rest(&mut self) -> Option<Span> {
        if self.hole.is_empty() && self.rest.is_empty() {
            self.rest = self.areas.get(self.entered)?.clone();
            self.entered += 1;
        }
        Some(if self.hole.is_empty() { self.rest.clone() } else { self.hole.clone() })
    }

    /// Takes between `least` and `most` bytes from the chunk of the [rest](Nursery::rest), or else uses that up.
    pub fn take(&mut self, chunk: &Chunk, old: Side, least: usize, most: usize) -> Option<Span> {
        if self.hole.len() < least {
            let mut holes = chunk.header().marks(old).lines(self.rest.clone(), false);
            let Some(hole) = holes.find(|hole| hole.len() >= least.max(SHORT_RUN)) else {
                (self.hole, self.rest) = (0..0, 0..0);
                return None;
            };
            (self.rest.start, self.hole) = (hole.end, hole);
        }
        let run = self.hole.start..self.hole.end.min(self.hole.start + most);
        self.hole.start = run.end;
        Some(run)
    }

    /// Whether allocation has got no further than its first chunk.
    pub fn is_in_first_chunk(&self) -> bool {
        self.entered == 1 && self.areas.len() == 1
    }

    /// Starts again at the beginning.
    pub fn rewind(&mut self) {
        (self.entered, self.rest, self.hole) = (0, 0..0, 0..0);
    }
}

/// Whether a chunk of old objects has long enough holes to serve as a nursery.
pub fn would_suit(chunk: &Chunk, old: Side) -> bool {
    let holes = chunk.header().marks(old).lines(chunk.area(), false);
    holes.map(|hole| hole.len()).filter(|&size| size >= SHORT_RUN).sum::<usize>() >= chunk.area().len() / 2
}
