//! Generic sharing: which instantiations run the same code, and how that code learns which one it is.
//!
//! A [`Policy`] maps an instantiation to its *shape*: the same definition with numbered holes in place of the
//! references, so that `Dictionary<int, string>` becomes `Dictionary<int, $1>`. Under
//! [`Policy::Layout`] a value type becomes a hole too, which keeps its layout: `Dictionary<$0:int32, $1>`. A cold
//! method starts from holes that keep nothing: `Dictionary<$0:any, $1:any>`. The JIT compiles the shape as it would
//! any instantiation, unless it has a [`Need`] to know more.
//!
//! Whatever the code needs that still has a hole in it becomes a [`SlotKey`], which the shape's [`SlotLayout`]
//! numbers, and which each instantiation's [`Context`] answers on first use.

mod context;
mod layout;
mod plan;
mod shape;
#[cfg(test)]
mod tests;

pub use context::{Context, Contexts, Found};
pub use layout::{LayoutWord, Slot, SlotKey, SlotLayout};
pub use plan::{Heat, Need, Plan, Refusal};
pub use shape::{ContextSource, Detail, Owner, Policy};
