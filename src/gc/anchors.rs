//! Memory outside the heap that an object stands for. A word on a stack that points into it keeps the object.

use std::collections::BTreeMap;

use super::Span;
use super::handles::Handle;

/// The end of each span and the handle of its object, by its start. No two spans overlap.
#[derive(Default)]
pub struct Anchors(BTreeMap<usize, (usize, Handle)>);

impl Anchors {
    pub fn insert(&mut self, span: Span, object: Handle) {
        self.0.insert(span.start, (span.end, object));
    }

    pub fn remove(&mut self, start: usize) {
        self.0.remove(&start);
    }

    /// The handles of the spans that these words point into.
    pub fn find(&self, words: impl Iterator<Item = usize>) -> Vec<Handle> {
        let (Some((&lowest, _)), Some((_, &(highest, _)))) =
            (self.0.first_key_value(), self.0.last_key_value())
        else {
            return Vec::new();
        };
        let handle_at = |word: usize| {
            let (_, &(end, handle)) = self.0.range(..=word).next_back()?;
            (word < end).then_some(handle)
        };
        words.filter(|word| (lowest..highest).contains(word)).filter_map(handle_at).collect()
    }
}
