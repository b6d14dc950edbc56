//! `Span<T>` and `ReadOnlySpan<T>`, which are a pointer and a length in every library that has them.

use std::ops::Range;

use super::Variable;
use crate::abi::WORD;
use crate::api::Error;
use crate::api::link::Step;
use crate::loader::{Primitive, Scalar, Storage, Type};

/// A type of span.
#[derive(Clone, Copy)]
pub struct SpanType {
    pub element: Type,
    pub is_writable: bool,
}

impl SpanType {
    pub fn of(ty: Type) -> Option<Self> {
        let is_writable = ty.is("System", "Span`1");
        if !is_writable && !ty.is("System", "ReadOnlySpan`1") {
            return None;
        }
        let length = Scalar { offset: WORD as u32, storage: Storage::Primitive(Primitive::I4) };
        match (ty.args(), ty.layout().ok()?.scalars.as_deref()?) {
            (&[element], &[Scalar { offset: 0, .. }, second]) if second == length => {
                Some(Self { element, is_writable })
            }
            _ => None,
        }
    }
}

/// What a span refers to.
#[derive(Clone, Copy)]
pub struct Span {
    pub start: usize,
    pub length: usize,
}

impl Span {
    #[inline]
    pub fn of<T>(items: *const [T]) -> Self {
        Self { start: items.cast::<T>().expose_provenance(), length: items.len() }
    }

    /// # Safety
    /// The variable is of a [`SpanType`].
    #[inline]
    pub unsafe fn read(variable: Variable<'_>) -> Self {
        let words = std::ptr::with_exposed_provenance::<usize>(variable.address());
        // SAFETY: the caller's promise.
        let (start, length) =
            unsafe { (words.read_unaligned(), words.add(1).cast::<i32>().read_unaligned()) };
        Self { start, length: length.max(0) as usize }
    }

    /// The words of a managed span. Memory is little-endian, so the second starts with the `int`.
    #[inline]
    pub fn words(self) -> Step<[usize; 2]> {
        if i32::try_from(self.length).is_err() {
            return Err(Error::Mismatch(format!("A span cannot have {} elements.", self.length)).into());
        }
        Ok([self.start, self.length])
    }

    /// The addresses of its bytes.
    #[inline]
    pub fn extent<T>(self) -> Range<usize> {
        self.start..self.start.saturating_add(self.length.saturating_mul(size_of::<T>()))
    }

    /// Its elements, unless Rust could not refer to them where they are.
    #[inline]
    pub fn slice<T>(self) -> Step<*mut [T]> {
        let start = match self.length {
            0 => std::ptr::dangling_mut(),
            _ => std::ptr::with_exposed_provenance_mut::<T>(self.start),
        };
        if start.is_null() || !start.is_aligned() {
            let name = std::any::type_name::<T>();
            return Err(
                Error::Mismatch(format!("The span is not aligned as a slice of {name} must be.")).into()
            );
        }
        Ok(std::ptr::slice_from_raw_parts_mut(start, self.length))
    }
}
