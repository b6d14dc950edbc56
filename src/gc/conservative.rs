//! Finds the objects that the words on the stacks may point to.
//!
//! A word keeps the object that it points into. Unless it is known to be a reference, it also keeps one that it points
//! just past (ECMA-335 II.14.4.2). Old objects are found by their marks, and young ones by walking their runs.

use super::Span;
use super::object::Allocated;
use super::space::Space;
use super::world::Stopped;
use crate::abi::ThreadState;
use crate::abi::object::ALIGNMENT;
use crate::arch::StackWord;

/// Shows the closure those words of a stack that its thread may still use.
///
/// # Safety
/// The state and the part of the stack are those of a thread that is stopped.
pub type StackReader = unsafe fn(&ThreadState, Span, &mut dyn FnMut(StackWord));

/// The words that point into the heap, ascending.
pub struct Words(Vec<StackWord>);

impl Words {
    /// Without a `reader`, every word of the stacks counts.
    pub fn read(world: &Stopped<'_>, space: &Space, reader: Option<StackReader>) -> Words {
        let (bounds, mut words) = (space.bounds(), Vec::new());
        let mut add = |word: StackWord| {
            if word.value != 0 && (bounds.start..=bounds.end).contains(&word.value) {
                words.push(word);
            }
        };
        world.pinning_words().map(StackWord::unknown).for_each(&mut add);
        match reader {
            Some(reader) => {
                for (state, stack) in world.stacks().filter(|(_, stack)| !stack.is_empty()) {
                    // SAFETY: the world is stopped.
                    unsafe { reader(state, stack, &mut add) };
                }
            }
            None => world.stack_words().map(StackWord::unknown).for_each(add),
        }
        words.sort_unstable();
        words.dedup();
        Words(words)
    }

    pub fn young_objects(&self, space: &Space) -> Vec<Allocated> {
        let mut found = Vec::new();
        for run in space.runs() {
            let words = &self.0[self.0.partition_point(|word| word.value < run.start)..];
            find_in_run(run, words, &mut found);
        }
        found
    }

    pub fn old_objects(&self, space: &Space) -> Vec<Allocated> {
        let containing = |at| space.chunk_containing(at)?.header().object_containing(space.old, at);
        let mut found = Vec::new();
        for &word in &self.0 {
            let around = [word.value - 1, word.value].map(containing);
            found.extend(around.into_iter().flatten().filter(|&object| keeps(word, object)));
        }
        found
    }
}

fn keeps(word: StackWord, object: Allocated) -> bool {
    object.span().contains(&word.value) || (!word.is_reference && word.value == object.contents_end())
}

/// Walks `run` as far as the last of `words` that points into it. They ascend, and none is below the run.
fn find_in_run(run: Span, mut words: &[StackWord], found: &mut Vec<Allocated>) {
    let mut at = run.start;
    while let Some(&word) = words.first().filter(|word| word.value <= run.end && at < run.end) {
        if word.value < at {
            words = &words[1..];
            continue;
        }
        // SAFETY: `at` is in the run and not inside an object, so it holds zero or starts an object.
        let object = unsafe { Allocated::at(at).filter(|_| (at as *const usize).read() != 0) };
        found.extend(object.filter(|&object| keeps(word, object)));
        at = object.map_or(at + ALIGNMENT, |object| object.span().end);
    }
}
