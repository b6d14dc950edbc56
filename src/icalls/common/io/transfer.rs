//! Reading and writing where the other side may be slow: pipes, terminals and the host's writers.
//!
//! A short write goes on, a signal repeats the call, and a descriptor that does not block is waited for.

use std::io::{self, ErrorKind};
use std::os::fd::{AsRawFd, BorrowedFd};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;

use super::system::system_call;
use crate::vm::{Deadline, Result, Thread};

/// Whether the descriptor is ready, or broken, within this time.
pub fn becomes_ready(descriptor: BorrowedFd<'_>, event: PollFlags, patience: Duration) -> bool {
    let patience = Timespec::try_from(patience).ok();
    loop {
        match poll(&mut [PollFd::new(&descriptor, event)], patience.as_ref()) {
            Err(Errno::INTR) => {}
            // The transfer that follows reports any error.
            result => return result != Ok(0),
        }
    }
}

fn wait(thread: &Thread, descriptor: BorrowedFd<'_>, event: PollFlags) -> Result<()> {
    thread.wait_for_descriptor(descriptor.as_raw_fd(), event.bits() as _, Deadline::NEVER).map(drop)
}

/// Waits for some bytes, or for the end. Nothing is read ahead, so others see the rest.
pub fn read(thread: &Thread, descriptor: BorrowedFd<'_>, bytes: &mut [u8]) -> Result<io::Result<usize>> {
    loop {
        wait(thread, descriptor, PollFlags::IN)?;
        match system_call(thread, || Ok(rustix::io::read(descriptor, &mut *bytes)?)) {
            // Another reader was quicker.
            Err(error) if error.kind() == ErrorKind::WouldBlock => {}
            result => return Ok(result),
        }
    }
}

/// Repeats `attempt` for as long as it finds its target full. The target may have a descriptor to wait for.
pub fn when_writable<T>(
    thread: &Thread,
    descriptor: Option<BorrowedFd<'_>>,
    mut attempt: impl FnMut() -> io::Result<T>,
) -> Result<io::Result<T>> {
    const PAUSE: Duration = Duration::from_millis(1);
    loop {
        match (system_call(thread, &mut attempt), descriptor) {
            (Err(error), Some(descriptor)) if error.kind() == ErrorKind::WouldBlock => {
                wait(thread, descriptor, PollFlags::OUT)?;
            }
            (Err(error), None) if error.kind() == ErrorKind::WouldBlock => {
                thread.park_until(Deadline::after(PAUSE), || None::<()>)?;
            }
            (result, _) => return Ok(result),
        }
    }
}

/// Hands all the bytes to `write`, which may take some at a time.
pub fn write_all(
    thread: &Thread,
    descriptor: Option<BorrowedFd<'_>>,
    mut bytes: &[u8],
    mut write: impl FnMut(&[u8]) -> io::Result<usize>,
) -> Result<io::Result<()>> {
    while !bytes.is_empty() {
        match when_writable(thread, descriptor, || write(bytes))? {
            Ok(0) => return Ok(Err(ErrorKind::WriteZero.into())),
            Ok(count) => bytes = bytes.get(count..).unwrap_or_default(),
            Err(error) => return Ok(Err(error)),
        }
    }
    Ok(Ok(()))
}
