//! What compiled code and the runtime agree on: the layouts that code reads, and the helpers it calls.
//!
//! Inside this crate `&'static` means "as long as the runtime that made it". Such references point into
//! the runtime's [`Arena`], and the public interface never lets one outlive its runtime.

mod arena;
pub mod dispatch;
pub mod entry;
pub mod handles;
pub mod helpers;
pub mod object;
pub mod table;
pub mod thread;
pub mod tier;
pub mod vtable;

pub use arena::Arena;
pub use entry::Entry;
pub use helpers::{Cell, HelperFn, Helpers, Outcome, Trap};
pub use thread::ThreadState;
pub use tier::{Tier, TierCell};
pub use vtable::VTable;

/// The size of a pointer, in bytes.
pub const WORD: usize = size_of::<usize>();

/// The offset of a field, as the displacement of a memory operand.
macro_rules! displacement {
    ($owner:ty, $($field:ident).+) => {
        std::mem::offset_of!($owner, $($field).+) as i32
    };
}
use displacement;
