//! Sleeping, yielding, and waiting for a thread to end.

use crate::vm::{Deadline, Result, Thread};

// The flags of `ThreadState`.
pub const BACKGROUND: u32 = 4;
pub const UNSTARTED: u32 = 8;
pub const STOPPED: u32 = 16;
pub const WAITING: u32 = 32;

/// Whether the thread with this id, which has been started, ends in time.
pub fn join(thread: &Thread, id: u32, timeout: i32) -> Result<bool> {
    let _place = thread.vm.threads.changed.join(thread);
    let has_ended = || thread.vm.threads.find(id).is_none().then_some(());
    Ok(thread.park_interruptibly(Deadline::after_milliseconds(timeout), has_ended)?.is_some())
}

pub fn sleep(thread: &Thread, timeout: i32) -> Result<()> {
    if timeout == 0 {
        yield_now(thread);
    }
    thread.park_interruptibly(Deadline::after_milliseconds(timeout), || None::<()>).map(drop)
}

pub fn yield_now(thread: &Thread) -> bool {
    thread.mutator.blocking(std::thread::yield_now);
    true
}
