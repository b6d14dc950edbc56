//! The way of an exception from a callback, around C's frames.

use std::cell::Cell;

use crate::vm::{Result, Thread, Thrown, Vm};

thread_local! {
    /// That of this thread's innermost call of C, or null.
    static ESCAPE: Cell<*const Escape> = const { Cell::new(std::ptr::null()) };
}

/// Carries an exception from a callback, around C's frames, to the managed code that called C.
pub struct Escape {
    vm: &'static Vm,
    thrown: Cell<Option<Thrown>>,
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
        // On the stack, where the collector sees the exception.
        let escape = Escape { vm: thread.vm, thrown: Cell::new(None) };
        let _restore = Restore(ESCAPE.replace(&raw const escape));
        let result = call();
        escape.thrown.get().map_or(Ok(result), Err)
    }

    /// Runs a callback, unless an earlier one has failed. With no managed caller, an exception is unhandled.
    pub fn guard(thread: &Thread, callback: impl FnOnce() -> Result<()>) {
        // SAFETY: the pointer is to a local of a call that has not returned.
        let escape = unsafe { ESCAPE.get().as_ref() }.filter(|escape| std::ptr::eq(escape.vm, thread.vm));
        if escape.is_none_or(|escape| escape.thrown.get().is_none())
            && let Err(thrown) = thread.safepoint().and_then(|()| callback())
        {
            escape.map_or_else(
                || thread.vm.threads.fail(thread, thrown),
                |escape| escape.thrown.set(Some(thrown)),
            );
        }
    }
}
