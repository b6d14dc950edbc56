//! Objects, as Rust code makes, reads and locks them.

mod allocation;
pub mod arrays;
pub mod by_ref;
pub mod constructions;
pub mod delegates;
pub mod finalizer;
mod lock_buckets;
pub mod monitors;
pub mod object;
pub mod scarcity;
pub mod strings;
pub mod values;
