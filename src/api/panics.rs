//! Panics. One in the host's code is the host's to deal with. One in the runtime's own ends that runtime.

use std::any::Any;
use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::vm::{Thread, panic_message};

pub type Panic = Box<dyn Any + Send>;

/// Marks a panic that has come out of the host's code.
pub struct HostPanic(pub Panic);

pub fn describe(panic: &Panic) -> String {
    format!("The host panicked: {}", panic_message(&**panic))
}

/// Runs code of the host's that has no caller to take its panic, which the hook has reported by then.
pub fn shielded(thread: &Thread, work: impl FnOnce()) {
    thread.mutator.blocking(|| drop(catch_unwind(AssertUnwindSafe(work))));
}

/// Drops a value of the host's along with its runtime. Its panic must not keep the rest from being freed.
pub fn drop_quietly<T>(value: T) {
    drop(catch_unwind(AssertUnwindSafe(|| drop(value))));
}

/// A writer of the host's. Its panic is a write that has failed.
pub struct Guarded<W>(pub W);

impl<W> Guarded<W> {
    fn guard<R>(&mut self, work: impl FnOnce(&mut W) -> io::Result<R>) -> io::Result<R> {
        let outcome = catch_unwind(AssertUnwindSafe(|| work(&mut self.0)));
        outcome.unwrap_or_else(|panic| Err(io::Error::other(describe(&panic))))
    }
}

impl<W: Write> Write for Guarded<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.guard(|writer| writer.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.guard(W::flush)
    }
}
