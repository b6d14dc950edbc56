//! The last of the heap is for the class library, to finish the step that it is in.
//!
//! The program's allocations fail a little before the heap is full. The library's go on. If it takes half of what
//! is left, the next call that the program makes of it fails at its first allocation, before it has changed much.

use super::stopping::Place;
use super::{Result, Thread};
use crate::gc::Scarcity;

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

impl Thread {
    /// Decides whether an allocation may go ahead in a heap that is nearly full.
    #[cold]
    pub(super) fn ration(&self) -> Result<()> {
        let is_due = self.overdraft.get() == Overdraft::Due;
        if is_due {
            self.overdraft.set(Overdraft::None);
        }
        if self.place() == Place::Program {
            return self.require_room(Scarcity::Low);
        } else if is_due {
            return self.require_room(Scarcity::Critical);
        }
        if self.vm.heap.scarcity() == Scarcity::Critical {
            self.overdraft.set(Overdraft::Open(PATIENCE));
            self.mutator.interrupter().request();
        }
        Ok(())
    }

    /// At a poll, looks for the start of a new call of the library.
    pub(super) fn watch_overdraft(&self) {
        let Overdraft::Open(polls) = self.overdraft.get() else { return };
        match self.place() {
            Place::LibraryEntry => {
                self.overdraft.set(Overdraft::Due);
                return self.mutator.give_up_run();
            }
            Place::Program if polls == 0 => return self.overdraft.set(Overdraft::None),
            Place::Program => self.overdraft.set(Overdraft::Open(polls - 1)),
            Place::Library => {}
        }
        self.mutator.interrupter().request();
    }

    /// Fails if room is that scarce even after a full collection.
    fn require_room(&self, too_scarce: Scarcity) -> Result<()> {
        if self.vm.heap.scarcity() >= too_scarce {
            self.collect(true);
        }
        if self.vm.heap.scarcity() >= too_scarce { Err(self.out_of_memory()) } else { Ok(()) }
    }
}
