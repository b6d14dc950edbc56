//! Calls from the host, and cutting them short.
//!
//! One word says how a thread's outermost call stands. Another thread changes it only by comparing and
//! swapping, so a reason to stop never outlasts the call that it was meant for.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::time::Duration;

use super::ambient::Snapshot;
use super::native_stack::scrub_stack;
use crate::vm::{Halt, Result, Thread, ThreadRecord, Thrown, Vm};

const NO_CALL: u64 = 0;
const INTERRUPTED: u64 = 1;
const TIMED_OUT: u64 = 2;
/// Any value from here on is the [time](super::watchdog::Watchdog) at which the call must end.
pub(super) const RUNNING: u64 = 3;
pub(super) const NEVER: u64 = u64::MAX;

/// How a thread's call from the host stands.
#[derive(Default)]
pub struct CallState(AtomicU64);

impl CallState {
    #[inline]
    pub fn is_stopped(&self) -> bool {
        matches!(self.0.load(SeqCst), INTERRUPTED | TIMED_OUT)
    }

    pub fn halt(&self) -> Option<Halt> {
        halt_of(self.0.load(SeqCst))
    }
}

fn halt_of(state: u64) -> Option<Halt> {
    match state {
        INTERRUPTED => Some(Halt::Interrupted),
        TIMED_OUT => Some(Halt::TimedOut),
        _ => None,
    }
}

/// Stops the thread's call if its deadline is at or before `now`, and otherwise returns the deadline.
pub(super) fn time_out(record: &ThreadRecord, now: u64) -> Option<u64> {
    stop(record, TIMED_OUT, |state| (RUNNING..=now).contains(&state)).filter(|&state| state >= RUNNING)
}

/// Stops the thread's call if it is in such a state, and otherwise returns the state.
fn stop(record: &ThreadRecord, reason: u64, is_due: impl Fn(u64) -> bool) -> Option<u64> {
    let outcome = record.call.0.fetch_update(SeqCst, SeqCst, |state| is_due(state).then_some(reason));
    if outcome.is_ok() {
        record.alert();
    }
    outcome.err()
}

impl ThreadRecord {
    /// Stops the thread's call from the host, if it is in one. One that has timed out may be part of one that would go on.
    pub fn interrupt_call(&self) {
        stop(self, INTERRUPTED, |state| state >= TIMED_OUT);
    }
}

impl Vm {
    /// Stops each call from the host that is in progress.
    pub fn interrupt_host_calls(&self) {
        for record in self.threads.all() {
            record.interrupt_call();
        }
    }
}

/// Runs `work` as the outermost call of an idle host thread.
#[inline(always)]
pub fn run<R>(thread: &Thread, work: impl FnOnce(&Thread) -> R) -> R {
    thread.run_outermost(
        #[inline(always)]
        |thread| {
            let (call, watchdog) = (&thread.record.call, &thread.vm.watchdog);
            call.0.store(watchdog.allowed.map_or(NEVER, |allowed| watchdog.after(allowed)), Relaxed);
            let before = thread.ambient.save(thread);
            let result = work(thread);
            let was_stopped = call.is_stopped();
            call.0.store(NO_CALL, Relaxed);
            if was_stopped || thread.is_cut_short.get() {
                recover(thread, &before, &[]);
            }
            result
        },
    )
}

/// Whether the caller is on the stack of the call that the thread is in, and managed code may use more of it.
#[inline(always)]
pub fn has_room(thread: &Thread) -> bool {
    thread.stack.has_room()
}

/// Runs `work` as a part of the call that the thread is in, on whose stack the caller must be.
#[inline(always)]
pub fn nest<R>(thread: &Thread, work: impl FnOnce(&Thread) -> R) -> R {
    thread.mutator.resumed(
        #[inline(always)]
        || {
            thread.holds_nothing.set(false);
            work(thread)
        },
    )
}

/// Whether managed code is waiting for the caller to return.
fn is_in_callback(thread: &Thread) -> bool {
    thread.all_frames().next().is_some()
}

/// Runs `work` with a time limit of its own. If only `work` was stopped, this says why, and what it is part of goes on with
/// the monitors that it had. That may be a callback, also on a thread of the runtime's own. A limit of the host's call holds
/// too, unless it `is_replaced`.
pub fn limit(
    thread: &Thread,
    allowed: Duration,
    is_replaced: bool,
    work: impl FnOnce(),
) -> Result<Option<Halt>> {
    let (call, watchdog) = (&thread.record.call.0, &thread.vm.watchdog);
    if !watchdog.start(thread.vm) {
        return Err(thread.out_of_memory());
    }
    let (own, found) = (watchdog.after(allowed), call.load(SeqCst));
    let outer = if is_replaced { NEVER } else { found };
    let deadline = if outer == NO_CALL { own } else { own.min(outer) };
    if matches!(found, INTERRUPTED | TIMED_OUT)
        || call.compare_exchange(found, deadline, SeqCst, SeqCst).is_err()
    {
        return Err(Thrown::Halt);
    }
    watchdog.expect(deadline);
    let (before, monitors) = (thread.ambient.save(thread), thread.vm.monitors.owned(thread));
    let was_cut_short = thread.is_cut_short.get();
    work();
    // Outside a call from the host, nothing else would take back an interrupt.
    let is_own = |state| state == deadline || outer == NO_CALL || state == TIMED_OUT && deadline != outer;
    let stop =
        call.fetch_update(SeqCst, SeqCst, |state| is_own(state).then_some(outer)).ok().and_then(halt_of);
    if stop.is_some() {
        recover(thread, &before, &monitors);
        thread.is_cut_short.set(was_cut_short);
    }
    if outer >= RUNNING {
        watchdog.expect(outer);
    }
    Ok(stop)
}

/// Notes that a call from the host fails with `thrown`.
pub fn note_failure(thread: &Thread, thrown: Thrown) {
    if thread.cuts_short(thrown) && !is_in_callback(thread) {
        thread.is_cut_short.set(true);
    }
}

/// Does what the handlers that did not run would have done for the thread itself.
#[cold]
fn recover(thread: &Thread, before: &Snapshot, monitors: &[(usize, usize)]) {
    if thread.stopping.has_begun() {
        thread.vm.monitors.unlock_since(thread, monitors);
        scrub_stack::<4096>();
    }
    if thread.is_cut_short.take() || thread.stopping.has_begun() {
        thread.ambient.restore(thread, before);
    }
    thread.stopping.reset();
}
