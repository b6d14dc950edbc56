//! Stopping and resuming the program: what its threads and the session share.
//!
//! When one thread stops, all do, each at its next probe. A thread that is in the class library or in native code
//! carries on until it is back in the program's source. No safepoint is reached under the lock.

use std::collections::VecDeque;
use std::os::fd::OwnedFd;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use parking_lot::{Condvar, Mutex, MutexGuard};
use serde_json::{Value, json};

use super::breakpoints::Breakpoints;
use super::evaluation::holds;
use super::protocol::{Problem, event, output_event};
use super::stepping::Step;
use crate::jit::{Probe, Probes};
use crate::vm::debugging::{Fate, Observer, SourceFrame};
use crate::vm::{Object, Root, Thread, Vm};

/// How often a thread that is held back looks whether its runtime has been halted.
const PAUSE: Duration = Duration::from_millis(50);

/// Why the program is stopped.
pub struct Stop {
    /// The thread that the editor has been told of. A pause has none at first.
    pub thread: Option<u32>,
    /// With whether it is unhandled.
    pub exception: Option<(Arc<Root>, bool)>,
}

#[derive(Default)]
pub struct State {
    pub stop: Option<Stop>,
    pub step: Option<Step>,
    pub breakpoints: Breakpoints,
    pub stops_at_thrown: bool,
    pub stops_at_unhandled: bool,
    /// The threads that are held back.
    pub parked: Vec<u32>,
    /// Those of them whose present place the user has seen, so that they do not stop there again.
    shown: Vec<u32>,
    /// The threads that run code for the debugger, and stop nowhere.
    exempt: Vec<u32>,
    /// Whether frames are being read, so that not even a halt may end them.
    is_inspected: bool,
    /// What the session is to send.
    pub events: VecDeque<Value>,
    pub has_ended: bool,
}

pub struct Control {
    pub state: Mutex<State>,
    changed: Condvar,
    /// An event descriptor, which wakes the session.
    bell: Arc<OwnedFd>,
}

pub fn ring(bell: &OwnedFd) {
    // This fails only if it is ringing already.
    let _ = rustix::io::write(bell, &1u64.to_ne_bytes());
}

impl State {
    pub fn update_attention(&self, vm: &Vm) {
        vm.debugging.set_attention(self.stop.is_some() || self.step.is_some());
    }
}

impl Control {
    pub fn new(bell: Arc<OwnedFd>) -> Self {
        Self { state: Mutex::default(), changed: Condvar::new(), bell }
    }

    fn post(&self, state: &mut State, event: Value) {
        state.events.push_back(event);
        ring(&self.bell);
    }

    /// Stops the program, and tells the editor why.
    pub fn stop(&self, vm: &Vm, state: &mut State, thread: u32, mut reason: Value) {
        (state.stop, state.step) = (Some(Stop { thread: Some(thread), exception: None }), None);
        state.update_attention(vm);
        reason["threadId"] = thread.into();
        reason["allThreadsStopped"] = true.into();
        self.post(state, event("stopped", reason));
    }

    /// Lets the program go on, with a step or without.
    pub fn resume(&self, vm: &Vm, step: Option<Step>) {
        let mut state = self.state.lock();
        let seen = [state.stop.take().and_then(|stop| stop.thread), step.as_ref().and_then(Step::thread)];
        let shown: Vec<_> = seen.into_iter().flatten().filter(|id| state.parked.contains(id)).collect();
        state.shown.extend(shown);
        state.step = step;
        state.update_attention(vm);
        self.changed.notify_all();
    }

    /// Waits a little for a thread to be held back.
    pub fn wait_for_a_thread(&self, patience: Duration) {
        self.changed.wait_while_for(&mut self.state.lock(), |state| state.parked.is_empty(), patience);
    }

    /// Runs `work` on the session's thread, unless the runtime has been halted. If the program is stopped, none of its
    /// source frames ends meanwhile.
    pub fn inspect<R>(&self, thread: &Thread, work: impl FnOnce() -> R) -> Option<R> {
        let mut state = self.state.lock();
        if thread.vm.threads.halted().is_some() {
            return None;
        }
        state.is_inspected = true;
        let result = self.exempting(thread, &mut state, work);
        state.is_inspected = false;
        Some(result)
    }

    fn exempting<R>(
        &self,
        thread: &Thread,
        state: &mut MutexGuard<'_, State>,
        work: impl FnOnce() -> R,
    ) -> R {
        state.exempt.push(thread.record.id);
        let result = MutexGuard::unlocked(state, work);
        state.exempt.retain(|&id| id != thread.record.id);
        result
    }

