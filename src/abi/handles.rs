//! How compiled code reads the target of a `GCHandle`.
//!
//! The class library's word for a handle is its number, above [`TAG_BITS`] bits of its own. Segment `n` has the targets
//! of the handles from `2^n` up. The thread points to a list with a word for each segment: zero if that has not been
//! made, or else the address that the target of a handle numbered zero would have.

pub const TAG_BITS: u32 = 2;
/// Handle numbers have at most this many bits.
pub const NUMBER_BITS: usize = 29;
