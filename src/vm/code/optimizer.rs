//! The thread that optimises hot code while the program goes on in the code that it has.
//!
//! It only prepares. Whoever has asked for a job later does the same work itself, and finds the result waiting in
//! [`Bodies`](super::bodies::Bodies). So a job that fails here, or needs an assembly that is not loaded, is done by the
//! program's own thread, with its exceptions and its events.

use std::collections::VecDeque;

use hashbrown::HashMap;
use once_cell::sync::OnceCell;
use parking_lot::Mutex;

use crate::jit::Continuation;
use crate::loader::{Method, restraint};
use crate::vm::{Deadline, Result, Thread, Vm, WaitQueue};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Job {
    /// Optimised code in the place of a method's quick code.
    Hot(Method),
    /// A copy of shared code for one instantiation.
    Copy(Method),
    Continuation {
        quick: Method,
        exact: Method,
        from: Continuation,
    },
}

impl Job {
    fn method(self) -> Method {
        let (Job::Hot(method) | Job::Copy(method) | Job::Continuation { exact: method, .. }) = self;
        method
    }

    fn run(&self, thread: &Thread) {
        let vm = thread.vm;
        match *self {
            Job::Hot(method) => _ = vm.bodies.hot_code_for(thread, method),
            Job::Copy(method) => _ = vm.tiers.specializer.copy(thread, method),
            Job::Continuation { quick, exact, from } => {
                _ = vm.bodies.continuation(thread, quick, exact, from)
            }
        }
    }
}

#[derive(Default)]
pub(super) struct Optimizer {
    /// Whether there is a thread. It is started for the first job.
    has_thread: OnceCell<bool>,
    jobs: Mutex<Jobs>,
    has_work: WaitQueue,
}

#[derive(Default)]
struct Jobs {
    /// A copy of a job has unused bytes, with what the program's stack had there. They stay off this thread's stack.
    queue: VecDeque<Box<Job>>,
    is_done: HashMap<Job, bool>,
}

impl Optimizer {
    pub fn new(may_have_thread: bool) -> Self {
        let has_thread = if may_have_thread { OnceCell::new() } else { OnceCell::with_value(false) };
        Self { has_thread, ..Self::default() }
    }

    /// Whether the caller should now do `job` itself. If not, the thread has it, and the caller asks again later.
    pub fn is_done_with(&self, vm: &'static Vm, job: Job) -> bool {
        let start = || vm.spawn_compiler(|thread| thread.vm.tiers.optimizer.serve(thread));
        // A unit could be freed under the thread.
        if job.method().def.unit.is_some() || !self.has_thread.get_or_init(start) {
            return true;
        }
        let mut jobs = self.jobs.lock();
        if let Some(&is_done) = jobs.is_done.get(&job) {
            return is_done;
        }
        jobs.is_done.insert(job, false);
        match job {
            Job::Continuation { .. } => jobs.queue.push_front(Box::new(job)),
            _ => jobs.queue.push_back(Box::new(job)),
        }
        drop(jobs);
        self.has_work.notify_all();
        false
    }

    fn serve(&self, thread: &Thread) -> Result<()> {
        let next = || self.jobs.lock().queue.pop_front();
        // SAFETY: this is the body of the thread, and has no object.
        while let Some(job) = unsafe { thread.wait_for_work(&self.has_work, Deadline::NEVER, next) }? {
            thread.safepoint()?;
            restraint::without_loading(|| job.run(thread));
            if let Some(is_done) = self.jobs.lock().is_done.get_mut(&*job) {
                *is_done = true;
            }
        }
        Ok(())
    }
}
