//! Making objects of a type that is known only at run time. The library asks once for each type, and keeps pointers to
//! an allocator and to the constructor.

use super::objects::refusal;
use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::reflection::error::Result;
use crate::icalls::dotnet::arguments::{OnStack, QCall, QCallType, TypeHandle};
use crate::loader::{Storage, Type, dotnet, queries};
use crate::vm::{ByRef, Fault, MethodEntry, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "QCall" {
        "ReflectionInvocation_GetBoxInfo" => for_boxes,
        "ReflectionSerialization_GetCreateUninitializedObjectInfo" => for_blank_objects,
        "RuntimeTypeHandle_GetActivationInfo" => for_activator,
    }
};

/// Fails if the type has no instances of a fixed size. `Activator` takes some of the reasons for a missing constructor.
fn require_instances(thread: &Thread, ty: Type, is_for_activator: bool) -> Result<()> {
    let or_missing = |fault| if is_for_activator { Fault::MissingMethod } else { fault };
    let (fault, key) = if ty.storage == Storage::Void || ty.is_delegate() {
        (Fault::Argument, "NotSupported_Type")
    } else if ty.def().is_none() {
        (or_missing(Fault::Argument), "NotSupported_Type")
    } else if ty == ty.loader.basics().string {
        (or_missing(Fault::Argument), "Argument_NoUninitializedStrings")
    } else if ty.is_abstract() {
        (
            or_missing(Fault::MemberAccess),
            if ty.is_interface() { "Acc_CreateInterface" } else { "Acc_CreateAbst" },
        )
    } else if !ty.is_closed() {
        (Fault::MemberAccess, "Acc_CreateGeneric")
    } else if !is_for_activator && ty.is_by_ref_like()? {
        (Fault::NotSupported, "NotSupported_ByRefLike")
    } else {
        ty.validate()?;
        return Ok(());
    };
    Err(refusal(thread, fault, key))
}

/// Gives a function that makes a zeroed object or box, and its argument.
fn give_allocator(thread: &Thread, ty: Type, function: ByRef<usize>, argument: ByRef<usize>) -> Result<()> {
    let allocate = thread.known(dotnet::RuntimeTypeHandle::InternalAllocNoChecks)?;
    function.set(thread, thread.vm.entries.function_pointer(thread, MethodEntry::of(allocate))?);
    argument.set(thread, thread.vm.type_handle(ty)?);
    Ok(())
}

/// Runs the static constructors that an instance's constructor would.
fn initialize(thread: &Thread, ty: Type) -> Result<()> {
    for class in ty.lineage()? {
        if queries::is_initialized_eagerly(class)? {
            thread.vm.initializers.run(thread, class)?;
        }
    }
    Ok(())
}

fn for_activator(
    thread: &Thread,
    ty: OnStack,
    allocator: ByRef<usize>,
    argument: ByRef<usize>,
    on_object: ByRef<usize>,
    on_value: ByRef<usize>,
    is_public: ByRef<u32>,
) -> Result<()> {
    let ty = thread.type_of(ty.object(thread)?)?;
    require_instances(thread, ty, true)?;
    is_public.set(thread, 1);
    // Without an allocator the result is null.
    if ty.nullable_value().is_some() {
        return Ok(());
    }
    give_allocator(thread, ty, allocator, argument)?;
    let Ok(constructor) = ty.constructor(&[]) else {
        if ty.is_reference() {
            return Err(refusal(thread, Fault::MissingMethod, "Arg_NoDefCTorWithoutTypeName"));
        }
        return Ok(());
    };
    let pointer = |entry| thread.vm.entries.function_pointer(thread, entry);
    on_object.set(thread, pointer(MethodEntry::for_objects(thread.vm, constructor))?);
    if ty.is_value_type() {
        on_value.set(thread, pointer(MethodEntry::of(constructor))?);
    }
    is_public.set(thread, constructor.def.flags.is_public().into());
    Ok(())
}

fn for_blank_objects(
    thread: &Thread,
    QCall(TypeHandle(ty)): QCallType,
    allocator: ByRef<usize>,
    argument: ByRef<usize>,
) -> Result<()> {
    require_instances(thread, ty, false)?;
    let ty = ty.nullable_value().unwrap_or(ty);
    initialize(thread, ty)?;
    give_allocator(thread, ty, allocator, argument)
}

fn for_boxes(
    thread: &Thread,
    QCall(TypeHandle(ty)): QCallType,
    allocator: ByRef<usize>,
    argument: ByRef<usize>,
    value_offset: ByRef<u32>,
    size: ByRef<u32>,
) -> Result<()> {
    require_instances(thread, ty, false)?;
    if let Some(nullable) = ty.as_nullable() {
        value_offset.set(thread, nullable.value_field()?.offset()?);
    }
    let ty = ty.nullable_value().unwrap_or(ty);
    size.set(thread, ty.size()?);
    give_allocator(thread, ty, allocator, argument)
}
