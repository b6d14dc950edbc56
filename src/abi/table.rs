//! The run-time generic context, as compiled code reads it.
//!
//! A *context* is the address of a word that points to a slot table. The word is in a vtable or an entry,
//! and may point to an older, shorter table. A lookup is:
//!
//! ```text
//! table = *context
//! if slot >= table.length || table.slots[slot] == 0 { fill_slot(context, slot) } else { table.slots[slot] }
//! ```

use super::{WORD, displacement};

/// The start of a slot table. `length` words follow it; zero stands for "not filled yet".
#[repr(C)]
pub struct TableHeader {
    pub length: usize,
    /// The address of the instantiation's record in the sharing layer. A blank table, whose length is zero, has
    /// the depth of its class here.
    pub owner: usize,
}

pub const LENGTH: i32 = displacement!(TableHeader, length);

/// Where slot number `slot` is.
pub const fn slot_offset(slot: u32) -> i32 {
    (size_of::<TableHeader>() + slot as usize * WORD) as i32
}
