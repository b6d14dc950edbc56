//! The casts that the library asks for with types that it knows only at run time.

use super::arguments::{Bool, OnStack, TypeHandle};
use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::reflection::type_names::{self, Form};
use crate::loader::{Known, Type, TypeKind, dotnet};
use crate::vm::{Result, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "QCall" {
        "IsInstanceOf_NoCacheLookup" => is_instance,
        "TypeHandle_CanCastTo_NoCacheLookup" => can_cast,
        "ThrowInvalidCastException" => |thread: &Thread, TypeHandle(from): TypeHandle, TypeHandle(to): TypeHandle| {
            Err::<(), _>(thread.failed_cast(from, to))
        },
    }
};

pub fn message(class: Type, target: Type) -> Option<String> {
    let decides_itself = target.is_interface()
        && class.is_subtype_of(dotnet::IDynamicInterfaceCastable.resolve(class.loader).ok()?).ok()?;
    let reason = if decides_itself { " rgctx does not support IDynamicInterfaceCastable." } else { "" };
    Some(format!("Unable to cast object of type '{}' to type '{}'.{reason}", name(class)?, name(target)?))
}

/// As `ToString` gives it, but without the classes that it is nested in.
fn name(ty: Type) -> Option<String> {
    let whole = type_names::spell(ty, Form::Plain).ok()?;
    let nesting = whole.split('[').next()?.rfind('+').map_or(0, |plus| plus + 1);
    Some(whole[nesting..].to_owned())
}

fn is_instance(
    thread: &Thread,
    TypeHandle(ty): TypeHandle,
    Bool(throws): Bool,
    object: OnStack,
) -> Result<Bool> {
    let object = object.object(thread)?;
    match thread.load(thread.vm.can_cast(object.ty(), ty.nullable_value().unwrap_or(ty)))? {
        false if throws => Err(thread.failed_cast(object.ty(), ty)),
        answer => Ok(Bool(answer)),
    }
}

fn can_cast(thread: &Thread, TypeHandle(from): TypeHandle, TypeHandle(to): TypeHandle) -> Result<Bool> {
    match (from.kind, to.kind) {
        (TypeKind::ByRef(from), TypeKind::ByRef(to)) | (TypeKind::Pointer(from), TypeKind::Pointer(to)) => {
            // A pointer is compatible with another just if arrays of their targets are.
            let as_arrays = || from.vector()?.is_subtype_of(to.vector()?);
            Ok(Bool(from == to || as_arrays().unwrap_or(false)))
        }
        _ => thread.load(thread.vm.can_cast(from, to)).map(Bool),
    }
}
