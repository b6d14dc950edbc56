//! Arrays.

use std::ops::Deref;

use super::{ByRef, Fault, Object, Result, Storable, Thread};
use crate::abi::object::{self, Bounds, SequenceHeader};
use crate::loader::{Type, TypeKind};

/// A reference to an array of any rank. Its elements are numbered from zero, through all dimensions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Array(Object);

impl Deref for Array {
    type Target = Object;
    fn deref(&self) -> &Object {
        &self.0
    }
}

impl Object {
    pub fn as_array(self) -> Option<Array> {
        self.ty().array_element().map(|_| Array(self))
    }
}

impl Array {
    /// # Safety
    /// The object is an array.
    pub unsafe fn new(object: Object) -> Self {
        Self(object)
    }

    pub fn len(self) -> usize {
        // SAFETY: an array starts with this header.
        unsafe { self.0.0.cast::<SequenceHeader>().as_ref() }.length as usize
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
            TypeKind::Array(..) => unsafe { self.stored_bounds(dimension).read() },
            _ => Bounds { length: self.len() as i32, lower: 0 },
        })
    }

    fn stored_bounds(self, dimension: usize) -> *mut Bounds {
        ((self.address() + object::ELEMENTS as usize) as *mut Bounds).wrapping_add(dimension)
    }

    /// Where element `start` is, if the array has `count` elements from there on.
    pub fn range(self, start: usize, count: usize) -> Option<ByRef<()>> {
        let vtable = self.vtable();
        start.checked_add(count).filter(|&end| end <= self.len())?;
        // SAFETY: the address is in the array, or at its end.
        Some(unsafe {
            ByRef::new(self.address() + vtable.base_size as usize + start * vtable.element_size as usize)
        })
    }

    fn holds<T: Storable>(self) -> bool {
        let vtable = self.vtable();
        vtable.element_size as usize == size_of::<T>() && vtable.references.is_empty() != T::HAS_REFERENCES
    }

    /// An element, if there is one and it has the size and kind of a `T`.
    pub fn element<T: Storable>(self, index: usize) -> Option<ByRef<T>> {
        let element = self.range(index, 1).filter(|_| self.holds::<T>())?;
        // SAFETY: just checked.
        Some(unsafe { ByRef::new(element.address()) })
    }

    /// The elements; none unless they have the size and kind of a `T`.
    pub fn iter<T: Storable>(self) -> impl Iterator<Item = T> {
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

impl Thread {
    pub fn new_vector(&self, element: Type, length: usize) -> Result<Array> {
        let vtable = self.load(element.vector().and_then(|ty| self.vm.vtable(ty)))?;
        self.allocate(vtable, u32::try_from(length).unwrap_or(u32::MAX)).map(Array)
    }

    /// A vector with an element made from each item. Each is stored before the next is made.
    pub fn vector_of<I, T: Storable>(
        &self,
        element: Type,
        items: impl IntoIterator<Item = I, IntoIter: ExactSizeIterator>,
        mut make: impl FnMut(I) -> Result<T>,
    ) -> Result<Array> {
        let items = items.into_iter();
        let array = self.new_vector(element, items.len())?;
        for (index, item) in items.enumerate() {
            let place = array.element(index).ok_or_else(|| self.fault(Fault::ArrayTypeMismatch))?;
            place.set(self, make(item)?);
        }
        Ok(array)
    }

    /// An array of type `ty`, with bounds for each of its dimensions.
    pub fn new_array(&self, ty: Type, bounds: &[Bounds]) -> Result<Array> {
        let mut total = 1u32;
        for &Bounds { length, lower } in bounds {
            let length = u32::try_from(length).map_err(|_| self.fault(Fault::Overflow))?;
            if length > 0 && lower.checked_add_unsigned(length - 1).is_none() {
                return Err(self.fault(Fault::ArgumentOutOfRange));
            }
            total = total.saturating_mul(length);
        }
        let stored = match (ty.kind, bounds) {
            (TypeKind::Vector(_), [Bounds { lower: 0, .. }]) => &[],
            (TypeKind::Array(_, rank), _) if rank as usize == bounds.len() => bounds,
            _ => return Err(self.throw(Fault::Argument, &format!("The bounds do not fit '{ty}'."))),
        };
        let array = Array(self.allocate(self.load(self.vm.vtable(ty))?, total)?);
        for (dimension, &bounds) in stored.iter().enumerate() {
            // SAFETY: the array has bounds for each dimension.
            unsafe { array.stored_bounds(dimension).write(bounds) };
        }
        Ok(array)
    }

    /// What an array type's constructor makes of its arguments (ECMA-335 II.14.2).
    pub fn construct_array(&self, ty: Type, args: &[i32]) -> Result<Array> {
        let from_zero = |&length: &i32| Bounds { length, lower: 0 };
        match (ty.kind, args) {
            (TypeKind::Array(element, 1), [length] | [0, length]) => {
                self.new_array(self.load(element.vector())?, &[from_zero(length)])
            }
            (TypeKind::Vector(element), [length, inner @ ..]) if !inner.is_empty() => {
                let length = u32::try_from(*length).map_err(|_| self.fault(Fault::Overflow))?;
                self.vector_of(element, 0..length, |_| self.construct_array(element, inner).map(Some))
            }
            (TypeKind::Array(_, rank), _) if args.len() == 2 * rank as usize => {
                let bounds = args.chunks(2).map(|pair| Bounds { lower: pair[0], length: pair[1] });
                self.new_array(ty, &bounds.collect::<Vec<_>>())
            }
            _ => self.new_array(ty, &args.iter().map(from_zero).collect::<Vec<_>>()),
        }
    }
}
