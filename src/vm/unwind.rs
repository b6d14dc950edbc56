//! Exception dispatch, in two passes (ECMA-335 I.12.4.2.5).
//!
//! The first pass finds the handler, running filters on top of the throwing frames. The second jumps to each
//! `finally` on the way there; each ends by calling back, with the state that it was handed. An exception that
//! no frame of the current activation catches escapes to the Rust code that started it.

use std::sync::atomic::Ordering::Relaxed;

use super::stack::Frame;
use super::trace::MAX_FRAMES;
use super::{Object, Thread, Thrown};
use crate::jit::Selector;

/// The handler that the first pass chose.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Catcher {
    /// Its frame pointer; zero if the exception escapes.
    pub frame: usize,
    pub clause: usize,
}

impl Thread {
    /// Sets `resume` to where managed code goes on.
    pub(super) fn dispatch_exception(&self, thrown: Thrown) {
        let catcher = self.find_catcher(thrown);
        let frame = catcher.map(|(_, catcher)| catcher.frame).filter(|&frame| frame != 0);
        self.unwind_constructions(thrown, frame.unwrap_or(self.state.boundary.load(Relaxed)));
        match catcher {
            Some((exception, catcher)) => self.unwind(exception, catcher, 0),
            None => self.escape(None),
        }
    }

    /// The first pass: the exception as its handler sees it, and that handler. `None` if no handler may run.
    fn find_catcher(&self, thrown: Thrown) -> Option<(Object, Catcher)> {
        // One wrapper serves every handler, and carries the trace.
        let exception = match thrown {
            Thrown::Exception(object) => self.as_exception(object).unwrap_or(object),
            Thrown::Halt => self.begin_stop()?,
        };
        let mut trace = Vec::new();
        let mut found = None;
        for (depth, frame) in self.active_frames().enumerate() {
            // A rethrow starts in the frame where the trace ended.
            let is_recorded = depth == 0 && self.trace_ends_in(exception, &frame);
            if trace.len() < MAX_FRAMES && !is_recorded {
                trace.push(frame.record());
            }
            for (clause, protection) in frame.code.protections_at(frame.native.pc) {
                if !self.runs_handlers_of(&frame) {
                    break;
                } else if let Selector::Filter(_) = protection.selector {
                    self.extend_trace(exception, &std::mem::take(&mut trace));
                }
                if let Some(seen) = self.accepted(&frame, protection.selector, exception) {
                    found = Some((seen, Catcher { frame: frame.native.fp, clause }));
                    break;
                } else if !self.runs_handlers() {
                    return None;
                }
            }
            if found.is_some() {
                break;
            }
        }
        self.extend_trace(exception, &trace);
        found.or(Some((exception, Catcher { frame: 0, clause: 0 })))
    }

    /// The exception as the handler will see it, if the handler takes it.
    fn accepted(&self, frame: &Frame, selector: Selector, exception: Object) -> Option<Object> {
        match selector {
            Selector::Unwind => None,
            Selector::Catch(ty) => {
                let seen = self.as_seen_by(frame, exception);
                seen.is_instance_of(frame.exact(ty)?).ok()?.then_some(seen)
            }
            Selector::Filter(code) => {
                let seen = self.as_seen_by(frame, exception);
                self.state.in_flight.exception.store(seen.address(), Relaxed);
                let trampolines = &self.vm.compiler.trampolines;
                // SAFETY: the filter belongs to the code of that frame, which is still on the stack.
                let run = || unsafe { trampolines.enter_filter(&self.state, code, frame.native.fp) };
                (self.with_extra_stack(|| self.activate(run)) == Some(1)).then_some(seen)
            }
        }
    }

    /// A thrown object that is no exception travels in a wrapper, which only assemblies that ask for it see.
    fn as_seen_by(&self, frame: &Frame, exception: Object) -> Object {
        let is_wrapper = exception.ty().is("System.Runtime.CompilerServices", "RuntimeWrappedException");
        if is_wrapper
            && frame.code.method.is_some_and(|method| !method.def.owner.assembly.wraps_thrown_objects())
            && let Ok(field) = exception.field::<Option<Object>>("_wrappedException")
        {
            return field.get().unwrap_or(exception);
        }
        exception
    }

    /// The second pass: goes to the next handler, skipping the clauses of the innermost frame before `first`.
    pub(super) fn unwind(&self, exception: Object, catcher: Catcher, mut first: usize) {
        for frame @ Frame { native, code } in self.active_frames() {
            let runs = |clause: usize, selector| {
                matches!(selector, Selector::Unwind) || catcher == Catcher { frame: native.fp, clause }
            };
            let mut protections = code.protections_at(native.pc);
            if let Some((_, next)) =
                protections.find(|&(clause, next)| clause >= first && runs(clause, next.selector))
                && self.runs_handlers_of(&frame)
            {
                let in_flight = &self.state.in_flight;
                in_flight.exception.store(exception.address(), Relaxed);
                in_flight.frame.store(catcher.frame, Relaxed);
                in_flight.clause.store(catcher.clause, Relaxed);
                return self.resume_at(next.landing, native.sp, native.fp);
            }
            first = 0;
        }
        self.escape(Some(exception));
    }

    pub(super) fn escape(&self, exception: Option<Object>) {
        self.state.in_flight.exception.store(exception.map_or(0, Object::address), Relaxed);
        self.resume_at(self.vm.compiler.trampolines.escape, self.state.boundary.load(Relaxed), 0);
    }

    /// What has just escaped from an activation.
    pub(super) fn take_escaped(&self) -> Thrown {
        match self.state.in_flight.exception.swap(0, Relaxed) {
            0 => Thrown::Halt,
            _ if self.stopping.has_begun() => Thrown::Halt,
            // SAFETY: there has been no safepoint since `escape` had the object.
            address => Thrown::Exception(unsafe { Object::from_address(address) }),
        }
    }

    fn resume_at(&self, pc: usize, sp: usize, fp: usize) {
        let resume = &self.state.resume;
        resume.pc.store(pc, Relaxed);
        resume.sp.store(sp, Relaxed);
        resume.fp.store(fp, Relaxed);
    }
}
