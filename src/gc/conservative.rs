//! Finds the objects that the words on the stacks may point to.
//!
//! A word keeps an object if it points into it or, for an array, just past its last element (ECMA-335
//! II.14.4.2). Old objects are found by their mark bits, so this runs before a full collection clears them.

use super::Span;
use super::object::Allocated;
use super::space::Space;
use super::world::Stopped;
use crate::abi::object::ALIGNMENT;

/// The young objects that the stacks keep and, if `full`, the old ones too.
pub fn stack_roots(world: &Stopped<'_>, space: &Space, full: bool) -> Vec<Allocated> {
    let bounds = space.bounds();
    let mut words: Vec<usize> =
        world.stack_words().filter(|word| (bounds.start..=bounds.end).contains(word)).collect();
    words.sort_unstable();
    words.dedup();

    let mut roots = Vec::new();
    for run in space.runs() {
        let words = &words[words.partition_point(|&word| word < run.start)..];
        find_in_run(run.clone(), words, &mut roots);
    }
    if full {
        for word in words.into_iter().filter(|&word| word != 0) {
            let around = [word - 1, word].map(|at| space.chunk_containing(at)?.marked_object_containing(at));
            roots.extend(around.into_iter().flatten().filter(|&object| keeps(word, object)));
        }
    }
    roots
}

fn keeps(word: usize, object: Allocated) -> bool {
    object.span().contains(&word) || (object.vtable().element_size != 0 && word == object.contents_end())
}

/// Walks `run` as far as the last of `words` that points into it. They ascend, and none is below the run.
fn find_in_run(run: Span, mut words: &[usize], roots: &mut Vec<Allocated>) {
    let mut at = run.start;
    while let Some(&word) = words.first().filter(|&&word| word <= run.end && at < run.end) {
        if word < at {
            words = &words[1..];
            continue;
        }
        // SAFETY: `at` is in the run and not inside an object, so it holds zero or starts an object.
        let object = unsafe { Allocated::at(at).filter(|_| (at as *const usize).read() != 0) };
        roots.extend(object.filter(|&object| keeps(word, object)));
        at = object.map_or(at + ALIGNMENT, |object| object.span().end);
    }
}
