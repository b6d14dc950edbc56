//! Creating, signalling and waiting for a waitable, with the results and error numbers of Windows.
//!
//! The table knows a name throughout one runtime, and nowhere else.

use parking_lot::{Mutex, MutexGuard};

use super::waitable::{Acquired, Handle, Manner, NameError, Table, Wait, Waitable};
use crate::icalls::common::pointer::Pointer;
use crate::vm::{ByRef, Deadline, Fault, Result, Thread, Thrown};

// The results of a wait.
pub const ABANDONED: i32 = 0x80;
pub const TIMED_OUT: i32 = 0x102;
const TOO_MANY_POSTS: i32 = 0x12a;
pub const NOT_OWNED: i32 = 0x12b;
pub const FAILED: i32 = i32::MAX;

// The results of creating or opening.
pub const SUCCESS: i32 = 0;
pub const NOT_FOUND: i32 = 2;
pub const INVALID_HANDLE: i32 = 6;
pub const ALREADY_EXISTS: i32 = 183;

pub fn table(thread: &Thread) -> MutexGuard<'static, Table> {
    thread.vm.state::<Mutex<Table>>().lock()
}

/// Makes a waitable, or opens the one that has its name already. Returns a handle or zero, and an error number.
pub fn create(thread: &Thread, waitable: Waitable, name: Option<String>) -> (Handle, i32) {
    let name = name.filter(|name| !name.is_empty());
    let mut table = table(thread);
    match name.as_ref().map(|name| table.open(name, &waitable)) {
        Some(Ok(handle)) => (handle, ALREADY_EXISTS),
        Some(Err(NameError::OtherKind)) => (0, INVALID_HANDLE),
        Some(Err(NameError::Unknown)) | None => (table.create(waitable, name), SUCCESS),
    }
}

/// Opens the waitable with this name, which must be of the same kind as `like`. The result is as for [`create`].
pub fn open(thread: &Thread, like: &Waitable, name: &str) -> (Handle, i32) {
    match table(thread).open(name, like) {
        Ok(handle) => (handle, SUCCESS),
        Err(NameError::Unknown) => (0, NOT_FOUND),
        Err(NameError::OtherKind) => (0, INVALID_HANDLE),
    }
}

pub fn signal(thread: &Thread, handle: Handle) -> bool {
    table(thread).change(thread, handle, |waitable| waitable.signal(thread.record.id)) == Some(true)
}

pub fn reset_event(thread: &Thread, handle: Handle) -> bool {
    let reset = |waitable: &mut Waitable| {
        let Waitable::Event { is_set, .. } = waitable else { return false };
        *is_set = false;
        true
    };
    table(thread).change(thread, handle, reset) == Some(true)
}

pub fn release_semaphore(thread: &Thread, handle: Handle, released: i32, previous: ByRef<i32>) -> bool {
    let release = |waitable: &mut Waitable| match waitable {
        Waitable::Semaphore { count, maximum } if released <= *maximum - *count => {
            previous.set(thread, std::mem::replace(count, *count + released));
            true
        }
        _ => false,
    };
    table(thread).change(thread, handle, release) == Some(true)
}

pub fn wait_for_list(
    thread: &Thread,
    list: Pointer,
    count: u32,
    wants_all: bool,
    timeout: i32,
) -> Result<i32> {
    let words = list.bytes(count as usize * size_of::<Handle>()).as_chunks().0;
    let handles = words.iter().copied().map(Handle::from_ne_bytes).collect();
    let wait = Wait { thread: thread.record.clone(), handles, wants_all, manner: Manner::Interruptible };
    if wants_all && (1..words.len()).any(|index| words[..index].contains(&words[index])) {
        return Err(thread.fault(Fault::DuplicateWaitObject));
    }
    wait_for(thread, table(thread), wait, timeout)
}

pub fn signal_and_wait(thread: &Thread, signalled: Handle, awaited: Handle, timeout: i32) -> Result<i32> {
    let mut table = table(thread);
    if table.change(thread, signalled, |waitable| waitable.signal(thread.record.id)) != Some(true) {
        return Ok(why_not_signalled(&table, signalled));
    }
    wait_for(thread, table, single(thread, awaited, Manner::Interruptible), timeout)
}

pub fn why_not_signalled(table: &Table, handle: Handle) -> i32 {
    match table.get(handle) {
        Some(Waitable::Mutex { .. }) => NOT_OWNED,
        Some(_) => TOO_MANY_POSTS,
        None => FAILED,
    }
}

pub fn wait_for_one(thread: &Thread, handle: Handle, timeout: i32, manner: Manner) -> Result<i32> {
    wait_for(thread, table(thread), single(thread, handle, manner), timeout)
}

fn single(thread: &Thread, handle: Handle, manner: Manner) -> Wait {
    Wait { thread: thread.record.clone(), handles: [handle][..].into(), wants_all: false, manner }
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
    let manner = wait.manner;
    locked.begin_wait(wait);
    drop(locked);

    let _sees_owners_end = has_mutex.then(|| thread.vm.threads.changed.join(thread));
    let deadline = Deadline::after_milliseconds(timeout);
    let is_over = || table(thread).has_completed(thread).then_some(());
    let parked = match manner {
        Manner::Interruptible => thread.park_interruptibly(deadline, is_over),
        Manner::Plain | Manner::FirstInLine => thread.park_until(deadline, is_over),
    };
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
