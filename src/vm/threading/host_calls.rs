//! Calls from the host, and cutting them short.
//!
//! One word says how a thread's outermost call stands. Another thread changes it only by comparing and
//! swapping, so a reason to stop never outlasts the call that it was meant for.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::time::{Duration, Instant};

use super::ambient::Snapshot;
use super::native_stack::scrub_stack;
use crate::vm::{Deadline, Halt, Thread, ThreadRecord, Thrown, Vm};

const NO_CALL: u64 = 0;
const INTERRUPTED: u64 = 1;
const TIMED_OUT: u64 = 2;
/// Any value from here on is the time at which the call must end.
const RUNNING: u64 = 3;
const NEVER: u64 = u64::MAX;

/// The watchdog sleeps at least this long.
const RESOLUTION: Duration = Duration::from_millis(1);

/// How a thread's call from the host stands.
#[derive(Default)]
pub struct CallState(AtomicU64);

/// The time that each call from the host may take.
pub struct TimeLimit {
    epoch: Instant,
    allowed: Duration,
}

impl TimeLimit {
    pub fn new(allowed: Duration) -> Self {
        Self { epoch: Instant::now(), allowed }
    }

    /// The time after `delay`, in nanoseconds.
    fn after(&self, delay: Duration) -> u64 {
        self.epoch.elapsed().saturating_add(delay).as_nanos().clamp(RUNNING.into(), NEVER.into()) as u64
    }
}

impl CallState {
    #[inline]
    pub fn is_stopped(&self) -> bool {
        matches!(self.0.load(SeqCst), INTERRUPTED | TIMED_OUT)
    }

    pub fn halt(&self) -> Option<Halt> {
        match self.0.load(SeqCst) {
            INTERRUPTED => Some(Halt::Interrupted),
            TIMED_OUT => Some(Halt::TimedOut),
            _ => None,
        }
    }
}

/// Stops the thread's call if its deadline is at or before `time`, and otherwise returns the deadline.
fn stop_if_due(record: &ThreadRecord, time: u64, reason: u64) -> Option<u64> {
    let is_due = |state| (RUNNING..=time).contains(&state).then_some(reason);
    let Err(state) = record.call.0.fetch_update(SeqCst, SeqCst, is_due) else {
        record.alert();
        return None;
    };
    if state >= RUNNING { Some(state) } else { None }
}

impl Vm {
    /// Stops each call from the host that is in progress.
    pub fn interrupt_host_calls(&self) {
        for record in self.threads.all() {
            stop_if_due(&record, NEVER, INTERRUPTED);
        }
    }

    /// Starts the thread that enforces the time limit, if there is one, and says whether that worked.
    pub(in crate::vm) fn start_watchdog(&'static self) -> bool {
        let Some(limit) = &self.time_limit else { return true };
        self.spawn(self.threads.new_record(), Some(0), move |thread| {
            loop {
                // No call that starts later can be due sooner, so nothing needs to wake this thread.
                let (now, latest) = (limit.after(Duration::ZERO), limit.after(limit.allowed));
                let records = self.threads.all();
                let deadlines = records.iter().filter_map(|record| stop_if_due(record, now, TIMED_OUT));
                let pause = Duration::from_nanos(deadlines.fold(latest, u64::min).saturating_sub(now));
                drop(records);
                thread.park_until(Deadline::after(pause.max(RESOLUTION)), || None::<()>)?;
            }
        })
    }
}

/// Runs `work` as the outermost call of an idle host thread.
#[inline]
pub(in crate::vm) fn run<R>(thread: &Thread, work: impl FnOnce(&Thread) -> R) -> R {
    thread.run_outermost(|thread| {
        let (call, limit) = (&thread.record.call, thread.vm.time_limit.as_ref());
        call.0.store(limit.map_or(NEVER, |limit| limit.after(limit.allowed)), Relaxed);
        let before = thread.ambient.save(thread);
        let result = work(thread);
        let was_stopped = call.is_stopped();
        call.0.store(NO_CALL, Relaxed);
        if was_stopped || thread.is_cut_short.get() {
            recover(thread, &before);
        }
        result
    })
}

/// Notes that a call from the host fails with `thrown`.
pub fn note_failure(thread: &Thread, thrown: Thrown) {
    if thread.cuts_short(thrown) && thread.all_frames().next().is_none() {
        thread.is_cut_short.set(true);
    }
}

/// Does what the handlers that did not run would have done for the thread itself.
#[cold]
fn recover(thread: &Thread, before: &Snapshot) {
    if thread.stopping.has_begun() {
        thread.vm.monitors.unlock_all(thread);
        scrub_stack::<4096>();
    }
    if thread.is_cut_short.take() || thread.stopping.has_begun() {
        thread.ambient.restore(thread, before);
    }
    thread.stopping.reset();
}
