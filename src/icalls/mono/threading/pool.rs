//! The thread pool's threads. The queue of work is the library's, which asks for a thread when it needs one.
//!
//! Up to the minimum, a request starts a worker at once. Beyond it a supervisor adds one at a time, while
//! requests are waiting and the workers are blocked or finish nothing. So work that waits for other work
//! cannot starve it, and work that only computes gets no more threads than there are processors.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::thread::make_pool_thread;
use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::processors::{count_processors, processor_count};
use crate::loader::mono;
use crate::vm::{ByRef, Deadline, Result, Thread, ThreadRecord, WaitQueue};

pub const BINDINGS: &[Class] = bindings! {
    "System.Threading.ThreadPool" {
        "InitializeVMTp(bool&)" => |thread: &Thread, tracks_workers: ByRef<u8>| tracks_workers.set(thread, 0),
        "RequestWorkerThread()" => request,
        // The request for a thread says all that the pool needs to know.
        "NotifyWorkItemQueued()" => |_: &Thread| (),
        "NotifyWorkItemProgressNative()" => note_progress,
        "NotifyWorkItemComplete()" => |thread: &Thread| {
            note_progress(thread);
            true
        },
        "GetMinThreadsNative(int32&, int32&)" => |thread: &Thread, workers, ports| {
            report(thread, [workers, ports], |state| state.minimum);
        },
        "GetMaxThreadsNative(int32&, int32&)" => |thread: &Thread, workers, ports| {
            report(thread, [workers, ports], |state| state.maximum);
        },
        "GetAvailableThreadsNative(int32&, int32&)" => |thread: &Thread, workers, ports| {
            report(thread, [workers, ports], State::available);
        },
        "SetMinThreadsNative(int32, int32)" => set_minimum,
        "SetMaxThreadsNative(int32, int32)" => set_maximum,
    }
};

const MAX_THREADS_PER_PROCESSOR: i32 = 100;
/// How long a worker with nothing to do stays.
const IDLE_LIFE: Duration = Duration::from_secs(20);
/// How often the supervisor looks at the workers, while requests are waiting.
const TICK: Duration = Duration::from_millis(10);
/// How long workers that are not seen to be blocked may go without finishing anything.
const PATIENCE: Duration = Duration::from_millis(500);

/// A number of workers, and one of completion port threads, which is only remembered.
type Limits = [i32; 2];

#[derive(Default)]
struct Pool {
    state: Mutex<State>,
    /// Whether a work item has ended since the supervisor last looked.
    has_progressed: AtomicBool,
    /// Notified when a request finds no worker.
    is_behind: WaitQueue,
}

struct State {
    /// The requests that no worker has taken yet.
    requests: usize,
    workers: Vec<Arc<ThreadRecord>>,
    /// The workers that are parked, the latest last. Whoever wakes one takes it out.
    idle: Vec<Arc<ThreadRecord>>,
    has_supervisor: bool,
    minimum: Limits,
    maximum: Limits,
}

impl Default for State {
    fn default() -> Self {
        let processors = count_processors();
        Self {
            requests: 0,
            workers: Vec::new(),
            idle: Vec::new(),
            has_supervisor: false,
            minimum: [processors; 2],
            maximum: [processors.saturating_mul(MAX_THREADS_PER_PROCESSOR); 2],
        }
    }
}

impl State {
    fn available(&self) -> Limits {
        let busy = (self.workers.len() - self.idle.len()) as i32;
        [(self.maximum[0] - busy).max(0), self.maximum[1]]
    }

    /// Starts a worker, unless there are `limit` already.
    fn add_worker(&mut self, thread: &Thread, limit: i32) -> bool {
        if self.workers.len() >= limit as usize {
            return false;
        }
        let record = thread.vm.threads.new_record();
        let has_started = thread.vm.spawn(record.clone(), None, work);
        if has_started {
            self.workers.push(record);
        }
        has_started
    }

