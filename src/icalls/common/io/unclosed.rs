//! What a `FileStream` still holds when its program ends, or its runtime is dropped.
//!
//! The buffers are read from the objects, and not written by their finalisers. So no managed code runs: this works
//! in a runtime that has been halted, and no finaliser of the program can hold it up.

use std::io::{self, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::FileExt;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use once_cell::sync::OnceCell;
use rustix::event::PollFlags;

use super::descriptors::{Descriptors, Kind, OpenFile};
use super::transfer::becomes_ready;
use crate::vm::{self, Deadline, Object, Thread, Vm};

/// How long the reader of a full pipe may take to make room.
const PATIENCE: Duration = Duration::from_secs(10);

/// The contents of one stream's buffer.
pub struct Pending {
    pub name: String,
    pub open: Arc<OpenFile>,
    pub position: u64,
    pub bytes: Vec<u8>,
}

/// Gives the unwritten bytes of an object, if it is a stream that has some, which then count as written. It is called
/// while every thread is stopped.
pub type TakeBuffer = fn(&Thread, Object) -> Option<Pending>;

#[derive(Default)]
struct Streams(OnceCell<TakeBuffer>);

/// Has the buffers of a library's streams written in the end.
pub fn watch(vm: &Vm, take_buffer: TakeBuffer) {
    vm.state::<Streams>().0.get_or_init(|| take_buffer);
}

pub fn has_open_files(vm: &Vm) -> bool {
    !vm.state::<Descriptors>().all().is_empty()
}

/// Writes every stream's buffer. The streams stay open. An error is about the first that fails.
pub fn write_buffers(thread: &Thread) -> Result<(), String> {
    if !has_open_files(thread.vm) {
        return Ok(());
    }
    let Some(take_buffer) = thread.vm.state::<Streams>().0.get() else { return Ok(()) };
    let mut all = Vec::new();
    thread.mutator.visit_finalizable(|object| all.extend(take_buffer(thread, Object(object))));
    let mut outcome = Ok(());
    for pending in all {
        let written = thread.mutator.blocking(|| pending.write());
        outcome =
            outcome.and(written.map_err(|error| format!("Could not write to '{}': {error}", pending.name)));
    }
    outcome
}

/// After a stop, which runs no `using` of the program: closes the files that this thread has opened, and that
/// nothing refers to any more. Otherwise they would stay locked until some later collection.
pub fn close_abandoned(thread: &Thread) -> vm::Result<()> {
    /// How long the finalisers may take. One of the program's may never end.
    const PATIENCE: Duration = Duration::from_secs(1);
    let mut suspects = Vec::new();
    for open in thread.vm.state::<Descriptors>().all() {
        if open.opener.compare_exchange(thread.record.id, 0, Relaxed, Relaxed).is_ok() {
            suspects.push(Arc::downgrade(&open));
        }
    }
    for full in [false, true] {
        if suspects.iter().any(|open| open.strong_count() > 0) {
            thread.collect(full);
            thread.vm.finalizer.wait_until(thread, Deadline::after(PATIENCE))?;
        }
    }
    Ok(())
}

/// Deletes the open files that have `FileOptions.DeleteOnClose`, for a process that ends without closing them.
pub fn delete_temporary_files(vm: &Vm) {
    for open in vm.state::<Descriptors>().all() {
        open.delete_if_temporary();
    }
}

impl Pending {
    fn write(&self) -> io::Result<()> {
        let mut file = &*self.open.file;
        if self.open.kind == Kind::Disk {
            return file.write_all_at(&self.bytes, self.position);
        }
        // A pipe that is ready takes this much without blocking.
        for part in self.bytes.chunks(libc::PIPE_BUF) {
            if !becomes_ready(file.as_fd(), PollFlags::OUT, PATIENCE) {
                return Err(io::ErrorKind::TimedOut.into());
            }
            file.write_all(part)?;
        }
        Ok(())
    }
}
