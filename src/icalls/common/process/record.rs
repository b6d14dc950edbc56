//! One process, and how it has ended.
//!
//! The runtime handles no `SIGCHLD`, and waits for no child but its own. A child may outlive the runtime, as on
//! Mono. Only a thread that waits for it is left then, so that the host collects no zombies.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use once_cell::sync::OnceCell;
use parking_lot::Mutex;
use rustix::process::{Pid, Signal, WaitOptions, kill_process, waitpid};
use rustix::time::ClockId;

use super::status::Status;
use crate::icalls::common::time;

/// The exit code of a process that someone else has waited for.
const UNKNOWN_CODE: i32 = -1;

pub struct Process {
    pub id: Pid,
    /// This and the time of the end are file times.
    pub start_time: i64,
    pub is_child: bool,
    state: Mutex<State>,
    end: OnceCell<End>,
    /// Whether a thread waits for its end, or none has to.
    pub is_watched: AtomicBool,
}

struct State {
    /// Whether it is a child that has yet to be waited for. So long, no other process can get its id.
    holds_id: bool,
    last_seen: Status,
}

#[derive(Clone, Copy)]
pub struct End {
    pub code: i32,
    pub time: i64,
}

impl Process {
    pub fn of_child(id: Pid) -> Arc<Self> {
        Self::new(id, time::file_time(), true, Status::default())
    }

    /// The running process with this id.
    pub fn open(id: i32) -> Option<Arc<Self>> {
        let id = Pid::from_raw(id.max(0))?;
        let status = Status::of(id).filter(|status| !status.is_zombie)?;
        let age = time::clock(ClockId::Boottime).saturating_sub(status.since_boot);
        Some(Self::new(id, time::file_time() - time::ticks(age), false, status))
    }

    fn new(id: Pid, start_time: i64, is_child: bool, last_seen: Status) -> Arc<Self> {
        // Nothing is left to see the end of this process itself.
        let is_watched = AtomicBool::new(id == rustix::process::getpid());
        let state = Mutex::new(State { holds_id: is_child, last_seen });
        Arc::new(Self { id, start_time, is_child, state, end: OnceCell::new(), is_watched })
    }

    /// How it has ended, as far as has been seen.
    pub fn end(&self) -> Option<End> {
        self.end.get().copied()
    }

    /// Looks whether it has ended, and returns the last that is known of it.
    pub fn update(&self) -> Status {
        let mut state = self.state.lock();
        if self.end().is_some() {
            return state.last_seen;
        }
        let is_same = |status: &Status| self.is_child || status.since_boot == state.last_seen.since_boot;
        let status = Status::of(self.id).filter(is_same);
        state.last_seen = status.unwrap_or(state.last_seen);
        let code = match state.holds_id.then(|| waitpid(Some(self.id), WaitOptions::NOHANG)) {
            // As a shell reports it.
            Some(Ok(exit)) => exit
                .map(|(_, exit)| exit.exit_status().unwrap_or(128 + exit.terminating_signal().unwrap_or(0))),
            None if status.is_some_and(|status| !status.is_zombie) => None,
            Some(Err(_)) | None => Some(UNKNOWN_CODE),
        };
        if let Some(code) = code {
            state.holds_id = false;
            self.end.get_or_init(|| End { code, time: time::file_time() });
        }
        state.last_seen
    }

    pub fn signal(&self, signal: Signal) -> rustix::io::Result<()> {
        let state = self.state.lock();
        let is_same = |status: Status| status.since_boot == state.last_seen.since_boot;
        let has_its_id =
            if self.is_child { state.holds_id } else { Status::of(self.id).is_some_and(is_same) };
        if has_its_id { kill_process(self.id, signal) } else { Ok(()) }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let id = self.id;
        if self.state.get_mut().holds_id && matches!(waitpid(Some(id), WaitOptions::NOHANG), Ok(None)) {
            let wait = move || rustix::io::retry_on_intr(|| waitpid(Some(id), WaitOptions::empty()));
            // If even that fails, the zombie stays until the host ends.
            drop(std::thread::Builder::new().name("rgctx child".into()).spawn(wait));
        }
    }
}
