//! What a `FileStream` still holds when its program ends, or its runtime is dropped.
//!
//! Mono has it written by running every finaliser. Here the buffers are read from the objects, so no managed code
//! runs: this works in a runtime that has been halted, and no finaliser of the program can hold it up.

use std::io::{self, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::FileExt;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use rustix::event::PollFlags;

use super::descriptors::{Descriptors, Kind, OpenFile};
use super::transfer::becomes_ready;
use crate::loader::{Known, Type, known, mono};
use crate::vm::{self, Array, Deadline, Object, Str, Thread, Vm};

/// How long the reader of a full pipe may take to make room.
const PATIENCE: Duration = Duration::from_secs(10);

/// The contents of one stream's buffer.
struct Pending {
    name: String,
    open: Arc<OpenFile>,
    position: u64,
    bytes: Vec<u8>,
}

pub fn has_open_files(vm: &Vm) -> bool {
    !vm.state::<Descriptors>().all().is_empty()
}

/// Writes every stream's buffer. The streams stay open. An error is about the first that fails.
pub fn write_buffers(thread: &Thread) -> Result<(), String> {
    if !has_open_files(thread.vm) {
        return Ok(());
    }
    let Ok(class) = mono::FileStream.resolve(thread.vm.loader) else { return Ok(()) };
    let mut all = Vec::new();
    thread.mutator.visit_finalizable(|object| all.extend(take_buffer(thread, class, Object(object))));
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

/// The unwritten bytes of an object, if it is a stream that has some. It then counts them as written.
fn take_buffer(thread: &Thread, class: Type, stream: Object) -> Option<Pending> {
    if !stream.ty().lineage().ok()?.any(|ancestor| ancestor == class) {
        return None;
    }
    let is_dirty =
        stream.field::<u8>(mono::FileStream::buf_dirty).ok().filter(|is_dirty| is_dirty.get() != 0)?;
    // A stream whose last write failed stays dirty when it is closed, and its number may have been used again.
    if stream.field::<u32>(mono::FileStream::access).ok()?.get() == 0 {
        return None;
    }
    let handle = stream
        .field::<Option<Object>>(mono::FileStream::safeHandle)
        .ok()?
        .get()?
        .field::<usize>(known::SafeHandle::handle)
        .ok()?;
    let open = thread.vm.state::<Descriptors>().get(handle.get()).ok()?;
    let length = stream.field::<u32>(mono::FileStream::buf_length).ok()?;
    let buffer = stream.field::<Option<Array>>(mono::FileStream::buf).ok()?.get()?;
    let mut bytes = buffer.with_bytes(|bytes| bytes.get(..length.get() as usize).map(<[u8]>::to_vec))??;
    let position = stream.field::<u64>(mono::FileStream::buf_start).ok()?.get();
    let name = stream.field::<Option<Str>>(mono::FileStream::name).ok()?.get()?.to_string();
    if open.kind == Kind::Disk {
        // A thread may be about to write the same bytes to the same place, which does no harm.
        is_dirty.set(thread, 0);
    } else {
        // Here it would. So the stream stays as it is, and the descriptor passes over them when they come.
        let is_in_a_call = Arc::strong_count(&open) > 2;
        if is_in_a_call {
            return None;
        }
        bytes.drain(..open.written_ahead.fetch_max(bytes.len(), Relaxed).min(bytes.len()));
    }
    Some(Pending { name, open, position, bytes })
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
