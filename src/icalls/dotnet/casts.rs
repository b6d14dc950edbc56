//! The casts that the library asks for with types that it knows only at run time.

use super::arguments::{Bool, OnStack, TypeHandle};
use crate::icalls::binding::{Class, bindings};
use crate::loader::Type;
use crate::vm::{Fault, Result, Thread, Thrown};

pub const BINDINGS: &[Class] = bindings! {
    "QCall" {
        "IsInstanceOf_NoCacheLookup" => is_instance,
        "TypeHandle_CanCastTo_NoCacheLookup" => can_cast,
        "ThrowInvalidCastException" => |thread: &Thread, TypeHandle(from): TypeHandle, TypeHandle(to): TypeHandle| {
            Err::<(), _>(invalid_cast(thread, from, to))
        },
    }
};

fn invalid_cast(thread: &Thread, from: Type, to: Type) -> Thrown {
    thread.throw(Fault::InvalidCast, &format!("Unable to cast object of type '{from}' to type '{to}'."))
}

fn is_instance(
    thread: &Thread,
    TypeHandle(ty): TypeHandle,
    Bool(throws): Bool,
    object: OnStack,
) -> Result<Bool> {
    let object = object.object(thread)?;
    match thread.load(object.is_instance_of(ty))? {
        false if throws => Err(invalid_cast(thread, object.ty(), ty)),
        answer => Ok(Bool(answer)),
    }
}

fn can_cast(thread: &Thread, TypeHandle(from): TypeHandle, TypeHandle(to): TypeHandle) -> Result<Bool> {
    thread.load(from.is_subtype_of(to)).map(Bool)
}
