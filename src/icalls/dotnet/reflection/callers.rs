//! Whom a `StackCrawlMark` means.
//!
//! The mark is a variable of a method that is flagged as looking at its callers, and says how many frames further
//! to go. So the search starts at the nearest method with that flag.

use crate::icalls::common::pointer::Pointer;
use crate::loader::Method;
use crate::metadata::flags::MethodFlags;
use crate::vm::{Thread, trace};

/// The method that a mark asks for, or the outermost one if there are too few.
pub fn marked(thread: &Thread, mark: Pointer) -> Option<Method> {
    let methods = trace::of_thread(thread).map(|frame| frame.method);
    let mut methods =
        methods.skip_while(|method| !method.def.flags.contains(MethodFlags::REQUIRES_SECURITY_OBJECT));
    let owner = methods.next()?;
    methods.filter(|&method| !only_passes_on(method)).take(mark.get::<u32>() as usize).last().or(Some(owner))
}

/// Whether it is a part of reflection's way of calling a method.
fn only_passes_on(method: Method) -> bool {
    let (def, class) = (method.def, method.def.owner);
    let is_invoker = class.namespace == "System.Reflection"
        || class.nesting().last().is_some_and(|outermost| {
            matches!(outermost.name, "RuntimeMethodHandle" | "RuntimeType" | "Activator" | "Delegate")
        });
    if def.unit.is_some() {
        def.name.starts_with("InvokeStub_")
    } else {
        class.assembly.is_core && is_invoker
    }
}
