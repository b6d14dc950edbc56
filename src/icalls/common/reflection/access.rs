//! Reading and writing a variable or a field, with its value as an object.

use super::constants::unbox_bits;
use super::error::{Error, Result, raise};
use crate::abi::Cell;
use crate::loader::{Field, Primitive, Storage, Type, TypeKind, known};
use crate::vm::glue::IntoCell;
use crate::vm::{Array, ByRef, Fault, Object, Thread, values};

/// Where a field is: in its class's statics, or in `target`.
pub fn place(thread: &Thread, field: Field, target: Option<Object>) -> Result<ByRef<()>> {
    if !field.owner.is_closed() {
        let message =
            "Late bound operations cannot be performed on fields of types that have generic parameters.";
        return Err(raise(Fault::InvalidOperation, message));
    } else if field.def.is_static() {
        return Ok(thread.vm.statics.field(thread, field)?);
    }
    match target {
        Some(target) if target.ty().is_subtype_of(field.owner)? => {
            let start = if field.owner.is_reference() { target.start() } else { target.value() };
            // SAFETY: the object has this field.
            Ok(unsafe { ByRef::new(start.address() + field.offset()? as usize) })
        }
        _ => Err(raise(Fault::Argument, format!("'{field}' is not a field of the target object."))),
    }
}

/// The value of type `ty` at `from`, as an object.
pub fn load(thread: &Thread, ty: Type, from: ByRef<()>) -> Result<Option<Object>> {
    if !matches!(ty.kind, TypeKind::Pointer(_)) {
        return Ok(values::boxed(thread, ty, from)?);
    }
    // SAFETY: the variable is a pointer.
    let pointer = unsafe { ByRef::<usize>::new(from.address()) }.get();
    let wrap = thread.known(known::Pointer::Box)?;
    Ok(thread.call(wrap, &[&pointer, &thread.type_object(ty)?])?)
}

/// Whether [`store`] takes `value` for a variable of type `ty`. A program's own binder may have made anything.
pub fn suits(value: Object, ty: Type) -> Result<bool> {
    Ok(match (ty.kind, ty.storage, value.ty().storage) {
        (TypeKind::Pointer(_), _, from) => {
            matches!(from, Storage::Primitive(Primitive::I | Primitive::U)) || known::Pointer.is(value.ty())
        }
        (_, Storage::Primitive(_), Storage::Primitive(_)) => widened(value, ty).is_some(),
        _ => value.is_instance_of(ty)?,
    })
}

/// The bits of a boxed number as one of the primitive type `ty`, if that has room for all numbers of its type.
pub fn widened(number: Object, ty: Type) -> Option<Cell> {
    let mut cell: Cell = 0;
    // SAFETY: every primitive fits a cell.
    let variable = unsafe { ByRef::new((&raw mut cell).expose_provenance()) };
    if values::widen_into(ty, number, variable) { Some(cell) } else { None }
}

pub fn unsuited(value: Object, ty: Type) -> Error {
    raise(Fault::Argument, format!("Object of type '{}' cannot be converted to type '{ty}'.", value.ty()))
}

/// Stores an object in the variable of type `ty` at `to`. Null gives the default.
pub fn store(thread: &Thread, ty: Type, value: Option<Object>, to: ByRef<()>) -> Result<()> {
    match (ty.kind, value) {
        (_, Some(value)) if !suits(value, ty)? => Err(unsuited(value, ty)),
        (TypeKind::Pointer(_), Some(value)) => {
            let pointer = bits(thread, value)? as usize;
            // SAFETY: the variable is a pointer.
            unsafe { ByRef::new(to.address()) }.set(thread, pointer);
            Ok(())
        }
        (_, Some(value)) if values::widen_into(ty, value, to) => Ok(()),
        _ => Ok(values::unbox_into(thread, ty, value, to)?),
    }
}

/// The value of a boxed primitive or enum, or of a `System.Reflection.Pointer`.
pub fn bits(thread: &Thread, value: Object) -> Result<Cell> {
    unbox_bits(value)
        .map_or_else(|| Ok(value.get::<usize>(thread, known::Pointer::_ptr)?.cell()), |(_, bits)| Ok(bits))
}

/// A variable on the heap: the one element of an array.
pub fn variable(thread: &Thread, ty: Type, value: Option<Object>) -> Result<(Array, ByRef<()>)> {
    let array = thread.new_vector(ty, 1)?;
    let place = array.range(0, 1).ok_or_else(|| thread.out_of_memory())?;
    store(thread, ty, value, place)?;
    Ok((array, place))
}
