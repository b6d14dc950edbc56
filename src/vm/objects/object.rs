//! References to objects and to variables, as Rust code holds them.
//!
//! The collector finds a reference in a register or on the stack, but not in a `Vec` or a `Box`. So an
//! [`Object`] stays in locals, and several go in a managed array; it is not `Send`, which keeps it out of
//! shared state. What must outlast a call is held by a [`Root`].

use std::marker::PhantomData;
use std::ptr::NonNull;
use std::sync::Arc;

use crate::abi::{VTable, object};
use crate::gc::{self, Handle, HandleKind, Heap};
use crate::loader::{self, KnownField, Method, Type};
use crate::vm::{Array, Result, Str, Thread};

/// A reference that is not null.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Object(pub gc::Object);

/// A type that managed memory can hold as it is.
///
/// # Safety
/// Whatever managed code keeps in a variable of the corresponding type is a valid value of this one.
pub unsafe trait Storable: Copy {
    /// Whether a store needs the write barrier.
    const HAS_REFERENCES: bool = false;
}

macro_rules! storable {
    ($references:literal: $($name:ty),*) => {$(
        // SAFETY: any bits are a number, and a variable of a reference type holds an object or null.
        unsafe impl Storable for $name {
            const HAS_REFERENCES: bool = $references;
        }
    )*};
}

storable!(false: (), i8, u8, i16, u16, i32, u32, i64, u64, isize, usize, f32, f64, Option<Type>, Option<Method>);
storable!(false: Option<&'static loader::Field>);
storable!(true: Option<Object>, Option<Str>, Option<Array>);

/// A managed pointer that is not null. `ByRef<()>` points to a variable whose type is known at run time.
#[derive(Clone, Copy)]
pub struct ByRef<T>(*mut u8, PhantomData<T>);

impl<T: Storable> ByRef<T> {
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

    pub fn untyped(self) -> ByRef<()> {
        ByRef(self.0, PhantomData)
    }
}

impl ByRef<()> {
    /// The field at `offset` in what this points to.
    pub fn plus(self, offset: u32) -> Self {
        Self(self.0.wrapping_add(offset as usize), PhantomData)
    }

    /// The bits of the primitive that this points to, zero-extended.
    pub fn bits(self, primitive: loader::Primitive) -> u64 {
        let mut bytes = [0; 8];
        // SAFETY: the variable has that type.
        unsafe { bytes.as_mut_ptr().copy_from(self.0, primitive.size() as usize) };
        u64::from_le_bytes(bytes)
    }

    /// Gives the primitive that this points to the low bits of `bits`.
    pub fn set_bits(self, primitive: loader::Primitive, bits: u64) {
        // SAFETY: the variable has that type.
        unsafe { self.0.copy_from(bits.to_le_bytes().as_ptr(), primitive.size() as usize) };
    }

    /// A field of the value of type `ty` that this points to, or of the object of it that starts here.
    #[inline]
    pub fn field<T: Storable>(self, ty: Type, field: KnownField) -> loader::Result<ByRef<T>> {
        let place = field.place_in(ty)?;
        if place.size as usize != size_of::<T>() || place.has_references != T::HAS_REFERENCES {
            return Err(field.unexpected(ty));
        }
        Ok(ByRef(self.0.wrapping_add(place.offset as usize), PhantomData))
    }
}

impl Object {
    /// # Safety
    /// A live object is at `address`.
    pub unsafe fn from_address(address: usize) -> Self {
        // SAFETY: the caller's promise.
        Self(unsafe { NonNull::new_unchecked(std::ptr::with_exposed_provenance_mut(address)) })
    }

    pub fn address(self) -> usize {
        self.0.as_ptr().expose_provenance()
    }

    pub fn vtable(self) -> &'static VTable {
        // SAFETY: the object is alive, and its header never changes.
        unsafe { self.0.as_ref() }.vtable
    }

    pub fn ty(self) -> Type {
        Type::of(self.vtable())
    }

    /// Objects never move, so the address serves.
    pub fn identity_hash(self) -> i32 {
        ((self.address() / object::ALIGNMENT) as u32).wrapping_mul(0x9e37_79b9).rotate_right(8) as i32
            & i32::MAX
    }

    /// Where the object starts, for [`ByRef::field`] with a class that it extends.
    pub fn start(self) -> ByRef<()> {
        ByRef(self.0.as_ptr().cast(), PhantomData)
    }

    /// Where the fields start; in a box, the value.
    pub fn value(self) -> ByRef<()> {
        ByRef(self.0.as_ptr().cast::<u8>().wrapping_add(object::FIELDS as usize), PhantomData)
    }

    /// An instance field, which must have the size and kind of a `T`.
    pub fn field<T: Storable>(self, field: KnownField) -> loader::Result<ByRef<T>> {
        let start = if self.ty().is_reference() { self.start() } else { self.value() };
        start.field(self.ty(), field)
    }

    pub fn get<T: Storable>(self, thread: &Thread, field: KnownField) -> Result<T> {
        Ok(thread.load(self.field(field))?.get())
    }

    pub fn set<T: Storable>(self, thread: &Thread, field: KnownField, value: T) -> Result<()> {
        thread.load(self.field(field))?.set(thread, value);
        Ok(())
    }

    pub fn is_instance_of(self, ty: Type) -> loader::Result<bool> {
        self.ty().is_subtype_of(ty.nullable_value().unwrap_or(ty))
    }
}

/// A reference that keeps its object alive wherever it is stored.
pub struct Root(Arc<Heap>, Handle);

impl Root {
    pub fn new(thread: &Thread, object: Object) -> Self {
        Self(thread.vm.heap.clone(), thread.vm.heap.new_handle(HandleKind::Strong, Some(object.0)))
    }

    /// The object, unless no handle was left for it. The thread belongs to the object's runtime.
    pub fn get(&self, thread: &Thread) -> Result<Object> {
        self.peek().ok_or_else(|| thread.out_of_memory())
    }

    pub(in crate::vm) fn peek(&self) -> Option<Object> {
        self.0.handle_target(self.1).map(Object)
    }
}

impl Drop for Root {
    fn drop(&mut self) {
        self.0.free_handle(self.1);
    }
}
