//! The heap and its collector: non-moving, generational, precise in the heap and conservative on stacks.
//!
//! An object is *old* once a collection has set its mark bit, and *young* until then. A minor collection
//! keeps the bits, so it traces only young objects; a full one clears them first. For that to be right,
//! every store of a reference to an object or a registered root must dirty a card before the next safepoint.
//!
//! Only a [`Mutator`] hands out an [`Object`], which cannot outlive it.

mod anchors;
mod bitmap;
mod cards;
mod chunk;
mod collection;
mod conservative;
mod handles;
mod heap;
mod holes;
mod mapping;
mod marker;
mod marks;
mod mutator;
mod object;
mod policy;
mod roots;
mod space;
#[cfg(test)]
mod tests;
mod watched;
mod world;

pub use handles::{Handle, HandleKind};
pub use heap::Heap;
pub use mutator::{Interrupter, Mutator};
pub use object::Object;
pub use policy::{HeapConfig, Scarcity};
pub use roots::RootsId;

/// A range of addresses.
type Span = std::ops::Range<usize>;

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;
