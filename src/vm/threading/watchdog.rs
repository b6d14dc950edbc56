//! The thread that stops calls from the host when their time has run out. It is started when the first has a limit.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::{Duration, Instant};

use once_cell::sync::OnceCell;

use super::host_calls::{self, NEVER, RUNNING};
use crate::vm::{Deadline, Result, Thread, ThreadRecord, Vm};

/// It sleeps at least this long.
const RESOLUTION: Duration = Duration::from_millis(1);
/// No call is late while an editor is attached, which may stop it. This often it looks whether that has gone.
const WHILE_DEBUGGED: Duration = Duration::from_millis(100);

/// A time is a number of nanoseconds, from [`RUNNING`] to [`NEVER`].
pub struct Watchdog {
    epoch: Instant,
    /// The time that each call may take, unless it has a limit of its own.
    pub(super) allowed: Option<Duration>,
    thread: OnceCell<Arc<ThreadRecord>>,
    /// When it will next look at the calls. While it is looking, this is [`NEVER`].
    next_look: AtomicU64,
    is_woken: AtomicBool,
}

impl Watchdog {
    pub fn new(allowed: Option<Duration>) -> Self {
        let (thread, is_woken) = Default::default();
        Self { epoch: Instant::now(), allowed, thread, next_look: NEVER.into(), is_woken }
    }

    /// The time after `delay`.
    pub(super) fn after(&self, delay: Duration) -> u64 {
        self.epoch.elapsed().saturating_add(delay).as_nanos().clamp(RUNNING.into(), NEVER.into()) as u64
    }

    /// Starts the thread unless it is there, and says whether that worked.
    pub(in crate::vm) fn start(&'static self, vm: &'static Vm) -> bool {
        let spawn = || {
            let record = vm.threads.new_record();
            if vm.spawn(record.clone(), Some(0), |thread| self.run(thread)) { Ok(record) } else { Err(()) }
        };
        self.thread.get_or_try_init(spawn).is_ok()
    }

    /// Has it look by this time. Call this after giving a call its deadline.
    pub(super) fn expect(&self, deadline: u64) {
        if deadline < self.next_look.load(SeqCst)
            && let Some(record) = self.thread.get()
        {
            self.is_woken.store(true, SeqCst);
            record.wake();
        }
    }

    fn run(&self, thread: &Thread) -> Result<()> {
        loop {
            self.next_look.store(NEVER, SeqCst);
            // No call that starts later with the usual limit can be due sooner, so those need not wake this thread.
            let (now, latest) = (self.after(Duration::ZERO), self.allowed.map_or(NEVER, |it| self.after(it)));
            let next = if thread.vm.debugging.is_observed() {
                latest.min(self.after(WHILE_DEBUGGED))
            } else {
                let records = thread.vm.threads.all();
                records.iter().filter_map(|record| host_calls::time_out(record, now)).fold(latest, u64::min)
            };
            self.next_look.store(next, SeqCst);
            let pause = Duration::from_nanos(next.saturating_sub(now)).max(RESOLUTION);
            let deadline = if next == NEVER { Deadline::NEVER } else { Deadline::after(pause) };
            let rest = || thread.park_until(deadline, || self.is_woken.swap(false, SeqCst).then_some(()));
            // SAFETY: this thread never has an object.
            unsafe { thread.mutator.without_stack(rest) }?;
        }
    }
}
