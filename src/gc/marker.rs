//! The marking of a cycle: finds the old objects that are reachable, a slice at a time, while the program runs.
//!
//! One thread marks at a time, and none during a [minor](super::minor) collection. The marker passes young objects by:
//! a reference to one is on a dirty card, and whatever grows old during a cycle is marked then.
//!
//! An object's bit is set when it is first seen, and its lines when it is scanned. Scanning an object again
//! is harmless, which is how the marker recovers when there is no memory for its stack.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::ephemerons::{Ephemeron, Ephemerons};
use super::hints::Hints;
use super::marks::{CHUNK, Side};
use super::object::{Allocated, Slot};
use super::space::Space;
use super::{KIB, Span};
use crate::arch::prefetch;

/// A long array is scanned this much at a time, so that its elements are not all on the stack at once.
const SLICE: usize = 2 * KIB;
/// How many objects are fetched ahead of the one that is being scanned.
const LOOKAHEAD: usize = 8;
/// How many objects are scanned between two looks at the clock.
const BATCH: usize = 256;
/// Chunks share a count of their live bytes if they are this many apart.
const COUNTS: usize = 16 * KIB;

pub struct Marker {
    hints: Arc<Hints>,
    old: Side,
    /// Marked, and not yet scanned.
    stack: Vec<Allocated>,
    /// The stack does not grow once it has this many entries.
    stack_limit: usize,
    /// Whether a marked object was left off the stack.
    overflowed: bool,
    /// Arrays that are scanned only below the given address.
    unfinished: Vec<(Allocated, usize)>,
    pub ephemerons: Ephemerons,
    /// The slots that have referred to closed chunks, unless there were more than `most_remembered`.
    pub remembered: Option<Vec<Slot>>,
    most_remembered: usize,
    /// The size of the objects that have been scanned, in all and in each chunk.
    pub bytes: usize,
    counts: Box<[u32]>,
}

impl Marker {
    pub fn new(space: &Space, stack_limit: usize, most_remembered: usize) -> Marker {
        Marker {
            hints: space.hints.clone(),
            old: space.old,
            stack: Vec::with_capacity(stack_limit.min(128)),
            stack_limit,
            overflowed: false,
            unfinished: Vec::new(),
            ephemerons: Ephemerons::default(),
            remembered: Some(Vec::new()),
            most_remembered,
            bytes: 0,
            counts: vec![0; COUNTS].into(),
        }
    }

    pub fn has_marked(&self, object: Allocated) -> bool {
        object.is_marked(self.old.other())
    }

    /// Whether the marker has certainly yet to see this part of an old object.
    pub fn is_short_of(&self, object: Allocated, part: &Span) -> bool {
        let mut deepest = self.unfinished.iter().take(4);
        !self.has_marked(object) || deepest.any(|&(array, rest)| array == object && rest <= part.start)
    }

    pub fn bytes_in_chunk(&self, base: usize) -> usize {
        self.counts[base / CHUNK % COUNTS] as usize
    }

    /// Marks an old object. What it refers to is marked by [`Marker::trace`].
    #[inline(always)]
    pub fn mark(&mut self, object: Allocated) {
        let marks = object.chunk().marks(self.old.other());
        if !marks.has(object.address()) {
            marks.mark(object.address());
            if self.stack.len() < self.stack.capacity() || self.grow_stack() {
                self.stack.push(object);
            }
        }
    }

    /// The same for an object of any age, which has been read from a slot in the heap.
    #[inline(always)]
    pub fn reach(&mut self, slot: Slot, object: Allocated) {
        if self.hints.has_any(object.address()) {
            if !object.is_marked(self.old) {
                return;
            } else if object.chunk().is_closed.load(Relaxed) {
                self.remember(slot);
            }
        }
        self.mark(object);
    }

    #[inline(always)]
    fn visit(&mut self, slot: Slot) {
        if let Some(object) = slot.get() {
            self.reach(slot, object);
        }
    }

