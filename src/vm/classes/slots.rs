//! The values of slot keys: for a constant at compile time, and for a slot at its first use.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Release;

use crate::abi::vtable;
use crate::loader::{self, Type};
use crate::sharing::{Context, Found, LayoutWord, Owner, Slot, SlotKey};
use crate::vm::{MethodEntry, Result, Thread};

/// The value of a key that has no holes. No managed code runs.
pub(in crate::vm) fn value_of(thread: &Thread, key: SlotKey) -> loader::Result<usize> {
    let vm = thread.vm;
    Ok(match key {
        SlotKey::VTable(ty) => std::ptr::from_ref(vm.vtable(ty)?) as usize,
        SlotKey::TypeHandle(ty) => vm.type_handle(ty.validate()?)?,
        SlotKey::Reflection(ty) => thread.try_type_object(ty.validate()?)?.address(),
        SlotKey::StaticBase(ty) => thread.vm.statics.base(thread, ty.validate()?)?,
        SlotKey::ThreadStatics(ty) => vm.thread_statics_index(ty),
        SlotKey::Entry(method) => method.validate()?.address(),
        SlotKey::FunctionPointer(method) if method.def.is_for_unmanaged_callers()? => {
            vm.natives.unmanaged_entry(vm, method)?
        }
        SlotKey::FunctionPointer(method) => vm.entries.function_pointer(thread, MethodEntry::of(method))?,
        SlotKey::Constrained(ty, declared) => ty.resolve_constrained(declared)?.address(),
        SlotKey::FieldHandle(field) => std::ptr::from_ref(vm.field_handle(field)).expose_provenance(),
        SlotKey::FieldData(field) => field.def.data_address()?,
        SlotKey::Layout(ty) => LayoutWord::of(ty.validate()?)?,
        SlotKey::Offset(field) => field.offset()? as usize + 1,
    })
}

/// The context in which compiled code has looked something up. A class gets one here.
fn context_at(thread: &Thread, pointer: &AtomicUsize) -> loader::Result<&'static Context> {
    // SAFETY: compiled code looks up only in a context.
    let depth = match unsafe { Context::at(pointer) } {
        Found::Context(context) => return Ok(context),
        Found::Blank(depth) => depth,
    };
    let vtable = pointer.as_ptr().addr().wrapping_add_signed(-vtable::context_offset(depth) as isize);
    // SAFETY: only a vtable points to a blank table, from the word for that depth.
    let ty = Type::of(unsafe { &*std::ptr::with_exposed_provenance(vtable) });
    let class = ty.ancestors()?.get(depth as usize).copied().unwrap_or(ty);
    thread.vm.contexts.context(Owner::Class(class))?.ok_or_else(|| class.unloadable("it has no context"))
}

/// Answers a lookup that missed in the table that `pointer` points to.
pub(in crate::vm) fn fill(thread: &Thread, pointer: &AtomicUsize, slot: Slot) -> Result<usize> {
    let context = thread.load(context_at(thread, pointer))?;
    let value = match context.peek(slot) {
        Some(value) => value,
        None => {
            let key = thread.load(context.key(slot))?;
            let value = thread.load(value_of(thread, key))?;
            let is_final = match key {
                SlotKey::StaticBase(ty) | SlotKey::ThreadStatics(ty) => {
                    thread.vm.initializers.run(thread, ty)?
                }
                _ => true,
            };
            if is_final {
                thread.load(thread.vm.contexts.fill(context, slot, value))?;
            }
            value
        }
    };
    pointer.store(context.table_address(), Release);
    Ok(value)
}
