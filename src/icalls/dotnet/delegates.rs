//! `System.Delegate`. The library combines and compares delegates itself, by their fields.

use super::arguments::{Bool, OnStack, TypeHandle, method_stub};
use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::records::handle_of;
use crate::jit::Native;
use crate::loader::Method;
use crate::vm::glue::helper;
use crate::vm::{Fault, Result, Thread, delegates};

pub const BINDINGS: &[Class] = bindings! {
    "System.Delegate" {
        "GetInvokeMethod(MethodTable*)" => |thread: &Thread, TypeHandle(ty): TypeHandle| thread.load(delegates::invoke_of(thread, ty)),
        "GetMulticastInvoke(MethodTable*)" => multicast_entry,
    }
    "QCall" {
        "Delegate_GetMulticastInvokeSlow" => multicast_entry,
        "Delegate_FindMethodHandle" => |thread: &'t Thread, delegate: OnStack<'t>, result: OnStack<'t>| {
            method_stub(thread, method_of(thread, delegate)?).map(|stub| result.set(thread, stub))
        },
        "Delegate_InternalEqualMethodHandles" => |thread: &Thread, left: OnStack, right: OnStack| {
            Result::Ok(Bool(method_of(thread, left)? == method_of(thread, right)?))
        },
    }
};

/// What implements a method, if it is a delegate's `BeginInvoke` or `EndInvoke`. .NET refuses them too.
pub fn implementation(method: Method) -> Option<Native> {
    let is_one = matches!(method.def.name, "BeginInvoke" | "EndInvoke") && method.owner.is_delegate();
    let refuse = helper!(|thread: &Thread| Err::<(), _>(thread.fault(Fault::PlatformNotSupported)));
    is_one.then_some(Native::Listed(refuse, 0))
}

fn multicast_entry(thread: &Thread, TypeHandle(ty): TypeHandle) -> Result<usize> {
    delegates::multicast_entry(thread, ty).map(handle_of)
}

fn method_of(thread: &Thread, delegate: OnStack) -> Result<Method> {
    delegates::method_of(thread, delegate.object(thread)?)
        .ok_or_else(|| thread.fault(Fault::InvalidOperation))
}
