//! Panics. One in the host's code is the host's to deal with. One in the runtime's own ends that runtime.

use std::any::Any;
use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::Error;
use super::link::Call;
use crate::vm::{Thrown, panic_message};

type Panic = Box<dyn Any + Send>;

/// Marks a panic that has come out of the host's code.
struct HostPanic(Panic);

/// Whose code has panicked.
pub enum Culprit {
    Host(Panic),
    /// With the error that every call gives from now on.
    Runtime(Box<Error>),
}

impl Call<'_> {
    /// Runs the host's own code, which may wait, call into any runtime, or panic.
    pub(crate) fn in_host<R>(self, work: impl FnOnce() -> R) -> R {
        let outcome = self.thread.mutator.blocking(|| catch_unwind(AssertUnwindSafe(work)));
        outcome.unwrap_or_else(|panic| resume_unwind(Box::new(HostPanic(panic))))
    }

    /// Ends the runtime, unless the panic is the host's.
    #[cold]
    pub(super) fn blame(self, panic: Panic) -> Culprit {
        match panic.downcast::<HostPanic>() {
            Ok(marked) => Culprit::Host(marked.0),
            Err(panic) => {
                self.thread.vm.threads.halt_for_panic(&*panic);
                Culprit::Runtime(Box::new(self.error(Thrown::Halt.into())))
            }
        }
    }
}

pub fn describe(panic: &Panic) -> String {
    format!("The host panicked: {}", panic_message(&**panic))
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
