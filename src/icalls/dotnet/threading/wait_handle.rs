//! Events, semaphores and mutexes, which the library asks for by the names and error numbers of Windows.

use super::lock_files::IfNew;
use super::named_mutexes;
use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::io::errors::io_exception;
use crate::icalls::common::pointer::Pointer;
use crate::icalls::common::waiting::waitable::{Handle, Manner, Waitable};
use crate::icalls::common::waiting::waits::{self, FAILED, INVALID_HANDLE, NOT_OWNED, table};
use crate::icalls::dotnet::arguments::{Bool, wide_text};
use crate::loader::dotnet;
use crate::vm::glue::Waiting;
use crate::vm::{ByRef, Fault, Result, Thread, Thrown, last_error};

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
        "ReleaseMutex" => |thread: &Thread, handle: Handle| signal(thread, handle).map(reported),
        "CloseHandle" => close,

        "WaitHandle_WaitOneCore" => Waiting(|thread: &Thread, handle: Handle, timeout: i32, Bool(is_plain): Bool| {
            wait(thread, handle, timeout, if is_plain { Manner::Plain } else { Manner::Interruptible })
        }),
        "WaitHandle_WaitOnePrioritized" => Waiting(|thread: &Thread, handle: Handle, timeout: i32| {
            wait(thread, handle, timeout, Manner::FirstInLine)
        }),
        "WaitHandle_WaitMultipleIgnoringSyncContext" => Waiting(wait_for_list),
        "WaitHandle_SignalAndWait" => Waiting(signal_and_wait),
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

fn create_mutex(thread: &Thread, Bool(is_owned): Bool, name: Option<Pointer>) -> Result<Handle> {
    Ok(opened(match name.map(wide_text).filter(|name| !name.is_empty()) {
        Some(name) => named_mutexes::open(thread, &name, if is_owned { IfNew::Own } else { IfNew::Create })?,
        None => {
            waits::create(thread, Waitable::Mutex { owner: thread.record.id, depth: is_owned.into() }, None)
        }
    }))
}

/// `details` is the library's room for the text of an error.
fn open_mutex(thread: &Thread, name: Pointer, _is_private: Bool, details: Pointer) -> Result<Handle> {
    details.write(&[0]);
    named_mutexes::open(thread, &wide_text(name), IfNew::Fail).map(opened)
}

fn close(thread: &Thread, handle: Handle) -> Bool {
    match named_mutexes::find(thread, handle) {
        Some(named) => named.close(thread),
        None => table(thread).close(handle),
    }
    Bool(true)
}

fn signal(thread: &Thread, handle: Handle) -> Result<bool> {
    match named_mutexes::find(thread, handle) {
        Some(named) => named.release(thread),
        None => Ok(waits::signal(thread, handle)),
    }
}

fn wait(thread: &Thread, handle: Handle, timeout: i32, manner: Manner) -> Result<i32> {
    let result = match named_mutexes::find(thread, handle) {
        Some(named) => named.wait(thread, timeout),
        None => waits::wait_for_one(thread, handle, timeout, manner),
    };
    checked(thread, result?)
}

fn wait_for_list(
    thread: &Thread,
    list: Pointer,
    count: u32,
    Bool(wants_all): Bool,
    timeout: i32,
) -> Result<i32> {
    let mut handles = (0..count as usize).map(|index| list.plus(index * size_of::<Handle>()).get());
    if count == 1 {
        return wait(thread, list.get(), timeout, Manner::Interruptible);
    } else if handles.any(|handle| named_mutexes::find(thread, handle).is_some()) {
        return Err(thread.throw(Fault::PlatformNotSupported, "A named mutex can only be waited for alone."));
    }
    checked(thread, waits::wait_for_list(thread, list, count, wants_all, timeout)?)
}

fn signal_and_wait(thread: &Thread, signalled: Handle, awaited: Handle, timeout: i32) -> Result<i32> {
    if [signalled, awaited].into_iter().all(|handle| named_mutexes::find(thread, handle).is_none()) {
        checked(thread, waits::signal_and_wait(thread, signalled, awaited, timeout)?)
    } else if signal(thread, signalled)? {
        wait(thread, awaited, timeout, Manner::Interruptible)
    } else {
        let result = waits::why_not_signalled(&table(thread), signalled);
        checked(thread, result)
    }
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
