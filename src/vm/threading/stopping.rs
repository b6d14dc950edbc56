//! Cutting managed code short, so that the class library stays whole.
//!
//! The library is written to survive an exception from a callback or a wait, and from nowhere else. So a stop of
//! the host's call is such an exception. It is thrown in the program's own code, at the first instruction of a
//! library method that the program calls, or from a wait. The library's handlers run for it, and the program's
//! do not. Should the library swallow it, the program's next poll throws it again.
//!
//! A library that does not come back to the program in [`GRACE`] is cut where it is. If its handlers then take
//! as long again, no further one runs.
//!
//! The stack and the heap keep a reserve for the same purpose: see `native_stack` and `scarcity`.

use std::cell::Cell;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use super::stack::Frame;
use crate::jit::Position;
use crate::vm::{Object, Result, Thread, Thrown};

/// How long the library may go on after a stop.
const GRACE: Duration = Duration::from_millis(250);
/// The most that counts between two polls. What takes longer is the scheduler or the collector, not the library.
pub const TICK: Duration = Duration::from_millis(1);
/// How often the grace may run out before handlers are given up.
const MAX_OVERRUNS: u8 = 2;

/// Whose code a thread is in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Program,
    /// A method of the library that the program has called, and that has done nothing yet.
    LibraryEntry,
    Library,
}

/// How far a thread has got with stopping its call.
#[derive(Default)]
pub struct Stopping {
    /// Whether the stop has been thrown.
    has_begun: Cell<bool>,
    spent: Cell<Duration>,
    /// The time of the last poll, and what the compiler had taken by then.
    last_poll: Cell<Option<(Instant, u64)>>,
    overruns: Cell<u8>,
}

impl Stopping {
    #[inline]
    pub fn has_begun(&self) -> bool {
        self.has_begun.get()
    }

    pub fn reset(&self) {
        self.has_begun.set(false);
        self.spent.set(Duration::ZERO);
        self.last_poll.set(None);
        self.overruns.set(0);
    }

    /// Counts the time since the last poll, less the compiler's, and says whether the grace has run out.
    fn is_overdue(&self, jit_nanoseconds: u64) -> bool {
        let now = Instant::now();
        if let Some((then, jit_before)) = self.last_poll.replace(Some((now, jit_nanoseconds))) {
            let own = (now - then).saturating_sub(Duration::from_nanos(jit_nanoseconds - jit_before));
            self.spent.update(|spent| spent + own.min(TICK));
        }
        if self.spent.get() >= GRACE && self.overruns.get() < MAX_OVERRUNS {
            self.spent.set(Duration::ZERO);
            self.overruns.update(|overruns| overruns + 1);
            return true;
        }
        self.overruns.get() == MAX_OVERRUNS
    }
}

impl Thread {
    /// Lets a pending collection run. Fails if the runtime has been halted, or if the call has been stopped and
    /// the library is not in the middle of a step.
    pub fn safepoint(&self) -> Result<()> {
        let Err(halt) = self.safepoint_in_wait() else { return Ok(()) };
        let may_go_on = !self.vm.threads.is_halted()
            && self.place() == Place::Library
            && !self.stopping.is_overdue(self.vm.bodies.jit_nanoseconds.load(Relaxed));
        if may_go_on { Ok(()) } else { Err(halt) }
    }

    /// As [`Thread::safepoint`], in a wait that may never end. A stop ends it at once.
    pub fn safepoint_in_wait(&self) -> Result<()> {
        self.mutator.poll();
        if self.is_halted() {
            // The next poll must look again.
            self.mutator.interrupter().request();
            return Err(Thrown::Halt);
        }
        Ok(())
    }

    /// Whose code has called the runtime. Taking a lock counts as part of the code that asks for it.
    pub(in crate::vm) fn place(&self) -> Place {
        let mut frames = self.all_frames().filter(|frame| frame.code.method.is_some());
        let Some(innermost) = frames.next() else { return Place::Program };
        let calls = |frame: Frame| frame.code.frames_at(frame.native.pc);
        match calls(innermost).next() {
            Some((method, _)) if !method.def.is_of_library() => Place::Program,
            Some((method, _)) if (method.owner.loader.library.only_locks)(method.owner) => {
                let mut callers = calls(innermost).chain(frames.flat_map(calls));
                match callers.find(|(caller, _)| caller.owner != method.owner) {
                    Some((caller, _)) if caller.def.is_of_library() => Place::Library,
                    _ => Place::LibraryEntry,
                }
            }
            // The quick frame under a continuation has no calls, so a continuation is never an entry.
            Some((_, offset)) if offset == Position::PROLOGUE.offset => {
                match frames.next().map(|f| calls(f).next()) {
                    Some(Some((caller, _))) if !caller.def.is_of_library() => Place::LibraryEntry,
                    _ => Place::Library,
                }
            }
            _ => Place::Library,
        }
    }

    /// Whether the library has made the innermost call.
    pub(in crate::vm) fn is_called_by_library(&self) -> bool {
        let mut calls = self.all_frames().flat_map(|frame| frame.code.frames_at(frame.native.pc));
        calls.nth(1).is_some_and(|(caller, _)| caller.def.is_of_library())
    }

    /// Whether any handler may still run.
    pub(in crate::vm) fn runs_handlers(&self) -> bool {
        !self.vm.threads.is_halted() && self.stopping.overruns.get() < MAX_OVERRUNS
    }

    /// Whether those of this frame may.
    pub(in crate::vm) fn runs_handlers_of(&self, frame: &Frame) -> bool {
        !self.stopping.has_begun() || frame.code.method.is_some_and(|method| method.def.is_of_library())
    }

    /// The exception that a halt unwinds with, if it is only a stop of the call and handlers still run.
    pub(in crate::vm) fn begin_stop(&self) -> Option<Object<'_>> {
        if !self.record.call.is_stopped() {
            return None;
        }
        self.stopping.has_begun.set(true);
        if self.runs_handlers() { self.stop_exception() } else { None }
    }
}
