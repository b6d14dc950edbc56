//! The thread that sees a process end, and completes the waits for it.

use std::io;
use std::os::fd::AsRawFd;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use rustix::process::{PidfdFlags, pidfd_open};

use super::waitable::Handle;
use super::waits::table;
use crate::icalls::common::process::record::Process;
use crate::vm::{Deadline, Result, Thread};

impl Process {
    /// Sees to it that the waits for `handle` end when the process does.
    pub fn watch(self: &Arc<Self>, thread: &Thread, handle: Handle) -> io::Result<()> {
        const STACK: usize = 64 << 10;
        if self.is_watched.swap(true, Relaxed) {
            return Ok(());
        }
        self.update();
        let process = self.clone();
        let body = move |thread: &Thread| {
            process.wait_for_end(thread, || table(thread).get(handle).is_some())?;
            table(thread).change(thread, handle, |_| ());
            Ok(())
        };
        if self.end().is_some() || thread.vm.spawn(thread.vm.threads.new_record(), Some(STACK), body) {
            return Ok(());
        }
        self.is_watched.store(false, Relaxed);
        Err(io::ErrorKind::OutOfMemory.into())
    }

    /// Waits until the process has ended. For one that is no child, it gives up unless the end `is_awaited`.
    pub fn wait_for_end(&self, thread: &Thread, is_awaited: impl Fn() -> bool) -> Result<()> {
        /// How often to ask that, and to look at the process where the kernel has no descriptor for one.
        const PAUSE: Duration = Duration::from_millis(20);
        let descriptor = pidfd_open(self.id, PidfdFlags::empty()).ok();
        self.update();
        while self.end().is_none() && (self.is_child || is_awaited()) {
            thread.safepoint()?;
            let deadline = if self.is_child { Deadline::NEVER } else { Deadline::after(PAUSE) };
            let may_have_ended = match &descriptor {
                Some(it) => thread.wait_for_descriptor(it.as_raw_fd(), libc::POLLIN, deadline)?,
                None => thread.park_until(Deadline::after(PAUSE), || None::<()>)?.is_none(),
            };
            if may_have_ended {
                self.update();
            }
        }
        Ok(())
    }
}
