//! Attaching threads to a runtime.
//!
//! A host thread is attached by its first call, and stays so, idle, until it exits or the runtime is dropped.
//! The runtime owns each [`Thread`]. The host thread keeps only a pointer, which it follows while it has the
//! runtime in hand, so it keeps nothing of a dropped runtime alive.

use std::cell::{Cell, RefCell};
use std::ptr::{self, NonNull};
use std::sync::Arc;

use parking_lot::Mutex;

use crate::vm::{Thread, ThreadRecord, Vm, host_calls};

thread_local! {
    /// This thread's attachments, oldest first.
    static VISITS: RefCell<Vec<Visit>> = const { RefCell::new(Vec::new()) };
    /// The one that was used last, or nulls.
    static LATEST: Cell<(*const Guests, *const Thread)> = const { Cell::new((ptr::null(), ptr::null())) };
}

/// The threads that are attached to one runtime. Its address identifies the runtime, even a dropped one.
#[derive(Default)]
pub struct Guests(Mutex<Vec<Guest>>);

/// A `Box<Thread>` that its thread also points to.
struct Guest(NonNull<Thread>);

// SAFETY: another thread only drops it, and only while its own thread cannot be in a call.
unsafe impl Send for Guest {}

impl Drop for Guest {
    fn drop(&mut self) {
        // SAFETY: the pointer came from a box, and no call is in progress.
        drop(unsafe { Box::from_raw(self.0.as_ptr()) });
    }
}

/// A thread's side of an attachment. Dropping it detaches the thread, unless the runtime has done that.
struct Visit {
    guests: Arc<Guests>,
    thread: NonNull<Thread>,
}

impl Drop for Visit {
    fn drop(&mut self) {
        LATEST.set((ptr::null(), ptr::null()));
        // The lock keeps the runtime from being freed meanwhile.
        self.guests.0.lock().retain(|guest| guest.0 != self.thread);
    }
}

/// Ends the newest attachment to a runtime, also in a panic.
struct Departure<'a>(&'a Vm);

impl Drop for Departure<'_> {
    fn drop(&mut self) {
        let position = |visits: &[Visit]| visits.iter().rposition(|visit| visit.is_to(self.0));
        drop(VISITS.with_borrow_mut(|visits| position(visits).map(|index| visits.remove(index))));
    }
}

impl Visit {
    fn is_to(&self, vm: &Vm) -> bool {
        Arc::ptr_eq(&self.guests, &vm.guests)
    }

    fn is_over(&self) -> bool {
        self.guests.0.try_lock().is_some_and(|guests| guests.is_empty())
    }

    /// Adds it to the thread's list, or gives it back if the thread is exiting and has none.
    fn keep(self) -> Option<Visit> {
        let mut visit = Some(self);
        let _ = VISITS.try_with(|visits| {
            let mut visits = visits.borrow_mut();
            visits.retain(|old| !old.is_over());
            visits.extend(visit.take());
        });
        visit
    }
}

impl Vm {
    /// Runs `work` with the current thread attached. Calls may nest.
    #[inline]
    pub fn attach<R>(&'static self, work: impl FnOnce(&Thread) -> R) -> R {
        if let Some(thread) = self.idle_thread() {
            return host_calls::run(thread, work);
        }
        match self.current_thread() {
            Some(thread) if thread.stack.is_current() => host_calls::nest(thread, work),
            _ => {
                let (mut work, mut result) = (Some(work), None);
                self.attach_slowly(&mut |thread| result = work.take().map(|work| work(thread)));
                result.expect("the work is done exactly once")
            }
        }
    }

    /// The current thread, if it is attached and can [begin a call](host_calls::run) on the stack that it is on.
    #[inline(always)]
    pub fn idle_thread(&self) -> Option<&Thread> {
        self.current_thread().filter(|thread| !thread.stack.is_in_use() && thread.stack.has_room_for_call())
    }

    /// Whether the current thread is in a call.
    pub fn is_in_call(&self) -> bool {
        self.current_thread().is_some_and(|thread| thread.stack.is_in_use())
    }

    /// Runs `work` without holding up a collection, whether or not the current thread is in a call.
    pub fn outside<R>(&self, work: impl FnOnce() -> R) -> R {
        match self.current_thread() {
            Some(thread) => thread.mutator.blocking(work),
            None => work(),
        }
    }

    /// As [`Vm::attach`], with one copy of the code for all callers.
    #[inline(never)]
    pub fn attach_slowly(&'static self, work: &mut dyn FnMut(&Thread)) {
        match self.current_thread() {
            Some(thread) if !thread.stack.is_in_use() => host_calls::run(thread, work),
            Some(thread) if thread.stack.is_current() => host_calls::nest(thread, work),
            // The collector scans one range for each attachment, so another stack needs one of its own.
            Some(outer) => {
                // A callback may leave its exception there.
                outer.mutator.resumed(|| outer.holds_nothing.set(false));
                self.attach_as(self.threads.new_record(), |thread| host_calls::run(thread, work))
            }
            None => {
                let (thread, _unlisted) = self.admit(self.threads.new_record());
                host_calls::run(thread, work)
            }
        }
    }

    /// Lends `work` a new attachment, which is idle and ends with it.
    pub(in crate::vm) fn attach_as<R>(
        &'static self,
        record: Arc<ThreadRecord>,
        work: impl FnOnce(&Thread) -> R,
    ) -> R {
        let (thread, unlisted) = self.admit(record);
        let _departure = unlisted.is_none().then(|| Departure(self));
        work(thread)
    }

    /// A new attachment, and its visit if the thread's list could not take that.
    fn admit(&'static self, record: Arc<ThreadRecord>) -> (&'static Thread, Option<Visit>) {
        let pointer = NonNull::from(Box::leak(Box::new(Thread::new(self, record))));
        // SAFETY: it is freed when the visit ends or the runtime is dropped, and the caller sees neither.
        let thread = unsafe { pointer.as_ref() };
        thread.announce();
        self.guests.0.lock().push(Guest(pointer));
        LATEST.set((ptr::null(), ptr::null()));
        (thread, Visit { guests: self.guests.clone(), thread: pointer }.keep())
    }

    /// The current thread's newest attachment.
    #[inline(always)]
    pub(in crate::vm) fn current_thread(&self) -> Option<&Thread> {
        let (guests, thread) = LATEST.get();
        let thread = if guests == Arc::as_ptr(&self.guests) { thread } else { self.look_up_thread()? };
        // SAFETY: the visit has not ended, and the runtime has not been dropped.
        Some(unsafe { &*thread })
    }

    #[cold]
    fn look_up_thread(&self) -> Option<*const Thread> {
        let find = |visits: &RefCell<Vec<Visit>>| {
            visits.borrow().iter().rfind(|visit| visit.is_to(self)).map(|visit| visit.thread)
        };
        let thread = VISITS.try_with(find).ok()??.as_ptr().cast_const();
        LATEST.set((Arc::as_ptr(&self.guests), thread));
        Some(thread)
    }

    /// Detaches every thread.
    ///
    /// # Safety
    /// None is in a call, and none will make another.
    pub(in crate::vm) unsafe fn dismiss_guests(&self) {
        *self.guests.0.lock() = Vec::new();
    }
}
