//! What one call between managed code and C holds until it has ended.

use std::cell::RefCell;
use std::ops::Deref;

use smallvec::SmallVec;

use crate::gc::Pins;
use crate::icalls::common::pointer::Pointer;
use crate::loader::Method;
use crate::vm::{Object, Result, Root, Thread};

/// The thread that converts the values of one call, or one value for `Marshal`.
pub struct Crossing<'t> {
    thread: &'t Thread,
    held: RefCell<SmallVec<[Held; 2]>>,
    /// For the managed memory that C gets the address of.
    pub pins: Pins<'t>,
}

enum Held {
    /// An object, and the method to call on it at the end.
    Borrowed(Root, Method),
    /// An object that waits for the value that C will store at this address.
    Reserved(Root, usize),
}

impl Deref for Crossing<'_> {
    type Target = Thread;
    fn deref(&self) -> &Thread {
        self.thread
    }
}

impl Crossing<'_> {
    /// Runs `work`, and then gives back all that it has borrowed, even if it has failed.
    pub fn run<R>(thread: &Thread, work: impl FnOnce(&Crossing<'_>) -> Result<R>) -> Result<R> {
        let crossing = Crossing { thread, held: RefCell::default(), pins: thread.mutator.pins() };
        let mut outcome = work(&crossing);
        for held in crossing.held.into_inner() {
            if let Held::Borrowed(object, give_back) = held {
                let given =
                    object.get(thread).and_then(|object| thread.call_on::<()>(give_back, object, &[]));
                outcome = outcome.and_then(|result| given.map(|()| result));
            }
        }
        outcome
    }

    /// Has `method` called on `object` when the call ends.
    pub fn give_back_later(&self, object: Object, method: Method) {
        self.held.borrow_mut().push(Held::Borrowed(Root::new(self, object), method));
    }

    /// Keeps the object that is to own what C stores at `native`.
    pub fn reserve(&self, native: Pointer, object: Object) {
        self.held.borrow_mut().push(Held::Reserved(Root::new(self, object), native.address()));
    }

    /// What has been [reserved](Self::reserve) for `native`.
    pub fn reserved(&self, native: Pointer) -> Result<Option<Object<'_>>> {
        for held in self.held.borrow().iter() {
            if let Held::Reserved(object, address) = held
                && *address == native.address()
            {
                return object.get(self).map(Some);
            }
        }
        Ok(None)
    }
}
