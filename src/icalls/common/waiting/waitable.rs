//! Events, mutexes, semaphores and processes, and the threads that wait for them.
//!
//! A runtime's are all in one table under one lock, so a wait for several takes them at once. Whoever signals
//! one also completes, in order, the waits that can now succeed: a signal that is withdrawn or repeated right
//! away is not lost on a thread that has yet to wake.

use std::mem::discriminant;
use std::sync::Arc;

use hashbrown::HashMap;
use smallvec::SmallVec;

use crate::icalls::common::process::record::Process;
use crate::vm::{Thread, ThreadRecord};

/// The number of a waitable. It is never zero, and is not used again.
pub type Handle = usize;

pub enum Waitable {
    Event {
        is_manual: bool,
        is_set: bool,
    },
    /// `owner` is a thread's id, and counts only while `depth` is not zero.
    Mutex {
        owner: u32,
        depth: usize,
    },
    Semaphore {
        count: i32,
        maximum: i32,
    },
    /// Open once it has ended.
    Process(Arc<Process>),
}

/// What a thread waits for.
pub struct Wait {
    pub thread: Arc<ThreadRecord>,
    pub handles: SmallVec<[Handle; 2]>,
    pub wants_all: bool,
    pub manner: Manner,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Manner {
    /// `Thread.Interrupt` ends the wait.
    Interruptible,
    Plain,
    /// As `Plain`, and served before the waits that have come earlier.
    FirstInLine,
}

/// How a wait has succeeded.
#[derive(Clone, Copy)]
pub struct Acquired {
    /// The place of the handle that was taken, or of the mutex that was abandoned.
    pub index: usize,
    /// Whether a mutex was taken from a thread that has ended.
    pub is_abandoned: bool,
}

/// Why a name cannot be opened.
pub enum NameError {
    Unknown,
    OtherKind,
}

struct Entry {
    waitable: Waitable,
    name: Option<String>,
    /// How often it has been opened and not closed.
    uses: usize,
}

#[derive(Default)]
pub struct Table {
    entries: HashMap<Handle, Entry>,
    last_handle: Handle,
    /// The waits that are not over, the oldest first.
    pending: Vec<Wait>,
    /// By the id of a thread that has yet to learn of it.
    completed: HashMap<u32, Acquired>,
}

impl Waitable {
    /// Whether thread `id` can take this now. The current thread is only there to find others.
    fn is_open_to(&self, id: u32, current: &Thread) -> bool {
        match *self {
            Waitable::Event { is_set, .. } => is_set,
            Waitable::Mutex { owner, depth } => {
                depth == 0 || owner == id || current.vm.threads.find(owner).is_none()
            }
            Waitable::Semaphore { count, .. } => count > 0,
            Waitable::Process(ref process) => process.end().is_some(),
        }
    }

    /// Takes this for thread `id`, and says whether it was abandoned.
    fn take(&mut self, id: u32) -> bool {
        match self {
            Waitable::Event { is_manual, is_set } => *is_set = *is_manual,
            Waitable::Mutex { owner, depth } if *owner == id => *depth += 1,
            Waitable::Mutex { owner, depth } => {
                *owner = id;
                return std::mem::replace(depth, 1) != 0;
            }
            Waitable::Semaphore { count, .. } => *count -= 1,
            Waitable::Process(_) => {}
        }
        false
    }

    /// Sets an event, or releases a mutex or a semaphore once for thread `id`. Says whether that was allowed.
    pub fn signal(&mut self, id: u32) -> bool {
        match self {
            Waitable::Event { is_set, .. } => *is_set = true,
            Waitable::Mutex { owner, depth } if *owner == id && *depth > 0 => *depth -= 1,
            Waitable::Semaphore { count, maximum } if *count < *maximum => *count += 1,
            _ => return false,
        }
        true
    }
}

impl Table {
    pub fn create(&mut self, waitable: Waitable, name: Option<String>) -> Handle {
        self.last_handle += 1;
        self.entries.insert(self.last_handle, Entry { waitable, name, uses: 1 });
        self.last_handle
    }

    /// Opens the waitable with this name, which must be of the same kind as `like`.
    pub fn open(&mut self, name: &str, like: &Waitable) -> Result<Handle, NameError> {
        let named = self.entries.iter_mut().find(|(_, entry)| entry.name.as_deref() == Some(name));
        let (&handle, entry) = named.ok_or(NameError::Unknown)?;
        if discriminant(&entry.waitable) != discriminant(like) {
            return Err(NameError::OtherKind);
        }
        entry.uses += 1;
        Ok(handle)
    }

    /// Has the waitable stay until it has been closed once more.
    pub fn duplicate(&mut self, handle: Handle) -> Option<Handle> {
        self.entries.get_mut(&handle)?.uses += 1;
        Some(handle)
    }

    pub fn close(&mut self, handle: Handle) {
        match self.entries.get_mut(&handle) {
            Some(entry) if entry.uses > 1 => entry.uses -= 1,
            _ => drop(self.entries.remove(&handle)),
        }
    }

    pub fn get(&self, handle: Handle) -> Option<&Waitable> {
        self.entries.get(&handle).map(|entry| &entry.waitable)
    }

    /// Changes a waitable, if there is one, and completes the waits that this allows.
    pub fn change<R>(
        &mut self,
        current: &Thread,
        handle: Handle,
        change: impl FnOnce(&mut Waitable) -> R,
    ) -> Option<R> {
        let result = change(&mut self.entries.get_mut(&handle)?.waitable);
        self.complete(current, |wait| wait.handles.contains(&handle));
        Some(result)
    }

    /// Takes what a wait asks for, if all of that can be had now.
    pub fn acquire(&mut self, current: &Thread, wait: &Wait) -> Option<Acquired> {
        let id = wait.thread.id;
        let is_open =
            |&handle: &Handle| self.get(handle).is_some_and(|waitable| waitable.is_open_to(id, current));
        let taken = if wait.wants_all {
            wait.handles.iter().all(is_open).then_some(0..wait.handles.len())
        } else {
            wait.handles.iter().position(is_open).map(|index| index..index + 1)
        }?;
        let mut acquired = Acquired { index: taken.start, is_abandoned: false };
        for index in taken {
            if self.entries.get_mut(&wait.handles[index])?.waitable.take(id) {
                acquired = Acquired { index, is_abandoned: true };
            }
        }
        Some(acquired)
    }

    /// Lists a wait that could not be served at once. It stays until [`Table::end_wait`].
    pub fn begin_wait(&mut self, wait: Wait) {
        self.pending.insert(if wait.manner == Manner::FirstInLine { 0 } else { self.pending.len() }, wait);
    }

    /// Whether the current thread's wait is over. It tries again, because a mutex is abandoned without a signal.
    pub fn has_completed(&mut self, current: &Thread) -> bool {
        self.complete(current, |wait| wait.thread.id == current.record.id);
        self.completed.contains_key(&current.record.id)
    }

    pub fn end_wait(&mut self, current: &Thread) -> Option<Acquired> {
        self.pending.retain(|wait| wait.thread.id != current.record.id);
        self.completed.remove(&current.record.id)
    }

    fn complete(&mut self, current: &Thread, is_concerned: impl Fn(&Wait) -> bool) {
        let mut pending = std::mem::take(&mut self.pending);
        pending.retain(|wait| {
            let Some(acquired) = is_concerned(wait).then(|| self.acquire(current, wait)).flatten() else {
                return true;
            };
            self.completed.insert(wait.thread.id, acquired);
            wait.thread.wake();
            false
        });
        self.pending = pending;
    }
}
