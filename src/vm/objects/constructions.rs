//! The objects with finalisers whose constructors are running.
//!
//! An object whose constructor throws is finalised, and its class expects that. No class expects its constructor
//! to end at any instruction whatever, as a stop, a stack overflow or a full heap ends it. Such an object is not
//! finalised.

use std::cell::RefCell;
use std::sync::atomic::Ordering::Relaxed;

use crate::vm::{Object, Root, Thread, Thrown};

/// One thread's, outermost first.
#[derive(Default)]
pub struct Constructions(RefCell<Vec<Construction>>);

struct Construction {
    object: Root,
    /// The constructor's frames are at or below this address, and the one that has `newobj` is above it.
    frame: usize,
}

impl Constructions {
    pub(in crate::vm) fn begin(&self, thread: &Thread, object: Object) {
        let (object, frame) = (Root::new(thread, object), thread.state.exit_frame.load(Relaxed));
        self.0.borrow_mut().push(Construction { object, frame });
    }

    pub(in crate::vm) fn end(&self, thread: &Thread, object: Object) {
        self.0.borrow_mut().pop_if(|last| last.object.peek(thread) == Some(object));
    }

    /// Forgets the constructions that `thrown` ends, on its way to the frame at `catcher`.
    pub(in crate::vm) fn unwind(&self, thread: &Thread, thrown: Thrown, catcher: usize) {
        while let Some(ended) = self.0.borrow_mut().pop_if(|last| last.frame < catcher) {
            if let Some(object) = ended.object.peek(thread) {
                self.abandon(thread, object, thrown);
            }
        }
    }

    /// Notes that the constructor of `object` has ended with `thrown`.
    pub fn abandon(&self, thread: &Thread, object: Object, thrown: Thrown) {
        if thread.cuts_short(thrown) {
            thread.vm.heap.suppress_finalizer(object.0);
        }
    }
}
