//! One thread's side of the heap: allocation, safepoints, and going in and out of native code.
//!
//! A thread stops only inside [`Mutator::blocking`], with its registers on its stack. So Rust code may hold
//! objects in its locals across any call here.

use std::cell::Cell;
use std::marker::PhantomData;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::time::{Duration, Instant};

use super::collection::Cause;
use super::handles::Handle;
use super::heap::{Heap, Request};
use super::object::Object;
use super::world::{HELD, Member, Stopped};
use crate::abi::object::{ALIGNMENT, Header, INLINE_ALLOCATION_LIMIT, SequenceHeader};
use crate::abi::thread::POLL_REQUESTED;
use crate::abi::{ThreadState, VTable};
use crate::arch::{spill_around, with_spilled_registers};

/// A thread that allocates while the marking is behind helps for this long, and two nanoseconds more for each byte.
const SHORTEST_SLICE: Duration = Duration::from_micros(100);

/// A thread that is attached to a heap. Dropping it detaches the thread.
pub struct Mutator {
    pub(super) heap: Arc<Heap>,
    member: Arc<Member>,
    /// What the thread's `stack_limit` is while no poll is requested.
    stack_limit: Cell<usize>,
    stays_on_its_thread: PhantomData<*const ()>,
}

/// Gets a thread's attention from any other.
#[derive(Clone)]
pub struct Interrupter(Arc<ThreadState>);

impl Interrupter {
    /// Makes the thread's next poll site call the runtime. Record the reason before this, and look for it
    /// after [`Mutator::poll`].
    pub fn request(&self) {
        self.0.stack_limit.store(POLL_REQUESTED, SeqCst);
    }
}

/// Words that count as if they were on the thread's stack, until this is dropped. An address that Rust keeps only in
/// its own heap, as in a `Vec`, needs that.
pub struct Pins<'a> {
    member: &'a Member,
    /// How many there were before.
    below: usize,
}

impl Pins<'_> {
    /// Keeps what `address` points into alive and in place, and returns the address.
    #[inline]
    pub fn add(&self, address: usize) -> usize {
        assert!(self.member.is_running());
        // SAFETY: this is the list's thread, and it is running.
        unsafe { &mut *self.member.pins.0.get() }.push(address);
        address
    }
}

impl Drop for Pins<'_> {
    #[inline]
    fn drop(&mut self) {
        if self.member.is_running() {
            // SAFETY: as in `add`.
            unsafe { &mut *self.member.pins.0.get() }.truncate(self.below);
        }
    }
}

/// Runs a closure at the end of a scope, also in a panic.
struct OnExit<F: FnMut()>(F);

impl<F: FnMut()> Drop for OnExit<F> {
    #[inline(always)]
    fn drop(&mut self) {
        (self.0)();
    }
}

impl Mutator {
    /// Attaches the calling thread, in the running state.
    ///
    /// # Safety
    /// `stack_top`, below which the stack is scanned, is as for [`Mutator::wake`]. Or else the thread goes
    /// [idle](Mutator::idle) before it reaches a safepoint.
    pub unsafe fn attach(
        heap: &Arc<Heap>,
        state: Arc<ThreadState>,
        stack_top: usize,
        stack_limit: usize,
    ) -> Mutator {
        state.cards.store(heap.cards.address(), Relaxed);
        state.handles.store(heap.handles.origins.as_ptr().expose_provenance(), Relaxed);
        state.stack_limit.store(stack_limit, Relaxed);
        let member = heap.world.join(state, stack_top);
        Mutator {
            heap: heap.clone(),
            member,
            stack_limit: Cell::new(stack_limit),
            stays_on_its_thread: PhantomData,
        }
    }

