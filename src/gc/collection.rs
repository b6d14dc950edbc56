//! One collection, from the roots to the last weak reference. The world is stopped throughout.
//!
//! When it ends every live object is marked, so none is young and every card is clean.

use super::cards::{Cards, GROUP};
use super::chunk::Chunk;
use super::handles::{HandleKind, LockedHandles};
use super::marker::Marker;
use super::object::Allocated;
use super::roots::Roots;
use super::space::Space;
use super::watched::Watched;
use super::world::Stopped;
use super::{Span, conservative};

pub struct Collection<'a> {
    pub full: bool,
    /// The most entries that the marker's stack should grow to.
    pub mark_stack_limit: usize,
    pub world: &'a Stopped<'a>,
    pub cards: &'a Cards,
    pub space: &'a mut Space,
    pub roots: &'a Roots,
    /// What the stacks keep through [anchors](super::anchors).
    pub anchored: Vec<Allocated>,
    pub handles: LockedHandles<'a>,
    pub watched: &'a mut Watched,
}

impl Collection<'_> {
    pub fn run(self) {
        let Collection { full, mark_stack_limit, world, cards, space, roots, anchored, mut handles, watched } =
            self;
        let on_stacks = conservative::stack_roots(world, space, full);
        let (dirty_spans, dirty_root_groups) = take_dirty_cards(cards, space, roots);

        let mut marker = Marker::new(space, &watched.ephemeron_arrays, mark_stack_limit);
        if full {
            space.chunks().iter().for_each(Chunk::clear_marks);
            roots.groups().flat_map(|group| roots.slots(group)).for_each(|slot| marker.mark_slot(slot));
            watched.ready.iter().for_each(|object| marker.mark(object));
        } else {
            scan_old_objects(&mut marker, space, &dirty_spans);
            dirty_root_groups
                .iter()
                .flat_map(|&group| roots.slots(group))
                .for_each(|slot| marker.mark_slot(slot));
        }
        on_stacks.into_iter().chain(anchored).chain(watched.tombstone).for_each(|object| marker.mark(object));
        handles.targets(HandleKind::Strong, full).for_each(|(_, object)| marker.mark(object));
        marker.trace();
        handles.clear_dead(HandleKind::Weak, full);

        for object in watched.finalizable.take_dead(full) {
            watched.ready.insert(object);
            marker.mark(object);
        }
        marker.trace();
        marker.finish(watched.tombstone);
        handles.clear_dead(HandleKind::WeakTrackingResurrection, full);
        watched.in_finalizer = watched.in_finalizer.filter(|object| object.is_marked());
        handles.age();
        watched.ephemeron_arrays.take_dead(full);

        if full { space.sweep_all() } else { space.sweep_young() }
    }
}

/// Cleans the cards. Returns the stretches of the heap, and the groups of roots, that were dirty.
fn take_dirty_cards(cards: &Cards, space: &Space, roots: &Roots) -> (Vec<Span>, Vec<usize>) {
    let mut spans = Vec::new();
    for chunk in space.chunks() {
        cards.find_dirty(chunk.touched(chunk.area()), &mut spans);
    }
    let groups: Vec<usize> = roots.groups().filter(|&group| cards.is_group_dirty(group)).collect();
    spans.iter().for_each(|span| cards.clean(span.clone()));
    groups.iter().for_each(|&group| cards.clean(group..group.saturating_add(GROUP)));
    (spans, groups)
}

/// Marks what old objects refer to from within `dirty`, which ascends.
fn scan_old_objects(marker: &mut Marker<'_>, space: &Space, dirty: &[Span]) {
    // Saves searching back to the start of a long array from each of its dirty cards.
    let mut latest: Option<Allocated> = None;
    let mut scan = |chunk: &Chunk, span: Span| {
        let known = latest.filter(|object| object.span().contains(&span.start));
        let straddling = known.or_else(|| chunk.marked_object_containing(span.start));
        let straddling = straddling.filter(|object| object.address() < span.start);
        for object in straddling.into_iter().chain(chunk.marked_objects(span.clone())) {
            marker.scan_part(object, span.clone());
            latest = Some(object);
        }
    };
    for span in dirty {
        match space.chunk_containing(span.start) {
            Some(chunk) if chunk.is_solitary() => scan(chunk, span.clone()),
            Some(chunk) => chunk.lines(span.clone(), true).for_each(|lines| scan(chunk, lines)),
            None => {}
        }
    }
}
