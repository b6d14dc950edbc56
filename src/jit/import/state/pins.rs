//! Whether unmanaged pointers may point to variables. A continuation cannot copy a variable that one points to.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use crate::ir::Alias;
use crate::jit::emitter::Place;
use crate::loader::{Method, Primitive, Result, Signature, Storage, Type, TypeKind};

/// Watches for managed pointers that become unmanaged ones.
pub struct Pins<'a> {
    has_raw_addresses: bool,
    /// The compiler's flag for all methods.
    pins_references: &'a AtomicBool,
}

impl<'a> Pins<'a> {
    pub fn new(pins_references: &'a AtomicBool) -> Self {
        Self { has_raw_addresses: false, pins_references }
    }

    /// Whether the address of a variable has become an unmanaged pointer, which may be kept anywhere.
    pub fn has_raw_addresses(&self) -> bool {
        self.has_raw_addresses
    }

    /// Notes that `user` takes a managed pointer, to `place` if that is known, as `storage`.
    pub fn note_pointer(&mut self, user: Method, place: Option<Place>, storage: Storage) {
        match place {
            _ if storage == Storage::ByRef => {}
            Some(place) if place.is_in_frame() => self.has_raw_addresses = true,
            Some(place) if !matches!(place.alias, Alias::Any | Alias::Volatile) => {}
            _ => self.note_pinned_reference(user),
        }
    }

    /// Notes a call. C may keep what it is passed by reference, and `Unsafe.AsPointer` returns it.
    pub fn note_call(&self, user: Method, signature: &Signature, is_unmanaged: bool) {
        let may_pin = is_unmanaged || matches!(signature.ret.kind, TypeKind::Pointer(_));
        if may_pin && signature.params.iter().any(|param| param.storage == Storage::ByRef) {
            self.note_pinned_reference(user);
        }
    }

    /// The class library keeps no such pointer beyond the call that made it.
    fn note_pinned_reference(&self, user: Method) {
        if !user.def.is_of_library() {
            self.pins_references.store(true, Relaxed);
        }
    }
}

/// Whether a variable of this type may hold the address of another.
pub fn may_hold_address(ty: Type) -> Result<bool> {
    let is_address =
        |storage| matches!(storage, Storage::ByRef | Storage::Primitive(Primitive::I | Primitive::U));
    Ok(match &ty.value_layout()?.scalars {
        Some(scalars) => scalars.iter().any(|scalar| is_address(scalar.storage)),
        None => ty.is_by_ref_like()?,
    })
}
