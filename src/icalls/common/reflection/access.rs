//! Reading and writing a variable or a field, with its value as an object.

use super::constants::unbox_bits;
use super::error::{Error, Result, raise};
use crate::abi::Cell;
use crate::loader::{Field, Primitive, Storage, Type, TypeKind, known};
use crate::vm::glue::IntoCell;
use crate::vm::{Array, Fault, Object, Thread, Variable};

/// Where a field is: in its class's statics, or in `target`.
pub fn place<'t>(thread: &'t Thread, field: Field, target: Option<Object<'t>>) -> Result<Variable<'t>> {
    if !field.owner.is_closed() {
        let message =
            "Late bound operations cannot be performed on fields of types that have generic parameters.";
        return Err(raise(Fault::InvalidOperation, message));
    } else if field.def.is_static() {
        return Ok(thread.vm.statics.field(thread, field)?);
    }
    let found = target.map(|target| target.variable(field)).transpose()?.flatten();
    found.ok_or_else(|| raise(Fault::Argument, format!("'{field}' is not a field of the target object.")))
}

/// Where a field is in a struct, or in the object that a variable refers to.
pub fn place_within<'t>(thread: &'t Thread, field: Field, variable: Variable<'t>) -> Result<Variable<'t>> {
    match variable.field(field)? {
        Some(found) => Ok(found),
        None if variable.ty().is_reference() => place(thread, field, variable.boxed(thread)?),
        None => place(thread, field, None),
    }
}

/// The value of a variable, as an object.
pub fn load<'t>(thread: &'t Thread, from: Variable<'t>) -> Result<Option<Object<'t>>> {
    match (from.ty().kind, from.bits()) {
        (TypeKind::Pointer(_), Some(pointer)) => {
            let wrap = thread.known(known::Pointer::Box)?;
            Ok(thread.call(wrap, &[&pointer, &thread.type_object(from.ty())?])?)
        }
        _ => Ok(from.boxed(thread)?),
    }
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
    if !matches!(ty.storage, Storage::Primitive(_)) {
        return None;
    }
    // SAFETY: every primitive fits a cell.
    let variable = unsafe { Variable::at(ty, (&raw mut cell).expose_provenance()) };
    if variable.widen(number) { Some(cell) } else { None }
}

pub fn unsuited(value: Object, ty: Type) -> Error {
    raise(Fault::Argument, format!("Object of type '{}' cannot be converted to type '{ty}'.", value.ty()))
}

/// Stores an object in a variable. Null gives the default.
pub fn store(thread: &Thread, value: Option<Object>, to: Variable) -> Result<()> {
    match (to.ty().kind, value) {
        (_, Some(value)) if !suits(value, to.ty())? => Err(unsuited(value, to.ty())),
        (TypeKind::Pointer(_), Some(value)) => {
            to.set_bits(bits(thread, value)?);
            Ok(())
        }
        (_, Some(value)) if to.widen(value) => Ok(()),
        _ => Ok(to.unbox(thread, value)?),
    }
}

/// The value of a boxed primitive or enum, or of a `System.Reflection.Pointer`.
pub fn bits(thread: &Thread, value: Object) -> Result<Cell> {
    unbox_bits(value)
        .map_or_else(|| Ok(value.get::<usize>(thread, known::Pointer::_ptr)?.cell()), |(_, bits)| Ok(bits))
}

/// A variable on the heap: the one element of an array.
pub fn variable<'t>(
    thread: &'t Thread,
    ty: Type,
    value: Option<Object<'t>>,
) -> Result<(Array<'t>, Variable<'t>)> {
    let array = thread.new_vector(ty, 1)?;
    let place = array.variable(0).ok_or_else(|| thread.out_of_memory())?;
    store(thread, value, place)?;
    Ok((array, place))
}
