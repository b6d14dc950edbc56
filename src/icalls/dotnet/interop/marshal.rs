//! What the class `Marshal` does not do in managed code.

use super::{statuses, structures};
use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::interop::imports;
use crate::icalls::common::interop::marshal::{offset_in, prelink, size_in_c};
use crate::icalls::common::pointer::Pointer;
use crate::icalls::dotnet::arguments::{OnStack, QCall, QCallType, TypeHandle};
use crate::loader::Field;
use crate::vm::{Result, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "System.Runtime.InteropServices.Marshal" {
        // These are for the structured exceptions of Windows.
        "GetExceptionCode()" => |_: &Thread| 0i32,
        "GetExceptionPointers()" => |_: &Thread| 0usize,
    }
    "QCall" {
        "MarshalNative_SizeOfHelper" => |thread: &Thread, QCall(TypeHandle(ty)): QCallType| size_in_c(thread, ty),
        "MarshalNative_OffsetOf" => |thread: &Thread, field: &'static Field| offset_in(thread, field.owner, field.def.name),
        "MarshalNative_TryGetStructMarshalStub" => structures::find_converter,
        "MarshalNative_GetDelegateForFunctionPointerInternal" => delegate_for,
        "MarshalNative_GetFunctionPointerForDelegateInternal" => |thread: &Thread, delegate: OnStack| {
            imports::pointer_for(thread, delegate.object(thread)?)
        },
        "MarshalNative_GetExceptionForHR" => |thread: &'t Thread, status: i32, _details: usize, result: OnStack<'t>| {
            statuses::exception_for(thread, status).map(|exception| result.set(thread, exception))
        },
        "MarshalNative_Prelink" => prelink,
    }
};

fn delegate_for<'t>(
    thread: &'t Thread,
    function: Pointer,
    QCall(TypeHandle(ty)): QCallType,
    result: OnStack<'t>,
) -> Result<()> {
    result.set(thread, imports::delegate_for(thread, function, ty)?);
    Ok(())
}
