//! Mutexes with names. A thread takes the runtime's own mutex first, and then the [files](LockFiles) for its runtime.

use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use hashbrown::HashMap;
use parking_lot::Mutex;

use super::lock_files::{IfNew, LockFiles};
use crate::icalls::common::io::errors::io_exception;
use crate::icalls::common::process::ids;
use crate::icalls::common::waiting::waitable::{Handle, Manner, Waitable};
use crate::icalls::common::waiting::waits::{
    self, ABANDONED, ALREADY_EXISTS, NOT_FOUND, SUCCESS, TIMED_OUT, table,
};
use crate::vm::{Deadline, Result, Thread};

pub struct Named {
    handle: Handle,
    files: LockFiles,
    /// Whether the runtime has the files' lock. Only the thread that owns the mutex changes this.
    is_held: AtomicBool,
}

#[derive(Default)]
struct All {
    by_handle: Mutex<HashMap<Handle, Arc<Named>>>,
    /// Held while one is opened or closed. The collector waits neither for its holder nor for the next in line.
    changing: Mutex<()>,
}

fn checked<T>(thread: &Thread, result: io::Result<T>) -> Result<T> {
    result.map_err(|error| io_exception(thread, &format!("Could not use a named mutex: {error}.")))
}

/// A handle or zero, and an error number. Unless the name says `Global`, it is known to one session.
pub fn open(thread: &Thread, name: &str, if_new: IfNew) -> Result<(Handle, i32)> {
    let name = if name.starts_with("Global\\") {
        name.to_owned()
    } else {
        format!("{}\\{}", ids::session(), name.strip_prefix("Local\\").unwrap_or(name))
    };
    let all = thread.vm.state::<All>();
    let mutex = |is_owned: bool| Waitable::Mutex { owner: thread.record.id, depth: is_owned.into() };
    let open = || {
        let _changing = all.changing.lock();
        if let (handle, SUCCESS) = waits::open(thread, &mutex(false), &name) {
            return Ok((handle, ALREADY_EXISTS));
        }
        let Some((files, is_new)) = LockFiles::open(&name, if_new)? else { return Ok((0, NOT_FOUND)) };
        let is_held = is_new && if_new == IfNew::Own;
        let (handle, _) = waits::create(thread, mutex(is_held), Some(name.clone()));
        all.by_handle.lock().insert(handle, Arc::new(Named { handle, files, is_held: is_held.into() }));
        Ok((handle, if is_new { SUCCESS } else { ALREADY_EXISTS }))
    };
    checked(thread, thread.mutator.blocking(open))
}

pub fn find(thread: &Thread, handle: Handle) -> Option<Arc<Named>> {
    thread.vm.state::<All>().by_handle.lock().get(&handle).cloned()
}

impl Named {
    pub fn close(self: Arc<Self>, thread: &Thread) {
        let all = thread.vm.state::<All>();
        thread.mutator.blocking(|| {
            let _changing = all.changing.lock();
            table(thread).close(self.handle);
            if table(thread).get(self.handle).is_none() {
                all.by_handle.lock().remove(&self.handle);
            }
            drop(self);
        });
    }

    pub fn wait(&self, thread: &Thread, timeout: i32) -> Result<i32> {
        let start = Instant::now();
        let own = waits::wait_for_one(thread, self.handle, timeout, Manner::Interruptible)?;
        if !matches!(own, SUCCESS | ABANDONED) || self.is_held.load(SeqCst) {
            return Ok(own);
        }
        let result = self.wait_for_files(thread, start, timeout);
        if matches!(result, Ok(SUCCESS | ABANDONED)) {
            self.is_held.store(true, SeqCst);
        } else {
            waits::signal(thread, self.handle);
        }
        result
    }

    fn wait_for_files(&self, thread: &Thread, start: Instant, timeout: i32) -> Result<i32> {
        /// How often to try. Nothing could end a wait in the system.
        const PAUSE: Duration = Duration::from_millis(2);
        loop {
            if let Some(is_abandoned) = checked(thread, self.files.try_own())? {
                return Ok(if is_abandoned { ABANDONED } else { SUCCESS });
            } else if u128::try_from(timeout).is_ok_and(|timeout| start.elapsed().as_millis() >= timeout) {
                return Ok(TIMED_OUT);
            }
            thread.park_interruptibly(Deadline::after(PAUSE), || None::<()>)?;
        }
    }

    /// Whether the thread has owned it.
    pub fn release(&self, thread: &Thread) -> Result<bool> {
        let is_last = matches!(table(thread).get(self.handle), Some(&Waitable::Mutex { owner, depth: 1 }) if owner == thread.record.id);
        if is_last {
            checked(thread, self.files.release())?;
            self.is_held.store(false, SeqCst);
        }
        Ok(waits::signal(thread, self.handle))
    }
}
