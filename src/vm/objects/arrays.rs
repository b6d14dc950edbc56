//! Arrays.

use std::ops::Deref;

use crate::abi::object::{self, Bounds, SequenceHeader};
use crate::loader::{Type, TypeKind};
use crate::vm::{ByRef, Object, Storable, Variable};

/// A reference to an array of any rank. Its elements are numbered from zero, through all dimensions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Array<'t>(pub(super) Object<'t>);

// SAFETY: a variable of such a type holds such an object, or null.
unsafe impl<'t> Storable<'t> for Option<Array<'t>> {
    const HAS_REFERENCES: bool = true;
}

impl<'t> Deref for Array<'t> {
    type Target = Object<'t>;
    fn deref(&self) -> &Object<'t> {
        &self.0
    }
}

impl<'t> Object<'t> {
    pub fn as_array(self) -> Option<Array<'t>> {
        self.ty().array_element().map(|_| Array(self))
    }
}

impl<'t> Array<'t> {
    /// # Safety
    /// The object is an array.
    pub unsafe fn new(object: Object<'t>) -> Self {
        Self(object)
    }

    pub fn len(self) -> usize {
        // SAFETY: an array starts with this header.
        unsafe { self.0.0.header().cast::<SequenceHeader>().as_ref() }.length as usize
    }

    pub fn element_type(self) -> Type {
        self.ty().array_element().unwrap_or(self.ty())
    }

    pub fn rank(self) -> usize {
        if let TypeKind::Array(_, rank) = self.ty().kind { rank as usize } else { 1 }
    }

    pub fn bounds(self, dimension: usize) -> Option<Bounds> {
        (dimension < self.rank()).then(|| match self.ty().kind {
            // SAFETY: the array has bounds, and this dimension.
            TypeKind::Array(..) => unsafe {
                let [length, lower] = self.stored_bounds(dimension);
                Bounds { length: length.read(), lower: lower.read() }
            },
            _ => Bounds { length: self.len() as i32, lower: 0 },
        })
    }

    /// Where the length and the lower bound of a dimension would be.
    pub(super) fn stored_bounds(self, dimension: usize) -> [*mut i32; 2] {
        [object::length_offset(dimension), object::lower_offset(self.rank(), dimension)]
            .map(|offset| (self.address() + offset as usize) as *mut i32)
    }

    /// Where element `start` is, if the array has `count` elements from there on.
    pub fn range(self, start: usize, count: usize) -> Option<ByRef<'t, ()>> {
        let vtable = self.vtable();
        start.checked_add(count).filter(|&end| end <= self.len())?;
        // SAFETY: the address is in the array, or at its end.
        Some(unsafe {
            ByRef::new(self.address() + vtable.base_size as usize + start * vtable.element_size as usize)
        })
    }

    /// An element, if there is one.
    pub fn variable(self, index: usize) -> Option<Variable<'t>> {
        // SAFETY: an element of that type is there.
        Some(unsafe { Variable::at(self.element_type(), self.range(index, 1)?.address()) })
    }

    fn holds<T: Storable<'t>>(self) -> bool {
        let vtable = self.vtable();
        vtable.element_size as usize == size_of::<T>() && vtable.references.is_empty() != T::HAS_REFERENCES
    }

    /// An element, if there is one and it has the size and kind of a `T`.
    pub fn element<T: Storable<'t>>(self, index: usize) -> Option<ByRef<'t, T>> {
        let element = self.range(index, 1).filter(|_| self.holds::<T>())?;
        // SAFETY: just checked.
        Some(unsafe { ByRef::new(element.address()) })
    }

    /// The elements; none unless they have the size and kind of a `T`.
    pub fn iter<T: Storable<'t>>(self) -> impl Iterator<Item = T> {
        (0..self.len()).map_while(move |index| Some(self.element(index)?.get()))
    }

    /// Lends out the bytes of the elements, unless they hold references. Other threads may change them.
    pub fn with_bytes<R>(self, use_bytes: impl FnOnce(&mut [u8]) -> R) -> Option<R> {
        let start = self.range(0, 0).filter(|_| self.vtable().references.is_empty())?;
        let size = self.len() * self.vtable().element_size as usize;
        // SAFETY: the elements are that large, and any bytes are valid in them.
        Some(use_bytes(unsafe { std::slice::from_raw_parts_mut(start.address() as *mut u8, size) }))
    }
}
