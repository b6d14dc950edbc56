//! The pipes between a program and its child processes.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::{AsRawFd, OwnedFd};
use std::process::Stdio;

use rustix::io::ioctl_fionbio;

use super::descriptors::{Descriptors, READ, WRITE};
use super::errors::{ErrorOut, WindowsError, report};
use crate::icalls::console::STDERR;
use crate::icalls::{Class, bindings};
use crate::vm::{ByRef, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "System.IO.MonoIO" {
        "CreatePipe(nint&, nint&, MonoIOError&)" => create,
        // The library then lets the read go on. It ends with the pipe, or with the runtime.
        "Cancel_internal(nint, MonoIOError&)" => |thread: &Thread, _: usize, out: ErrorOut| {
            report(thread, out, Err::<(), _>(WindowsError::NotSupported)).is_some()
        },
    }
};

fn create(thread: &Thread, reader: ByRef<usize>, writer: ByRef<usize>, out: ErrorOut) -> bool {
    let descriptors: &Descriptors = thread.vm.state();
    let add = |end: OwnedFd, access| -> Result<usize, WindowsError> {
        // So that no transfer keeps a thread from being halted.
        ioctl_fionbio(&end, true).map_err(io::Error::from)?;
        Ok(descriptors.add(File::from(end), access, READ | WRITE)?.file.as_raw_fd() as usize)
    };
    let make = || -> Result<(), WindowsError> {
        let (read_end, write_end) = io::pipe()?;
        reader.set(thread, add(read_end.into(), READ)?);
        writer.set(
            thread,
            add(write_end.into(), WRITE).inspect_err(|_| drop(descriptors.close(reader.get())))?,
        );
        Ok(())
    };
    report(thread, out, make()).is_some()
}

/// What a child gets for a standard stream: the process's own, or an end of a pipe.
pub fn for_child(thread: &Thread, handle: usize) -> io::Result<Stdio> {
    if handle <= STDERR {
        return Ok(Stdio::inherit());
    }
    let end = thread.vm.state::<Descriptors>().get(handle)?.file.try_clone()?;
    ioctl_fionbio(&end, false)?;
    Ok(end.into())
}

/// Writes to a pipe. If its reader has gone, that is an error, and not a `SIGPIPE` that may end the host.
pub(super) fn write(mut pipe: &File, bytes: &[u8]) -> io::Result<usize> {
    // SAFETY: the sets and the time are plain numbers, and only this thread's mask changes, until the end of this.
    unsafe {
        let (mut broken_pipe, mut before, no_time) = std::mem::zeroed();
        libc::sigemptyset(&mut broken_pipe);
        libc::sigaddset(&mut broken_pipe, libc::SIGPIPE);
        libc::pthread_sigmask(libc::SIG_BLOCK, &broken_pipe, &mut before);
        let written = pipe.write(bytes);
        if !written.as_ref().is_ok_and(|&count| count == bytes.len()) {
            libc::sigtimedwait(&broken_pipe, std::ptr::null_mut(), &no_time);
        }
        libc::pthread_sigmask(libc::SIG_SETMASK, &before, std::ptr::null_mut());
        written
    }
}