    /// Takes a request for a worker, or else lists it as idle.
    fn take_request(&mut self, worker: &Arc<ThreadRecord>) -> Option<()> {
        self.idle.retain(|idle| idle.id != worker.id);
        let left = self.requests.checked_sub(1);
        if left.is_none() {
            self.idle.push(worker.clone());
        }
        left.map(|left| self.requests = left)
    }
}

fn request(thread: &Thread) -> bool {
    let pool = thread.vm.state::<Pool>();
    let mut state = pool.state.lock();
    state.requests += 1;
    let minimum = state.minimum[0];
    if let Some(worker) = state.idle.pop() {
        drop(state);
        worker.wake();
    } else if !state.add_worker(thread, minimum) {
        state.has_supervisor =
            state.has_supervisor || thread.vm.spawn(thread.vm.threads.new_record(), None, supervise);
        drop(state);
        pool.is_behind.notify_all();
    }
    true
}

fn note_progress(thread: &Thread) {
    let has_progressed = &thread.vm.state::<Pool>().has_progressed;
    if !has_progressed.load(Relaxed) {
        has_progressed.store(true, Relaxed);
    }
}

fn work(thread: &Thread) -> Result<()> {
    let (pool, record) = (thread.vm.state::<Pool>(), &thread.record);
    let dispatch = thread.known(mono::_ThreadPoolWaitCallback::PerformWaitCallback)?;
    loop {
        make_pool_thread(thread)?;
        let rest =
            || thread.park_until(Deadline::after(IDLE_LIFE), || pool.state.lock().take_request(record));
        // SAFETY: this is the body of the thread, and has no object.
        if unsafe { thread.mutator.without_stack(rest) }?.is_none() {
            let mut state = pool.state.lock();
            if state.take_request(record).is_none() {
                state.idle.pop();
                state.workers.retain(|worker| worker.id != record.id);
                return Ok(());
            }
        }
        if let Err(thrown) = thread.call::<bool>(dispatch, &[]) {
            thread.vm.threads.fail(thread, thrown);
            thread.safepoint()?;
        }
    }
}

fn supervise(thread: &Thread) -> Result<()> {
    let pool = thread.vm.state::<Pool>();
    let has_requests = || pool.state.lock().requests > 0;
    loop {
        // SAFETY: this thread never has an object.
        unsafe { thread.wait_for_work(&pool.is_behind, Deadline::NEVER, || has_requests().then_some(())) }?;
        let mut last_progress = Instant::now();
        while has_requests() {
            thread.park_until(Deadline::after(TICK), || None::<()>)?;
            if pool.has_progressed.swap(false, Relaxed) {
                last_progress = Instant::now();
            }
            let mut state = pool.state.lock();
            let running = state.workers.iter().filter(|worker| !worker.is_waiting()).count();
            let is_stuck = running < state.minimum[0] as usize || last_progress.elapsed() > PATIENCE;
            let maximum = state.maximum[0];
            if state.requests > 0 && is_stuck && state.add_worker(thread, maximum) {
                last_progress = Instant::now();
            }
        }
    }
}

fn report(thread: &Thread, results: [ByRef<i32>; 2], read: fn(&State) -> Limits) {
    let limits = read(&thread.vm.state::<Pool>().state.lock());
    for (result, limit) in results.into_iter().zip(limits) {
        result.set(thread, limit);
    }
}

fn set_minimum(thread: &Thread, workers: i32, ports: i32) -> bool {
    let mut state = thread.vm.state::<Pool>().state.lock();
    let is_valid = (1..=state.maximum[0]).contains(&workers) && (1..=state.maximum[1]).contains(&ports);
    if is_valid {
        state.minimum = [workers, ports];
    }
    is_valid
}

fn set_maximum(thread: &Thread, workers: i32, ports: i32) -> bool {
    let mut state = thread.vm.state::<Pool>().state.lock();
    let is_valid = workers >= state.minimum[0]
        && ports >= state.minimum[1]
        && workers.min(ports) >= processor_count(thread.vm);
    if is_valid {
        state.maximum = [workers, ports];
    }
    is_valid
}
