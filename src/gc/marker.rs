//! Tracing: marks all that is reachable from the objects it is given, without recursion.
//!
//! An object's bit is set when it is first seen, and its lines when it is scanned. Scanning an object again
//! is harmless, which is how the marker recovers when there is no memory for its stack.

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::object::{Allocated, Slot};
use super::space::Space;
use super::watched::WeakSet;
use super::{KIB, Span};
use crate::abi::WORD;

/// A long array is scanned this much at a time, so that its elements are not all on the stack at once.
const SLICE: usize = 4 * KIB;

/// A key, and a value that is reachable through the pair only while the key is.
#[derive(Clone, Copy)]
struct Ephemeron {
    key: Slot,
    value: Slot,
}

pub struct Marker<'a> {
    space: &'a Space,
    ephemeron_arrays: &'a WeakSet,
    /// Marked, and not yet scanned.
    stack: Vec<Allocated>,
    /// The stack does not grow once it has this many entries.
    stack_limit: usize,
    /// Whether a marked object was left off the stack.
    overflowed: bool,
    /// Arrays that are scanned only below the given address.
    unfinished: Vec<(Allocated, usize)>,
    /// Reached, with keys that have not been looked at.
    ephemerons: Vec<Ephemeron>,
    /// Reached, by their unmarked keys.
    waiting: HashMap<Allocated, SmallVec<[Ephemeron; 1]>>,
}

impl<'a> Marker<'a> {
    pub fn new(space: &'a Space, ephemeron_arrays: &'a WeakSet, stack_limit: usize) -> Marker<'a> {
        Marker {
            space,
            ephemeron_arrays,
            stack: Vec::with_capacity(stack_limit.min(128)),
            stack_limit,
            overflowed: false,
            unfinished: Vec::new(),
            ephemerons: Vec::new(),
            waiting: HashMap::new(),
        }
    }

    /// Marks `object`. What it refers to is marked by [`Marker::trace`].
    #[inline]
    pub fn mark(&mut self, object: Allocated) {
        if object.marks().mark(object.address())
            && (self.stack.len() < self.stack.capacity() || self.grow_stack())
        {
            self.stack.push(object);
        }
    }

    #[inline]
    pub fn mark_slot(&mut self, slot: Slot) {
        if let Some(object) = slot.get() {
            self.mark(object);
        }
    }

    #[cold]
    fn grow_stack(&mut self) -> bool {
        let grown = self.stack.len() < self.stack_limit && self.stack.try_reserve(1).is_ok();
        self.overflowed |= !grown;
        grown
    }

    /// Marks what the part of `object` in `within` refers to, and perhaps what the rest of it does.
    #[inline]
    pub fn scan_part(&mut self, object: Allocated, within: Span) {
        match object.vtable().element_size {
            0 => self.mark_fields(object.address(), object.vtable().references),
            _ => self.scan_elements(object, within),
        }
    }

    /// `offsets` are the references of the object or element at `base`.
    #[inline]
    fn mark_fields(&mut self, base: usize, offsets: &[u32]) {
        for &offset in offsets {
            // SAFETY: the vtable says that this word of the object is a reference.
            self.mark_slot(unsafe { Slot::at(base + offset as usize) });
        }
    }

    fn scan_elements(&mut self, array: Allocated, within: Span) {
        let vtable = array.vtable();
        if vtable.element_size as usize == 2 * WORD && self.ephemeron_arrays.contains(array) {
            // SAFETY: each element of a registered array is a pair of references.
            let pair = |at| unsafe { Ephemeron { key: Slot::at(at), value: Slot::at(at + WORD) } };
            self.ephemerons.extend(array.elements(within).map(pair));
        } else if !vtable.references.is_empty() {
            array.elements(within).for_each(|element| self.mark_fields(element, vtable.references));
        }
    }

    #[inline]
    fn scan_from(&mut self, object: Allocated, start: usize, end: usize) {
        let sliced = end - start > SLICE
            && object.vtable().element_size != 0
            && !object.vtable().references.is_empty();
        if sliced {
            self.unfinished.push((object, start + SLICE));
        }
        self.scan_part(object, start..if sliced { start + SLICE } else { end });
    }

    #[inline]
    fn scan(&mut self, object: Allocated) {
        let span = object.span();
        object.marks().mark_lines(span.clone());
        self.scan_from(object, span.start, span.end);
        if !self.waiting.is_empty() {
            self.wake(object);
        }
    }

    #[inline(never)]
    fn wake(&mut self, key: Allocated) {
        self.ephemerons.extend(self.waiting.remove(&key).into_iter().flatten());
    }

    fn drain(&mut self) {
        loop {
            while let Some(object) = self.stack.pop() {
                self.scan(object);
            }
            let Some((array, start)) = self.unfinished.pop() else { return };
            self.scan_from(array, start, array.span().end);
        }
    }

    /// Marks all that the marked objects lead to, the values of ephemerons with marked keys included.
    pub fn trace(&mut self) {
        loop {
            self.drain();
            if std::mem::take(&mut self.overflowed) {
                self.rescan();
            } else if let Some(ephemeron) = self.ephemerons.pop() {
                match ephemeron.key.get().filter(|key| !key.is_marked()) {
                    Some(key) => self.waiting.entry(key).or_default().push(ephemeron),
                    None => self.mark_slot(ephemeron.value),
                }
            } else {
                return;
            }
        }
    }

    /// Scans every marked object, since some were left off the stack.
    #[cold]
    fn rescan(&mut self) {
        for object in self.space.chunks().iter().flat_map(|chunk| chunk.marked_objects(chunk.area())) {
            self.stack.push(object);
            self.drain();
        }
    }

    /// Ends the marking, and empties the ephemerons whose keys it did not reach.
    pub fn finish(self, tombstone: Option<Allocated>) {
        for ephemeron in self.waiting.into_values().flatten() {
            ephemeron.key.set(tombstone);
            ephemeron.value.set(None);
        }
    }
}
