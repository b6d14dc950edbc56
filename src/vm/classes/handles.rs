//! The word that managed code has for a type: its address, or else that of a record which the library reads.
//!
//! Such a record is the library's room's to lay out, except that it has the type at [`TYPE_IN_RECORD`].

use std::sync::atomic::Ordering::{AcqRel, Acquire};

use crate::abi::WORD;
use crate::loader::description::HandleForm;
use crate::loader::{Result, Type};
use crate::vm::Vm;

/// Counted from the handle, without its two lowest bits.
pub const TYPE_IN_RECORD: usize = 3 * WORD;

impl Vm {
    #[inline]
    pub fn type_handle(&self, ty: Type) -> Result<usize> {
        if matches!(self.loader.library.handles.form, HandleForm::Address { .. }) {
            return Ok(ty.address());
        }
        let known = ty.handle.load(Acquire);
        if known != 0 {
            return Ok(known);
        }
        let made = self.natives.type_record(self, ty)?;
        Ok(ty.handle.compare_exchange(0, made, AcqRel, Acquire).err().unwrap_or(made))
    }

    /// # Safety
    /// The word is zero, or came from [`Vm::type_handle`].
    pub unsafe fn type_of_handle(&self, handle: usize) -> Option<Type> {
        if handle == 0 {
            return None;
        }
        // SAFETY: the caller's promise.
        Some(unsafe {
            match self.loader.library.handles.form {
                HandleForm::Address { .. } => Type::from_address(handle),
                HandleForm::Object { .. } => type_in_record(handle),
            }
        })
    }
}

/// # Safety
/// The word came from [`Vm::type_handle`], on a library that has records.
#[inline]
pub unsafe fn type_in_record(handle: usize) -> Type {
    // SAFETY: the caller's promise.
    unsafe { std::ptr::with_exposed_provenance::<Type>((handle & !3) + TYPE_IN_RECORD).read() }
}