    /// A zeroed object with its header written, or `None` if a full collection leaves no room for it.
    /// `length` is ignored unless the type is an array or a string. The thread must be running.
    #[inline]
    pub fn allocate(&self, vtable: &'static VTable, length: u32) -> Option<Object<'_>> {
        debug_assert!(self.member.is_running());
        let is_sequence = vtable.element_size != 0;
        if is_sequence && i32::try_from(length).is_err() {
            return None;
        }
        let size = vtable.instance_size(length as usize)?;
        // A pointer to an object may also keep the one that ends there. Weak references have finalisers, and
        // tend to be allocated right after their targets.
        let gap = if vtable.has_finalizer && size < INLINE_ALLOCATION_LIMIT { ALIGNMENT } else { 0 };
        let address = self.bump(gap + size).or_else(|| self.allocate_slowly(gap + size))? + gap;
        let header = address as *mut Header;
        // SAFETY: the memory is this thread's, and an instance is at least as large as its header.
        let object = unsafe {
            header.write(Header { vtable });
            if is_sequence {
                (*header.cast::<SequenceHeader>()).length = length;
            }
            Object::at(address)
        };
        if vtable.has_finalizer {
            self.heap.register_finalizer(object);
        }
        Some(object)
    }

    /// Takes `size` bytes from the thread's run, as compiled code does.
    #[inline]
    fn bump(&self, size: usize) -> Option<usize> {
        let cursor = &self.member.state.cursor;
        let address = cursor.load(Relaxed);
        (size <= self.member.unused_run()).then(|| {
            cursor.store(address + size, Relaxed);
            address
        })
    }

    #[inline(never)]
    fn allocate_slowly(&self, size: usize) -> Option<usize> {
        self.keep_pace(size);
        let is_run = size <= INLINE_ALLOCATION_LIMIT && !self.heap.collects_always();
        let attempt = |insists| self.heap.grant(&self.member, Request { size, is_run, insists });
        let after = |cause| {
            self.blocking(|| self.heap.collect(cause));
            attempt(true)
        };
        attempt(false)
            .or_else(|| after(Cause::Allocation(self.heap.collections())))
            .or_else(|| after(Cause::Exhaustion))
    }

    /// Pays for an allocation of `size` bytes with a slice of the work between pauses, if that is due.
    pub(super) fn keep_pace(&self, size: usize) {
        let (heap, background) = (&self.heap, &self.heap.background);
        if !(background.is_behind() || background.needs_sweeper() || background.needs_pages())
            || heap.is_in_region()
            || heap.is_broken()
        {
            return;
        }
        let start = Instant::now();
        let deadline = start + SHORTEST_SLICE + Duration::from_nanos(2 * size.min(1 << 30) as u64);
        if background.needs_pages() {
            heap.get_pages();
        } else if background.is_behind() {
            self.blocking(|| heap.mark(deadline, || !background.is_behind() || Instant::now() >= deadline));
        } else {
            while background.needs_sweeper() && Instant::now() < deadline {
                heap.sweep();
            }
        }
        heap.add_pause(start.elapsed());
    }

    /// An empty list of pins. The thread must be running, and drop its lists newest first.
    #[inline]
    pub fn pins(&self) -> Pins<'_> {
        assert!(self.member.is_running());
        // SAFETY: this is the list's thread, and it is running.
        Pins { member: &self.member, below: unsafe { &*self.member.pins.0.get() }.len() }
    }

    /// Keeps an object whose constructor is about to run alive and in place, with a word that says where that is.
    pub fn begin_construction(&self, object: Object, frame: usize) {
        assert!(self.member.is_running());
        // SAFETY: this is the list's thread, and it is running.
        unsafe { &mut *self.member.unfinished.0.get() }.extend([object.header().addr().get(), frame]);
    }

