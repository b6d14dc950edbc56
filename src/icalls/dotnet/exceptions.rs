//! Exceptions and stack traces. The runtime unwinds by itself, and the library only reads what it has recorded.

use super::arguments::{Bool, OnStack, method_stub};
use crate::icalls::binding::{Class, bindings};
use crate::loader::KnownField;
use crate::loader::dotnet::{self, StackFrameHelper as Helper};
use crate::vm::{Object, Result, Storable, Thread, TraceFrame, trace};

pub const BINDINGS: &[Class] = bindings! {
    "System.Exception" {
        "PrepareForForeignExceptionRaise()" => trace::keep_at_next_throw,
        // Even the one for a full heap gets a trace of its own at each throw.
        "IsImmutableAgileException(Exception)" => |_: &Thread| false,
    }
    "QCall" {
        "ExceptionNative_GetFrozenStackTrace" => frozen_trace,
        "ExceptionNative_GetMethodFromStackTrace" => throwing_method,
        "ExceptionNative_GetMessageFromNativeResources" => usual_message,
        "GetTypeLoadExceptionMessage" => |thread: &'t Thread, _: i32, result: OnStack<'t>| {
            result.set_text(thread, "Could not load type '{0}' from assembly '{1}'.")
        },
        "StackTrace_GetStackFramesInternal" => fill_frames,
    }
};

/// A trace is never changed, so the exception's own will do.
fn frozen_trace<'t>(thread: &'t Thread, exception: OnStack<'t>, result: OnStack<'t>) -> Result<()> {
    result.set(
        thread,
        exception.object(thread)?.get::<Option<Object>>(thread, dotnet::Exception::_stackTrace)?,
    );
    Ok(())
}

fn throwing_method<'t>(thread: &'t Thread, trace: OnStack<'t>, result: OnStack<'t>) -> Result<()> {
    if let Some(frame) = trace::first_in(thread, trace.object(thread)?) {
        result.set(thread, method_stub(thread, frame.method)?);
    }
    Ok(())
}

fn usual_message<'t>(thread: &'t Thread, kind: i32, result: OnStack<'t>) -> Result<()> {
    result.set_text(
        thread,
        match kind {
            1 => "Thread was being aborted.",
            2 => "Thread was interrupted from a waiting state.",
            _ => "Insufficient memory to continue the execution of the program.",
        },
    )
}

/// The parallel arrays of a `StackFrameHelper`.
struct Columns<'t, 'f> {
    thread: &'t Thread,
    helper: Object<'t>,
    frames: &'f [TraceFrame],
}

impl<'t> Columns<'t, '_> {
    fn fill<T: Storable<'t>>(
        &self,
        field: KnownField,
        mut cell: impl FnMut(&TraceFrame) -> Result<T>,
    ) -> Result<()> {
        let thread = self.thread;
        let ty = thread.load(thread.known(field)?.ty())?;
        let element = ty.array_element().unwrap_or(ty);
        self.helper.set(thread, field, Some(thread.vector_of(element, self.frames, &mut cell)?))
    }

    fn blank(&self, field: KnownField) -> Result<()> {
        let ty = self.thread.load(self.thread.known(field)?.ty())?;
        let array = self.thread.new_vector(ty.array_element().unwrap_or(ty), self.frames.len())?;
        self.helper.set(self.thread, field, Some(array))
    }
}

fn fill_frames<'t>(
    thread: &'t Thread,
    helper: OnStack<'t>,
    Bool(wants_lines): Bool,
    exception: OnStack<'t>,
) -> Result<()> {
    let _units = thread.vm.units.hold();
    let frames: Vec<_> = match exception.get() {
        Some(exception) => trace::of_exception(thread, exception),
        None => trace::of_thread(thread).collect(),
    };
    let columns = Columns { thread, helper: helper.object(thread)?, frames: &frames };
    columns.helper.set(thread, Helper::iFrameCount, frames.len() as i32)?;
    columns.fill(Helper::rgMethodHandle, |frame| Ok(Some(frame.method)))?;
    columns.fill(Helper::rgiILOffset, |frame| Ok(frame.offset))?;
    columns
        .fill(Helper::rgiLastFrameFromForeignExceptionStackTrace, |frame| Ok(u8::from(frame.ends_part)))?;
    columns.fill(Helper::dynamicMethods, |frame| {
        Ok(frame.method.def.unit.and_then(|unit| thread.vm.units.keeper(thread, unit)))
    })?;
    let source = |frame: &TraceFrame| if wants_lines { frame.source() } else { None };
    columns.fill(Helper::rgFilename, |frame| {
        source(frame).map(|span| thread.new_string(&span.document.path)).transpose()
    })?;
    columns.fill(Helper::rgiLineNumber, |frame| Ok(source(frame).map_or(0, |span| span.line)))?;
    columns.fill(Helper::rgiColumnNumber, |frame| Ok(source(frame).map_or(0, |span| span.column)))?;
    // For a frame with a token, the library would look for a PDB itself.
    columns.blank(Helper::rgiMethodToken)?;
    columns.blank(Helper::rgiOffset)
}
