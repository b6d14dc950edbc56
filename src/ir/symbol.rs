//! Symbols: the addresses that a function has built in, each with the kind of thing that is there.
//!
//! No fold turns a symbol into a number, so the symbols of a function are all that its code points to. Passes rely
//! on no more than stays true if the thing moves: which symbols are equal, that none is zero, and the low bits.

use crate::abi::HelperFn;

/// What a symbol is the address of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SymbolKind {
    /// A managed object: a string literal, a `System.Type`, or what a read-only static holds. This kind alone
    /// belongs to the collector.
    Object,
    VTable,
    /// The [`Entry`](crate::abi::Entry) of a method or a stub. That of a method is also its record.
    Entry,
    /// The runtime's record of a type.
    Type,
    /// The runtime's record of a field.
    Field,
    /// The static fields of a class, or the data of one in its assembly.
    Statics,
    /// Machine code that takes no hidden argument.
    Code,
    /// A [`HelperFn`].
    Helper,
    /// Data that the code only passes on to a helper.
    HelperData,
    /// Counters that the code updates.
    Counter,
}

/// The address of something, or of a place at a distance from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Symbol {
    pub kind: SymbolKind,
    /// Where the thing starts.
    pub start: usize,
    pub offset: i32,
}

impl Symbol {
    /// The bits of an address that are the same wherever the thing is.
    pub(super) const STABLE_BITS: i64 = 7;

    pub fn new(kind: SymbolKind, start: usize) -> Self {
        Self { kind, start, offset: 0 }
    }

    pub fn of<T>(kind: SymbolKind, thing: &T) -> Self {
        Self::new(kind, std::ptr::from_ref(thing).expose_provenance())
    }

    pub fn helper(helper: HelperFn) -> Self {
        Self::new(SymbolKind::Helper, helper as usize)
    }

    pub fn address(self) -> usize {
        self.start.wrapping_add_signed(self.offset as isize)
    }

    /// The address as a constant would have it: sign-extended.
    pub(super) fn bits(self) -> i64 {
        self.address() as isize as i64
    }

    /// `None` if that is too far from the start.
    pub(super) fn plus(self, bytes: i64) -> Option<Self> {
        Some(Self { offset: self.offset.checked_add(bytes.try_into().ok()?)?, ..self })
    }
}
