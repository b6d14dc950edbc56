//! Registers and sets of them.

use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

use crate::ir::Ty;

/// A register. The first half of the numbers are for integers, and the second for floats and vectors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Reg(u8);

impl Reg {
    pub const COUNT: usize = 32;
    const PER_CLASS: u8 = 16;

    pub const fn integer(number: u8) -> Self {
        Self(number)
    }

    pub const fn float(number: u8) -> Self {
        Self(Self::PER_CLASS + number)
    }

    pub fn is_float(self) -> bool {
        self.0 >= Self::PER_CLASS
    }

    /// The number within its class.
    pub fn number(self) -> u8 {
        self.0 % Self::PER_CLASS
    }

    pub fn index(self) -> usize {
        usize::from(self.0) % Self::COUNT
    }
}

/// A set of registers. As an iterator it yields the lowest first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RegSet(u32);

impl RegSet {
    pub const EMPTY: Self = Self(0);
    pub const ALL: Self = Self(u32::MAX);
    pub const INTEGERS: Self = Self((1 << Reg::PER_CLASS) - 1);
    pub const FLOATS: Self = Self(!Self::INTEGERS.0);

    pub const fn of(registers: &[Reg]) -> Self {
        match registers {
            [] => Self::EMPTY,
            [first, rest @ ..] => Self(1 << first.0 | Self::of(rest).0),
        }
    }

    /// The integer registers with these [numbers](RegSet::integers).
    pub fn of_integers(bits: u16) -> Self {
        Self(bits.into())
    }

    /// A bit for the number of each integer register.
    pub fn integers(self) -> u16 {
        self.0 as u16
    }

    /// The first `count` float registers.
    pub const fn floats(count: u8) -> Self {
        Self(((1 << count) - 1) << Reg::PER_CLASS)
    }

    /// The registers that can hold a value of type `ty`.
    pub fn class(ty: Ty) -> Self {
        if ty.is_integer() { Self::INTEGERS } else { Self::FLOATS }
    }

    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn has(self, reg: Reg) -> bool {
        self.0 >> reg.0 & 1 != 0
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn size(self) -> usize {
        self.0.count_ones() as usize
    }

    pub fn first(self) -> Option<Reg> {
        (!self.is_empty()).then(|| Reg(self.0.trailing_zeros() as u8))
    }

    /// Those that are also in `preferred`, unless there are none.
    pub fn preferring(self, preferred: Self) -> Self {
        if (self & preferred).is_empty() { self } else { self & preferred }
    }
}

impl From<Reg> for RegSet {
    fn from(reg: Reg) -> Self {
        Self(1 << reg.0)
    }
}

impl<T: Into<RegSet>> BitOr<T> for RegSet {
    type Output = Self;
    fn bitor(self, other: T) -> Self {
        self.union(other.into())
    }
}

impl<T: Into<RegSet>> BitOrAssign<T> for RegSet {
    fn bitor_assign(&mut self, other: T) {
        *self = *self | other;
    }
}

impl<T: Into<RegSet>> Sub<T> for RegSet {
    type Output = Self;
    fn sub(self, other: T) -> Self {
        Self(self.0 & !other.into().0)
    }
}

impl BitAnd for RegSet {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Iterator for RegSet {
    type Item = Reg;
    fn next(&mut self) -> Option<Reg> {
        let first = self.first()?;
        *self = *self - first;
        Some(first)
    }
}

impl DoubleEndedIterator for RegSet {
    fn next_back(&mut self) -> Option<Reg> {
        let last = Reg(self.0.checked_ilog2()? as u8);
        *self = *self - last;
        Some(last)
    }
}

/// What the allocator knows about a target.
#[derive(Clone, Copy, Debug)]
pub struct Machine {
    /// The registers it may choose from. A [`Rule::At`](super::Rule::At) may name others.
    pub allocatable: RegSet,
    pub callee_saved: RegSet,
}
