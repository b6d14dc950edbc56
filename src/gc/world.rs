//! Stopping the world, without signals.
//!
//! A thread writes its status and then reads `stopping`; the collector writes `stopping` and then reads each
//! status. A [`Barrier`] lies between on both sides, so at least one sees the other, and a thread that leaves or
//! enters managed code while nothing is pending takes no lock. Compiled code that calls C reads its stack limit in
//! place of `stopping`, and only on its way back.

use std::cell::UnsafeCell;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

use super::Span;
use super::barrier::Barrier;
use crate::abi::thread::{AWAY, POLL_REQUESTED, RUNNING, WAITING};
use crate::abi::{ThreadState, WORD};

/// How often the collector looks for threads that have left without a word.
const SECOND_LOOK: Duration = Duration::from_micros(50);

/// An attached thread.
pub struct Member {
    pub state: Arc<ThreadState>,
    /// Changes only while the thread is running.
    pub stack_top: AtomicUsize,
    /// The bytes that the thread has allocated, and the rest of its run.
    pub granted: AtomicU64,
    /// Words that count as if they were on its stack: a few that it has for good, and two lists.
    pub held: [AtomicUsize; HELD],
    pub pins: PinList,
    pub unfinished: PinList,
}

pub const HELD: usize = 4;

/// Its thread uses it while it is running, and the collector while it is not.
#[derive(Default)]
pub struct PinList(pub UnsafeCell<Vec<usize>>);

// SAFETY: no two threads use it at once, and the thread's status orders their turns.
unsafe impl Sync for PinList {}

impl Member {
    /// Only the thread itself may ask.
    #[inline]
    pub fn is_running(&self) -> bool {
        self.state.status.load(Relaxed) == RUNNING
    }

    #[inline]
    pub fn stack_pointer(&self) -> usize {
        self.state.stack_pointer.load(Relaxed)
    }

    /// The unused bytes in the thread's run. Another thread's answer is a little out of date.
    pub fn unused_run(&self) -> usize {
        self.state.run_end.load(Relaxed).saturating_sub(self.state.cursor.load(Relaxed))
    }

    /// Takes the thread's run away, and returns its unused bytes.
    pub fn retire_run(&self) -> usize {
        let unused = self.unused_run();
        self.granted.fetch_sub(unused as u64, Relaxed);
        self.state.run_end.store(0, Relaxed);
        self.state.cursor.store(0, Relaxed);
        unused
    }
}

pub struct World {
    pub barrier: Barrier,
    /// Changes only under the lock.
    stopping: AtomicBool,
    members: Mutex<Vec<Arc<Member>>>,
    /// Tells the collector that a thread no longer runs.
    left: Condvar,
    /// Tells everyone that a collection is over.
    resumed: Condvar,
}

impl World {
    pub fn new() -> Self {
        let (stopping, members, left, resumed) = Default::default();
        Self { barrier: Barrier::new(), stopping, members, left, resumed }
    }

    /// Adds the calling thread, which runs when this returns.
    pub fn join(&self, state: Arc<ThreadState>, stack_top: usize) -> Arc<Member> {
        state.stack_pointer.store(stack_top, Relaxed);
        state.status.store(AWAY, Relaxed);
        let member = Arc::new(Member {
            state,
            stack_top: stack_top.into(),
            granted: 0.into(),
            held: Default::default(),
            pins: PinList::default(),
            unfinished: PinList::default(),
        });
        self.members.lock().push(member.clone());
        self.enter(&member);
        member
    }

    /// Removes the calling thread, which must be running.
    pub fn quit(&self, member: &Arc<Member>) {
        self.members.lock().retain(|other| !Arc::ptr_eq(other, member));
        self.left.notify_one();
    }

    pub fn unused_runs(&self) -> usize {
        self.members.lock().iter().map(|member| member.unused_run()).fold(0, usize::saturating_add)
    }

    #[inline]
    pub fn is_stopping(&self) -> bool {
        self.stopping.load(SeqCst)
    }