    /// Holds the thread back while the program is stopped. Returns the lock, and whether the user has seen the thread
    /// here. `None` if it must not stop.
    fn pass(&self, thread: &Thread) -> Option<(MutexGuard<'_, State>, bool)> {
        let (id, is_halted) = (thread.record.id, || thread.vm.threads.halted().is_some());
        let is_held = |state: &State| state.stop.is_some() && (state.is_inspected || !is_halted());
        let mut state = self.state.lock();
        if state.exempt.contains(&id) {
            return None;
        }
        if is_held(&state) {
            state.parked.push(id);
            self.changed.notify_all();
            while is_held(&state) {
                MutexGuard::unlocked(&mut state, || {
                    thread.mutator.blocking(|| {
                        let mut state = self.state.lock();
                        if is_held(&state) {
                            self.changed.wait_for(&mut state, PAUSE);
                        }
                    });
                });
            }
            state.parked.retain(|&other| other != id);
        }
        let was_shown = state.shown.contains(&id);
        state.shown.retain(|&other| other != id);
        (!is_halted()).then_some((state, was_shown))
    }

    /// The breakpoints at a probe whose conditions hold, or cannot be evaluated.
    fn hits(
        &self,
        thread: &Thread,
        state: &mut MutexGuard<'_, State>,
        probes: &Probes,
        probe: &Probe,
    ) -> Vec<u32> {
        let symbols = if probe.is_armed.load(SeqCst) { probes.def.symbols() } else { None };
        let statement = symbols.as_ref().and_then(|symbols| symbols.statement_starting_at(probe.offset));
        let candidates: Vec<_> =
            statement.iter().flat_map(|statement| state.breakpoints.at(statement)).collect();
        let mut hits = Vec::new();
        for (id, condition) in candidates {
            let verdict = match condition.zip(SourceFrame::innermost(thread)) {
                // SAFETY: the frame is this thread's, and has called the debugger.
                Some((it, frame)) => self.exempting(thread, state, || unsafe { holds(thread, frame, &it) }),
                None => Ok(true),
            };
            if let Err(Problem(why)) = &verdict {
                self.post(
                    state,
                    output_event("console", &format!("The condition of a breakpoint failed: {why}\n")),
                );
            }
            if verdict.unwrap_or(true) {
                hits.push(id);
            }
        }
        hits
    }

    fn bind_breakpoints(&self, vm: &Vm, state: &mut State) {
        for breakpoint in state.breakpoints.bind_all(vm) {
            self.post(state, event("breakpoint", json!({ "reason": "changed", "breakpoint": breakpoint })));
        }
    }
}

impl Observer for Control {
    fn compiling(&self, vm: &Vm, probes: &Probes) {
        let mut state = self.state.lock();
        if state.breakpoints.is_new(probes.def.owner.assembly) {
            self.bind_breakpoints(vm, &mut state);
        }
        state.breakpoints.arm(probes);
    }

    fn reached(&self, thread: &Thread, probes: &Probes, probe: &Probe, frame: usize) {
        let mut has_been_shown = false;
        while let Some((mut state, was_shown)) = self.pass(thread) {
            has_been_shown |= was_shown;
            let hits = if has_been_shown { Vec::new() } else { self.hits(thread, &mut state, probes, probe) };
            if state.stop.is_some() {
                continue;
            }
            let ended = state.step.as_mut().and_then(|step| step.arrive(thread, probes, probe, frame));
            let reason = match ended {
                _ if !hits.is_empty() => json!({ "reason": "breakpoint", "hitBreakpointIds": hits }),
                Some(reason) if !has_been_shown => json!({ "reason": reason }),
                _ => return,
            };
            self.stop(thread.vm, &mut state, thread.record.id, reason);
            has_been_shown = true;
        }
    }

    fn thrown(&self, thread: &Thread, exception: Object, fate: Fate) {
        let Some((mut state, _)) = self.pass(thread) else { return };
        if fate.is_unhandled && state.stops_at_unhandled || fate.meets_source && state.stops_at_thrown {
            let reason = json!({ "reason": "exception", "text": exception.ty().short_name() });
            self.stop(thread.vm, &mut state, thread.record.id, reason);
            if let Some(stop) = &mut state.stop {
                stop.exception = Some((Arc::new(Root::new(thread, exception)), fate.is_unhandled));
            }
        }
    }

    fn unwinding(&self, thread: &Thread) {
        if let Some((mut state, _)) = self.pass(thread)
            && let Some(step) = &mut state.step
        {
            step.unwind(thread);
        }
    }

    fn asked_to_stop(&self, thread: &Thread) {
        let Some((mut state, _)) = self.pass(thread) else { return };
        let reason = json!({ "reason": "pause", "description": "Paused at Debugger.Break" });
        self.stop(thread.vm, &mut state, thread.record.id, reason);
        drop(state);
        self.pass(thread);
    }

    fn logged(&self, text: &str) {
        self.post(&mut self.state.lock(), output_event("console", text));
    }

    fn reloaded(&self, vm: &Vm) {
        self.bind_breakpoints(vm, &mut self.state.lock());
    }

    fn ended(&self) {
        self.state.lock().has_ended = true;
        ring(&self.bell);
    }
}
