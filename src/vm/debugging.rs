//! What a debugger is built on: the [probes](Probes) of the program's methods, and the stacks of its threads.
//!
//! While [attention](Debugging::set_attention) is asked for, no frame of a method with probes ends before the
//! [`Observer`] has been called on its thread. So an observer that holds threads back keeps all such frames in place,
//! and another thread may read them.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use hashbrown::HashMap;
use parking_lot::{Mutex, RwLock};

use super::threading::stack::Frame;
use super::{Object, Result, Thread, TraceFrame, Variable, Vm, trace};
use crate::arch::NativeFrame;
use crate::jit::{DebugInfo, Position, Probe, Probes};
use crate::loader::{Field, Method, MethodDef};
use crate::sharing::Owner;

/// A stack is shown with this many native frames at most, the innermost ones.
const MAX_FRAMES: usize = 10_000;

/// A debugger, as the threads of the program see it.
pub trait Observer: Send + Sync {
    /// A body is about to be compiled with these probes.
    fn compiling(&self, vm: &Vm, probes: &Probes);

    /// The thread is at a probe that is armed, or attention is asked for. `frame` is its frame pointer.
    fn reached(&self, thread: &Thread, probes: &Probes, probe: &Probe, frame: usize);

    /// The first pass has found out where an exception goes. No frame has been left yet.
    fn thrown(&self, thread: &Thread, exception: Object, fate: Fate);

    /// The thread is about to leave frames, for a handler or for a halt.
    fn unwinding(&self, thread: &Thread);

    /// The program has called `Debugger.Break`.
    fn asked_to_stop(&self, thread: &Thread);

    /// The program has written to `Debug` or `Trace`.
    fn logged(&self, text: &str);

    /// An assembly has been reloaded.
    fn reloaded(&self, vm: &Vm);

    /// The runtime is being freed.
    fn ended(&self);
}

/// What will become of an exception.
#[derive(Clone, Copy)]
pub struct Fate {
    /// Whether it has just been thrown, and is caught in or passes through a frame that has probes.
    pub meets_source: bool,
    /// Whether it leaves the thread's last managed frame.
    pub is_unhandled: bool,
}

/// One runtime's probes, and who observes them.
#[derive(Default)]
pub struct Debugging {
    attention: AtomicBool,
    probes: Mutex<HashMap<&'static MethodDef, &'static Probes>>,
    observer: RwLock<Option<Arc<dyn Observer>>>,
}

impl Drop for Debugging {
    fn drop(&mut self) {
        if let Some(observer) = self.observer.get_mut() {
            observer.ended();
        }
    }
}

impl Debugging {
    pub fn observer(&self) -> Option<Arc<dyn Observer>> {
        self.observer.read().clone()
    }

    pub fn is_observed(&self) -> bool {
        self.observer.read().is_some()
    }

    /// False if there is an observer already.
    pub fn attach(&self, observer: Arc<dyn Observer>) -> bool {
        let mut current = self.observer.write();
        let is_free = current.is_none();
        current.get_or_insert(observer);
        is_free
    }

    pub fn detach(&self) {
        *self.observer.write() = None;
    }

    /// Whether every probe calls the observer.
    pub fn set_attention(&self, is_wanted: bool) {
        self.attention.store(is_wanted, SeqCst);
    }

    pub fn visit_probes(&self, vm: &Vm, visit: impl Fn(&Probes)) {
        let _units = vm.units.hold();
        let all: Vec<_> = self.probes.lock().values().copied().collect();
        all.into_iter().for_each(visit);
    }

    /// The probes of a body, if the runtime is debugged and the body has a source.
    pub(super) fn probes_of(&'static self, vm: &Vm, def: &'static MethodDef) -> Option<&'static Probes> {
        if !vm.loader.editing().debugs || !def.is_editable() {
            return None;
        }
        let (symbols, body) = (def.symbols()?, def.body().ok()??);
        let make = || def.arena().alloc(Probes::new(def, body.code, &symbols, &self.attention));
        let probes = *self.probes.lock().entry(def).or_insert_with(make);
        if let Some(observer) = self.observer() {
            observer.compiling(vm, probes);
        }
        Some(probes)
    }

    pub(super) fn forget_dead_methods(&self) {
        self.probes.lock().retain(|def, _| !def.is_dead());
    }
}

/// The helper of a probe.
pub(super) fn reach(thread: &Thread, probes: &'static Probes, index: usize) {
    if let Some((observer, probe)) = thread.vm.debugging.observer().zip(probes.all.get(index)) {
        // SAFETY: compiled code has just called this.
        let frame = unsafe { NativeFrame::above(thread.state.exit_frame.load(Relaxed)) };
        observer.reached(thread, probes, probe, frame.fp);
    }
}

