//! A minor collection: makes the young survivors old, and moves those that nothing pins. The world is stopped.
//!
//! It traces from the stacks, the dirty cards and the recent handles. Those are also all the places where the program
//! can have hidden an old object from a cycle, so the old objects that it meets go to that cycle's marker.

use super::Span;
use super::cards::{Cards, GROUP};
use super::conservative::Words;
use super::copier::Copier;
use super::ephemerons::{Ephemeron, Ephemerons};
use super::finalization::Queue;
use super::handles::{HandleKind, LockedHandles};
use super::hints::{Hint, Hints};
use super::marker::Marker;
use super::marks::{Header, Side};
use super::object::{Allocated, Slot};
use super::roots::Roots;
use super::space::{LARGEST_MOVED, Space};
use crate::arch::prefetch;

/// How many stretches of dirty cards are fetched ahead of the one that is being scanned.
const LOOKAHEAD: usize = 8;

/// The cards that were dirty when a collection began.
pub struct Dirty {
    /// The stretches of the heap, ascending.
    spans: Vec<Span>,
    /// The start of each chunk that has any, and the index after its last.
    chunks: Vec<(usize, usize)>,
    root_groups: Vec<usize>,
}

impl Dirty {
    /// Cleans the cards.
    pub fn take(cards: &Cards, space: &Space, roots: &Roots) -> Dirty {
        let (mut spans, mut chunks) = (Vec::new(), Vec::new());
        for chunk in space.chunks() {
            let before = spans.len();
            cards.find_dirty(chunk.touched(), &mut spans);
            if spans.len() > before {
                chunks.push((chunk.base(), spans.len()));
            }
        }
        let root_groups: Vec<usize> = roots.groups().filter(|&group| cards.is_group_dirty(group)).collect();
        spans.iter().for_each(|span| cards.clean(span.clone()));
        root_groups.iter().for_each(|&group| cards.clean(group..group.saturating_add(GROUP)));
        Dirty { spans, chunks, root_groups }
    }
}

/// The size of the survivors that have stayed in place, of those that have moved, and of the objects on dirty cards.
pub struct Work {
    pub kept: usize,
    pub moved: usize,
    pub rescanned: usize,
}

pub struct Minor<'a> {
    copier: Copier<'a>,
    hints: &'a Hints,
    old: Side,
    dirty: &'a Dirty,
    marker: Option<&'a mut Marker>,
    /// Survivors that have not been scanned.
    stack: Vec<Allocated>,
    ephemerons: Ephemerons,
    /// The size of the survivors that stay where they are, and of what has been scanned on dirty cards.
    kept_bytes: usize,
    rescanned_bytes: usize,
}

impl<'a> Minor<'a> {
    pub fn new(
        space: &'a mut Space,
        hints: &'a Hints,
        dirty: &'a Dirty,
        marker: Option<&'a mut Marker>,
    ) -> Self {
        Minor {
            old: space.old,
            copier: Copier::new(space, marker.is_some()),
            hints,
            dirty,
            marker,
            stack: Vec::new(),
            ephemerons: Ephemerons::default(),
            kept_bytes: 0,
            rescanned_bytes: 0,
        }
    }

    /// Keeps what the stacks and the handles pin, and counts it. This comes before anything moves.
    pub fn pin(&mut self, words: &Words, handles: &LockedHandles<'_>) -> usize {
        let mut pinned = words.young_objects(self.copier.space);
        handles.visit(false, |kind, target| {
            if kind == HandleKind::Pinned {
                pinned.push(target);
            }
        });
        for object in pinned {
            if self.is_young(object) {
                self.keep_in_place(object);
            }
        }
        self.stack.len()
    }

    /// Traces from all the other roots.
    pub fn trace_roots(&mut self, roots: &Roots, handles: &LockedHandles<'_>, anchored: &[Allocated]) {
        self.scan_dirty_objects();
        for slot in self.dirty.root_groups.iter().flat_map(|&group| roots.slots(group)) {
            slot.set(slot.get().map(|object| self.keep(object)));
        }
        handles.update(false, |kind, target| Some(if kind.is_weak() { target } else { self.keep(target) }));
        for &object in anchored {
            self.keep(object);
        }
        self.trace();
    }

    /// Deals with what is weakly held. Dead objects with finalisers survive, and join the `queue` if there is one.
    pub fn finish(
        mut self,
        handles: &LockedHandles<'_>,
        mut queue: Option<&mut Queue>,
        tombstone: Option<Allocated>,
    ) -> Work {
        handles.update(
            false,
            |kind, target| if kind == HandleKind::Weak { self.survivor(target) } else { Some(target) },
        );
        for run in self.copier.space.runs().collect::<Vec<_>>() {
            // SAFETY: no chunk is unmapped before the collection ends.
            for object in unsafe { Header::of(run.start) }.notes.finalizable(run) {
                if self.is_young(object) {
                    let object = self.promote(object);
                    if let Some(queue) = &mut queue {
                        queue.push(object);
                    }
                }
            }
        }
        self.trace();
        handles.update(false, |_, target| self.survivor(target));
        let old = self.old;
        self.ephemerons.finish(tombstone, |object| !object.is_marked(old));
        Work { kept: self.kept_bytes, moved: self.copier.finish(), rescanned: self.rescanned_bytes }
    }

