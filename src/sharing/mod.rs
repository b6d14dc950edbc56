//! Generic sharing: which instantiations run the same code, and how that code learns which one it is.
//!
//! A [`Policy`] maps an instantiation to its *shape*: the same definition with numbered holes in place of the
//! references, so that `Dictionary<int, string>` becomes `Dictionary<int, $0>`. The JIT compiles the shape as
//! it would any instantiation. Whatever it needs that still has a hole in it becomes a [`SlotKey`], which the
//! shape's [`SlotLayout`] numbers, and which each instantiation's [`Context`] answers on first use.

mod context;
mod layout;
mod shape;
#[cfg(test)]
mod tests;

pub use context::{Context, Contexts, TableStatistics};
pub use layout::{Slot, SlotKey, SlotLayout};
pub use shape::{ContextSource, Owner, Policy};
