//! The types of values and of memory accesses.

use crate::abi::WORD;

/// The type of a value. What a frame points to does not move, so a reference is a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ty {
    I32,
    I64,
    F32,
    F64,
    /// Sixteen bytes, which each [operation](super::VectorOp) cuts into lanes. Only a 64-bit target has them.
    V128,
}

impl Ty {
    /// The type of pointers, references and native integers.
    pub const WORD: Ty = if WORD == 8 { Ty::I64 } else { Ty::I32 };

    pub fn is_float(self) -> bool {
        matches!(self, Ty::F32 | Ty::F64)
    }

    pub fn is_integer(self) -> bool {
        matches!(self, Ty::I32 | Ty::I64)
    }

    pub fn size(self) -> u32 {
        Mem::of(self).size()
    }
}

/// How a value lies in memory. A narrow integer is widened to `I32` by a load and truncated by a store.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mem {
    I8,
    U8,
    I16,
    U16,
    I32,
    I64,
    F32,
    F64,
    V128,
    /// An object reference. Storing one anywhere but in the frame dirties the card of its address: this is
    /// compiled code's only write barrier.
    Ref,
}

impl Mem {
    /// A pointer or a native integer.
    pub const WORD: Mem = Mem::of(Ty::WORD);

    /// The access that moves a whole value of type `ty`.
    pub const fn of(ty: Ty) -> Mem {
        match ty {
            Ty::I32 => Mem::I32,
            Ty::I64 => Mem::I64,
            Ty::F32 => Mem::F32,
            Ty::F64 => Mem::F64,
            Ty::V128 => Mem::V128,
        }
    }

    /// The type of the value that is loaded or stored.
    pub fn ty(self) -> Ty {
        match self {
            Mem::I8 | Mem::U8 | Mem::I16 | Mem::U16 | Mem::I32 => Ty::I32,
            Mem::I64 => Ty::I64,
            Mem::F32 => Ty::F32,
            Mem::F64 => Ty::F64,
            Mem::V128 => Ty::V128,
            Mem::Ref => Ty::WORD,
        }
    }

    pub fn size(self) -> u32 {
        match self {
            Mem::I8 | Mem::U8 => 1,
            Mem::I16 | Mem::U16 => 2,
            Mem::I32 | Mem::F32 => 4,
            Mem::I64 | Mem::F64 => 8,
            Mem::V128 => 16,
            Mem::Ref => WORD as u32,
        }
    }
}
