//! `System.Delegate`

use super::methods::method_of;
use super::{Info, Result, raise};
use crate::icalls::{Class, bindings};
use crate::loader::Type;
use crate::vm::{Fault, Object, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "System.Delegate" {
        "AllocDelegateLike_internal(Delegate)" => Thread::new_multicast_delegate,
        "CreateDelegate_internal(Type, object, MethodInfo, bool)" => create,
    }
};

/// The library has compared the signatures.
fn create(
    thread: &Thread,
    Info(ty): Info<Type>,
    target: Option<Object>,
    info: Object,
    throws: bool,
) -> Result<Option<Object>> {
    let declared = method_of(thread, info)?;
    if !declared.is_closed() || !ty.is_closed() {
        let message = "Cannot bind to the target method, because it or the delegate has generic parameters.";
        return if throws { Err(raise(Fault::Argument, message)) } else { Ok(None) };
    }
    let method = match target {
        Some(target) if declared.def.is_virtual() => thread.resolve_virtual(target.ty(), declared)?,
        _ => declared,
    };
    let delegate = thread.new_object(ty)?;
    thread.bind_delegate(delegate, target, method)?;
    Ok(Some(delegate))
}
