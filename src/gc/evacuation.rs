//! Emptying sparse chunks of their old objects.
//!
//! A cycle *closes* the chunks when it starts, by what the last one found in them. Its marker remembers the slots that
//! refer to them. So its last pause has only those slots, the roots and the moved objects to put right.

use std::sync::atomic::Ordering::Relaxed;

use hashbrown::HashSet;

use super::Span;
use super::chunk::Chunk;
use super::copier::Copier;
use super::marks::Header;
use super::object::{Allocated, Slot};
use super::space::Space;

fn live(chunk: &Chunk) -> usize {
    chunk.traced + chunk.placed
}

/// Whether few objects hold much memory: from the system, or in lines that nothing else can use.
fn is_sparse(chunk: &Chunk) -> bool {
    let is_candidate = chunk.is_open() && chunk.stuck_for == 0 && chunk.used != 0;
    is_candidate && (live(chunk) < chunk.committed() / 4 || live(chunk) < chunk.used / 2)
}

/// The memory that evacuating all the sparse chunks would free.
pub fn waste(space: &Space) -> usize {
    let sparse = space.chunks().iter().filter(|chunk| is_sparse(chunk));
    sparse.map(|chunk| chunk.committed().saturating_sub(live(chunk))).sum()
}

/// Closes the sparsest chunks, with at most `budget` live bytes between them if there is more than one.
pub fn close_sparse(space: &mut Space, budget: usize) {
    let chunks = space.chunks().iter().enumerate();
    let mut sparse: Vec<_> =
        chunks.filter(|(_, chunk)| is_sparse(chunk)).map(|(index, chunk)| (live(chunk), index)).collect();
    sparse.sort_unstable();
    let mut total = 0usize;
    for (bytes, index) in sparse {
        if total != 0 && total.saturating_add(bytes) > budget {
            break;
        }
        total += bytes.max(1);
        space.close(index);
    }
}

/// Under stress: closes every chunk that has old objects. The nursery can be closed only for one pause.
pub fn close_all(space: &mut Space, with_nursery: bool) {
    for index in 0..space.chunks().len() {
        let chunk = &space.chunks()[index];
        if chunk.used != 0 && (chunk.is_open() || chunk.is_nursery && with_nursery) {
            space.close(index);
        }
    }
}

/// Where an object is after an evacuation.
pub fn current(object: Allocated) -> Allocated {
    if object.chunk().is_closed.load(Relaxed) { object.moved_to().unwrap_or(object) } else { object }
}

pub fn update(slot: Slot) {
    if let Some(object) = slot.get() {
        slot.set(Some(current(object)));
    }
}

/// Moves the marked objects out of the closed chunks, and puts the heap right. The marking has ended, and the caller
/// must still update the roots. Returns the bytes that have moved.
pub fn evacuate(space: &mut Space, pinned: &HashSet<Allocated>, remembered: &[Slot]) -> usize {
    let marked = space.old.other();
    let closed: Vec<_> =
        space.chunks().iter().filter(|chunk| chunk.is_closed()).map(Chunk::touched).collect();
    // SAFETY: no chunk is unmapped before the collection ends.
    let header = |area: &Span| unsafe { Header::of(area.start) };
    let mut copier = Copier::new(space, true);
    for area in &closed {
        let marks = header(area).marks(marked);
        marks.put_lines(area.clone(), false);
        for object in header(area).objects(marked, area.clone()) {
            if pinned.contains(&object) || copier.copy(object).is_none() {
                marks.mark_lines(object.span());
            }
        }
    }
    let bytes = copier.finish();
    for area in &closed {
        for object in header(area).objects(marked, area.clone()) {
            if let Some(copy) = object.moved_to() {
                copy.visit_slots(0..usize::MAX, update);
                header(area).marks(marked).unmark(object.address());
            }
        }
    }
    remembered.iter().copied().for_each(update);
    bytes
}
