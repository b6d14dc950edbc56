//! What `Process.GetCurrentProcess()` tells about the process that hosts the runtime. No other can be opened.

use std::fs;
use std::time::Duration;

use super::io::errors::{ErrorOut, WindowsError, report};
use super::{Class, bindings, time};
use crate::vm::{ByRef, Result, Str, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "Microsoft.Win32.NativeMethods" {
        "GetCurrentProcessId()" => |_: &Thread| std::process::id(),
        "GetCurrentProcess()" => |_: &Thread| HANDLE,
        "CloseProcess(nint)" => |_: &Thread, handle: usize| handle == HANDLE,
        "GetExitCodeProcess(nint, int32&)" => exit_code,
        "GetProcessTimes(nint, int64&, int64&, int64&, int64&)" => times,
    }
    "System.IO.MonoIO" {
        "DuplicateHandle(nint, nint, nint, nint&, int32, int32, int32, MonoIOError&)" => duplicate,
    }
    "System.Diagnostics.Process" {
        "ProcessName_icall(nint)" => name,
        "GetProcessData(int32, int32, int32&)" => figure,
    }
};

/// The handle of the process. No file and no wait handle has this value.
const HANDLE: usize = usize::MAX - 1;

/// The exit code of a process that has not ended.
const STILL_ACTIVE: i32 = 259;

/// For each figure that the library asks for: its number, its line in `/proc/self/status`, and the unit there.
const FIGURES: &[(i32, &str, i64)] = &[
    (0, "Threads:", 1),
    (4, "VmRSS:", 1024),
    (5, "VmHWM:", 1024),
    (6, "VmData:", 1024),
    (7, "VmSize:", 1024),
    (8, "VmPeak:", 1024),
    (12, "VmSwap:", 1024),
];

fn exit_code(thread: &Thread, handle: usize, code: ByRef<i32>) -> bool {
    code.set(thread, STILL_ACTIVE);
    handle == HANDLE
}

#[expect(clippy::too_many_arguments, reason = "the library's signature")]
fn duplicate(
    thread: &Thread,
    _from: usize,
    handle: usize,
    _to: usize,
    copy: ByRef<usize>,
    _access: i32,
    _inherit: i32,
    _options: i32,
    out: ErrorOut,
) -> bool {
    copy.set(thread, handle);
    report(thread, out, (handle == HANDLE).then_some(()).ok_or(WindowsError::NotSupported)).is_some()
}

fn name(thread: &Thread) -> Result<Option<Str>> {
    let path = std::env::current_exe().unwrap_or_default();
    path.file_name().map(|name| thread.new_string(&name.to_string_lossy())).transpose()
}

fn figure(thread: &Thread, _id: i32, number: i32, error: ByRef<i32>) -> i64 {
    let value = FIGURES.iter().find(|figure| figure.0 == number).and_then(|&(_, label, unit)| {
        let status = fs::read_to_string("/proc/self/status").ok()?;
        let line = status.lines().find_map(|line| line.strip_prefix(label))?;
        Some(line.split_whitespace().next()?.parse::<i64>().ok()? * unit)
    });
    error.set(thread, value.is_none().into());
    value.unwrap_or(0)
}

fn times(
    thread: &Thread,
    handle: usize,
    start: ByRef<i64>,
    _end: ByRef<i64>,
    kernel: ByRef<i64>,
    user: ByRef<i64>,
) -> bool {
    let Some([in_program, in_kernel, since_boot]) = read_times().filter(|_| handle == HANDLE) else {
        return false;
    };
    let age = time::clock(libc::CLOCK_BOOTTIME).saturating_sub(since_boot);
    start.set(thread, time::file_time(thread) - time::ticks(age));
    kernel.set(thread, time::ticks(in_kernel));
    user.set(thread, time::ticks(in_program));
    true
}

/// The time spent in the program and in the kernel, and that from the boot to the start of the process.
fn read_times() -> Option<[Duration; 3]> {
    // SAFETY: the call only reads a setting.
    let per_second = u32::try_from(unsafe { libc::sysconf(libc::_SC_CLK_TCK) }).ok()?;
    let text = fs::read_to_string("/proc/self/stat").ok()?;
    // The second field is a name in brackets, which may hold anything. proc(5) numbers the fields from one.
    let fields: Vec<_> = text.rsplit_once(')')?.1.split_whitespace().collect();
    let time =
        |number: usize| Duration::from_secs(fields.get(number - 3)?.parse().ok()?).checked_div(per_second);
    Some([time(14)?, time(15)?, time(22)?])
}
