//! Numbered references to objects, for holders that the collector cannot see.
//!
//! Entries never move, so reading takes no lock. A handle that was not set since the last collection is null
//! or points to an old object, so a minor collection passes it by.

use std::num::NonZeroU32;
use std::sync::OnceLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Release};

use parking_lot::{Mutex, MutexGuard};

use super::object::Allocated;
use crate::abi::handles::NUMBER_BITS;

/// How firmly a handle holds its target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HandleKind {
    Strong,
    /// Strong, and the target does not move.
    Pinned,
    /// Cleared when the target becomes unreachable, before it is finalised.
    Weak,
    /// Cleared only when no finaliser can reach the target either.
    WeakTrackingResurrection,
}

impl HandleKind {
    pub fn is_weak(self) -> bool {
        matches!(self, Self::Weak | Self::WeakTrackingResurrection)
    }
}

/// A handle. One that is not in use has no target, and setting or freeing it does nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Handle(NonZeroU32);

impl Handle {
    /// What a full table hands out. It is never in use.
    const EXHAUSTED: Handle = Handle(NonZeroU32::new((1 << NUMBER_BITS) - 1).unwrap());

    /// The handle's number, which is neither zero nor above 2^29 - 1.
    pub fn number(self) -> u32 {
        self.0.get()
    }

    /// The handle with this number, unless it is zero.
    pub fn from_number(number: u32) -> Option<Handle> {
        NonZeroU32::new(number).map(Handle)
    }

    fn index(self) -> usize {
        self.number() as usize - 1
    }

    /// The segment of the handle's target, and its place there.
    fn place(self) -> (usize, usize) {
        let segment = self.0.ilog2();
        (segment as usize, (self.number() - (1 << segment)) as usize)
    }
}

#[derive(Clone, Copy, Default)]
struct Usage {
    /// `None` while the handle is free.
    kind: Option<HandleKind>,
    recent: bool,
}

#[derive(Default)]
struct Ledger {
    usage: Vec<Usage>,
    free: Vec<Handle>,
    /// The handles that were set since the last collection.
    recent: Vec<Handle>,
}

#[derive(Default)]
pub struct Handles {
    /// Segment `n` holds the targets of handles `2^n..2^(n + 1)`.
    segments: [OnceLock<Box<[AtomicUsize]>>; NUMBER_BITS],
    /// The same, as [compiled code](crate::abi::handles) reads it.
    pub origins: [AtomicUsize; NUMBER_BITS],
    ledger: Mutex<Ledger>,
}

impl Handles {
    #[inline]
    pub fn target(&self, handle: Handle) -> Option<Allocated> {
        // SAFETY: a target is kept up to date or cleared by each collection.
        unsafe { Allocated::at(self.cell(handle)?.load(Acquire)) }
    }

    /// The right to change handles. A collection holds it throughout.
    pub fn lock(&self) -> LockedHandles<'_> {
        LockedHandles { handles: self, ledger: self.ledger.lock() }
    }

    #[inline]
    fn cell(&self, handle: Handle) -> Option<&AtomicUsize> {
        let (segment, index) = handle.place();
        self.segments.get(segment)?.get()?.get(index)
    }

    fn store(&self, handle: Handle, target: Option<Allocated>) {
        if let Some(cell) = self.cell(handle) {
            cell.store(target.map_or(0, Allocated::address), Release);
        }
    }
}

pub struct LockedHandles<'a> {
    handles: &'a Handles,
    ledger: MutexGuard<'a, Ledger>,
}

impl LockedHandles<'_> {
    pub fn create(&mut self, kind: HandleKind, target: Option<Allocated>) -> Handle {
        let Some(handle) = self.ledger.free.pop().or_else(|| self.extend()) else { return Handle::EXHAUSTED };
        self.ledger.usage[handle.index()].kind = Some(kind);
        self.set(handle, target);
        handle
    }

    fn extend(&mut self) -> Option<Handle> {
        let handle = Handle::from_number(self.ledger.usage.len() as u32 + 1)
            .filter(|&new| new != Handle::EXHAUSTED)?;
        let (segment, _) = handle.place();
        let cells = self.handles.segments[segment]
            .get_or_init(|| (0..1 << segment).map(|_| AtomicUsize::new(0)).collect());
        let origin = cells.as_ptr().expose_provenance().wrapping_sub(size_of_val(&**cells));
        self.handles.origins[segment].store(origin, Release);
        self.ledger.usage.push(Usage::default());
        Some(handle)
    }

    pub fn set(&mut self, handle: Handle, target: Option<Allocated>) {
        let Some(usage) = self.usage(handle) else { return };
        if !std::mem::replace(&mut usage.recent, true) {
            self.ledger.recent.push(handle);
        }
        self.handles.store(handle, target);
    }

    pub fn free(&mut self, handle: Handle) {
        let Some(usage) = self.usage(handle) else { return };
        usage.kind = None;
        self.ledger.free.push(handle);
        self.handles.store(handle, None);
    }

    fn usage(&mut self, handle: Handle) -> Option<&mut Usage> {
        self.ledger.usage.get_mut(handle.index()).filter(|usage| usage.kind.is_some())
    }

    /// Shows `change` the target of each recent handle, or of all, and stores what it returns.
    pub fn update(&self, all: bool, mut change: impl FnMut(HandleKind, Allocated) -> Option<Allocated>) {
        let Ledger { usage, recent, .. } = &*self.ledger;
        let (count, recent) = if all { (usage.len() as u32, &[][..]) } else { (0, &recent[..]) };
        for handle in (1..=count).filter_map(Handle::from_number).chain(recent.iter().copied()) {
            if let Some((kind, target)) = usage[handle.index()].kind.zip(self.handles.target(handle)) {
                let changed = change(kind, target);
                if changed != Some(target) {
                    self.handles.store(handle, changed);
                }
            }
        }
    }

    /// Shows `visit` the target of each recent handle, or of all.
    pub fn visit(&self, all: bool, mut visit: impl FnMut(HandleKind, Allocated)) {
        self.update(all, |kind, target| {
            visit(kind, target);
            Some(target)
        });
    }

    /// Records that a collection has made every target old.
    pub fn age(&mut self) {
        let Ledger { usage, recent, .. } = &mut *self.ledger;
        recent.drain(..).for_each(|handle| usage[handle.index()].recent = false);
    }
}
