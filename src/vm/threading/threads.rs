//! All of a runtime's threads: starting them, finding them, and halting them.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use once_cell::sync::OnceCell;
use parking_lot::Mutex;
use rustix::process::Resource;

use super::host_calls::CallState;
use super::native_stack::{MIN_STACK, STACK_RESERVE, is_limited};
use super::polling::Alarm;
use crate::gc::Interrupter;
use crate::vm::{
    Deadline, Halt, Object, Report, Result, Root, Thread, Thrown, Vm, WaitQueue, domain_events, report,
};

const DEFAULT_STACK: usize = if usize::BITS == 64 { 4 << 20 } else { 1 << 20 };

/// A thread, as other threads see it.
#[derive(Default)]
pub struct ThreadRecord {
    /// Its managed thread id.
    pub id: u32,
    /// Whether the program goes on until it has ended.
    pub is_foreground: AtomicBool,
    /// Its `System.Threading.Thread`, once it has one.
    pub object: OnceCell<Root>,
    /// Whether it is in [`Thread::park_interruptibly`], and whether that is to fail, now or next time.
    pub(in crate::vm) is_waiting: AtomicBool,
    pub(in crate::vm) is_interrupted: AtomicBool,
    pub(in crate::vm) call: CallState,
    pub(super) alarm: Alarm,
    /// Set when it starts to run.
    signals: OnceCell<(std::thread::Thread, Interrupter)>,
}

impl ThreadRecord {
    /// Makes the thread look again at what it is waiting for.
    pub fn wake(&self) {
        if let Some((thread, _)) = self.signals.get() {
            thread.unpark();
        }
    }

    /// `Thread.Interrupt`.
    pub fn interrupt(&self) {
        self.is_interrupted.store(true, SeqCst);
        self.wake();
    }

    /// Whether the thread is sleeping, or waiting for a thread, a monitor or a wait handle.
    pub fn is_waiting(&self) -> bool {
        self.is_waiting.load(SeqCst)
    }

    /// Makes the thread reach a safepoint soon, whether it is running or waiting.
    pub fn alert(&self) {
        if let Some((_, interrupter)) = self.signals.get() {
            interrupter.request();
        }
        self.alarm.ring();
        self.wake();
    }
}

type OnEnd = Box<dyn FnOnce(Halt) + Send>;
type OnException = Box<dyn Fn(&Thread, Object) + Send + Sync>;

#[derive(Default)]
pub struct Threads {
    /// The threads that are attached, or are about to be.
    live: Mutex<Vec<Arc<ThreadRecord>>>,
    /// The threads that the runtime has started and not joined.
    spawned: Mutex<Vec<JoinHandle<()>>>,
    last_id: AtomicU32,
    halt: OnceCell<Halt>,
    /// What the host wants done when the program ends the runtime.
    on_end: Mutex<Vec<OnEnd>>,
    /// What it wants done with an exception that would do so.
    on_exception: OnceCell<OnException>,
    /// Notified when a thread ends or goes to the background.
    pub changed: WaitQueue,
}

impl Threads {
    /// The record of a thread that is yet to be attached or started.
    pub fn new_record(&self) -> Arc<ThreadRecord> {
        self.record_with_id(self.new_id())
    }

    pub fn new_id(&self) -> u32 {
        self.last_id.fetch_add(1, Relaxed) + 1
    }

    /// As [`Threads::new_record`], with an id from [`Threads::new_id`].
    pub fn record_with_id(&self, id: u32) -> Arc<ThreadRecord> {
        Arc::new(ThreadRecord { id, ..ThreadRecord::default() })
    }

    /// The thread with this id, if it has started and not ended.
    pub fn find(&self, id: u32) -> Option<Arc<ThreadRecord>> {
        self.live.lock().iter().find(|record| record.id == id).cloned()
    }

    pub fn all(&self) -> Vec<Arc<ThreadRecord>> {
        self.live.lock().clone()
    }

    fn add(&self, record: &Arc<ThreadRecord>) {
        let mut live = self.live.lock();
        if !live.iter().any(|known| Arc::ptr_eq(known, record)) {
            live.push(record.clone());
        }
    }

    pub(in crate::vm) fn register(&self, thread: &Thread) {
        thread.record.signals.get_or_init(|| (std::thread::current(), thread.mutator.interrupter()));
        self.add(&thread.record);
        if self.is_halted() {
            thread.record.alert();
        }
    }

    pub(in crate::vm) fn unregister(&self, record: &Arc<ThreadRecord>) {
        self.live.lock().retain(|known| !Arc::ptr_eq(known, record));
        self.changed.notify_all();
    }

    /// Stops all managed code. The first reason is the one that is kept.
    pub fn halt(&self, reason: Halt) {
        let reason = self.halt.get_or_init(|| reason).clone();
        self.live.lock().iter().for_each(|record| record.alert());
        if matches!(reason, Halt::Shutdown) {
            return;
        }
        for notify in std::mem::take(&mut *self.on_end.lock()) {
            let reason = reason.clone();
            // Without a thread for this, the host still learns of the end from its calls.
            drop(std::thread::Builder::new().spawn(move || notify(reason)));
        }
    }

