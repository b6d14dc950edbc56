//! The operations on vectors. They are extensions, which a target has all or none of.

use super::{Rounding, Ty};

/// One of the equal parts of a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Lane {
    I8,
    I16,
    I32,
    I64,
    F32,
    F64,
}

impl Lane {
    pub fn bits(self) -> u32 {
        match self {
            Lane::I8 => 8,
            Lane::I16 => 16,
            Lane::I32 | Lane::F32 => 32,
            Lane::I64 | Lane::F64 => 64,
        }
    }

    pub fn count(self) -> u8 {
        (128 / self.bits()) as u8
    }

    /// The type of one lane's value. A narrow one is zero-extended.
    pub fn ty(self) -> Ty {
        match self {
            Lane::I8 | Lane::I16 | Lane::I32 => Ty::I32,
            Lane::I64 => Ty::I64,
            Lane::F32 => Ty::F32,
            Lane::F64 => Ty::F64,
        }
    }

    pub fn is_float(self) -> bool {
        self.ty().is_float()
    }

    /// The integer lane of the same size.
    pub fn as_integer(self) -> Lane {
        match self {
            Lane::F32 => Lane::I32,
            Lane::F64 => Lane::I64,
            _ => self,
        }
    }

    /// The bits of the lowest lane.
    pub fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits())
    }
}

/// Unless it says otherwise, an operation takes two vectors and works on each lane by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum VectorOp {
    /// From a scalar, to every lane.
    Splat,
    /// Takes a vector, and the scalar for this lane.
    Insert(u8),
    /// Gives this lane of one vector.
    Extract(u8),
    /// Gives an `I32` with the highest bit of each lane of one vector.
    SignBits,

    Add,
    Sub,
    Mul,
    Div,
    AddSaturating,
    AddSaturatingU,
    SubSaturating,
    SubSaturatingU,
    /// Of floats, the second unless the first is less, or greater.
    Min,
    Max,
    MinU,
    MaxU,
    /// The upper half of an unsigned product.
    MulHigh,
    /// The sum of each two neighbouring products, in a lane twice as wide. The first operand's bytes are unsigned, and
    /// their sums saturate.
    MulAddPairs,
    /// These three take one vector.
    Sqrt,
    Round(Rounding),
    /// From signed integers, to the lanes of this operation.
    IntToFloat,

    And,
    Or,
    Xor,
    /// Inverts the first operand.
    NotAnd,
    /// A shift takes a vector, and an `I32` count that is not negative. One beyond the lane leaves only what is shifted in.
    Shl,
    Shr,
    ShrU,

    /// A comparison sets all the bits of a lane, or none. None holds for a NaN.
    Equal,
    Greater,
    Less,
    LessOrEqual,

    /// Brings the signed lanes of the first and then the second to half their width, saturating.
    Pack,
    PackU,
    /// Takes a lane of each in turn, from their lower or upper halves.
    InterleaveLow,
    InterleaveHigh,
    /// Two lanes of the first and then two of the second, each chosen by two bits.
    Pick(u8),
    /// The bytes of the second and then the first, from this one on.
    Slide(u8),
    /// For each byte of the second, zero if it is negative, and else the byte of the first that its low four bits name.
    LookUp,
}

impl VectorOp {
    /// Whether there is such an operation on these lanes.
    pub fn exists(self, lane: Lane) -> bool {
        use Lane::*;
        use VectorOp::*;
        match self {
            Insert(index) | Extract(index) => index < lane.count(),
            Splat | Add | Sub | And | Or | Xor | NotAnd | Equal | InterleaveLow | InterleaveHigh => true,
            SignBits => lane != I16,
            Mul => !matches!(lane, I8 | I64),
            Div | Sqrt | Round(_) | Less | LessOrEqual => lane.is_float(),
            AddSaturating | AddSaturatingU | SubSaturating | SubSaturatingU | MulAddPairs => {
                matches!(lane, I8 | I16)
            }
            Min | Max => lane != I64,
            MinU | MaxU => matches!(lane, I8 | I16 | I32),
            MulHigh => lane == I16,
            IntToFloat => lane == F32,
            Shl | ShrU => matches!(lane, I16 | I32 | I64),
            Shr | Pack | PackU => matches!(lane, I16 | I32),
            Greater => !lane.is_float(),
            Pick(_) => lane.bits() == 32,
            Slide(_) | LookUp => lane == I8,
        }
    }

    /// The type of its result, and those of its one or two operands.
    pub fn types(self, lane: Lane) -> (Ty, Ty, Option<Ty>) {
        use Ty::V128;
        match self {
            Self::Splat => (V128, lane.ty(), None),
            Self::Insert(_) => (V128, V128, Some(lane.ty())),
            Self::Extract(_) => (lane.ty(), V128, None),
            Self::SignBits => (Ty::I32, V128, None),
            Self::Sqrt | Self::Round(_) | Self::IntToFloat => (V128, V128, None),
            Self::Shl | Self::Shr | Self::ShrU => (V128, V128, Some(Ty::I32)),
            _ => (V128, V128, Some(V128)),
        }
    }
}
