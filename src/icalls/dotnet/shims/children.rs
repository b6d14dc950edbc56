//! Child processes. The library expects `SIGCHLD`, and would wait for any child of the process. Here a thread watches
//! each of the runtime's own, and tells the library when it has ended.

use std::ffi::c_int;
use std::sync::Arc;

use once_cell::sync::OnceCell;
use parking_lot::Mutex;
use rustix::process::{Pid, Signal};

use super::descriptors::adopt_in_place;
use super::errors::reported;
use super::native::{self, Buffer};
use super::paths::{for_c, own};
use super::relaunch;
use super::signals::Signals;
use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::io::current_directory;
use crate::icalls::common::permission::PlatformInvoke;
use crate::icalls::common::pointer::Pointer;
use crate::icalls::common::process::record::Process;
use crate::vm::{ByRef, Result, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "libSystem.Native" {
        "SystemNative_RegisterForSigChld" => |thread: &Thread, handler: Pointer| {
            // SAFETY: the library passes a function of this type, which lasts as long as the runtime.
            let handler = unsafe { std::mem::transmute::<usize, Handler>(handler.address()) };
            thread.vm.state::<Children>().handler.get_or_init(|| handler);
        },
        // The terminal is always set at once.
        "SystemNative_SetDelayedSigChildConsoleConfigurationHandler" => |_: &Thread| (),
        "SystemNative_ForkAndExecProcess" => start,
        "SystemNative_WaitIdAnyExitedNoHangNoWait" => any_ended,
        "SystemNative_WaitPidExitedNoHang" => take_exit_code,

        "SystemNative_Kill" => |thread: &Thread, id, signal| {
            // Zero only asks whether the process exists.
            if signal != 0 {
                PlatformInvoke::check(thread, "Process.Kill")?;
            }
            native::Kill(thread, id, signal)
        },
        "SystemNative_SetPriority" => |thread: &Thread, which, id, priority| {
            PlatformInvoke::check(thread, "Process.PriorityClass")?;
            native::SetPriority(thread, which, id, priority)
        },
        "SystemNative_SchedSetAffinity" => |thread: &Thread, id, mask| {
            PlatformInvoke::check(thread, "Process.ProcessorAffinity")?;
            native::SchedSetAffinity(thread, id, mask)
        },
        "SystemNative_SetEUid" => |thread: &Thread, user| {
            PlatformInvoke::check(thread, "NamedPipeServerStream.RunAsClient")?;
            native::SetEUid(thread, user)
        },
    }
};

/// Takes whether to wait for every child of the process, and whether to set the terminal.
type Handler = extern "C" fn(c_int, c_int) -> c_int;

#[derive(Default)]
struct Children {
    handler: OnceCell<Handler>,
    /// Each stays until the library has its exit code.
    all: Mutex<Vec<Arc<Process>>>,
}

#[expect(clippy::too_many_arguments, reason = "the signature is the shim's")]
fn start(
    thread: &Thread,
    file: Pointer,
    arguments: Pointer,
    variables: Pointer,
    directory: Buffer,
    pipes_input: i32,
    pipes_output: i32,
    pipes_error: i32,
    sets_user: i32,
    user: i32,
    group: i32,
    groups: Buffer,
    group_count: i32,
    id: Pointer,
    input: Pointer,
    output: Pointer,
    error: Pointer,
) -> Result<i32> {
    PlatformInvoke::check(thread, "Process.Start")?;
    let directory = match directory {
        Some(directory) => Some(own(thread, directory)),
        None => Some(current_directory::resolve(thread.vm, ".")).filter(|path| path.is_absolute()).map(for_c),
    };
    let file = own(thread, file);
    let words = relaunch::command_line(thread, &file, arguments).unwrap_or_default();
    let mut addresses: Vec<_> =
        words.iter().map(|word| word.as_ptr().expose_provenance()).chain([0]).collect();
    // SAFETY: they are those of C strings, and then null.
    let arguments = if words.is_empty() { arguments } else { unsafe { Pointer::to_words(&mut addresses) } };
    #[rustfmt::skip]
    let result = native::ForkAndExecProcess(
        thread, &file, arguments, variables, directory.as_deref(), pipes_input, pipes_output, pipes_error,
        sets_user, user, group, groups, group_count, id, input, output, error,
    )?;
    let Some(id) = Pid::from_raw(id.get::<i32>().max(0)).filter(|_| result == 0) else { return Ok(result) };
    for end in [input, output, error] {
        adopt_in_place(thread, end);
    }
    let (child, children) = (Process::of_child(id), thread.vm.state::<Children>());
    children.all.lock().push(child.clone());
    let watched = child.clone();
    if thread.vm.spawn(thread.vm.threads.new_record(), None, move |thread| watch(thread, &watched)) {
        return Ok(0);
    }
    // Nobody would see it end. It cannot have been waited for, so the signal reaches it.
    let _ = child.signal(Signal::KILL);
    children.all.lock().retain(|other| !Arc::ptr_eq(other, &child));
    Ok(reported(Err(rustix::io::Errno::AGAIN.into())))
}

fn watch(thread: &Thread, child: &Process) -> Result<()> {
    child.wait_for_end(thread, || true)?;
    let (handler, signals) = (thread.vm.state::<Children>().handler.get(), thread.vm.state::<Signals>());
    thread.mutator.blocking(|| {
        signals.invalidate_terminal();
        if let Some(handler) = handler {
            handler(0, 1);
        }
    });
    Ok(())
}

/// The id of a child that has ended, or zero.
fn any_ended(thread: &Thread) -> i32 {
    let all = thread.vm.state::<Children>().all.lock();
    all.iter().find(|child| child.end().is_some()).map_or(0, |child| child.id.as_raw_pid())
}

/// The id if that child has ended, and otherwise zero.
fn take_exit_code(thread: &Thread, id: i32, code: ByRef<i32>) -> i32 {
    let mut all = thread.vm.state::<Children>().all.lock();
    let is_it = |child: &mut Arc<Process>| child.id.as_raw_pid() == id && child.end().is_some();
    let Some(end) = all.extract_if(.., is_it).next().and_then(|child| child.end()) else { return 0 };
    code.set(thread, end.code);
    id
}
