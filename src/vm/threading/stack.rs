//! Walking the managed frames of the current thread.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use crate::arch;
use crate::jit::NativeCode;
use crate::loader::{Method, Type};
use crate::sharing::{Context, ContextSource, Found, Owner};
use crate::vm::{Object, Thread};

/// A run of managed frames with Rust code below it.
#[derive(Clone, Copy)]
pub struct Activation {
    pub exit_frame: usize,
    pub boundary: usize,
    /// The activation that was suspended before it, or null.
    pub outer: *const Activation,
}

/// A frame of compiled code that is waiting for a call to return.
#[derive(Clone, Copy)]
pub struct Frame {
    pub native: arch::NativeFrame,
    pub code: &'static NativeCode,
}

/// The instantiation for which the code of `shape` has been called.
///
/// # Safety
/// `context` is what that call has passed: `this` or the hidden argument, as the shape's [`ContextSource`] says.
pub(in crate::vm) unsafe fn instantiation(shape: Method, context: usize) -> Option<Owner> {
    if context == 0 {
        return None;
    } else if ContextSource::of(shape) == ContextSource::This {
        // SAFETY: the call keeps `this` alive.
        let receiver = unsafe { Object::from_address(context) }.ty();
        return receiver.as_instance_of(shape.def.owner).ok()?.map(Owner::Class);
    }
    // SAFETY: that is where the code itself finds its table.
    match unsafe { Context::at(&*std::ptr::with_exposed_provenance::<AtomicUsize>(context)) } {
        Found::Context(context) => Some(context.owner),
        Found::Blank(_) => None,
    }
}

impl Frame {
    /// The instantiation that is running, if the code is shared.
    pub fn instantiation(&self) -> Option<Owner> {
        let shape = self.code.context.and(self.code.method)?;
        // SAFETY: shared code keeps its context in its frame.
        unsafe { instantiation(shape, self.native.kept_context()) }
    }

    /// What a type of the frame's code is in the instantiation that is running.
    pub fn exact(&self, ty: Type) -> Option<Type> {
        if ty.has_holes() { ty.substitute(&self.instantiation()?.fillers()[..]).ok() } else { Some(ty) }
    }
}

impl Thread {
    fn innermost(&self) -> Activation {
        let (exit_frame, boundary) = (self.state.exit_frame.load(Relaxed), self.state.boundary.load(Relaxed));
        Activation { exit_frame, boundary, outer: self.suspended.get() }
    }

    /// The frames of an activation, innermost first. If it runs a filter, the last is the filter's. That has the
    /// frame pointer of its method, which lies beyond the boundary.
    pub(super) fn frames_of(&self, activation: Activation) -> impl Iterator<Item = Frame> {
        let mut link = if activation.boundary == 0 { None } else { Some(activation.exit_frame) };
        let frames = std::iter::from_fn(move || {
            // SAFETY: the link is that of a call that has not returned: the exit, or a frame of this activation.
            let frame = unsafe { arch::NativeFrame::above(link?) };
            link = Some(frame.fp).filter(|&fp| fp < activation.boundary);
            Some(frame)
        });
        frames.filter_map(|native| Some(Frame { native, code: self.vm.compiler.code.find(native.pc)? }))
    }

    /// The frames that an exception thrown now can reach, innermost first. No handler covers a filter.
    pub(in crate::vm) fn active_frames(&self) -> impl Iterator<Item = Frame> {
        let activation = self.innermost();
        self.frames_of(activation).take_while(move |frame| frame.native.fp < activation.boundary)
    }

    /// Innermost first.
    pub(super) fn activations(&self) -> impl Iterator<Item = Activation> {
        // SAFETY: each activation in the list is a local of a call that has not returned.
        std::iter::successors(Some(self.innermost()), |inner| unsafe { inner.outer.as_ref() }.copied())
    }

    /// All the managed frames, innermost first.
    pub(in crate::vm) fn all_frames(&self) -> impl Iterator<Item = Frame> {
        self.activations().flat_map(|activation| self.frames_of(activation))
    }
}
