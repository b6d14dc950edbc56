//! The pipes between a program and its child processes.

use std::fs::File;
use std::io::{self, Write};
use std::process::Stdio;

use rustix::io::ioctl_fionbio;

use super::console::STDERR;
use super::descriptors::Descriptors;
use crate::vm::Thread;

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
pub fn write(mut pipe: &File, bytes: &[u8]) -> io::Result<usize> {
    without_signal(|| pipe.write(bytes), |written| written.as_ref().is_ok_and(|&count| count == bytes.len()))
}

/// The same for any call that writes. Unless its result `is_complete`, it may have raised the signal.
pub fn without_signal<T>(write: impl FnOnce() -> T, is_complete: impl FnOnce(&T) -> bool) -> T {
    // SAFETY: the sets and the time are plain numbers, and only this thread's mask changes, until the end of this.
    unsafe {
        let (mut broken_pipe, mut before, no_time) = std::mem::zeroed();
        libc::sigemptyset(&mut broken_pipe);
        libc::sigaddset(&mut broken_pipe, libc::SIGPIPE);
        libc::pthread_sigmask(libc::SIG_BLOCK, &broken_pipe, &mut before);
        let written = write();
        if !is_complete(&written) {
            libc::sigtimedwait(&broken_pipe, std::ptr::null_mut(), &no_time);
        }
        libc::pthread_sigmask(libc::SIG_SETMASK, &before, std::ptr::null_mut());
        written
    }
}
