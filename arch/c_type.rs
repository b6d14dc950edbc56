//! The types of C, and where a target puts their values in a call.

use crate::abi::WORD;

/// A type of C, as far as the calling convention looks at it. Sizes and offsets are in bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CType {
    Void,
    Signed(usize),
    Unsigned(usize),
    Float(usize),
    /// An element type and a count. Only a struct's field can be one.
    Array(Box<CType>, usize),
    /// A struct or a union, with the offset of each field.
    Struct {
        size: usize,
        align: usize,
        fields: Vec<(usize, CType)>,
    },
}

impl CType {
    pub const POINTER: CType = CType::Unsigned(WORD);

    /// A struct. One field that fits several times is repeated, which is how C# declares a `fixed` buffer.
    pub fn of_fields(size: usize, align: usize, mut fields: Vec<(usize, CType)>) -> Self {
        if let [(0, only)] = &mut fields[..]
            && let Some(count @ 2..) = size.checked_div(only.size())
        {
            *only = CType::Array(Box::new(only.clone()), count);
        }
        CType::Struct { size, align, fields }
    }

    pub fn size(&self) -> usize {
        match self {
            CType::Void => 0,
            CType::Signed(size) | CType::Unsigned(size) | CType::Float(size) | CType::Struct { size, .. } => {
                *size
            }
            CType::Array(element, count) => element.size().saturating_mul(*count),
        }
    }

    pub fn align(&self) -> usize {
        match self {
            CType::Struct { align, .. } => *align,
            CType::Array(element, _) => element.align(),
            scalar => scalar.size().clamp(1, align_of::<u64>()),
        }
    }

    pub(super) fn words(&self) -> usize {
        self.size().div_ceil(WORD)
    }
}

/// Where a target puts the values, as indices of words in the image.
#[derive(Default)]
pub(super) struct Assignment {
    /// A place for each word of each argument.
    pub arguments: Vec<usize>,
    /// A place for each word of the result, unless it is returned in memory.
    pub result: Vec<usize>,
    /// For a result in memory, where the caller passes its address and where the callee returns that.
    pub result_address: Option<(usize, usize)>,
    /// The number of words on the stack.
    pub stack: usize,
}

/// At most a word of an argument, and its place in the image.
pub(super) struct Piece {
    pub argument: usize,
    pub offset: usize,
    pub size: usize,
    pub is_signed: bool,
    pub place: usize,
}
