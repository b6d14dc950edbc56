//! System calls that may block.

use std::io;

use crate::vm::Thread;

/// Makes a system call during which the collector may run, again if a signal interrupts it.
pub fn system_call<T>(thread: &Thread, mut call: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    thread.mutator.blocking(|| {
        loop {
            match call() {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                result => return result,
            }
        }
    })
}