    /// Undoes the latest [`Mutator::begin_construction`], if `has_ended` says so of its object and its word.
    pub fn end_construction(&self, has_ended: impl FnOnce(Object, usize) -> bool) -> Option<Object<'_>> {
        assert!(self.member.is_running());
        let list = self.member.unfinished.0.get();
        // SAFETY: as above. The list has kept the object where it is, and is not borrowed during the call.
        unsafe {
            let [address, frame] = *(&*list).last_chunk()?;
            let object = Object::at(address);
            if !has_ended(object, frame) {
                return None;
            }
            let list = &mut *list;
            list.truncate(list.len().saturating_sub(2));
            Some(object)
        }
    }

    /// A few words that count as if they were on the thread's stack, also between its calls.
    #[inline]
    pub fn held(&self) -> &[AtomicUsize; HELD] {
        &self.member.held
    }

    /// Waits until every other thread has passed a safepoint, and so a memory barrier.
    pub fn synchronize(&self) {
        self.while_stopped(|| ());
    }

    /// Runs `work`, which must not use the heap, while no thread is running.
    pub fn while_stopped(&self, work: impl FnOnce()) {
        self.blocking(|| self.heap.while_stopped(|_| work()));
    }

    /// The words that all threads have in their [pins](Mutator::pins), at one moment.
    pub fn all_pins(&self) -> Vec<usize> {
        let mut words = Vec::new();
        self.blocking(|| self.heap.while_stopped(|world| words.extend(world.pinning_words())));
        words
    }

    #[inline]
    pub fn handle_target(&self, handle: Handle) -> Option<Object<'_>> {
        self.heap.handle_target(handle)
    }

    /// Sets the target of a handle if it is `expected`, and returns what it was.
    pub fn exchange_handle_target(
        &self,
        handle: Handle,
        expected: Option<Object>,
        new: Option<Object>,
    ) -> Option<Object<'_>> {
        self.heap.exchange_handle_target(handle, expected, new)
    }

    /// Takes an object off the finalisation queue, which has kept it alive.
    pub fn next_finalizable(&self) -> Option<Object<'_>> {
        self.heap.next_finalizable()
    }

    /// Makes compiled code call the runtime for its next allocation.
    pub fn give_up_run(&self) {
        self.heap.take_run(&self.member);
    }

    /// The size of all the objects that this thread has allocated.
    pub fn bytes_allocated(&self) -> u64 {
        self.member.granted.load(Relaxed) - self.member.unused_run() as u64
    }

    /// Collects the young objects, or all if `full`.
    pub fn collect(&self, full: bool) {
        self.blocking(|| self.heap.collect(if full { Cause::Full } else { Cause::Minor }));
    }

    /// Collects the young objects, unless the program is in a region without collections.
    pub fn collect_unasked(&self) {
        self.blocking(|| self.heap.collect(Cause::Housekeeping));
    }

    /// Shows `visit` each object whose finaliser has yet to run or to end, while no other thread runs. It may
    /// follow references, but must not allocate, store one or keep one.
    pub fn visit_finalizable(&self, visit: impl FnMut(Object)) {
        self.blocking(|| self.heap.visit_finalizable(visit));
    }

    /// Shows `visit` each thread that is in a call, while none runs. It must not use the heap.
    pub fn visit_threads(&self, mut visit: impl FnMut(&ThreadState)) {
        let work = |world: &Stopped<'_>| {
            world.stacks().filter(|(_, stack)| !stack.is_empty()).for_each(|(state, _)| visit(state));
        };
        self.blocking(|| self.heap.while_stopped(work));
    }

    /// Withdraws any request for a poll, and waits for a pending collection to end.
    pub fn poll(&self) {
        // In this order: a request that the swap overwrites has published its reason already.
        self.member.state.stack_limit.swap(self.stack_limit.get(), SeqCst);
        if self.heap.world.is_stopping() {
            self.blocking(|| ());
        }
    }

    /// Runs `f` while collections go ahead without this thread. `f` must touch no managed reference that its
    /// caller does not also hold, and store none. Inside another `blocking`, this just calls `f`.
    #[inline]
    pub fn blocking<R>(&self, f: impl FnOnce() -> R) -> R {
        if !self.member.is_running() {
            return f();
        }
        with_spilled_registers(|stack_pointer| {
            // SAFETY: the frames above `stack_pointer` stay until the guard has entered again.
            unsafe { self.heap.world.leave(&self.member, stack_pointer) };
            let _enter = OnExit(|| self.heap.world.enter(&self.member));
            f()
        })
    }

    /// As [`Mutator::blocking`] on a running thread, for what is called often and seldom waits.
    #[inline(always)]
    pub fn briefly_away<R>(&self, f: impl FnOnce() -> R) -> R {
        debug_assert!(self.member.is_running());
        spill_around(
            #[inline(always)]
            move |stack_pointer| {
                // SAFETY: as in `blocking`.
                unsafe { self.heap.world.leave(&self.member, stack_pointer) };
                let _enter = OnExit(|| self.heap.world.enter(&self.member));
                f()
            },
        )
    }

    /// Inside [`Mutator::blocking`] or after [`Mutator::idle`], runs `f` with the use of the heap. Nothing
    /// keeps an object that `f` returns. On a running thread, this just calls `f`.
    #[inline(always)]
    pub fn resumed<R>(&self, f: impl FnOnce() -> R) -> R {
        let (was_away, stack_pointer) = (!self.member.is_running(), self.member.stack_pointer());
        if was_away {
            self.heap.world.enter(&self.member);
        }
        let _leave = OnExit(
            #[inline(always)]
            move || {
                if was_away {
                    // SAFETY: this goes back to the state that the thread was in, whose frames are still there.
                    unsafe { self.heap.world.leave(&self.member, stack_pointer) };
                }
            },
        );
        f()
    }

    /// Waits for any collection that began while compiled code had the thread away. That code has marked it as running.
    pub fn come_back(&self) {
        self.heap.world.enter(&self.member);
    }

    /// Stops running, for a host thread that stays attached between its calls. From here on the thread's
    /// stack keeps no object, except during [`Mutator::resumed`].
    ///
    /// # Safety
    /// No object that the thread holds is used again.
    #[inline]
    pub unsafe fn idle(&self) {
        if self.member.is_running() {
            // SAFETY: the range of stack is empty.
            unsafe { self.heap.world.leave(&self.member, self.member.stack_top.load(Relaxed)) };
        }
    }

    /// Runs `work`, during which the thread's stack keeps no object. The thread must be running.
    ///
    /// # Safety
    /// `work` uses no object, and none that the thread holds is used again.
    pub unsafe fn without_stack<R>(&self, work: impl FnOnce() -> R) -> R {
        assert!(self.member.is_running());
        let top = self.member.stack_top.swap(0, Relaxed);
        let _restore = OnExit(|| self.member.stack_top.store(top, Relaxed));
        work()
    }

    /// Undoes [`Mutator::idle`].
    ///
    /// # Safety
    /// `stack_top` is an address in the current stack, or its end, and the thread holds objects only below it.
    #[inline]
    pub unsafe fn wake(&self, stack_top: usize) {
        self.heap.world.enter(&self.member);
        self.member.stack_top.store(stack_top, Relaxed);
    }

    /// Sets the real stack limit. A pending request for a poll stays pending.
    pub fn set_stack_limit(&self, limit: usize) {
        let previous = self.stack_limit.replace(limit);
        // This fails only if a poll is requested, and that will install the new limit.
        let _ = self.member.state.stack_limit.compare_exchange(previous, limit, SeqCst, SeqCst);
    }

    pub fn interrupter(&self) -> Interrupter {
        Interrupter(self.member.state.clone())
    }
}

impl Drop for Mutator {
    fn drop(&mut self) {
        self.heap.world.enter(&self.member);
        self.heap.detach(&self.member);
    }
}
