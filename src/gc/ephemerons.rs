//! Pairs of a key and a value, in which the value is reachable only while something else keeps the key.

use std::sync::atomic::Ordering::Relaxed;

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::Span;
use super::object::{Allocated, Slot};
use crate::abi::WORD;

#[derive(Clone, Copy)]
pub struct Ephemeron {
    pub key: Slot,
    pub value: Slot,
}

/// The ephemerons that one trace has come across.
#[derive(Default)]
pub struct Ephemerons {
    /// Those whose keys are to be looked at.
    pub reached: Vec<Ephemeron>,
    /// By their keys, which the trace has not reached.
    waiting: HashMap<Allocated, SmallVec<[Ephemeron; 1]>>,
}

impl Allocated {
    #[inline]
    pub fn holds_ephemerons(self) -> bool {
        self.vtable().holds_ephemerons.load(Relaxed)
    }
}

impl Ephemerons {
    /// Adds those elements of an array that [holds ephemerons](Allocated::holds_ephemerons) which overlap `within`.
    #[inline(never)]
    pub fn reach(&mut self, array: Allocated, within: Span) {
        // SAFETY: each element of such an array is a pair of references.
        let pair = |at| unsafe { Ephemeron { key: Slot::at(at), value: Slot::at(at + WORD) } };
        self.reached.extend(array.elements(within).map(pair));
    }

    pub fn wait(&mut self, key: Allocated, ephemeron: Ephemeron) {
        self.waiting.entry(key).or_default().push(ephemeron);
    }

    /// Notes that the trace has reached `object`.
    #[inline]
    pub fn wake(&mut self, object: Allocated) {
        if !self.waiting.is_empty() {
            self.wake_slowly(object);
        }
    }

    #[inline(never)]
    fn wake_slowly(&mut self, key: Allocated) {
        self.reached.extend(self.waiting.remove(&key).into_iter().flatten());
    }

    /// Ends the trace, and empties those whose keys it did not reach. The program may have changed one meanwhile.
    pub fn finish(&mut self, tombstone: Option<Allocated>, is_dead: impl Fn(Allocated) -> bool) {
        for Ephemeron { key, value } in std::mem::take(&mut self.waiting).into_values().flatten() {
            if key.get().is_some_and(&is_dead) {
                key.set(tombstone);
                value.set(None);
            } else if value.get().is_some_and(&is_dead) {
                value.set(None);
            }
        }
    }
}
