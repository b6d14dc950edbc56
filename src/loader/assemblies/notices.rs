//! What the loader has to tell the program: that it has loaded an assembly, or has not found one.
//!
//! The loader runs no managed code. It leaves a notice for the thread that was at work, which raises the event
//! when it safely can, and then tries again what had failed.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::ThreadId;

use once_cell::sync::OnceCell;
use parking_lot::Mutex;

use crate::loader::{Assembly, Method, Origin, Unit};
use crate::metadata::Token;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Notice {
    Loaded(&'static Assembly),
    /// What this row of the assembly's reference table names has not been found.
    Missing(&'static Assembly, u32),
    /// This token of a dynamic method names another one, which has yet to be made and put in this place.
    Unmade(&'static Unit, Token, &'static OnceCell<Method>),
}

#[derive(Default)]
pub struct Notices {
    is_wanted: AtomicBool,
    /// Whether `pending` has any, so that the usual case takes no lock.
    has_pending: AtomicBool,
    pending: Mutex<Vec<(ThreadId, Notice)>>,
}

impl Notices {
    /// Until this is called, nothing is noted.
    pub fn start(&self) {
        self.is_wanted.store(true, Relaxed);
    }

    pub(in crate::loader) fn note_loaded(&self, assembly: &'static Assembly) {
        if assembly.origin != Origin::Inspection {
            self.note(Notice::Loaded(assembly));
        }
    }

    pub fn note(&self, notice: Notice) {
        if self.is_wanted.load(Relaxed) {
            let (entry, mut pending) = ((std::thread::current().id(), notice), self.pending.lock());
            if !pending.contains(&entry) {
                pending.push(entry);
            }
            self.has_pending.store(true, Relaxed);
        }
    }

    #[inline]
    pub fn may_have_any(&self) -> bool {
        self.has_pending.load(Relaxed)
    }

    /// Removes the current thread's notices that `is_taken` accepts, and returns them, the oldest first.
    pub fn take(&self, is_taken: impl Fn(Notice) -> bool) -> Vec<Notice> {
        let (current, mut pending) = (std::thread::current().id(), self.pending.lock());
        let own = pending.extract_if(.., |&mut (thread, notice)| thread == current && is_taken(notice));
        let own = own.map(|(_, notice)| notice).collect();
        self.has_pending.store(!pending.is_empty(), Relaxed);
        own
    }
}
