//! The layout of objects on the heap.
//!
//! The header is one word, the vtable. The collector keeps hash codes, and the virtual machine monitors.

use super::{VTable, WORD, displacement};

/// The start of every object.
#[repr(C)]
pub struct Header {
    pub vtable: &'static VTable,
}

/// The start of an array or a string: of any object whose vtable has an element size.
#[repr(C)]
pub struct SequenceHeader {
    pub vtable: &'static VTable,
    /// The number of elements, in all dimensions together. At most `i32::MAX`.
    pub length: u32,
}

/// One dimension of an array that is not a vector. Between the header and the elements lie the lengths of all,
/// and then their lower bounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    pub length: i32,
    pub lower: i32,
}

/// Every object's address and size are multiples of this.
pub const ALIGNMENT: usize = 8;
/// Objects above this size are never allocated inline.
pub const INLINE_ALLOCATION_LIMIT: usize = 8192;

pub const VTABLE: i32 = displacement!(Header, vtable);
pub const LENGTH: i32 = displacement!(SequenceHeader, length);
/// Where the first field of an object, or the value in a box, starts.
pub const FIELDS: i32 = WORD as i32;
/// Where a vector's elements, or another array's bounds, start.
pub const ELEMENTS: i32 = size_of::<SequenceHeader>() as i32;
/// Where a string's characters start. A NUL follows the last one.
pub const CHARS: i32 = LENGTH + size_of::<u32>() as i32;

/// Where an array that is not a vector has the length of a dimension.
pub const fn length_offset(dimension: usize) -> i32 {
    ELEMENTS + (dimension * size_of::<i32>()) as i32
}

/// Where it has the lower bound.
pub const fn lower_offset(rank: usize, dimension: usize) -> i32 {
    length_offset(rank + dimension)
}
