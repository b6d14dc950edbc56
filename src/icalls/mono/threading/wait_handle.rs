//! `WaitHandle` and its subclasses.

use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::pointer::Pointer;
use crate::icalls::common::waiting::waitable::{Handle, Waitable};
use crate::icalls::common::waiting::waits::{
    self, SUCCESS, create, release_semaphore, reset_event, signal, signal_and_wait, table, wait_for_list,
};
use crate::vm::glue::Waiting;
use crate::vm::{ByRef, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "System.Threading.WaitHandle" {
        "Wait_internal(nint*, int32, bool, int32)" => Waiting(wait_for_list),
        "SignalAndWait_Internal(nint, nint, int32)" => signal_and_wait,
    }
    "System.Threading.NativeEventCalls" {
        "CreateEvent_icall(bool, bool, char*, int32, int32&)" => create_event,
        "OpenEvent_icall(char*, int32, EventWaitHandleRights, int32&)" => |thread: &Thread, name, length, _: i32, error| {
            open(thread, &Waitable::Event { is_manual: false, is_set: false }, name, length, error)
        },
        "SetEvent_internal(nint)" => signal,
        "ResetEvent_internal(nint)" => reset_event,
        "CloseEvent_internal(nint)" => |thread: &Thread, handle: Handle| table(thread).close(handle),
    }
    "System.Threading.Mutex" {
        "CreateMutex_icall(bool, char*, int32, bool&)" => create_mutex,
        "OpenMutex_icall(char*, int32, MutexRights, MonoIOError&)" => |thread: &Thread, name, length, _: i32, error| {
            open(thread, &Waitable::Mutex { owner: 0, depth: 0 }, name, length, error)
        },
        "ReleaseMutex_internal(nint)" => signal,
    }
    "System.Threading.Semaphore" {
        "CreateSemaphore_icall(int32, int32, char*, int32, int32&)" => create_semaphore,
        "OpenSemaphore_icall(char*, int32, SemaphoreRights, int32&)" => |thread: &Thread, name, length, _: i32, error| {
            open(thread, &Waitable::Semaphore { count: 0, maximum: 0 }, name, length, error)
        },
        "ReleaseSemaphore_internal(nint, int32, int32&)" => release_semaphore,
    }
};

fn open(thread: &Thread, like: &Waitable, name: Pointer, length: u32, error: ByRef<i32>) -> Handle {
    let (handle, number) = waits::open(thread, like, &name.text(length));
    error.set(thread, number);
    handle
}

fn create_event(
    thread: &Thread,
    is_manual: bool,
    is_set: bool,
    name: Option<Pointer>,
    length: u32,
    error: ByRef<i32>,
) -> Handle {
    let (handle, number) =
        create(thread, Waitable::Event { is_manual, is_set }, name.map(|name| name.text(length)));
    error.set(thread, number);
    handle
}

fn create_mutex(
    thread: &Thread,
    is_owned: bool,
    name: Option<Pointer>,
    length: u32,
    is_new: ByRef<u8>,
) -> Handle {
    let mutex = Waitable::Mutex { owner: thread.record.id, depth: is_owned.into() };
    let (handle, number) = create(thread, mutex, name.map(|name| name.text(length)));
    is_new.set(thread, (number == SUCCESS).into());
    handle
}

fn create_semaphore(
    thread: &Thread,
    count: i32,
    maximum: i32,
    name: Option<Pointer>,
    length: u32,
    error: ByRef<i32>,
) -> Handle {
    let (handle, number) =
        create(thread, Waitable::Semaphore { count, maximum }, name.map(|name| name.text(length)));
    error.set(thread, number);
    handle
}
