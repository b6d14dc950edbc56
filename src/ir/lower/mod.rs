//! Late lowering: the rewrites and analyses that every target wants between the optimiser and instruction
//! selection.

mod expand;
mod order;
mod references;
mod slots;
mod split;
mod tail;
mod uses;

pub use expand::expand;
pub use order::Order;
pub use references::References;
pub use slots::{SlotLayout, clear_for_handlers};
pub use split::split;
pub use tail::demote_tail_calls;
pub use uses::Uses;
