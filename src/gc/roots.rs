//! Precise roots outside the heap, such as static fields.
//!
//! They are filed by card group, so a minor collection reads only those near a recent store.

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::cards::{Cards, GROUP};
use super::object::Slot;

/// A set of roots, as [`Heap::add_roots`](super::Heap::add_roots) registered it.
#[derive(Clone, Copy, Debug)]
pub struct RootsId {
    base: usize,
    offsets: &'static [u32],
}

impl RootsId {
    /// Each root as the address of its group and its offset there.
    fn places(self) -> impl Iterator<Item = (usize, u16)> {
        let addresses = self.offsets.iter().map(move |&offset| self.base + offset as usize);
        addresses.map(|address| (address / GROUP * GROUP, (address % GROUP) as u16))
    }
}

#[derive(Default)]
pub struct Roots {
    groups: HashMap<usize, SmallVec<[u16; 8]>>,
}

impl Roots {
    pub fn add(&mut self, base: usize, offsets: &'static [u32], cards: &Cards) -> RootsId {
        let id = RootsId { base, offsets };
        for (group, offset) in id.places() {
            self.groups.entry(group).or_default().push(offset);
            cards.dirty(group);
        }
        id
    }

    pub fn remove(&mut self, id: RootsId) {
        for (group, offset) in id.places() {
            let Some(offsets) = self.groups.get_mut(&group) else { continue };
            if let Some(index) = offsets.iter().position(|&other| other == offset) {
                offsets.swap_remove(index);
            }
            if offsets.is_empty() {
                self.groups.remove(&group);
            }
        }
    }

    /// The addresses of the groups that have roots.
    pub fn groups(&self) -> impl Iterator<Item = usize> {
        self.groups.keys().copied()
    }

    /// All the roots. Only while the world is stopped.
    pub fn all(&self) -> impl Iterator<Item = Slot> {
        self.groups().flat_map(|group| self.slots(group))
    }

    /// The roots in a group. Only while the world is stopped.
    pub fn slots(&self, group: usize) -> impl Iterator<Item = Slot> {
        // SAFETY: whoever registered the word keeps a reference or null in it until it is removed.
        self.groups
            .get(&group)
            .into_iter()
            .flatten()
            .map(move |&offset| unsafe { Slot::at(group + offset as usize) })
    }
}
