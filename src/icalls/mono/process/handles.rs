//! `System.Diagnostics.Process`: this process, its children, and any other that `/proc` shows.
//!
//! A process's handle is in the table of wait handles, since the library waits for it as for an event.

use std::sync::Arc;

use rustix::process::{Signal, getpriority_process, setpriority_process};

use super::figures;
use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::io::errors::WindowsError;
use crate::icalls::common::permission::PlatformInvoke;
use crate::icalls::common::process::record::Process;
use crate::icalls::common::process::status;
use crate::icalls::common::time;
use crate::icalls::common::waiting::waitable::{Handle, Waitable};
use crate::icalls::common::waiting::waits::table;
use crate::icalls::mono::io::errors::{ErrorOut, report};
use crate::loader::Primitive;
use crate::vm::{Array, ByRef, Result, Str, Thread, last_error};

pub const BINDINGS: &[Class] = bindings! {
    "Microsoft.Win32.NativeMethods" {
        "GetCurrentProcessId()" => |_: &Thread| std::process::id(),
        "GetCurrentProcess()" => |_: &Thread| CURRENT,
        "CloseProcess(nint)" => |thread: &Thread, handle: Handle| {
            table(thread).close(handle);
            true
        },
        "GetExitCodeProcess(nint, int32&)" => exit_code,
        "GetProcessTimes(nint, int64&, int64&, int64&, int64&)" => times,
        "TerminateProcess(nint, int32)" => terminate,
        "GetPriorityClass(nint)" => priority,
        "SetPriorityClass(nint, int32)" => set_priority,
        // No process here has a message loop to wait for.
        "WaitForInputIdle(nint, int32)" => |_: &Thread| TIMED_OUT,
    }
    "System.IO.MonoIO" {
        "DuplicateHandle(nint, nint, nint, nint&, int32, int32, int32, MonoIOError&)" => duplicate,
    }
    "System.Diagnostics.Process" {
        "GetProcess_internal(int32)" => |thread: &Thread, id: i32| open(thread, id).unwrap_or(0),
        "GetProcesses_internal()" => list,
        "ProcessName_icall(nint)" => name,
        "GetProcessData(int32, int32, int32&)" => |thread: &Thread, id: i32, number: i32, error: ByRef<i32>| {
            let value = figures::figure(id, number);
            error.set(thread, value.is_none().into());
            value.unwrap_or(0)
        },
    }
};

/// What the library duplicates to get a handle of this process. No file and no wait handle has this value.
const CURRENT: Handle = usize::MAX - 1;

/// The exit code of a process that has not ended.
const STILL_ACTIVE: i32 = 259;

const TIMED_OUT: i32 = 0x102;

/// Each `ProcessPriorityClass`, and the niceness that stands for it.
const PRIORITIES: &[(i32, i32)] =
    &[(0x100, -20), (0x80, -15), (0x8000, -10), (0x20, 0), (0x4000, 10), (0x40, 19)];

fn process_of(thread: &Thread, handle: Handle) -> Option<Arc<Process>> {
    match table(thread).get(handle) {
        Some(Waitable::Process(process)) => Some(process.clone()),
        _ => None,
    }
}

fn open(thread: &Thread, id: i32) -> Option<Handle> {
    let process = Process::open(id)?;
    Some(table(thread).create(Waitable::Process(process), None))
}

/// The library takes a copy of a handle whenever it is about to wait for the process.
#[expect(clippy::too_many_arguments, reason = "the library's signature")]
fn duplicate(
    thread: &Thread,
    _from: Handle,
    handle: Handle,
    _to: Handle,
    copy: ByRef<Handle>,
    _access: i32,
    _inherit: i32,
    _options: i32,
    out: ErrorOut,
) -> bool {
    let make = || {
        if handle == CURRENT {
            return open(thread, std::process::id() as i32).ok_or(WindowsError::NotSupported);
        }
        let process = process_of(thread, handle).ok_or(WindowsError::InvalidHandle)?;
        process.watch(thread, handle)?;
        table(thread).duplicate(handle).ok_or(WindowsError::InvalidHandle)
    };
    let made = report(thread, out, make());
    copy.set(thread, made.unwrap_or(0));
    made.is_some()
}

fn exit_code(thread: &Thread, handle: Handle, code: ByRef<i32>) -> bool {
    let Some(process) = process_of(thread, handle) else { return false };
    process.update();
    code.set(thread, process.end().map_or(STILL_ACTIVE, |end| end.code));
    true
}

/// Whether a system call has succeeded. If not, the library makes a `Win32Exception` of the last error.
fn succeeded(result: rustix::io::Result<()>) -> bool {
    if let Err(errno) = result {
        last_error::set(WindowsError::from(std::io::Error::from(errno)) as i32);
    }
    result.is_ok()
}

fn terminate(thread: &Thread, handle: Handle, code: i32) -> Result<bool> {
    /// The code with which `CloseMainWindow` asks politely.
    const CLOSE: i32 = -2;
    PlatformInvoke::check(thread, "Process.Kill")?;
    let signal = if code == CLOSE { Signal::TERM } else { Signal::KILL };
    Ok(process_of(thread, handle).is_some_and(|process| succeeded(process.signal(signal))))
}

/// Zero is a failure.
fn priority(thread: &Thread, handle: Handle) -> i32 {
    let niceness = process_of(thread, handle).and_then(|it| getpriority_process(Some(it.id)).ok());
    let nearest = niceness.and_then(|own| PRIORITIES.iter().min_by_key(|(_, nice)| nice.abs_diff(own)));
    nearest.map_or(0, |&(class, _)| class)
}

fn set_priority(thread: &Thread, handle: Handle, class: i32) -> Result<bool> {
    PlatformInvoke::check(thread, "Process.PriorityClass")?;
    let wanted = process_of(thread, handle).zip(PRIORITIES.iter().find(|priority| priority.0 == class));
    Ok(wanted.is_some_and(|(process, &(_, nice))| succeeded(setpriority_process(Some(process.id), nice))))
}

fn list(thread: &Thread) -> Result<Array<'_>> {
    let ids: Vec<u8> =
        thread.mutator.blocking(status::all_ids).into_iter().flat_map(i32::to_ne_bytes).collect();
    let array = thread.new_vector(thread.vm.loader.basics().primitive(Primitive::I4), ids.len() / 4)?;
    array.with_bytes(|bytes| bytes.copy_from_slice(&ids));
    Ok(array)
}

fn name(thread: &Thread, handle: Handle) -> Result<Option<Str<'_>>> {
    let name = process_of(thread, handle).and_then(|process| status::name(process.id));
    name.map(|name| thread.new_string(&name)).transpose()
}

fn times(
    thread: &Thread,
    handle: Handle,
    start: ByRef<i64>,
    end: ByRef<i64>,
    kernel: ByRef<i64>,
    user: ByRef<i64>,
) -> bool {
    let Some(process) = process_of(thread, handle) else { return false };
    let used = process.update();
    start.set(thread, process.start_time);
    end.set(thread, process.end().map_or(0, |end| end.time));
    kernel.set(thread, time::ticks(used.in_kernel));
    user.set(thread, time::ticks(used.in_program));
    true
}
