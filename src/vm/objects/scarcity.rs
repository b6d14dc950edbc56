//! The last of the heap is for the class library, to finish the step that it is in.
//!
//! The program's allocations fail a little before the heap is full. The library's go on. If it takes half of what
//! is left, the next call that the program makes of it fails at its first allocation, before it has changed much.

use crate::gc::Scarcity;
use crate::vm::threading::stopping::Place;
use crate::vm::{Result, Thread};

/// For how many of the program's own polls a call of the library is awaited. Each is slow meanwhile.
const PATIENCE: u16 = 1000;

/// Whether the library has allocated what the program would have been refused.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Overdraft {
    None,
    /// Every poll looks for the start of a new call, but at most this many of the program's.
    Open(u16),
    /// A new call has started, and has not allocated yet.
    Due,
}

/// Decides whether an allocation may go ahead in a heap that is nearly full.
#[cold]
pub(in crate::vm) fn ration(thread: &Thread) -> Result<()> {
    let is_due = thread.overdraft.get() == Overdraft::Due;
    if is_due {
        thread.overdraft.set(Overdraft::None);
    }
    if thread.place() == Place::Program {
        return require_room(thread, Scarcity::Low);
    } else if is_due {
        return require_room(thread, Scarcity::Critical);
    }
    if thread.vm.heap.scarcity() == Scarcity::Critical {
        thread.overdraft.set(Overdraft::Open(PATIENCE));
        thread.mutator.interrupter().request();
    }
    Ok(())
}

/// At a poll, looks for the start of a new call of the library.
pub(in crate::vm) fn watch_overdraft(thread: &Thread) {
    let Overdraft::Open(polls) = thread.overdraft.get() else { return };
    match thread.place() {
        Place::LibraryEntry => {
            thread.overdraft.set(Overdraft::Due);
            return thread.mutator.give_up_run();
        }
        Place::Program if polls == 0 => return thread.overdraft.set(Overdraft::None),
        Place::Program => thread.overdraft.set(Overdraft::Open(polls - 1)),
        Place::Library => {}
    }
    thread.mutator.interrupter().request();
}

/// Fails if room is that scarce even after a full collection, and the finalisers that it has called for.
fn require_room(thread: &Thread, too_scarce: Scarcity) -> Result<()> {
    if thread.vm.heap.scarcity() >= too_scarce {
        thread.collect(true);
    }
    if thread.vm.heap.scarcity() >= too_scarce && thread.vm.finalizer.catch_up(thread)? {
        thread.collect(true);
    }
    if thread.vm.heap.scarcity() >= too_scarce { Err(thread.out_of_memory()) } else { Ok(()) }
}
