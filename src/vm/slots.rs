//! The values of slot keys: for a constant at compile time, and for a slot at its first use.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Release;

use super::{Result, Thread};
use crate::abi::vtable;
use crate::loader::{self, Type};
use crate::sharing::{Context, Found, Owner, Slot, SlotKey};

impl Thread {
    /// The value of a key that has no holes. No managed code runs.
    pub(super) fn value_of(&self, key: SlotKey) -> loader::Result<usize> {
        let vm = self.vm;
        Ok(match key {
            SlotKey::VTable(ty) => std::ptr::from_ref(vm.vtable(ty)?) as usize,
            SlotKey::TypeHandle(ty) => ty.validate()?.address(),
            SlotKey::Reflection(ty) => self.try_type_object(ty.validate()?)?.address(),
            SlotKey::StaticBase(ty) => self.static_base(ty.validate()?)?,
            SlotKey::ThreadStatics(ty) => vm.thread_statics_index(ty),
            SlotKey::Entry(method) => method.validate()?.address(),
            SlotKey::FunctionPointer(method) if method.def.is_for_unmanaged_callers()? => {
                vm.natives.unmanaged_entry(vm, method)?
            }
            SlotKey::FunctionPointer(method) => self.function_pointer(&method.data().entry)?,
            SlotKey::Constrained(ty, declared) => ty.resolve_constrained(declared)?.address(),
            SlotKey::FieldHandle(field) => std::ptr::from_ref(vm.field_handle(field)).expose_provenance(),
            SlotKey::FieldData(field) => field.def.data_address()?,
        })
    }

    /// The context in which compiled code has looked something up. A class gets one here.
    fn context_at(&self, pointer: &AtomicUsize) -> loader::Result<&'static Context> {
        // SAFETY: compiled code looks up only in a context.
        let depth = match unsafe { Context::at(pointer) } {
            Found::Context(context) => return Ok(context),
            Found::Blank(depth) => depth,
        };
        let vtable = pointer.as_ptr().addr().wrapping_add_signed(-vtable::context_offset(depth) as isize);
        // SAFETY: only a vtable points to a blank table, from the word for that depth.
        let ty = Type::of(unsafe { &*std::ptr::with_exposed_provenance(vtable) });
        let class = ty.ancestors()?.get(depth as usize).copied().unwrap_or(ty);
        self.vm.contexts.context(Owner::Class(class))?.ok_or_else(|| class.unloadable("it has no context"))
    }

    /// Answers a lookup that missed in the table that `pointer` points to.
    pub(super) fn fill_slot(&self, pointer: &AtomicUsize, slot: Slot) -> Result<usize> {
        let context = self.load(self.context_at(pointer))?;
        let value = match context.peek(slot) {
            Some(value) => value,
            None => {
                let key = self.load(context.key(slot))?;
                let value = self.load(self.value_of(key))?;
                let is_final = match key {
                    SlotKey::StaticBase(ty) | SlotKey::ThreadStatics(ty) => self.initialize_class(ty)?,
                    _ => true,
                };
                if is_final {
                    self.load(self.vm.contexts.fill(context, slot, value))?;
                }
                value
            }
        };
        pointer.store(context.table_address(), Release);
        Ok(value)
    }
}
