//! Stack traces, and the calls that ask who their caller is. A method that was inlined still counts as a frame.

use super::objects::{Info, Reflect};
use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::reflection::callers::calling_frames;
use crate::icalls::common::reflection::error::{Result, vector};
use crate::loader::{Known, Method, mono};
use crate::vm::{Array, ByRef, Object, Thread, trace};

pub const BINDINGS: &[Class] = bindings! {
    "System.Diagnostics.StackTrace" {
        "get_trace(Exception, int32, bool)" => trace,
    }
    "System.Diagnostics.StackFrame" {
        "get_frame_info(int32, bool, MethodBase&, int32&, int32&, string&, int32&, int32&)" => frame_info,
    }
    "System.Reflection.MethodBase" {
        "GetCurrentMethod()" => current_method,
    }
};

fn trace<'t>(thread: &'t Thread, exception: Object<'t>, skip: u32) -> Result<Array<'t>> {
    let class = thread.known(mono::StackFrame)?;
    // Mono's library prints a generic method as its definition, but a frame with no method by a name that we give.
    let names_exactly =
        thread.is_reporting.get() && mono::StackFrame::internalMethodName.resolve(thread.vm.loader).is_ok();
    let _units = thread.vm.units.hold();
    vector(thread, class, trace::of_exception(thread, exception).into_iter().skip(skip as usize), |frame| {
        let object = thread.new_object(class)?;
        let method = frame.method;
        if names_exactly && !(method.args.is_empty() && method.owner.args().is_empty()) {
            let name = thread.new_string(&format!("{method} {}", method.signature()?))?;
            object.set(thread, mono::StackFrame::internalMethodName, Some(name))?;
        } else {
            object.set(thread, mono::StackFrame::methodBase, method.reflect(thread)?)?;
        }
        object.set(thread, mono::StackFrame::ilOffset, frame.offset)?;
        Ok(Some(object))
    })
}

/// The library counts the internal call as frame zero. No frame has a position in a source file.
fn frame_info(
    thread: &Thread,
    skip: u32,
    _with_file: bool,
    method: ByRef<Option<Object>>,
    offset: ByRef<u32>,
) -> Result<bool> {
    let Some(frame) = calling_frames(thread).nth(skip.saturating_sub(1) as usize) else { return Ok(false) };
    method.set(thread, frame.method.reflect(thread)?);
    offset.set(thread, frame.offset);
    Ok(true)
}

/// The caller's definition, whichever instantiation is running.
fn current_method(thread: &Thread) -> Result<Info<Option<Method>>> {
    let def = calling_frames(thread).next().map(|frame| frame.method.def);
    Ok(Info(def.map(|def| def.on(def.owner.as_type()?)).transpose()?))
}
