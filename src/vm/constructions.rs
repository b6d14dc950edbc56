//! The objects with finalisers whose constructors are running.
//!
//! An object whose constructor throws is finalised, and its class expects that. No class expects its constructor
//! to end at any instruction whatever, as a stop, a stack overflow or a full heap ends it. Such an object is not
//! finalised.

use std::cell::RefCell;
use std::sync::atomic::Ordering::Relaxed;

use super::{Object, Root, Thread, Thrown};

/// One thread's, outermost first.
#[derive(Default)]
pub struct Constructions(RefCell<Vec<Construction>>);

struct Construction {
    object: Root,
    /// The constructor's frames are at or below this address, and the one that has `newobj` is above it.
    frame: usize,
}

impl Thread {
    pub(super) fn begin_construction(&self, object: Object) {
        let (object, frame) = (Root::new(self, object), self.state.exit_frame.load(Relaxed));
        self.constructions.0.borrow_mut().push(Construction { object, frame });
    }

    pub(super) fn end_construction(&self, object: Object) {
        self.constructions.0.borrow_mut().pop_if(|last| last.object.peek() == Some(object));
    }

    /// Forgets the constructions that `thrown` ends, on its way to the frame at `catcher`.
    pub(super) fn unwind_constructions(&self, thrown: Thrown, catcher: usize) {
        while let Some(ended) = self.constructions.0.borrow_mut().pop_if(|last| last.frame < catcher) {
            if let Some(object) = ended.object.peek() {
                self.abandon(object, thrown);
            }
        }
    }

    /// Notes that the constructor of `object` has ended with `thrown`.
    pub fn abandon(&self, object: Object, thrown: Thrown) {
        if self.cuts_short(thrown) {
            self.vm.heap.suppress_finalizer(object.0);
        }
    }
}
