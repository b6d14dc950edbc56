//! Copying, boxing and unboxing values whose type is known only at run time.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use crate::abi::{WORD, object};
use crate::loader::{self, Field, Nullable, Primitive, Storage, Type};
use crate::vm::{Array, ByRef, Fault, Object, Result, Thread, delegates};

/// Copies `size` bytes that may hold references, and may overlap, with the write barrier.
///
/// # Safety
/// Both ranges are valid and aligned, and have their references at the same offsets.
pub unsafe fn move_references(thread: &Thread, to: usize, from: usize, size: usize) {
    let (target, source) = (to as *const AtomicUsize, from as *const AtomicUsize);
    // Word by word, so that no other thread sees half of a reference.
    // SAFETY: the caller's promise.
    let copy =
        |index: usize| unsafe { (*target.add(index)).store((*source.add(index)).load(Relaxed), Relaxed) };
    if to <= from {
        (0..size / WORD).for_each(copy)
    } else {
        (0..size / WORD).rev().for_each(copy)
    }
    thread.vm.heap.write_barrier_range(to, size);
}

/// Copies `count` values that lie one after another. Both pointers are to values of type `ty`.
pub fn copy(thread: &Thread, ty: Type, to: ByRef<()>, from: ByRef<()>, count: usize) -> Result<()> {
    let layout = thread.load(ty.value_layout())?;
    let size = layout.size as usize * count;
    // SAFETY: the pointers are to that many values, and a type with references is aligned.
    unsafe {
        if layout.references.is_empty() {
            std::ptr::copy(from.address() as *const u8, to.address() as *mut u8, size);
        } else {
            move_references(thread, to.address(), from.address(), size);
        }
    }
    Ok(())
}

/// Gives `count` values of type `ty` their default.
pub fn clear(thread: &Thread, ty: Type, first: ByRef<()>, count: usize) -> Result<()> {
    // SAFETY: the pointer is to that many values, and zero is a value of every type.
    unsafe { std::ptr::write_bytes(first.address() as *mut u8, 0, thread.load(ty.size())? as usize * count) };
    Ok(())
}

/// Stores a boxed number in the variable of primitive type `ty` at `to`, if that type has room for all
/// the values of the number's.
pub fn widen_into(ty: Type, number: Object, to: ByRef<()>) -> bool {
    use Primitive::*;
    let (Storage::Primitive(from), Storage::Primitive(target)) = (number.ty().storage, ty.storage) else {
        return false;
    };
    let (bits, spare) = (number.value().bits(from), 64 - 8 * from.size());
    let is_signed = matches!(from, I1 | I2 | I4 | I8);
    let integer = if is_signed { i128::from((bits << spare) as i64 >> spare) } else { bits.into() };
    let widened = match (from, target) {
        _ if from == target => bits,
        (R4, R8) => f64::from(f32::from_bits(bits as u32)).to_bits(),
        (Bool | R4 | R8 | I | U, _) | (_, Bool | I | U) => return false,
        (_, R4) => (integer as f32).to_bits().into(),
        (_, R8) => (integer as f64).to_bits(),
        (U2, Char) | (Char, U2) => bits,
        _ if target.size() > from.size() && (!is_signed || matches!(target, I2 | I4 | I8)) => integer as u64,
        _ => return false,
    };
    to.set_bits(target, widened);
    true
}

/// What `box` makes of the value of type `ty` at `from`.
pub fn boxed(thread: &Thread, ty: Type, from: ByRef<()>) -> Result<Option<Object>> {
    if ty.is_reference() {
        // SAFETY: a variable of a reference type holds an object or null.
        return Ok(unsafe { ByRef::<Option<Object>>::new(from.address()) }.get());
    } else if let Some(nullable) = ty.as_nullable() {
        let (has_value, value) = nullable_fields(thread, nullable, from)?;
        return if has_value.get() == 0 { Ok(None) } else { boxed(thread, nullable.value, value) };
    }
    let boxed = thread.new_object(ty)?;
    copy(thread, ty, boxed.value(), from, 1)?;
    Ok(Some(boxed))
}

/// Stores what `unbox.any` makes of `object` in the variable of type `ty` at `to`. Null gives the default.
pub fn unbox_into(thread: &Thread, ty: Type, object: Option<Object>, to: ByRef<()>) -> Result<()> {
    let Some(object) = object else { return clear(thread, ty, to, 1) };
    if ty.is_reference() && thread.load(object.is_instance_of(ty))? {
        // SAFETY: the variable has a reference type.
        unsafe { ByRef::new(to.address()) }.set(thread, Some(object));
        Ok(())
    } else if let Some(nullable) = ty.as_nullable() {
        let (has_value, value) = nullable_fields(thread, nullable, to)?;
        unbox_into(thread, nullable.value, Some(object), value)?;
        has_value.set(thread, 1);
        Ok(())
    } else if !ty.is_reference() && object.ty().unboxes_as(ty) {
        copy(thread, ty, to, object.value(), 1)
    } else {
        Err(thread.fault(Fault::InvalidCast))
    }
}

/// The flag and the value of the `Nullable<T>` at `variable`.
fn nullable_fields(
    thread: &Thread,
    nullable: Nullable,
    variable: ByRef<()>,
) -> Result<(ByRef<u8>, ByRef<()>)> {
    let address = |field: loader::Result<Field>| {
        Ok(variable.address() + thread.load(field.and_then(Field::offset))? as usize)
    };
    let (flag, value) = (address(nullable.flag_field())?, address(nullable.value_field())?);
    // SAFETY: both fields are in the variable, and the flag is a `bool`.
    Ok(unsafe { (ByRef::new(flag), ByRef::new(value)) })
}

/// A shallow copy.
pub fn clone_object(thread: &Thread, original: Object) -> Result<Object> {
    let vtable = original.vtable();
    // SAFETY: a string's length is where an array's is.
    let length = if vtable.element_size == 0 { 0 } else { unsafe { Array::new(original) }.len() };
    let copy = thread.allocate(vtable, length as u32)?;
    let size = vtable.instance_size(length).unwrap_or(0).saturating_sub(object::FIELDS as usize);
    // SAFETY: the objects have one type and one size.
    unsafe { move_references(thread, copy.value().address(), original.value().address(), size) };
    delegates::adopt_clone(thread, original, copy);
    Ok(copy)
}
