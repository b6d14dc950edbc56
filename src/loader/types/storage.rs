//! How values are held: the records that layout produces. They mention no type.

use smallvec::{SmallVec, smallvec};

use crate::abi::WORD;
use crate::loader::{Primitive, by_address};

/// The largest object or value, not counting the elements of an array.
pub(super) const MAX_SIZE: u32 = 1 << 27;
pub(super) const WORD_SIZE: u32 = WORD as u32;

/// How a value of a type is held.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Storage {
    Void,
    /// Also enums and unmanaged pointers.
    Primitive(Primitive),
    Reference,
    ByRef,
    Struct,
}

/// A primitive, a reference or a managed pointer inside a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Scalar {
    pub offset: u32,
    pub storage: Storage,
}

impl Scalar {
    /// A vector, which is the one kind of struct that travels whole.
    pub const VECTOR: Scalar = Scalar { offset: 0, storage: Storage::Struct };
}

/// The layout of an object, or of a value without a box.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Layout {
    /// For a class with automatic layout, where its last field ends.
    pub size: u32,
    pub align: u32,
    /// The offset of each instance field, by [`FieldDef::index`](crate::loader::FieldDef::index).
    pub offsets: Vec<u32>,
    /// The offsets of the references, ascending.
    pub references: Vec<u32>,
    /// For a value that is no more than a few scalars which do not overlap, those scalars.
    pub scalars: Option<SmallVec<[Scalar; Layout::MAX_SCALARS]>>,
}

impl Layout {
    pub const MAX_SCALARS: usize = 4;

    pub(in crate::loader) fn scalar(storage: Storage) -> Self {
        let size = match storage {
            Storage::Primitive(primitive) => primitive.size(),
            _ => WORD_SIZE,
        };
        Self {
            size,
            // C aligns 64-bit fields to 4 bytes on x86, and sequential structs must agree with it.
            align: size.min(align_of::<u64>() as u32),
            offsets: vec![0],
            references: if storage == Storage::Reference { vec![0] } else { Vec::new() },
            scalars: Some(smallvec![Scalar { offset: 0, storage }]),
        }
    }

    /// Puts a value at `offset`, or returns `None` if the whole would be too large.
    pub(super) fn place(&mut self, value: &Layout, offset: u32) -> Option<u32> {
        self.size = self.size.max(offset.checked_add(value.size).filter(|&end| end <= MAX_SIZE)?);
        self.references.extend(value.references.iter().map(|reference| offset + reference));
        self.scalars = self.scalars.take().zip(value.scalars.as_ref()).and_then(|(mut all, more)| {
            all.extend(more.iter().map(|scalar| Scalar { offset: offset + scalar.offset, ..*scalar }));
            (all.len() <= Self::MAX_SCALARS).then_some(all)
        });
        Some(offset)
    }

    /// Puts a value after all others, and returns its offset.
    pub(in crate::loader) fn append(&mut self, value: &Layout, align: u32) -> Option<u32> {
        self.align = self.align.max(align);
        self.place(value, self.size.next_multiple_of(align))
    }

    /// The alignment at which loads and stores are atomic.
    pub(in crate::loader) fn natural_align(&self) -> u32 {
        if self.size == 8 && self.offsets.len() == 1 { 8 } else { self.align }
    }
}

/// All that code which only moves a value has to know about its type.
pub struct LayoutClass {
    /// A struct that only wraps a primitive is held as that primitive.
    pub storage: Storage,
    pub layout: Layout,
}

by_address!(LayoutClass, |this| this);

/// Where a static field is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StaticPlace {
    /// At this offset in the block that all threads share.
    Shared(u32),
    /// At this offset in each thread's block.
    PerThread(u32),
    /// In the assembly's data.
    Image,
    /// Nowhere: it is a constant, or not static.
    None,
}

/// The size of a block of static fields, and its references.
pub type StaticBlock = Layout;

/// The static fields of a type.
#[derive(Default)]
pub struct Statics {
    pub shared: StaticBlock,
    pub per_thread: StaticBlock,
    pub(super) places: Vec<StaticPlace>,
}
