//! `WaitHandle` and its subclasses. The library expects the results and error numbers of Windows.
//!
//! A name is known throughout one runtime, and nowhere else.

use parking_lot::{Mutex, MutexGuard};

use super::waitable::{Acquired, Handle, NameError, Table, Wait, Waitable};
use crate::icalls::pointer::Pointer;
use crate::icalls::{Class, bindings};
use crate::vm::{ByRef, Deadline, Fault, Result, Thread, Thrown};

pub const BINDINGS: &[Class] = bindings! {
    "System.Threading.WaitHandle" {
        "Wait_internal(nint*, int32, bool, int32)" => wait_for_list,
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

// The results of a wait.
const ABANDONED: i32 = 0x80;
const TIMED_OUT: i32 = 0x102;
const TOO_MANY_POSTS: i32 = 0x12a;
const NOT_OWNED: i32 = 0x12b;
const FAILED: i32 = i32::MAX;

// The results of creating or opening.
const SUCCESS: i32 = 0;
const NOT_FOUND: i32 = 2;
const INVALID_HANDLE: i32 = 6;
const ALREADY_EXISTS: i32 = 183;

pub fn table(thread: &Thread) -> MutexGuard<'static, Table> {
    thread.vm.state::<Mutex<Table>>().lock()
}

/// Makes a waitable, or opens the one that has its name already. Returns a handle or zero, and an error number.
fn create(thread: &Thread, waitable: Waitable, name: Option<Pointer>, length: u32) -> (Handle, i32) {
    let name = name.filter(|_| length > 0).map(|name| name.text(length));
    let mut table = table(thread);
    match name.as_ref().map(|name| table.open(name, &waitable)) {
        Some(Ok(handle)) => (handle, ALREADY_EXISTS),
        Some(Err(NameError::OtherKind)) => (0, INVALID_HANDLE),
        Some(Err(NameError::Unknown)) | None => (table.create(waitable, name), SUCCESS),
    }
}

fn open(thread: &Thread, like: &Waitable, name: Pointer, length: u32, error: ByRef<i32>) -> Handle {
    let (handle, number) = match table(thread).open(&name.text(length), like) {
        Ok(handle) => (handle, SUCCESS),
        Err(NameError::Unknown) => (0, NOT_FOUND),
        Err(NameError::OtherKind) => (0, INVALID_HANDLE),
    };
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
    let (handle, number) = create(thread, Waitable::Event { is_manual, is_set }, name, length);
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
    let (handle, number) = create(thread, mutex, name, length);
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
    let (handle, number) = create(thread, Waitable::Semaphore { count, maximum }, name, length);
    error.set(thread, number);
    handle
}

fn signal(thread: &Thread, handle: Handle) -> bool {
    table(thread).change(thread, handle, |waitable| waitable.signal(thread.record.id)) == Some(true)
}

fn reset_event(thread: &Thread, handle: Handle) -> bool {
    let reset = |waitable: &mut Waitable| {
        let Waitable::Event { is_set, .. } = waitable else { return false };
        *is_set = false;
        true
    };
    table(thread).change(thread, handle, reset) == Some(true)
}

fn release_semaphore(thread: &Thread, handle: Handle, released: i32, previous: ByRef<i32>) -> bool {
    let release = |waitable: &mut Waitable| match waitable {
        Waitable::Semaphore { count, maximum } if released <= *maximum - *count => {
            previous.set(thread, std::mem::replace(count, *count + released));
            true
        }
        _ => false,
    };
    table(thread).change(thread, handle, release) == Some(true)
}

fn wait_for_list(thread: &Thread, list: Pointer, count: u32, wants_all: bool, timeout: i32) -> Result<i32> {
    let words = list.bytes(count as usize * size_of::<Handle>()).as_chunks().0;
    let handles = words.iter().copied().map(Handle::from_ne_bytes).collect();
    let wait = Wait { thread: thread.record.clone(), handles, wants_all };
    if wants_all && (1..words.len()).any(|index| words[..index].contains(&words[index])) {
        return Err(thread.fault(Fault::DuplicateWaitObject));
    }
    wait_for(thread, table(thread), wait, timeout)
}

fn signal_and_wait(thread: &Thread, signalled: Handle, awaited: Handle, timeout: i32) -> Result<i32> {
    let mut table = table(thread);
    if table.change(thread, signalled, |waitable| waitable.signal(thread.record.id)) != Some(true) {
        return Ok(match table.get(signalled) {
            Some(Waitable::Mutex { .. }) => NOT_OWNED,
            Some(_) => TOO_MANY_POSTS,
            None => FAILED,
        });
    }
    let wait = Wait { thread: thread.record.clone(), handles: [awaited][..].into(), wants_all: false };
    wait_for(thread, table, wait, timeout)
}

fn wait_for(thread: &Thread, mut locked: MutexGuard<'_, Table>, wait: Wait, timeout: i32) -> Result<i32> {
    let result = |Acquired { index, is_abandoned }| index as i32 + if is_abandoned { ABANDONED } else { 0 };
    if wait.handles.iter().any(|&handle| locked.get(handle).is_none()) {
        return Ok(FAILED);
    } else if let Some(acquired) = locked.acquire(thread, &wait) {
        return Ok(result(acquired));
    }
    let has_mutex =
        wait.handles.iter().any(|&handle| matches!(locked.get(handle), Some(Waitable::Mutex { .. })));
    locked.begin_wait(wait);
    drop(locked);

    let _sees_owners_end = has_mutex.then(|| thread.vm.threads.changed.join(thread));
    let deadline = Deadline::after_milliseconds(timeout);
    let parked = thread.park_interruptibly(deadline, || table(thread).has_completed(thread).then_some(()));
    let acquired = table(thread).end_wait(thread);
    match (acquired, parked) {
        (Some(acquired), Ok(_)) => Ok(result(acquired)),
        (Some(acquired), Err(Thrown::Exception(_))) => {
            // What has been taken cannot be given back, so the interrupt is kept for the next wait.
            thread.record.interrupt();
            Ok(result(acquired))
        }
        (_, parked) => parked.map(|_| TIMED_OUT),
    }
}
