//! The free memory of the shared chunks, as stretches of lines filed by the logarithm of their size.
//!
//! After a collection each hole is as long as it can be. A minor collection frees only what was allocated
//! since the last one, so it need sweep only the holes that were *opened*, and nothing has to be merged.

use super::Span;
use super::chunk::CHUNK;

const CLASSES: usize = CHUNK.ilog2() as usize;

struct Hole {
    span: Span,
    /// Whether this is what is left of an opened hole. Those are the last in their class.
    remnant: bool,
}

#[derive(Default)]
pub struct Holes {
    classes: [Vec<Hole>; CLASSES],
    /// The holes that memory was taken from since the last collection, as they were before that.
    opened: Vec<Span>,
    bytes: usize,
}

impl Holes {
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Adds a hole. Only for a sweep, when there are no remnants.
    pub fn insert(&mut self, span: Span) {
        self.push(Hole { span, remnant: false });
    }

    /// Adds a hole between collections.
    pub fn insert_opened(&mut self, span: Span) {
        self.opened.push(span.clone());
        self.push(Hole { span, remnant: true });
    }

    /// Takes between `least` and `most` bytes from the smallest class that has them at hand.
    pub fn take(&mut self, least: usize, most: usize) -> Option<Span> {
        let mut classes = self.classes.iter_mut().skip(least.ilog2() as usize);
        let Hole { span, remnant } =
            classes.find_map(|class| class.pop_if(|hole| hole.span.len() >= least))?;
        self.bytes -= span.len();
        if !remnant {
            self.opened.push(span.clone());
        }
        let cut = span.start + span.len().min(most);
        if cut < span.end {
            self.push(Hole { span: cut..span.end, remnant: true });
        }
        Some(span.start..cut)
    }

    /// Withdraws the opened holes, remnants included, for the caller to sweep.
    pub fn withdraw_opened(&mut self) -> Vec<Span> {
        for class in &mut self.classes {
            while let Some(remnant) = class.pop_if(|hole| hole.remnant) {
                self.bytes -= remnant.span.len();
            }
        }
        std::mem::take(&mut self.opened)
    }

    /// The holes, starting with those that would be used last.
    pub fn coldest_first(&self) -> impl Iterator<Item = Span> {
        self.classes.iter().rev().flatten().map(|hole| hole.span.clone())
    }

    fn push(&mut self, hole: Hole) {
        self.bytes += hole.span.len();
        self.classes[hole.span.len().ilog2() as usize].push(hole);
    }
}
