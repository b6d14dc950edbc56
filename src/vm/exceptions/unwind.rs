//! Exception dispatch, in two passes (ECMA-335 I.12.4.2.5).
//!
//! The first pass finds the handler, running filters on top of the throwing frames. The second jumps to each
//! `finally` on the way there; each ends by calling back, with the state that it was handed. An exception that
//! no frame of the current activation catches escapes to the Rust code that started it.

use std::sync::atomic::Ordering::Relaxed;

use super::trace::MAX_FRAMES;
use crate::jit::Selector;
use crate::loader::known;
use crate::vm::threading::stack::Frame;
use crate::vm::{Object, Thread, Thrown, constructions, debugging, domain_events, trace};

/// The handler that the first pass chose.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Catcher {
    /// Its frame pointer; zero if the exception escapes.
    pub frame: usize,
    pub clause: usize,
}

/// Sets `resume` to where managed code goes on.
pub(in crate::vm) fn dispatch(thread: &Thread, thrown: Thrown) {
    let catcher = find_catcher(thread, thrown);
    let frame = catcher.map(|(_, catcher)| catcher.frame).filter(|&frame| frame != 0);
    constructions::unwind(thread, thrown, frame.unwrap_or(thread.state.boundary.load(Relaxed)));
    match catcher {
        Some((exception, catcher)) => to_next_handler(thread, exception, catcher, 0),
        None => {
            debugging::note_unwinding(thread);
            escape(thread, None);
        }
    }
}

/// The first pass: the exception as its handler sees it, and that handler. `None` if no handler may run.
fn find_catcher(thread: &Thread, thrown: Thrown) -> Option<(Object<'_>, Catcher)> {
    // One wrapper serves every handler, and carries the trace.
    let exception = match thrown.exception(thread) {
        Some(object) => thread.as_exception(object).unwrap_or(object),
        None => thread.begin_stop()?,
    };
    let mut trace = Vec::new();
    let mut found = None;
    let is_new = thread.escaped.replace(0) != exception.address() && !thread.cuts_short(thrown);
    for (depth, frame) in thread.active_frames().enumerate() {
        // A rethrow starts in the frame where the trace ended.
        let is_recorded = depth == 0 && trace::ends_in(thread, exception, &frame);
        if trace.len() < MAX_FRAMES && !is_recorded {
            trace.push(frame.record());
        }
        if depth == 0
            && is_new
            && let Some(raise) = domain_events::first_chance(thread)
        {
            trace::extend(thread, exception, &std::mem::take(&mut trace));
            raise(exception);
        }
        for (clause, protection) in frame.code.protections_at(frame.native.pc) {
            if !thread.runs_handlers_of(&frame) {
                break;
            } else if let Selector::Filter(_) = protection.selector {
                trace::extend(thread, exception, &std::mem::take(&mut trace));
            }
            if let Some(seen) = accepted(thread, &frame, protection.selector, exception) {
                found = Some((seen, Catcher { frame: frame.native.fp, clause }));
                break;
            } else if !thread.runs_handlers() {
                return None;
            }
        }
        if found.is_some() {
            break;
        }
    }
    trace::extend(thread, exception, &trace);
    debugging::note_throw(thread, exception, is_new, found.map_or(0, |(_, catcher)| catcher.frame));
    found.or(Some((exception, Catcher { frame: 0, clause: 0 })))
}

/// The exception as the handler will see it, if the handler takes it.
fn accepted<'t>(
    thread: &'t Thread,
    frame: &Frame,
    selector: Selector,
    exception: Object<'t>,
) -> Option<Object<'t>> {
    match selector {
        Selector::Unwind => None,
        Selector::Catch(ty) => {
            let seen = as_seen_by(frame, exception);
            seen.is_instance_of(frame.exact(ty)?).ok()?.then_some(seen)
        }
        Selector::Filter(code) => {
            let seen = as_seen_by(frame, exception);
            thread.state.in_flight.exception.store(seen.address(), Relaxed);
            let trampolines = &thread.vm.compiler.trampolines;
            // SAFETY: the filter belongs to the code of that frame, which is still on the stack.
            let run = || unsafe { trampolines.enter_filter(&thread.state, code, frame.native.fp) };
            (thread.with_extra_stack(|| thread.activate(run)) == Some(1)).then_some(seen)
        }
    }
}

/// A thrown object that is no exception travels in a wrapper, which only assemblies that ask for it see.
fn as_seen_by<'t>(frame: &Frame, exception: Object<'t>) -> Object<'t> {
    let is_wrapper = known::RuntimeWrappedException.is(exception.ty());
    if is_wrapper
        && frame.code.method.is_some_and(|method| !method.def.owner.assembly.wraps_thrown_objects())
        && let Ok(field) = exception.field::<Option<Object>>(exception.ty().loader.library.exception.wrapped)
    {
        return field.get().unwrap_or(exception);
    }
    exception
}

/// The second pass: goes to the next handler, skipping the clauses of the innermost frame before `first`.
pub(in crate::vm) fn to_next_handler(thread: &Thread, exception: Object, catcher: Catcher, mut first: usize) {
    debugging::note_unwinding(thread);
    for frame @ Frame { native, code } in thread.active_frames() {
        let runs = |clause: usize, selector| {
            matches!(selector, Selector::Unwind) || catcher == Catcher { frame: native.fp, clause }
        };
        let mut protections = code.protections_at(native.pc);
        if let Some((_, next)) =
            protections.find(|&(clause, next)| clause >= first && runs(clause, next.selector))
            && thread.runs_handlers_of(&frame)
        {
            let in_flight = &thread.state.in_flight;
            in_flight.exception.store(exception.address(), Relaxed);
            in_flight.frame.store(catcher.frame, Relaxed);
            in_flight.clause.store(catcher.clause, Relaxed);
            return resume_at(thread, next.landing, native.sp, native.fp);
        }
        first = 0;
    }
    escape(thread, Some(exception));
}

pub(in crate::vm) fn escape(thread: &Thread, exception: Option<Object>) {
    thread.state.in_flight.exception.store(exception.map_or(0, Object::address), Relaxed);
    resume_at(thread, thread.vm.compiler.trampolines.escape, thread.state.boundary.load(Relaxed), 0);
}

/// What has just escaped from an activation.
pub(in crate::vm) fn take_escaped(thread: &Thread) -> Thrown {
    match thread.state.in_flight.exception.swap(0, Relaxed) {
        0 => Thrown::Halt,
        _ if thread.stopping.has_begun() => Thrown::Halt,
        address => {
            thread.escaped.set(address);
            // SAFETY: there has been no safepoint since `escape` had the object.
            Thrown::of(unsafe { Object::from_address(address) })
        }
    }
}

fn resume_at(thread: &Thread, pc: usize, sp: usize, fp: usize) {
    let resume = &thread.state.resume;
    resume.pc.store(pc, Relaxed);
    resume.sp.store(sp, Relaxed);
    resume.fp.store(fp, Relaxed);
}
