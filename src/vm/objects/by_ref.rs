//! Managed pointers, to variables whose types are known when the runtime is compiled.

use std::marker::PhantomData;

use crate::loader::{self, KnownField, Method, Type};
use crate::vm::Thread;

/// A type that managed memory can hold as it is, and that a thread may use for `'t`.
///
/// # Safety
/// Whatever managed code keeps in a variable of the corresponding type is a valid value of this one.
pub unsafe trait Storable<'t>: Copy {
    /// Whether a store needs the write barrier.
    const HAS_REFERENCES: bool = false;
}

macro_rules! plain {
    ($($name:ty),*) => {$(
        // SAFETY: any bits are a number, and only the runtime fills the variables that hold its records.
        unsafe impl Storable<'_> for $name {}
    )*};
}

plain!((), i8, u8, i16, u16, i32, u32, i64, u64, isize, usize, f32, f64, [u64; 4]);
plain!(Option<Type>, Option<Method>, Option<&'static loader::Field>);

/// A managed pointer that is not null. A `ByRef<()>` is only an address: to use it, make a
/// [`Variable`](super::values::Variable).
#[derive(Clone, Copy)]
pub struct ByRef<'t, T>(*mut u8, PhantomData<(&'t Thread, T)>);

impl<'t, T: Storable<'t>> ByRef<'t, T> {
    /// # Safety
    /// A variable of type `T` is at `address`, and stays there while this pointer is on the stack.
    pub unsafe fn new(address: usize) -> Self {
        Self(std::ptr::with_exposed_provenance_mut(address), PhantomData)
    }

    pub fn address(self) -> usize {
        self.0.expose_provenance()
    }

    pub fn get(self) -> T {
        // SAFETY: see `new`.
        unsafe { self.0.cast::<T>().read_unaligned() }
    }

    pub fn set(self, thread: &Thread, value: T) {
        // SAFETY: see `new`.
        unsafe { self.0.cast::<T>().write_unaligned(value) };
        if T::HAS_REFERENCES {
            thread.vm.heap.write_barrier_range(self.address(), size_of::<T>());
        }
    }

    pub fn untyped(self) -> ByRef<'t, ()> {
        ByRef(self.0, PhantomData)
    }
}

impl<'t> ByRef<'t, ()> {
    /// A field, which must have the size and kind of a `T`.
    ///
    /// # Safety
    /// This points to a value of type `ty`, or to the start of an object of it.
    #[inline]
    pub unsafe fn field<T: Storable<'t>>(self, ty: Type, field: KnownField) -> loader::Result<ByRef<'t, T>> {
        let place = field.place_in(ty)?;
        if place.size as usize != size_of::<T>() || place.has_references != T::HAS_REFERENCES {
            return Err(field.unexpected(ty));
        }
        Ok(ByRef(self.0.wrapping_add(place.offset as usize), PhantomData))
    }
}
