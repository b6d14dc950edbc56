//! Stack traces, and the calls that ask who their caller is. A method that was inlined still counts as a frame.

use super::objects::{Info, Reflect};
use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::reflection::callers::calling_frames;
use crate::icalls::common::reflection::error::{Result, vector};
use crate::loader::{Known, Method, mono};
use crate::vm::{Array, ByRef, Object, Str, Thread, trace};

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

fn trace<'t>(thread: &'t Thread, exception: Object<'t>, skip: u32, with_file: bool) -> Result<Array<'t>> {
    let class = thread.known(mono::StackFrame)?;
    // Mono's library prints a generic method as its definition, but a frame with no method by a name that we give.
    let names_exactly =
        thread.is_reporting.get() && mono::StackFrame::internalMethodName.resolve(thread.vm.loader).is_ok();
    let _units = thread.vm.units.hold();
    vector(thread, class, trace::of_exception(thread, exception).into_iter().skip(skip as usize), |frame| {
        let object = thread.new_object(class)?;
        let (method, source) = (frame.method, if with_file { frame.source() } else { None });
        if names_exactly && !(method.args.is_empty() && method.owner.args().is_empty()) {
            let place = source.as_ref().map(|span| format!(" in {}:{} ", span.document.path, span.line));
            let name = thread.new_string(&format!(
                "{method} {}{}",
                method.signature()?,
                place.unwrap_or_default()
            ))?;
            object.set(thread, mono::StackFrame::internalMethodName, Some(name))?;
        } else {
            object.set(thread, mono::StackFrame::methodBase, method.reflect(thread)?)?;
        }
        object.set(thread, mono::StackFrame::ilOffset, frame.offset)?;
        if let Some(span) = source {
            object.set(thread, mono::StackFrame::fileName, Some(thread.new_string(&span.document.path)?))?;
            object.set(thread, mono::StackFrame::lineNumber, span.line)?;
            object.set(thread, mono::StackFrame::columnNumber, span.column)?;
        }
        Ok(Some(object))
    })
}

/// The library counts the internal call as frame zero.
#[allow(clippy::too_many_arguments, reason = "the signature is the library's")]
fn frame_info<'t>(
    thread: &'t Thread,
    skip: u32,
    with_file: bool,
    method: ByRef<'t, Option<Object<'t>>>,
    offset: ByRef<u32>,
    _native_offset: ByRef<u32>,
    file: ByRef<'t, Option<Str<'t>>>,
    line: ByRef<u32>,
    column: ByRef<u32>,
) -> Result<bool> {
    let Some(frame) = calling_frames(thread).nth(skip.saturating_sub(1) as usize) else { return Ok(false) };
    method.set(thread, frame.method.reflect(thread)?);
    offset.set(thread, frame.offset);
    if with_file && let Some(span) = frame.source() {
        file.set(thread, Some(thread.new_string(&span.document.path)?));
        line.set(thread, span.line);
        column.set(thread, span.column);
    }
    Ok(true)
}

/// The caller's definition, whichever instantiation is running.
fn current_method(thread: &Thread) -> Result<Info<Option<Method>>> {
    let def = calling_frames(thread).next().map(|frame| frame.method.def);
    Ok(Info(def.map(|def| def.on(def.owner.as_type()?)).transpose()?))
}
