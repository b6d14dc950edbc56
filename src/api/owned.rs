//! A table of values that each belong to a managed object, and are let go once that has been collected.
//!
//! An owner is found by its identity hash and held by a weak handle, so it may move, and its finaliser can still use
//! the value.

use hashbrown::HashTable;
use parking_lot::RwLock;

use super::link::Step;
use super::panics;
use crate::gc::{Handle, HandleKind};
use crate::vm::{Object, Thread};

pub struct Owned<V>(RwLock<Table<V>>);

struct Table<V> {
    entries: HashTable<(Owner, V)>,
    /// The owners that a minor collection could free.
    young: Vec<Owner>,
    /// The heap's counts of all collections and of full ones, at the last sweep.
    swept: (u64, u64),
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Owner {
    hash: u64,
    handle: Handle,
}

impl<V> Default for Owned<V> {
    fn default() -> Self {
        Self(RwLock::new(Table { entries: HashTable::new(), young: Vec::new(), swept: (0, 0) }))
    }
}

impl<V> Drop for Table<V> {
    fn drop(&mut self) {
        self.entries.drain().for_each(panics::drop_quietly);
    }
}

/// The table also wants the high bits to differ.
fn hash_of(object: Object) -> u64 {
    u64::from(object.0.identity_hash()).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

fn is_of<V>(thread: &Thread, object: Object) -> impl Fn(&(Owner, V)) -> bool {
    move |(owner, _)| {
        Object::of_handle(thread, owner.handle).is_some_and(|it| it.address() == object.address())
    }
}

impl<V> Owned<V> {
    /// What `read` makes of the object's value. It must not reach a safepoint.
    pub fn with<R>(&self, thread: &Thread, object: Object, read: impl FnOnce(&V) -> R) -> Option<R> {
        self.0.read().entries.find(hash_of(object), is_of(thread, object)).map(|(_, value)| read(value))
    }

    /// Gives the object a value, and returns the one that it had.
    pub fn insert(&self, thread: &Thread, object: Object, value: V) -> Step<Option<V>> {
        let (hash, mut table) = (hash_of(object), self.0.write());
        if let Some((_, old)) = table.entries.find_mut(hash, is_of(thread, object)) {
            return Ok(Some(std::mem::replace(old, value)));
        }
        let handle = thread.vm.heap.new_handle(HandleKind::WeakTrackingResurrection, Some(object.0));
        if !thread.vm.heap.has_target(handle) {
            drop(table);
            return Err(thread.out_of_memory().into());
        }
        table.entries.insert_unique(hash, (Owner { hash, handle }, value), |(owner, _)| owner.hash);
        table.young.push(Owner { hash, handle });
        Ok(None)
    }

    /// Takes the object's value away, if `is_wanted` says so.
    pub fn remove(&self, thread: &Thread, object: Object, is_wanted: impl FnOnce(&V) -> bool) -> Option<V> {
        let mut table = self.0.write();
        let entry = table.entries.find_entry(hash_of(object), is_of(thread, object)).ok()?;
        if !is_wanted(&entry.get().1) {
            return None;
        }
        let ((owner, value), _) = entry.remove();
        thread.vm.heap.free_handle(owner.handle);
        Some(value)
    }

    /// Removes the values whose owners have been collected since the last time.
    pub fn sweep(&self, thread: &Thread) -> Vec<V> {
        let (heap, mut table) = (&thread.vm.heap, self.0.write());
        if table.swept.0 == heap.collections() {
            return Vec::new();
        }
        let now = (heap.collections(), heap.statistics().full_collections);
        let Table { entries, young, swept } = &mut *table;
        let mut dead = Vec::new();
        if std::mem::replace(swept, now).1 != now.1 {
            dead.extend(entries.extract_if(|(owner, _)| !heap.has_target(owner.handle)));
        }
        young.retain(|&owner| {
            let Ok(entry) = entries.find_entry(owner.hash, |(other, _)| *other == owner) else {
                return false;
            };
            let object = Object::of_handle(thread, owner.handle);
            if object.is_none() {
                dead.push(entry.remove().0);
            }
            object.is_some_and(|object| !heap.is_old(object.0))
        });
        dead.iter().for_each(|(owner, _)| heap.free_handle(owner.handle));
        dead.into_iter().map(|(_, value)| value).collect()
    }
}
