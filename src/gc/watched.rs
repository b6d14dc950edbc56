//! The objects whose death the collector must notice: those with finalisers, and ephemeron arrays.

use std::collections::BTreeSet;

use super::object::Allocated;

/// A set that does not keep its members alive. A minor collection looks only at the recent ones.
#[derive(Default)]
pub struct WeakSet {
    recent: BTreeSet<Allocated>,
    /// Members that have survived a collection.
    settled: BTreeSet<Allocated>,
}

impl WeakSet {
    pub fn insert(&mut self, object: Allocated) {
        self.recent.insert(object);
    }

    pub fn remove(&mut self, object: Allocated) {
        self.recent.remove(&object);
        self.settled.remove(&object);
    }

    pub fn contains(&self, object: Allocated) -> bool {
        self.settled.contains(&object) || self.recent.contains(&object)
    }

    pub fn iter(&self) -> impl Iterator<Item = Allocated> {
        self.settled.union(&self.recent).copied()
    }

    /// Removes and returns the members that are not marked.
    pub fn take_dead(&mut self, full: bool) -> Vec<Allocated> {
        let mut dead = Vec::new();
        let mut survives = |object: &Allocated| {
            dead.extend(Some(*object).filter(|object| !object.is_marked()));
            object.is_marked()
        };
        if full {
            self.settled.retain(&mut survives);
        }
        self.settled.extend(std::mem::take(&mut self.recent).into_iter().filter(survives));
        dead
    }
}

/// Objects in the order in which they are to be finalised.
#[derive(Default)]
pub struct Queue(BTreeSet<(bool, Allocated)>);

impl Queue {
    pub fn insert(&mut self, object: Allocated) {
        self.0.insert((object.vtable().is_finalized_last, object));
    }

    pub fn remove(&mut self, object: Allocated) {
        self.0.remove(&(object.vtable().is_finalized_last, object));
    }

    pub fn pop(&mut self) -> Option<Allocated> {
        self.0.pop_first().map(|(_, object)| object)
    }

    pub fn iter(&self) -> impl Iterator<Item = Allocated> {
        self.0.iter().map(|&(_, object)| object)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

#[derive(Default)]
pub struct Watched {
    /// To be finalised when they become unreachable.
    pub finalizable: WeakSet,
    /// Unreachable, and kept alive until their finalisers run. All are old.
    pub ready: Queue,
    /// The one that left `ready` last. It is no root, and is forgotten when it dies.
    pub in_finalizer: Option<Allocated>,
    pub ephemeron_arrays: WeakSet,
    /// What replaces an ephemeron's dead key. It is a root.
    pub tombstone: Option<Allocated>,
}
