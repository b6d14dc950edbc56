//! `System.Diagnostics.Debugger`, which speaks to an editor if one is attached.

use super::arguments::{Bool, wide_text};
use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::pointer::Pointer;
use crate::vm::Thread;

pub const BINDINGS: &[Class] = bindings! {
    "QCall" {
        "DebugDebugger_Break" => stop,
        "DebugDebugger_CustomNotification" => |_: &Thread| (),
        "DebugDebugger_IsLoggingHelper" => is_attached,
        "DebugDebugger_IsManagedDebuggerAttached" => is_attached,
        "DebugDebugger_Launch" => is_attached,
        "DebugDebugger_Log" => log,
    }
};

fn is_attached(thread: &Thread) -> Bool {
    Bool(thread.vm.debugging.is_observed())
}

fn stop(thread: &Thread) {
    if let Some(observer) = thread.vm.debugging.observer() {
        observer.asked_to_stop(thread);
    }
}

fn log(thread: &Thread, _level: i32, _category: Option<Pointer>, text: Option<Pointer>) {
    if let Some((observer, text)) = thread.vm.debugging.observer().zip(text) {
        observer.logged(&wide_text(text));
    }
}
