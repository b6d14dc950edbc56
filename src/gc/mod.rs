//! The heap and its collector: generational, moving, concurrent, precise in the heap and conservative on stacks.
//!
//! An object is *young* until a collection has seen it alive, and then *old*. A [minor] collection moves the young
//! survivors. A *cycle* [marks](marker) the old ones while the program runs, and [moves](evacuation) those of sparse
//! chunks in its last pause. For both to be right, every store of a reference to an object or a registered root must
//! dirty a card before the next safepoint.
//!
//! An object stays where it is while a word on a stack or a pinned handle points to it, and for good once it is
//! [fixed](Heap::fix). Only a [`Mutator`] hands out an [`Object`], which cannot outlive it.

mod anchors;
mod background;
mod barrier;
mod bitmap;
mod cards;
mod chunk;
mod collection;
mod conservative;
mod control;
mod copier;
mod ephemerons;
mod evacuation;
mod finalization;
mod handles;
mod heap;
mod hints;
mod mapping;
mod marker;
mod marks;
mod minor;
mod mutator;
mod notes;
mod nursery;
mod object;
mod policy;
mod roots;
mod space;
mod statistics;
mod supply;
#[cfg(test)]
mod tests;
mod verifier;
mod world;

pub use barrier::Barrier;
pub use control::RegionEnd;
pub use handles::{Handle, HandleKind};
pub use heap::{Heap, HeapConfig};
pub use mutator::{Interrupter, Mutator, Pins};
pub use object::Object;
pub use policy::{HeapStress, Latency, Scarcity};
pub use roots::RootsId;
pub use statistics::Record;
pub use world::HELD;

/// A range of addresses.
type Span = std::ops::Range<usize>;

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;
