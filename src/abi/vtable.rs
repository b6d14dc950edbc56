//! The vtable: all that compiled code and the collector know about a type.
//!
//! ```text
//!  -2 words  slot table of the ancestor at depth 2   (only in classes with shared generic ancestors)
//!  -1 word   slot table of the ancestor at depth 1
//!   0        VTable
//!   METHODS  an entry pointer for each virtual method
//! ```
//!
//! # Casts
//!
//! Whether a `vtable` is a subtype of `target` is told by one word, at `vtable + target.cast_offset`:
//!
//! | the word | answer |
//! | --- | --- |
//! | `target` | yes |
//! | another, and the offset is below [`CAST_CACHE`] | no |
//! | `target + 1` | no |
//! | another | ask [`Helpers::is_subtype`](super::Helpers::is_subtype), which caches its answer there |

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU16, AtomicUsize};

use super::{WORD, displacement, object};

/// Classes down to this depth are tested against the display.
pub const DISPLAY_DEPTH: usize = 6;
/// The number of cached answers for other targets: interfaces, arrays, variant and deep classes.
pub const CAST_CACHE_SIZE: usize = 6;

/// The fixed part of a vtable.
#[repr(C)]
#[derive(Debug, Default)]
pub struct VTable {
    /// The size of an instance, header included, or of an array or string without its elements.
    pub base_size: u32,
    /// The size of an array's or string's element; zero for any other type.
    pub element_size: u32,
    /// Where a subtype's vtable records that it is one. A place in the cache changes if another target has it
    /// too, and any place that code has read before then is as right.
    pub cast_offset: AtomicU16,
    pub cast_moves: AtomicU8,
    /// Whether the static constructor has finished, or there is none.
    pub initialized: AtomicBool,
    /// Whether instances must be finalised. They are never allocated inline.
    pub has_finalizer: bool,
    /// Whether that is critical, and so runs after the others: they may still use a handle.
    pub is_finalized_last: bool,
    /// Whether it is an array of pairs whose keys are weak, and keep their values.
    pub holds_ephemerons: AtomicBool,
    /// For a primitive or an enum, the signature code of the primitive; else zero. Boxes that agree in it can
    /// be unboxed as each other.
    pub underlying: u8,
    /// The offsets of the references, ascending: from the start of the object, or in an array from the
    /// start of each element. An array's first element is at `base_size`.
    pub references: &'static [u32],
    /// The address of the vtable of an array's elements.
    pub element: usize,
    /// The address of the current [dispatch table](super::dispatch).
    pub dispatch: AtomicUsize,
    pub owner: Owner,
    /// The address of the vtable of the ancestor at each depth, starting at 1; the class itself included.
    pub display: [usize; DISPLAY_DEPTH],
    pub cast_cache: [AtomicUsize; CAST_CACHE_SIZE],
}

/// The address of the loader's type that a vtable was built for. Only the collector's tests have none.
#[derive(Clone, Copy, Debug, Default)]
#[repr(transparent)]
pub struct Owner(Option<NonZeroUsize>);

impl Owner {
    /// # Safety
    /// The address is that of a type of the loader, which lasts as long as the vtable.
    pub unsafe fn new(address: usize) -> Self {
        Self(NonZeroUsize::new(address))
    }

    #[inline]
    pub fn address(self) -> usize {
        self.0.expect("the VM gives every vtable its type").get()
    }
}

impl VTable {
    /// The bytes that an instance with `length` elements takes, or `None` if that overflows.
    pub fn instance_size(&self, length: usize) -> Option<usize> {
        let elements = length.checked_mul(self.element_size as usize)?;
        elements.checked_add(self.base_size as usize)?.checked_next_multiple_of(object::ALIGNMENT)
    }
}

pub const CAST_OFFSET: i32 = displacement!(VTable, cast_offset);
pub const INITIALIZED: i32 = displacement!(VTable, initialized);
pub const UNDERLYING: i32 = displacement!(VTable, underlying);
pub const ELEMENT: i32 = displacement!(VTable, element);
pub const DISPATCH: i32 = displacement!(VTable, dispatch);
pub const OWNER: i32 = displacement!(VTable, owner);
pub const DISPLAY: i32 = displacement!(VTable, display);
pub const CAST_CACHE: i32 = displacement!(VTable, cast_cache);
pub const METHODS: i32 = size_of::<VTable>() as i32;

/// Where the entry pointer of virtual method `slot` is.
pub const fn method_offset(slot: u32) -> i32 {
    METHODS + (slot as usize * WORD) as i32
}

/// Where the slot table pointer of the generic ancestor at `depth` is. `Object` has depth 0.
pub const fn context_offset(depth: u32) -> i32 {
    -((depth as usize * WORD) as i32)
}
