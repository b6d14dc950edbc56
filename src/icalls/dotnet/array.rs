//! Making arrays whose types are known only at run time. The library does the rest through method tables.

use super::arguments::{Bool, OnStack, QCall, QCallType, TypeHandle};
use super::method_table::element_type;
use crate::abi::object::Bounds;
use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::pointer::Pointer;
use crate::loader::{Storage, TypeKind};
use crate::vm::{Array, Fault, MethodEntry, Result, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "System.Array" {
        "GetCorElementTypeOfElementType()" => |_: &Thread, this: Array| element_type(this.element_type(), true),
    }
    "QCall" {
        "Array_CreateInstance" => create,
        "Array_GetElementConstructorEntrypoint" => element_constructor,
        "GCInterface_AllocateNewArray" => allocate,
    }
};

fn create<'t>(
    thread: &'t Thread,
    QCall(TypeHandle(ty)): QCallType,
    rank: u32,
    lengths: Pointer,
    lowers: Option<Pointer>,
    Bool(is_array_type): Bool,
    result: OnStack<'t>,
) -> Result<()> {
    let element = ty.array_element().filter(|_| is_array_type).unwrap_or(ty);
    let refusal = match element.storage {
        _ if !element.is_closed() => Some("Cannot create arrays of open type."),
        Storage::Void => Some("Arrays of System.Void are not supported."),
        Storage::ByRef => Some("Type is not supported."),
        _ if thread.load(element.is_by_ref_like())? => Some("Cannot create arrays of ByRef-like values."),
        _ => None,
    };
    if let Some(message) = refusal {
        return Err(thread.throw(Fault::NotSupported, message));
    }
    let at = |list: Pointer, dimension: u32| list.plus(dimension as usize * size_of::<i32>()).get::<i32>();
    let bounds = |dimension| Bounds {
        length: at(lengths, dimension),
        lower: lowers.map_or(0, |it| at(it, dimension)),
    };
    let bounds: Vec<_> = (0..rank).map(bounds).collect();
    let kind = match bounds[..] {
        [Bounds { lower: 0, .. }] => TypeKind::Vector(element),
        _ => TypeKind::Array(element, rank),
    };
    result.set(thread, *thread.new_array(thread.load(thread.vm.loader.intern(kind))?, &bounds)?);
    Ok(())
}

fn element_constructor(thread: &Thread, QCall(TypeHandle(array)): QCallType) -> Result<usize> {
    let constructor = thread.load(array.array_element().unwrap_or(array).constructor(&[]))?;
    thread.load(thread.vm.entries.function_pointer(thread, MethodEntry::of(constructor)))
}

fn allocate<'t>(
    thread: &'t Thread,
    TypeHandle(ty): TypeHandle,
    length: i32,
    flags: i32,
    result: OnStack<'t>,
) -> Result<()> {
    const PINNED: i32 = 64;
    let array = thread.new_array(ty, &[Bounds { length, lower: 0 }])?;
    if flags & PINNED != 0 {
        thread.vm.heap.fix(array.0);
    }
    result.set(thread, *array);
    Ok(())
}
