//! The objects that are dead, and whose finalisers have yet to run.
//!
//! One is [finalisable](Flag::Finalizable) until it leaves the queue, so to suppress its finaliser is to clear a flag.

use std::collections::VecDeque;

use super::notes::Flag;
use super::object::Allocated;

/// Its members are roots, and all are old.
#[derive(Default)]
pub struct Queue {
    ordinary: VecDeque<Allocated>,
    /// These go after the others, which may still use a handle.
    critical: VecDeque<Allocated>,
    /// The one that left last. It is no root, and is forgotten when it dies.
    pub in_finalizer: Option<Allocated>,
    /// How many have been left out since the last cycle began.
    pub left_out: usize,
}

impl Queue {
    /// If there is no memory for that, the object is found dead again by a later cycle. Until then no more is asked for.
    pub fn push(&mut self, object: Allocated) {
        let queue = if object.vtable().is_finalized_last { &mut self.critical } else { &mut self.ordinary };
        if queue.len() < queue.capacity() || self.left_out == 0 && queue.try_reserve(1).is_ok() {
            queue.push_back(object);
        } else {
            self.left_out += 1;
        }
    }

    pub fn pop(&mut self) -> Option<Allocated> {
        let mut all = std::iter::from_fn(|| self.ordinary.pop_front().or_else(|| self.critical.pop_front()));
        self.in_finalizer = all.find(|object| object.take(Flag::Finalizable));
        if self.in_finalizer.is_none() {
            (self.ordinary, self.critical) = Default::default();
        }
        self.in_finalizer
    }

    pub fn members(&mut self) -> impl Iterator<Item = &mut Allocated> {
        self.ordinary.iter_mut().chain(&mut self.critical)
    }

    pub fn len(&self) -> usize {
        self.ordinary.len() + self.critical.len()
    }
}
