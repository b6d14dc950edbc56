//! What a method's handle tells.

use super::callers;
use super::generics::typical;
use super::objects::{c_name, method_of};
use super::types::slot_of;
use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::interop::callbacks;
use crate::icalls::common::pointer::Pointer;
use crate::icalls::common::reflection::error::{Result, raise};
use crate::icalls::common::reflection::types::is_constructor;
use crate::icalls::dotnet::arguments::{Bool, TypeHandle};
use crate::loader::Method;
use crate::metadata::{TableId, Token};
use crate::vm::{Fault, MethodEntry, Object, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "System.RuntimeMethodHandle" {
        "GetAttributes(RuntimeMethodHandleInternal)" => |_: &Thread, method: Method| u32::from(method.def.flags.bits()),
        "GetImplAttributes(IRuntimeMethodInfo)" => implementation_flags,
        "GetLoaderAllocatorInternal(RuntimeMethodHandleInternal)" => |_: &'t Thread| None::<Object<'t>>,
        "GetMethodDef(RuntimeMethodHandleInternal)" =>
            |_: &Thread, method: Method| Token::new(TableId::MethodDef, method.def.token.rid()).0,
        "GetMethodTable(RuntimeMethodHandleInternal)" => |_: &Thread, method: Method| TypeHandle(method.owner),
        "GetSlot(RuntimeMethodHandleInternal)" => |_: &Thread, method: Method| slot_of(method),
        "GetUtf8NameInternal(RuntimeMethodHandleInternal)" => name,
        "IsConstructor(RuntimeMethodHandleInternal)" => |_: &Thread, method: Method| is_constructor(method.def),
        "IsDynamicMethod(RuntimeMethodHandleInternal)" =>
            |_: &Thread, method: Method| method.def.unit.is_some() && method.def.token.is_null(),
    }
    "QCall" {
        "MethodBase_GetCurrentMethod" =>
            |thread: &Thread, mark: Pointer| callers::marked(thread, mark).map(typical).transpose(),
        "RuntimeMethodHandle_GetFunctionPointer" => function_pointer,
        "RuntimeMethodHandle_GetIsCollectible" => |_: &Thread, method: Method| Bool(method.def.unit.is_some()),
        // The runtime does not check access, and a compiler has when it applied the attribute.
        "RuntimeMethodHandle_IsCAVisibleFromDecoratedType" => |_: &Thread| Bool(true),
    }
};

/// As the assembly has them, whatever has replaced the body.
fn implementation_flags(thread: &Thread, info: Object) -> Result<u32> {
    let def = method_of(thread, info)?.def;
    if def.token.is_null() {
        return Ok(def.impl_flags.bits().into());
    }
    Ok(def.owner.assembly.image.method_def(def.token.rid())?.impl_flags.bits().into())
}

fn name(_: &Thread, method: Method) -> usize {
    let def = method.def;
    // No NUL follows the name of a method that is in no assembly.
    c_name(if def.token.is_null() { def.arena().str(&format!("{}\0", def.name)) } else { def.name })
}

fn function_pointer(thread: &Thread, method: Method) -> Result<usize> {
    if !method.is_closed() {
        return Err(raise(
            Fault::InvalidOperation,
            format!("'{method}' has generic parameters, and so no code."),
        ));
    } else if method.def.is_for_unmanaged_callers()? {
        return Ok(callbacks::function_of_method(thread.vm, method)?);
    }
    Ok(thread.vm.entries.function_pointer(thread, MethodEntry::of(method))?)
}