    /// Lets collections run without the calling thread.
    ///
    /// # Safety
    /// The thread's stack must stay readable from `stack_pointer` to its top until it calls `enter`.
    #[inline]
    pub unsafe fn leave(&self, member: &Member, stack_pointer: usize) {
        member.state.stack_pointer.store(stack_pointer, Relaxed);
        member.state.status.store(AWAY, Release);
        self.barrier.light();
        if self.is_stopping() {
            self.report_leaving();
        }
    }

    #[cold]
    fn report_leaving(&self) {
        let _members = self.members.lock();
        self.left.notify_one();
    }

    /// Makes the calling thread run again, after any collection that is under way.
    #[inline]
    pub fn enter(&self, member: &Member) {
        member.state.status.store(RUNNING, Relaxed);
        self.barrier.light();
        if self.is_stopping() {
            self.wait_for_resumption(member);
        }
    }

    #[cold]
    fn wait_for_resumption(&self, member: &Member) {
        let mut members = self.members.lock();
        if self.is_stopping() {
            member.state.status.store(WAITING, SeqCst);
            self.left.notify_one();
            self.resumed.wait_while(&mut members, |_| !member.is_running());
        }
    }

    /// Stops every thread, unless the last collection has made that no longer `needed`. The caller must be a member that
    /// has left, so that another thread that wants the same does not wait for it.
    pub fn stop(&self, needed: impl FnOnce() -> bool) -> Option<Stopped<'_>> {
        let mut members = self.members.lock();
        self.resumed.wait_while(&mut members, |_| self.is_stopping());
        if !needed() {
            return None;
        }
        self.stopping.store(true, SeqCst);
        if members.len() > 1 {
            for member in members.iter() {
                member.state.stack_limit.store(POLL_REQUESTED, SeqCst);
            }
            self.barrier.heavy();
        }
        // One that is seen to have left does not come back, though for a moment its status may say so.
        while members.iter().any(|member| member.state.status.load(Acquire) == RUNNING) {
            self.left.wait_for(&mut members, SECOND_LOOK);
        }
        Some(Stopped { world: self, members: members.clone() })
    }
}

/// Proof that no thread is running. Dropping it lets them go on.
pub struct Stopped<'a> {
    world: &'a World,
    members: Vec<Arc<Member>>,
}

impl Stopped<'_> {
    /// Takes every thread's run away, and returns their unused bytes.
    pub fn retire_runs(&self) -> usize {
        self.members.iter().map(|member| member.retire_run()).sum()
    }

    /// Each thread's state, and the part of its stack that may hold references.
    pub fn stacks(&self) -> impl Iterator<Item = (&ThreadState, Span)> {
        self.members.iter().map(|member| {
            let (low, high) = (member.stack_pointer().div_ceil(WORD), member.stack_top.load(Relaxed) / WORD);
            (&*member.state, low * WORD..high.max(low) * WORD)
        })
    }

    /// Every word on every stack, and so in every register.
    pub fn stack_words(&self) -> impl Iterator<Item = usize> {
        // SAFETY: `leave` requires the range to be readable. Native code may be writing to it, but not to a
        // word that holds the only reference to an object.
        let read = |address| unsafe { (address as *const usize).read_volatile() };
        self.stacks().flat_map(|(_, stack)| stack.step_by(WORD)).map(read)
    }

    /// The words that the threads have put aside.
    pub fn pinning_words(&self) -> impl Iterator<Item = usize> {
        self.members.iter().flat_map(|member| {
            // SAFETY: its thread is not running.
            let lists = [&member.pins, &member.unfinished].map(|list| unsafe { &*list.0.get() });
            member.held.iter().map(|word| word.load(Relaxed)).chain(lists.into_iter().flatten().copied())
        })
    }
}

impl Drop for Stopped<'_> {
    fn drop(&mut self) {
        let members = self.world.members.lock();
        for member in members.iter().filter(|member| member.state.status.load(SeqCst) == WAITING) {
            member.state.status.store(RUNNING, SeqCst);
        }
        self.world.stopping.store(false, SeqCst);
        self.world.resumed.notify_all();
    }
}
