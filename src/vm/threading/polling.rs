//! Waiting for descriptors. No signal ends such a wait, so each thread has a descriptor that does.

use std::io;
use std::os::fd::{AsRawFd, OwnedFd, RawFd};
use std::time::Duration;

use libc::{POLLIN, pollfd};
use parking_lot::Mutex;
use rustix::event::{EventfdFlags, eventfd};
use smallvec::SmallVec;

use crate::vm::{Deadline, Result, Thread};

/// How often a thread looks for a halt if the process has no descriptor left for its alarm.
const PAUSE: Duration = Duration::from_millis(50);

/// What wakes a thread that waits for descriptors. It is made for the first such wait.
#[derive(Default)]
pub struct Alarm(Mutex<Option<OwnedFd>>);

impl Alarm {
    pub fn ring(&self) {
        if let Some(alarm) = &*self.0.lock() {
            // This fails only if it is ringing already.
            let _ = rustix::io::write(alarm, &1u64.to_ne_bytes());
        }
    }

    /// Silences it, and returns its number, which is good for as long as the alarm.
    fn set(&self) -> Option<RawFd> {
        let mut alarm = self.0.lock();
        match &*alarm {
            // This fails only if it is silent already.
            Some(alarm) => _ = rustix::io::read(alarm, &mut [0; size_of::<u64>()]),
            None => *alarm = new_alarm().ok(),
        }
        alarm.as_ref().map(AsRawFd::as_raw_fd)
    }
}

fn new_alarm() -> io::Result<OwnedFd> {
    let alarm = eventfd(0, EventfdFlags::CLOEXEC | EventfdFlags::NONBLOCK)?;
    // It must not take the place of a standard stream that is closed. A copy gets a higher number.
    if alarm.as_raw_fd() <= libc::STDERR_FILENO { alarm.try_clone() } else { Ok(alarm) }
}

/// `poll`, for which a signal is no error.
fn poll(entries: &mut [pollfd], patience: Option<Duration>) -> io::Result<()> {
    let milliseconds = |time: Duration| time.as_micros().div_ceil(1000).try_into().unwrap_or(i32::MAX);
    // SAFETY: the pointer and the length are those of the slice.
    if unsafe { libc::poll(entries.as_mut_ptr(), entries.len() as _, patience.map_or(-1, milliseconds)) } >= 0
    {
        return Ok(());
    }
    let error = io::Error::last_os_error();
    if error.kind() == io::ErrorKind::Interrupted { Ok(()) } else { Err(error) }
}

/// The work of [`Thread::poll_descriptors`].
pub(super) fn wait(thread: &Thread, entries: &mut [pollfd], deadline: Deadline) -> Result<io::Result<usize>> {
    let mut all = SmallVec::<[pollfd; 4]>::from_slice(entries);
    let mut patience = Some(Duration::ZERO);
    loop {
        if let Err(error) = thread.mutator.blocking(|| poll(&mut all, patience)) {
            return Ok(Err(error));
        }
        all.truncate(entries.len());
        let count = all.iter().filter(|entry| entry.revents != 0).count();
        patience = deadline.remaining();
        if count > 0 || patience == Some(Duration::ZERO) {
            entries.copy_from_slice(&all);
            return Ok(Ok(count));
        }
        match thread.record.alarm.set() {
            Some(fd) => all.push(pollfd { fd, events: POLLIN, revents: 0 }),
            None => patience = Some(patience.map_or(PAUSE, |time| time.min(PAUSE))),
        }
        thread.safepoint_in_wait()?;
    }
}
