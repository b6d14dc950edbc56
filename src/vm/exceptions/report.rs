//! An exception as text, for those who cannot hold the object.

use std::sync::Arc;

use crate::loader::known;
use crate::vm::{Object, Result, Str, Thread, TraceFrame, trace};

/// What an exception says of itself.
#[derive(Debug)]
pub struct Report {
    pub class: String,
    pub message: String,
    /// A line for each method that it passed through.
    pub trace: String,
    /// All of the above, and its inner exceptions.
    pub text: String,
}

impl Report {
    /// For what ends a runtime with no exception object.
    pub fn fatal(reason: &str) -> Arc<Self> {
        let class = "System.ExecutionEngineException".into();
        Arc::new(Self { class, message: reason.into(), trace: String::new(), text: reason.into() })
    }
}

/// Asks the exception, and falls back on its fields: there may be no stack or heap left for its methods.
pub fn describe(thread: &Thread, exception: Object) -> Report {
    let class = exception.ty().short_name();
    let units = thread.vm.units.hold();
    let lines: Vec<_> = trace::of_exception(thread, exception).iter().map(line_for).collect();
    drop(units);
    let trace = lines.join("\n");
    let message = message_of(thread, exception)
        .unwrap_or_else(|_| exception.field(thread.vm.loader.library.exception.message).ok()?.get());
    let message = message.map(|text| text.to_string()).unwrap_or_default();
    let was_reporting = thread.is_reporting.replace(true);
    let text = thread.display(exception).unwrap_or_else(|_| format!("{class}: {message}\n{trace}"));
    thread.is_reporting.set(was_reporting);
    Report { class, message, trace, text }
}

fn line_for(frame: &TraceFrame) -> String {
    match frame.source() {
        Some(span) => format!("  at {} in {}:line {}", frame.method, span.document.path, span.line),
        None => format!("  at {}", frame.method),
    }
}

fn message_of<'t>(thread: &'t Thread, exception: Object<'t>) -> Result<Option<Str<'t>>> {
    if thread.exception_class(exception).is_none() {
        return Ok(None);
    }
    thread.call_virtual(thread.known(known::Exception::get_Message)?, exception, &[])
}