    #[inline(always)]
    fn is_young(&self, object: Allocated) -> bool {
        self.hints.has(Hint::Young, object.address()) && !object.is_marked(self.old)
    }

    /// Where the object is now, if it is old or has been reached.
    fn survivor(&self, object: Allocated) -> Option<Allocated> {
        if self.is_young(object) { object.moved_to() } else { Some(object) }
    }

    /// Makes a young object survive, and returns where it is now.
    #[inline(always)]
    fn promote(&mut self, object: Allocated) -> Allocated {
        if let Some(copy) = object.moved_to() {
            return copy;
        }
        let Some(copy) = self.copier.copy(object) else {
            self.keep_in_place(object);
            return object;
        };
        if !copy.vtable().references.is_empty() {
            self.stack.push(copy);
        }
        self.ephemerons.wake(object);
        copy
    }

    #[inline(never)]
    fn keep_in_place(&mut self, object: Allocated) {
        object.mark_in_place(self.old);
        if self.marker.is_some() {
            object.mark_in_place(self.old.other());
        }
        self.kept_bytes += object.span().len();
        self.stack.push(object);
        self.ephemerons.wake(object);
    }

    /// Keeps what a root refers to, and returns where it is now.
    fn keep(&mut self, object: Allocated) -> Allocated {
        if self.is_young(object) {
            return self.promote(object);
        }
        if let Some(marker) = &mut self.marker {
            marker.mark(object);
        }
        object
    }

    #[inline(always)]
    fn visit(&mut self, slot: Slot, tells_marker: bool) {
        let Some(object) = slot.get() else { return };
        if self.is_young(object) {
            slot.set(Some(self.promote(object)));
        } else if tells_marker && let Some(marker) = &mut self.marker {
            marker.reach(slot, object);
        }
    }

    #[inline(always)]
    fn scan(&mut self, object: Allocated, within: Span, tells_marker: bool) {
        if object.holds_ephemerons() {
            self.ephemerons.reach(object, within);
        } else {
            object.visit_slots(
                within,
                #[inline(always)]
                |slot| self.visit(slot, tells_marker),
            );
        }
    }

    #[inline(never)]
    fn scan_part(&mut self, object: Allocated, within: Span) {
        let whole = object.span();
        self.rescanned_bytes += whole.end.min(within.end).saturating_sub(whole.start.max(within.start));
        let tells_marker = self.marker.as_ref().is_some_and(|marker| !marker.is_short_of(object, &within));
        self.scan(object, within, tells_marker);
    }

    fn scan_dirty_objects(&mut self) {
        let (Dirty { spans, chunks, .. }, old) = (self.dirty, self.old);
        let mut first = 0;
        for &(base, end) in chunks {
            // SAFETY: no chunk is unmapped before the collection ends.
            let chunk = unsafe { Header::of(base) };
            // The last object that starts below `searched`, so that no search goes over the same marks again.
            let (mut searched, mut latest) = (base, None::<Allocated>);
            for index in std::mem::replace(&mut first, end)..end {
                if let Some(later) = spans.get(index + LOOKAHEAD) {
                    later.clone().step_by(64).take(4).for_each(prefetch);
                }
                let span = spans[index].clone();
                if let Some(object) = latest.filter(|object| span.end <= object.span().end) {
                    self.scan_part(object, span);
                    continue;
                }
                let mut scan = |span: Span| {
                    let unseen = std::mem::replace(&mut searched, span.end)..span.start;
                    latest = chunk.last_object(old, unseen).or(latest);
                    let straddling = latest.filter(|object| span.start < object.span().end);
                    for object in straddling.into_iter().chain(chunk.objects(old, span.clone())) {
                        self.scan_part(object, span.clone());
                        latest = Some(object);
                    }
                };
                if chunk.is_solitary { scan(span) } else { chunk.marks(old).lines(span, true).for_each(scan) }
            }
        }
    }

    /// All that has ever been stored in a young array is on dirty cards, and the rest may never have been touched.
    #[inline(never)]
    fn scan_large_array(&mut self, array: Allocated) {
        let (spans, whole) = (&self.dirty.spans, array.span());
        let spans = &spans[spans.partition_point(|span| span.end <= whole.start)..];
        for span in spans.iter().take_while(|span| span.start < whole.end) {
            self.scan_part(array, span.clone());
        }
    }

    fn trace(&mut self) {
        loop {
            while let Some(object) = self.stack.pop() {
                if object.vtable().element_size != 0 && object.span().len() > LARGEST_MOVED {
                    self.scan_large_array(object);
                } else {
                    self.scan(object, 0..usize::MAX, true);
                }
            }
            let Some(ephemeron) = self.ephemerons.reached.pop() else { return };
            self.resolve(ephemeron);
        }
    }

    /// An old key counts as alive here. Whether it is, the marker finds out.
    fn resolve(&mut self, ephemeron: Ephemeron) {
        if let Some(key) = ephemeron.key.get() {
            let Some(key) = self.survivor(key) else { return self.ephemerons.wait(key, ephemeron) };
            ephemeron.key.set(Some(key));
        }
        if let Some(value) = ephemeron.value.get().filter(|&value| self.is_young(value)) {
            ephemeron.value.set(Some(self.promote(value)));
        }
        if let Some(marker) = &mut self.marker {
            marker.ephemerons.reached.push(ephemeron);
        }
    }
}
