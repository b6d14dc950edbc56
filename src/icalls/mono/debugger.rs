//! The debugger's log. With no editor attached, only a failed assertion is kept, and goes to standard error.
//!
//! The default listener of `Debug` and `Trace` gives a debugger all its text, or else drops it. So the runtime says
//! that it is logging for just as long as that listener reports a failure.

use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::io::console;
use crate::icalls::common::io::console::STDERR;
use crate::icalls::common::variables::variable;
use crate::vm::{ByRef, Result, Str, Thread, trace};

pub const BINDINGS: &[Class] = bindings! {
    "System.Diagnostics.Debugger" {
        "IsAttached_internal()" => |thread: &Thread| thread.vm.debugging.is_observed(),
        "IsLogging()" => |thread: &Thread| thread.vm.debugging.is_observed() || is_logging(thread),
        "Log(int32, string, string)" => |thread: &Thread, _: i32, _: Option<Str>, text: Option<Str>| log(thread, text),
        "Log_icall(int32, string&, string&)" =>
            |thread: &Thread, _: i32, _: ByRef<Option<Str>>, text: ByRef<Option<Str>>| log(thread, text.get()),
    }
};

/// Whether this method of the class library is among so many of the innermost calls.
fn is_called_by(thread: &Thread, class: &str, method: &str, depth: usize) -> bool {
    let mut callers = trace::of_thread(thread).take(depth).map(|frame| frame.method.def);
    callers.any(|def| def.name == method && def.owner.name == class && def.owner.assembly.is_library)
}

fn is_logging(thread: &Thread) -> bool {
    /// The listener's way from `Fail` to here is shorter than this, even while it indents a line.
    const DEPTH: usize = 12;
    // With this variable the user has chosen a place for all the text.
    variable(thread, "MONO_TRACE_LISTENER").is_none()
        && is_called_by(thread, "DefaultTraceListener", "Fail", DEPTH)
}

fn log(thread: &Thread, text: Option<Str>) -> Result<()> {
    match text {
        Some(text) if let Some(observer) = thread.vm.debugging.observer() => {
            observer.logged(&text.to_string());
            Ok(())
        }
        Some(text) if is_logging(thread) => console::write(thread, STDERR, text.to_string().as_bytes()),
        _ => Ok(()),
    }
}