/// `catcher` is the frame pointer of the handler, or zero if the exception leaves the activation.
pub(super) fn note_throw(thread: &Thread, exception: Object, is_new: bool, catcher: usize) {
    let Some(observer) = observer_of(thread) else { return };
    let mut passed = thread.active_frames().take_while(|frame| catcher == 0 || frame.native.fp <= catcher);
    let fate = Fate {
        meets_source: is_new && passed.any(|frame| frame.code.debug_info.is_some()),
        is_unhandled: catcher == 0 && thread.all_frames().count() == thread.active_frames().count(),
    };
    observer.thrown(thread, exception, fate);
}

pub(super) fn note_unwinding(thread: &Thread) {
    if let Some(observer) = observer_of(thread) {
        observer.unwinding(thread);
    }
}

fn observer_of(thread: &Thread) -> Option<Arc<dyn Observer>> {
    if thread.vm.loader.editing().debugs { thread.vm.debugging.observer() } else { None }
}

/// A frame whose variables can be read.
#[derive(Clone, Copy)]
pub struct SourceFrame {
    info: &'static DebugInfo,
    /// The shape that its code was compiled from, and the exact method that is running.
    pub shape: Method,
    pub method: Method,
    /// What has the context, if the code is shared.
    pub owner: Option<Owner>,
    pub offset: u32,
    /// Its frame pointer.
    pub address: usize,
}

impl SourceFrame {
    /// `owner` is what the frame has answered while it could not change.
    fn new(frame: Frame, owner: Option<Owner>) -> Option<Self> {
        let info = frame.code.debug_info.as_deref()?;
        let (shape, offset) = frame.code.frames_at(frame.native.pc).last()?;
        if offset == Position::PROLOGUE.offset || info.probes.tail_calls.contains(&offset) {
            return None;
        }
        let method = shape.substitute(&owner.map(Owner::fillers).unwrap_or_default()[..]).ok()?;
        Some(Self { info, shape, method, owner, offset, address: frame.native.fp })
    }

    /// The frame that has called the runtime.
    pub fn innermost(thread: &Thread) -> Option<Self> {
        let frame = thread.active_frames().next()?;
        Self::new(frame, frame.instantiation())
    }

    /// An argument, `this` first, or a local, which come after those. Its type is exact.
    ///
    /// # Safety
    /// The frame has not ended, and does not while the variable is used.
    pub unsafe fn variable<'t>(&self, _: &'t Thread, index: usize) -> Option<Variable<'t>> {
        let (method, home) = (self.method, (*self.info.homes.get(index)?)?);
        let (signature, locals) = (method.signature().ok()?, &method.def.body().ok()??.locals);
        let ty = match index.checked_sub(self.first_local()?) {
            Some(local) => locals.get(local)?.ty.substitute(method.generics()).ok()?,
            None if signature.has_this && index == 0 => method.this_type().ok()?,
            None => *signature.params.get(index - usize::from(signature.has_this))?,
        };
        // SAFETY: the caller's promise. The code keeps such a variable there from the end of its prologue on.
        Some(unsafe { Variable::at(ty, self.address.wrapping_add_signed(home as isize)) })
    }

    pub fn first_local(&self) -> Option<usize> {
        self.info.homes.len().checked_sub(self.method.def.body().ok()??.locals.len())
    }
}

/// A call in progress on some thread.
pub struct StackEntry {
    pub call: TraceFrame,
    pub frame: Option<SourceFrame>,
}

/// The id and the stack of each other thread that is in a call, innermost first. [Hold](super::units::Units::hold) the
/// units while you use a call that has no frame.
pub fn stacks(thread: &Thread) -> Vec<(u32, Vec<StackEntry>)> {
    let mut found = Vec::new();
    thread.mutator.visit_threads(|state| {
        // SAFETY: a thread with a stack is attached, and changes nothing that is read here while it is stopped.
        let other = unsafe { Thread::of(state) };
        if other.record.id != thread.record.id {
            let frames = other.all_frames().take(MAX_FRAMES);
            let frames = frames.map(|frame| (frame, frame.record(), frame.instantiation()));
            found.push((other.record.id, frames.collect::<Vec<_>>()));
        }
    });
    let calls_in = |(frame, record, owner)| {
        let frame = SourceFrame::new(frame, owner);
        trace::expand(record).map(move |call| StackEntry { call, frame })
    };
    found.into_iter().map(|(id, frames)| (id, frames.into_iter().flat_map(calls_in).collect())).collect()
}

/// A static field, whether or not its class has been initialised.
pub fn static_field(thread: &Thread, field: Field) -> Result<Variable<'_>> {
    thread.vm.statics.uninitialized_field(thread, field)
}