    #[inline(never)]
    fn remember(&mut self, slot: Slot) {
        let Some(slots) = &mut self.remembered else { return };
        if slots.len() < self.most_remembered && slots.try_reserve(1).is_ok() {
            slots.push(slot);
        } else {
            self.remembered = None;
        }
    }

    #[cold]
    fn grow_stack(&mut self) -> bool {
        let grown = self.stack.len() < self.stack_limit && self.stack.try_reserve(1).is_ok();
        if !grown {
            // To be refused memory takes system calls, and millions of objects may follow.
            (self.stack_limit, self.overflowed) = (self.stack.len(), true);
        }
        grown
    }

    #[inline(always)]
    fn scan(&mut self, object: Allocated) {
        let (span, vtable) = (object.span(), object.vtable());
        object.chunk().marks(self.old.other()).mark_lines(span.clone());
        let count = &mut self.counts[span.start / CHUNK % COUNTS];
        *count = count.saturating_add(span.len().min(CHUNK) as u32);
        self.ephemerons.wake(object);
        if vtable.element_size == 0 || vtable.references.is_empty() {
            self.bytes += span.len();
            object.visit_slots(
                span,
                #[inline(always)]
                |slot| self.visit(slot),
            );
        } else {
            self.scan_array(object, span);
        }
    }

    /// Scans the first slice of `rest`.
    #[inline(never)]
    fn scan_array(&mut self, array: Allocated, rest: Span) {
        let slice = rest.start..rest.end.min(rest.start + SLICE);
        if slice.end < rest.end {
            self.unfinished.push((array, slice.end));
        }
        self.bytes += slice.len();
        if array.holds_ephemerons() {
            self.ephemerons.reach(array, slice);
        } else {
            array.visit_slots(
                slice,
                #[inline(always)]
                |slot| self.visit(slot),
            );
        }
    }

    /// Scans at most [`BATCH`] objects of the stack, each a while after asking for its memory.
    fn scan_batch(&mut self) {
        let mut ahead = [None; LOOKAHEAD];
        let (mut fetched, mut scanned) = (0, 0);
        loop {
            while fetched - scanned < LOOKAHEAD
                && fetched < BATCH
                && let Some(object) = self.stack.pop()
            {
                prefetch(object.address());
                ahead[fetched % LOOKAHEAD] = Some(object);
                fetched += 1;
            }
            let Some(object) = ahead[scanned % LOOKAHEAD].take() else { return };
            scanned += 1;
            self.scan(object);
        }
    }

    fn resolve(&mut self, ephemeron: Ephemeron) {
        match ephemeron.key.get() {
            Some(key) if !key.is_marked(self.old) => {}
            Some(key) if !self.has_marked(key) => self.ephemerons.wait(key, ephemeron),
            _ => [ephemeron.key, ephemeron.value].into_iter().for_each(|slot| self.visit(slot)),
        }
    }

    /// Whether nothing is left to trace, of what the marker has been shown so far.
    pub fn is_drained(&self) -> bool {
        self.stack.is_empty() && self.unfinished.is_empty() && self.ephemerons.reached.is_empty()
    }

    /// Marks what the marked objects lead to, until it is drained or `should_stop` says so.
    pub fn trace(&mut self, mut should_stop: impl FnMut(&Marker) -> bool) {
        while !self.is_drained() {
            if !self.stack.is_empty() {
                self.scan_batch();
            } else if let Some((array, start)) = self.unfinished.pop() {
                self.scan_array(array, start..array.span().end);
            } else {
                let rest = self.ephemerons.reached.len().saturating_sub(BATCH);
                self.ephemerons.reached.split_off(rest).into_iter().for_each(|pair| self.resolve(pair));
            }
            if should_stop(self) {
                return;
            }
        }
    }

    /// If some marked objects were left off the stack, scans them all again. Only while the world is stopped.
    pub fn recover(&mut self, space: &Space) {
        while std::mem::take(&mut self.overflowed) {
            let side = self.old.other();
            for object in
                space.chunks().iter().flat_map(|chunk| chunk.header().objects(side, chunk.touched()))
            {
                self.stack.push(object);
                self.trace(|_| false);
            }
        }
    }
}