    /// Has `notify` called, on a thread of its own, if the runtime is halted for any reason but a shutdown.
    pub fn on_end(&self, notify: impl FnOnce(Halt) + Send + 'static) {
        self.on_end.lock().push(Box::new(notify));
    }

    /// Has `take` called with each exception that ends a thread, in place of a halt.
    pub fn on_exception(&self, take: OnException) {
        self.on_exception.get_or_init(|| take);
    }

    /// Gives the host an exception that nothing has caught, and says whether it takes those.
    pub fn hand_to_host(&self, thread: &Thread, exception: Object) -> bool {
        let Some(take) = self.on_exception.get().filter(|_| !thread.is_stop_exception(exception)) else {
            return false;
        };
        take(thread, exception);
        true
    }

    /// Halts the runtime, whose own code has panicked and may have left anything half done.
    pub fn halt_for_panic(&self, panic: &(dyn Any + Send)) {
        let reason = format!("The runtime panicked: {}", panic_message(panic));
        self.halt(Halt::Unhandled(Report::fatal(&reason)));
    }

    pub fn halted(&self) -> Option<&Halt> {
        self.halt.get()
    }

    #[inline]
    pub(in crate::vm) fn is_halted(&self) -> bool {
        self.halt.get().is_some()
    }

    /// Waits for the threads that the runtime started, and says whether all have ended.
    pub(in crate::vm) fn join_all(&self, patience: Duration) -> bool {
        let (deadline, mut pause) = (Instant::now() + patience, Duration::from_micros(20));
        loop {
            if self.join_finished() == 0 {
                return true;
            } else if Instant::now() > deadline {
                return false;
            }
            std::thread::sleep(pause);
            pause = (pause * 2).min(Duration::from_millis(10));
        }
    }

    /// Frees the threads that have ended, and returns the number of the others.
    fn join_finished(&self) -> usize {
        let mut spawned = self.spawned.lock();
        // A panic has been reported by its thread already.
        spawned.extract_if(.., |thread| thread.is_finished()).for_each(|thread| drop(thread.join()));
        spawned.len()
    }

    /// Deals with what has ended a thread.
    pub fn fail(&self, thread: &Thread, thrown: Thrown) {
        if !thrown.exception(thread).is_some_and(|exception| self.hand_to_host(thread, exception)) {
            self.fail_program(thread, thrown);
        }
    }

    /// Ends the runtime for an exception. The stop of one call ends none, wherever the library takes it.
    pub fn fail_program(&self, thread: &Thread, thrown: Thrown) {
        if let Some(exception) = thrown.exception(thread)
            && !thread.is_stop_exception(exception)
        {
            // What a handler throws does not replace the exception that is reported.
            domain_events::raise_unhandled(thread, exception).ok();
            self.halt(Halt::Unhandled(Arc::new(report::describe(thread, exception))));
        }
    }

    /// Waits until no other foreground thread is left.
    pub fn wait_for_foreground(&self, thread: &Thread) -> Result<()> {
        thread.record.is_foreground.store(false, SeqCst);
        self.changed.notify_all();
        let are_done = || !self.live.lock().iter().any(|other| other.is_foreground.load(SeqCst));
        thread.wait(&self.changed, Deadline::NEVER, || are_done().then_some(())).map(drop)
    }
}

/// What a panic said.
pub fn panic_message(panic: &(dyn Any + Send)) -> &str {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    text.or(panic.downcast_ref().copied()).unwrap_or("(no message)")
}

impl Vm {
    /// Starts a thread that runs no managed code. It takes no id, so the program cannot tell that it is there.
    pub(in crate::vm) fn spawn_compiler(&'static self, body: fn(&Thread) -> Result<()>) -> bool {
        // The program has more use for what little there is.
        !is_limited(Resource::As)
            && !is_limited(Resource::Data)
            && self.spawn(self.threads.record_with_id(0), Some(MIN_STACK), body)
    }

    /// Starts a thread, and says whether that worked. An exception that ends it halts the runtime.
    pub fn spawn(
        &'static self,
        record: Arc<ThreadRecord>,
        stack_size: Option<usize>,
        body: impl FnOnce(&Thread) -> Result<()> + Send + 'static,
    ) -> bool {
        let threads = &self.threads;
        threads.join_finished();
        threads.add(&record);
        let size = stack_size.map_or(DEFAULT_STACK, |size| size.max(MIN_STACK)).saturating_add(STACK_RESERVE);
        let own = record.clone();
        let work = |thread: &Thread| {
            let run = || body(thread).unwrap_or_else(|thrown| thread.vm.threads.fail(thread, thrown));
            if let Err(panic) = catch_unwind(AssertUnwindSafe(run)) {
                thread.vm.threads.halt_for_panic(&*panic);
            }
        };
        let run = move || self.attach_as(own, |thread| thread.run_outermost(work));
        let mut spawned = threads.spawned.lock();
        let started = std::thread::Builder::new().name("rgctx".into()).stack_size(size).spawn(run);
        let Ok(handle) = started else {
            threads.unregister(&record);
            return false;
        };
        spawned.push(handle);
        true
    }
}
