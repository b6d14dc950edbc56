//! The free memory of the shared chunks, as stretches of lines filed by the logarithm of their size.
//!
//! After a collection each hole is as long as it can be. A minor collection frees only what was allocated
//! since the last one, so it need sweep only the holes that were *opened*, and nothing has to be merged.

use super::Span;
use super::marks::{CHUNK, LINE};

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
    class_bytes: [usize; CLASSES],
}

impl Holes {
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// The largest power of two, up to `most`, below which the holes total no more than `allowance`.
    pub fn negligible_below(&self, allowance: usize, most: usize) -> usize {
        let (mut size, mut total) = (LINE, 0);
        while size < most {
            total += self.class_bytes[class_of(size)];
            if total > allowance {
                break;
            }
            size *= 2;
        }
        size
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
        let fits = |hole: &Hole| hole.span.len() >= least;
        let Hole { span, remnant } = (class_of(least)..CLASSES).find_map(|class| self.pop_if(class, fits))?;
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
        for class in 0..CLASSES {
            while self.pop_if(class, |hole| hole.remnant).is_some() {}
        }
        std::mem::take(&mut self.opened)
    }

    /// The holes, starting with those that would be used last.
    pub fn coldest_first(&self) -> impl Iterator<Item = Span> {
        self.classes.iter().rev().flatten().map(|hole| hole.span.clone())
    }

    fn push(&mut self, hole: Hole) {
        let class = class_of(hole.span.len());
        self.bytes += hole.span.len();
        self.class_bytes[class] += hole.span.len();
        self.classes[class].push(hole);
    }

    fn pop_if(&mut self, class: usize, wanted: impl Fn(&Hole) -> bool) -> Option<Hole> {
        let hole = self.classes[class].pop_if(|hole| wanted(hole))?;
        self.bytes -= hole.span.len();
        self.class_bytes[class] -= hole.span.len();
        Some(hole)
    }
}

fn class_of(size: usize) -> usize {
    size.ilog2() as usize
}
