//! `SafeHandle`, `CriticalHandle` and `HandleRef`, of which C gets the raw handle.

use super::converter::{Converter, Position};
use crate::icalls::common::interop::crossing::Crossing;
use crate::icalls::common::interop::refusal::Planned;
use crate::icalls::common::pointer::Pointer;
use crate::loader::{Known, Method, Type, known};
use crate::vm::{ByRef, Fault, Object, Result, Thread};

/// A `HandleRef`. The argument keeps the wrapper alive.
pub struct HandleRef {
    /// That of the raw handle in the struct.
    offset: usize,
    is_field: bool,
}

impl HandleRef {
    pub fn new(ty: Type, position: Position) -> Planned<Self> {
        Ok(Self {
            offset: ty.loader.library.interop.referenced_handle.resolve(ty.loader)?.offset()? as usize,
            is_field: position != Position::Argument,
        })
    }
}

impl Converter for HandleRef {
    fn to_native(&self, cx: &Crossing<'_>, managed: Pointer, native: Pointer) -> Result<()> {
        native.set(cx, managed.plus(self.offset).get::<usize>());
        Ok(())
    }

    fn to_managed(&self, cx: &Crossing<'_>, native: Pointer, managed: Pointer) -> Result<()> {
        if self.is_field && managed.plus(self.offset).get::<usize>() == native.get::<usize>() {
            return Ok(());
        }
        Err(cx.throw(Fault::MarshalDirective, "A HandleRef cannot come from unmanaged code."))
    }
}

/// `SafeHandle` or `CriticalHandle`, if the type is or extends one.
pub fn handle_class(ty: Type) -> Planned<Option<Type>> {
    Ok(ty.lineage()?.find(|&class| known::SafeHandle.is(class) || known::CriticalHandle.is(class)))
}

/// A `SafeHandle`, which stays open until the call ends wherever it is among the arguments, or a `CriticalHandle`.
pub struct Handle {
    ty: Type,
    /// That of the raw handle in the object.
    offset: usize,
    /// A `SafeHandle`'s methods that add a reference and release one.
    counting: Option<(Method, Method)>,
    is_field: bool,
}

impl Handle {
    /// `class` is the [`handle_class`] of `ty`.
    pub fn new(ty: Type, class: Type, position: Position) -> Planned<Self> {
        let (handle, counting) = if known::SafeHandle.is(class) {
            let add_reference = known::SafeHandle::DangerousAddRef.resolve(ty.loader)?;
            (
                known::SafeHandle::handle,
                Some((add_reference, known::SafeHandle::DangerousRelease.resolve(ty.loader)?)),
            )
        } else {
            (known::CriticalHandle::handle, None)
        };
        let offset = handle.resolve(ty.loader)?.offset()? as usize;
        Ok(Self { ty, offset, counting, is_field: position != Position::Argument })
    }

    fn raw(&self, owner: Object) -> Pointer {
        // SAFETY: the owner is of the handle's class, which has a word at the offset.
        unsafe { Pointer::to(owner.start()) }.plus(self.offset)
    }

    fn new_owner<'t>(&self, thread: &'t Thread) -> Result<Object<'t>> {
        if self.ty.is_abstract() {
            let message =
                format!("A handle from unmanaged code cannot have the abstract type '{}'.", self.ty);
            return Err(thread.throw(Fault::MarshalDirective, &message));
        }
        thread.construct(thread.load(self.ty.constructor(&[]))?, &[])
    }
}

impl Converter for Handle {
    fn to_native(&self, cx: &Crossing<'_>, managed: Pointer, native: Pointer) -> Result<()> {
        let owner = managed.get::<Option<Object>>().ok_or_else(|| cx.fault(Fault::ArgumentNull))?;
        if let Some((add_reference, release)) = self.counting {
            let mut succeeded = 0u8;
            // SAFETY: the local outlives the call.
            let succeeded = unsafe { ByRef::<u8>::new((&raw mut succeeded).expose_provenance()) };
            cx.call_on::<()>(add_reference, owner, &[&succeeded])?;
            cx.give_back_later(owner, release);
        }
        native.set(cx, self.raw(owner).get::<usize>());
        Ok(())
    }

    /// The owner is made first, so that no handle is ever without one. It says what an unwritten handle is.
    fn expect(&self, cx: &Crossing<'_>, native: Pointer) -> Result<()> {
        let owner = self.new_owner(cx)?;
        cx.reserve(native, owner);
        native.set(cx, self.raw(owner).get::<usize>());
        Ok(())
    }

    /// A handle that C has not changed keeps its owner.
    fn to_managed(&self, cx: &Crossing<'_>, native: Pointer, managed: Pointer) -> Result<()> {
        let raw = native.get::<usize>();
        let owner = match (cx.reserved(native)?, managed.get::<Option<Object>>()) {
            (Some(reserved), _) => reserved,
            (None, Some(old)) if self.raw(old).get::<usize>() == raw => return Ok(()),
            (None, Some(_)) if self.is_field => {
                return Err(cx.throw(Fault::NotSupported, "Unmanaged code has changed a handle in a field."));
            }
            (None, _) => self.new_owner(cx)?,
        };
        self.raw(owner).set(cx, raw);
        managed.set(cx, Some(owner));
        Ok(())
    }
}
