//! Events, semaphores and mutexes, which the library asks for by the names and error numbers of Windows.

use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::io::errors::io_exception;
use crate::icalls::common::last_error;
use crate::icalls::common::pointer::Pointer;
use crate::icalls::common::waiting::waitable::{Handle, Manner, Waitable};
use crate::icalls::common::waiting::waits::{self, FAILED, INVALID_HANDLE, NOT_OWNED, table};
use crate::icalls::dotnet::arguments::{Bool, wide_text};
use crate::loader::dotnet;
use crate::vm::{ByRef, Result, Thread, Thrown};

pub const BINDINGS: &[Class] = bindings! {
    "QCall" {
        "CreateEventExW" => create_event,
        "SetEvent" => |thread: &Thread, handle: Handle| reported(waits::signal(thread, handle)),
        "ResetEvent" => |thread: &Thread, handle: Handle| reported(waits::reset_event(thread, handle)),
        "CreateSemaphoreExW" => |thread: &Thread, _security: usize, count: i32, maximum: i32| {
            opened(waits::create(thread, Waitable::Semaphore { count, maximum }, None))
        },
        "ReleaseSemaphore" => |thread: &Thread, handle: Handle, count: i32, previous: ByRef<i32>| {
            reported(waits::release_semaphore(thread, handle, count, previous))
        },
        "PAL_CreateMutexW" => create_mutex,
        "PAL_OpenMutexW" => open_mutex,
        "ReleaseMutex" => |thread: &Thread, handle: Handle| reported(waits::signal(thread, handle)),
        "CloseHandle" => |thread: &Thread, handle: Handle| {
            table(thread).close(handle);
            Bool(true)
        },

        "WaitHandle_WaitOneCore" => |thread: &Thread, handle: Handle, timeout: i32, Bool(is_plain): Bool| {
            let manner = if is_plain { Manner::Plain } else { Manner::Interruptible };
            checked(thread, waits::wait_for_one(thread, handle, timeout, manner)?)
        },
        "WaitHandle_WaitOnePrioritized" => |thread: &Thread, handle: Handle, timeout: i32| {
            checked(thread, waits::wait_for_one(thread, handle, timeout, Manner::FirstInLine)?)
        },
        "WaitHandle_WaitMultipleIgnoringSyncContext" => wait_for_list,
        "WaitHandle_SignalAndWait" => |thread: &Thread, signalled: Handle, awaited: Handle, timeout: i32| {
            checked(thread, waits::signal_and_wait(thread, signalled, awaited, timeout)?)
        },
    }
};

fn reported(has_succeeded: bool) -> Bool {
    if !has_succeeded {
        last_error::set_system(INVALID_HANDLE);
    }
    Bool(has_succeeded)
}

fn opened((handle, error): (Handle, i32)) -> Handle {
    last_error::set_system(error);
    handle
}

fn create_event(thread: &Thread, _security: usize, _name: usize, flags: u32) -> Handle {
    const MANUAL: u32 = 1;
    const SET: u32 = 2;
    opened(waits::create(
        thread,
        Waitable::Event { is_manual: flags & MANUAL != 0, is_set: flags & SET != 0 },
        None,
    ))
}

/// A name without a prefix is local too. `details` is the library's room for the text of an error.
fn mutex_name(name: Option<Pointer>, details: Option<Pointer>) -> Option<String> {
    if let Some(details) = details {
        details.write(&[0]);
    }
    let name = wide_text(name?);
    Some(name.strip_prefix("Local\\").unwrap_or(&name).to_owned())
}

fn create_mutex(
    thread: &Thread,
    Bool(is_owned): Bool,
    name: Option<Pointer>,
    _is_private: Bool,
    details: Option<Pointer>,
) -> Handle {
    let mutex = Waitable::Mutex { owner: thread.record.id, depth: is_owned.into() };
    opened(waits::create(thread, mutex, mutex_name(name, details)))
}

fn open_mutex(thread: &Thread, name: Option<Pointer>, _is_private: Bool, details: Option<Pointer>) -> Handle {
    let name = mutex_name(name, details).unwrap_or_default();
    opened(waits::open(thread, &Waitable::Mutex { owner: 0, depth: 0 }, &name))
}

fn wait_for_list(
    thread: &Thread,
    list: Pointer,
    count: u32,
    Bool(wants_all): Bool,
    timeout: i32,
) -> Result<i32> {
    checked(thread, waits::wait_for_list(thread, list, count, wants_all, timeout)?)
}

/// The result of a wait, unless the library expects an exception in its place.
fn checked(thread: &Thread, result: i32) -> Result<i32> {
    match result {
        FAILED => Err(io_exception(thread, "The handle is invalid.")),
        NOT_OWNED => {
            let message = thread.new_string("The calling thread does not own the mutex.")?;
            Err(Thrown::of(thread.construct(thread.known(dotnet::ApplicationException::new)?, &[&message])?))
        }
        _ => Ok(result),
    }
}
