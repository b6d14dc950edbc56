//! The objects with finalisers whose constructors are running.
//!
//! An object whose constructor throws is finalised, and its class expects that. No class expects its constructor
//! to end at any instruction whatever, as a stop, a stack overflow or a full heap ends it. Such an object is not
//! finalised.

use std::sync::atomic::Ordering::Relaxed;

use crate::vm::{Object, Thread, Thrown};

/// The constructor's frames will be at or below the thread's exit, and the one that has `newobj` is above it.
pub(in crate::vm) fn begin(thread: &Thread, object: Object) {
    thread.mutator.begin_construction(object.0, thread.state.exit_frame.load(Relaxed));
}

pub(in crate::vm) fn end(thread: &Thread, object: Object) {
    thread.mutator.end_construction(|latest, _| latest == object.0);
}

/// Forgets the constructions that `thrown` ends, on its way to the frame at `catcher`.
pub(in crate::vm) fn unwind(thread: &Thread, thrown: Thrown, catcher: usize) {
    while let Some(object) = thread.mutator.end_construction(|_, frame| frame < catcher) {
        abandon(thread, Object(object), thrown);
    }
}

/// Notes that the constructor of `object` has ended with `thrown`.
pub fn abandon(thread: &Thread, object: Object, thrown: Thrown) {
    if thread.cuts_short(thrown) {
        thread.vm.heap.suppress_finalizer(object.0);
    }
}
