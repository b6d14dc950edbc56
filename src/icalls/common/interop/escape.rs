//! The way of an exception from a callback, around C's frames.

use std::cell::Cell;

use crate::vm::{Failure, Result, Thread, Vm};

thread_local! {
    /// That of this thread's innermost call of C through a plan, or null.
    static ESCAPE: Cell<*const Escape> = const { Cell::new(std::ptr::null()) };
}

/// Carries an exception from a callback, around C's frames, to the managed code that called C.
pub struct Escape {
    vm: &'static Vm,
    failure: Failure,
}

impl Escape {
    /// Runs a call of C, and fails with what has ended a callback during it.
    pub fn catch<R>(thread: &Thread, call: impl FnOnce() -> R) -> Result<R> {
        struct Restore(*const Escape);
        impl Drop for Restore {
            fn drop(&mut self) {
                ESCAPE.set(self.0);
            }
        }
        let escape = Escape { vm: thread.vm, failure: Failure::default() };
        let _restore = Restore(ESCAPE.replace(&raw const escape));
        let result = call();
        escape.failure.check().map(|()| result)
    }

    /// Runs a callback, unless an earlier one has failed. With no managed caller, an exception is unhandled.
    pub fn guard(vm: &'static Vm, callback: impl FnOnce(&Thread) -> Result<()>) {
        // SAFETY: both are in frames of calls that have not returned.
        let (direct, planned) = unsafe { (Failure::of_direct_call(vm), ESCAPE.get().as_ref()) };
        let planned = planned.filter(|escape| std::ptr::eq(escape.vm, vm));
        let failure = direct.or(planned.map(|escape| &escape.failure));
        vm.attach(|thread| {
            if failure.is_none_or(|failure| failure.check().is_ok())
                && let Err(thrown) = thread.safepoint().and_then(|()| callback(thread))
            {
                match failure {
                    Some(failure) => failure.set(thread, thrown),
                    None => vm.threads.fail(thread, thrown),
                }
            }
        });
    }
}
