//! Dispatch tables: each class's cache of the interface and generic virtual methods called on it.
//!
//! The key is a *selector*, an address that stands for the exact method that was called. The table is
//! open-addressed: the first bucket to probe is `selector & mask` bytes past [`BUCKETS`], the next is one
//! bucket further, wrapping by `mask`, and a bucket whose selector is zero ends the search. Every table has
//! such a bucket. A bucket is written once, entry first; a full table is replaced, never resized.

use std::sync::atomic::AtomicUsize;

use super::displacement;

/// The start of a dispatch table. A power of two of buckets follows it.
#[repr(C)]
pub struct DispatchHeader {
    /// The number of buckets less one, times the size of a bucket.
    pub mask: usize,
    /// The number of buckets in use.
    pub used: AtomicUsize,
}

/// One cached answer.
#[repr(C)]
#[derive(Default)]
pub struct Bucket {
    pub selector: AtomicUsize,
    /// The address of the [`Entry`](super::Entry) to call.
    pub entry: AtomicUsize,
}

pub const MASK: i32 = displacement!(DispatchHeader, mask);
pub const BUCKETS: i32 = size_of::<DispatchHeader>() as i32;
pub const BUCKET_SIZE: i32 = size_of::<Bucket>() as i32;
pub const SELECTOR: i32 = displacement!(Bucket, selector);
pub const ENTRY: i32 = displacement!(Bucket, entry);
