//! References to objects, as Rust code holds them.
//!
//! The lifetime of an [`Object`] is a borrow of its [`Thread`], which the runtime lends only for a call. So it cannot
//! outlast the call, reach another thread or get into the runtime's state; what must is held by a [`Root`].
//!
//! One rule is left to the reader. The collector finds a reference in a register or on the stack, but not in a `Vec`
//! or a `Box`, and moves what it does not find there. So an object stays in locals, several go in a managed array, and an
//! address that is kept anywhere else is [pinned](gc::Pins), or that of an object that is [fixed](Heap::fix).

use std::sync::Arc;

use super::by_ref::{ByRef, Storable};
use crate::abi::{VTable, object};
use crate::gc::{self, Handle, HandleKind, Heap};
use crate::loader::{self, KnownField, Type};
use crate::vm::{Result, Thread};

/// A reference that is not null.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Object<'t>(pub gc::Object<'t>);

// SAFETY: a variable of a reference type holds an object or null.
unsafe impl<'t> Storable<'t> for Option<Object<'t>> {
    const HAS_REFERENCES: bool = true;
}

impl<'t> Object<'t> {
    /// # Safety
    /// A live object is at `address`, and the current thread is in a call for all of `'t`.
    pub unsafe fn from_address(address: usize) -> Self {
        // SAFETY: the caller's promise.
        Self(unsafe { gc::Object::at(address) })
    }

    /// What a handle of the thread's heap refers to.
    pub fn of_handle(thread: &'t Thread, handle: Handle) -> Option<Self> {
        thread.mutator.handle_target(handle).map(Self)
    }

    #[inline]
    pub fn address(self) -> usize {
        self.0.header().as_ptr().expose_provenance()
    }

    #[inline]
    pub fn vtable(self) -> &'static VTable {
        // SAFETY: the object is alive, and does not move while this is on the stack.
        unsafe { self.0.header().as_ref() }.vtable
    }

    #[inline]
    pub fn ty(self) -> Type {
        Type::of(self.vtable())
    }

    pub fn identity_hash(self) -> i32 {
        self.0.identity_hash() as i32 & i32::MAX
    }

    /// Where the object starts.
    pub fn start(self) -> ByRef<'t, ()> {
        // SAFETY: nothing is read or written through such a pointer without a further promise.
        unsafe { ByRef::new(self.address()) }
    }

    /// Where the fields start; in a box, the value.
    pub fn value(self) -> ByRef<'t, ()> {
        // SAFETY: as in `start`.
        unsafe { ByRef::new(self.address() + object::FIELDS as usize) }
    }

    /// What the offsets of the fields of its type count from, and its own methods get as `this`.
    pub fn base(self) -> ByRef<'t, ()> {
        if self.ty().is_reference() { self.start() } else { self.value() }
    }

    /// An instance field, which must have the size and kind of a `T`.
    pub fn field<T: Storable<'t>>(self, field: KnownField) -> loader::Result<ByRef<'t, T>> {
        // SAFETY: an instance of that type is there.
        unsafe { self.base().field(self.ty(), field) }
    }

    pub fn get<T: Storable<'t>>(self, thread: &Thread, field: KnownField) -> Result<T> {
        Ok(thread.load(self.field(field))?.get())
    }

    pub fn set<T: Storable<'t>>(self, thread: &Thread, field: KnownField, value: T) -> Result<()> {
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

    /// The same, and the object stays where it is meanwhile.
    pub fn pinned(thread: &Thread, object: Object) -> Self {
        Self(thread.vm.heap.clone(), thread.vm.heap.new_handle(HandleKind::Pinned, Some(object.0)))
    }

    /// The object, unless no handle was left for it.
    pub fn get<'t>(&self, thread: &'t Thread) -> Result<Object<'t>> {
        self.peek(thread).ok_or_else(|| thread.out_of_memory())
    }

    pub(in crate::vm) fn peek<'t>(&self, thread: &'t Thread) -> Option<Object<'t>> {
        debug_assert!(Arc::ptr_eq(&self.0, &thread.vm.heap));
        Object::of_handle(thread, self.1)
    }
}

impl Drop for Root {
    fn drop(&mut self) {
        self.0.free_handle(self.1);
    }
}
