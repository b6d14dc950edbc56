//! A `SynchronizationContext` whose queue the host empties.

use std::collections::VecDeque;
use std::fmt;
use std::sync::{Arc, Weak};
use std::thread::{self, ThreadId};
use std::time::Duration;

use once_cell::sync::OnceCell;
use parking_lot::Mutex;

use super::Task;
use crate::api::{Error, Function, Object, Result, Runtime, Type, link, scope};
use crate::emit::{AssemblySpec, ClassSpec, MethodSpec};
use crate::vm::{Deadline, Machine, WaitQueue};

/// The name of the context's class, and of its assembly.
const CLASS: &str = "HostSynchronizationContext";
/// `TaskCreationOptions.RunContinuationsAsynchronously`
const QUEUES_CONTINUATIONS: i32 = 64;

/// Resumes `async` methods on the host's thread, and only when the host [pumps](Scheduler::pump).
///
/// ```
/// # fn example(runtime: &rgctx::Runtime, engine: &rgctx::Type) -> rgctx::Result<()> {
/// let scheduler = runtime.scheduler()?;
/// let frames = scheduler.clone();
/// // static extern Task NextFrame();
/// engine.method("NextFrame")?.bind(move || frames.next_pump())?;
/// engine.call::<_, ()>("Start", ())?;
/// loop {
///     for error in scheduler.pump() {
///         eprintln!("{error}");
///     }
/// }
/// # }
/// ```
#[derive(Clone)]
pub struct Scheduler(Arc<Parts>);

struct Parts {
    queue: Arc<Queue>,
    context: Object,
    set_context: Function<(Object,), ()>,
    /// `TaskCompletionSource<bool>`
    source_type: Type,
    task_of_source: Function<(Object,), Task>,
    complete_source: Function<(Object, bool), bool>,
    /// The source of the task that the next pump completes, and that task.
    next: Mutex<Option<(Object, Task)>>,
}

struct Queue {
    machine: Weak<Machine>,
    /// `SendOrPostCallback.Invoke`
    invoke: Function<(Object, Option<Object>), ()>,
    posts: Mutex<VecDeque<Post>>,
    /// The thread that has last taken the context.
    thread: Mutex<ThreadId>,
    has_replied: WaitQueue,
}

struct Post {
    callback: Object,
    state: Option<Object>,
    /// Where a `Send` waits for the outcome.
    reply: Option<Arc<OnceCell<Result<()>>>>,
}

impl Runtime {
    /// The runtime's one scheduler, which becomes the `SynchronizationContext` of the calling thread. So each `async`
    /// method that this thread starts from now on is resumed by it.
    pub fn scheduler(&self) -> Result<Scheduler> {
        let scheduler = self.vm().state::<OnceCell<Scheduler>>().get_or_try_init(|| Scheduler::new(self))?;
        scheduler.take_context()?;
        Ok(scheduler.clone())
    }
}

impl Scheduler {
    fn new(runtime: &Runtime) -> Result<Self> {
        let named = |name: &str| runtime.find_type(&format!("System.Threading.{name}"));
        let base = named("SynchronizationContext").map_err(|error| match error {
            Error::NotFound(_) => {
                Error::NotFound("The built-in core has no tasks: choose a class library.".into())
            }
            other => other,
        })?;
        let (callback, object) = (named("SendOrPostCallback")?, runtime.type_of::<Object>()?);
        let posting =
            |name| MethodSpec::new_virtual(name).parameter("d", &callback).parameter("state", &object);
        let methods =
            [posting("Post"), posting("Send"), MethodSpec::new_virtual("CreateCopy").returns(&base)];
        let class =
            methods.map(MethodSpec::replaceable).into_iter().fold(ClassSpec::new(CLASS), ClassSpec::method);
        let class =
            runtime.declare(&AssemblySpec::new(CLASS).class(class.extends(&base)))?.find_type(CLASS)?;

        let queue = Arc::new(Queue {
            machine: runtime.machine().clone(),
            invoke: callback.function("Invoke")?,
            posts: Mutex::default(),
            thread: Mutex::new(thread::current().id()),
            has_replied: WaitQueue::default(),
        });
        let (posted, sent) = (queue.clone(), queue.clone());
        class.method("Post")?.replace(move |_: Object, callback: Object, state: Option<Object>| {
            posted.posts.lock().push_back(Post { callback, state, reply: None });
        })?;
        class
            .method("Send")?
            .replace(move |_: Object, callback: Object, state: Option<Object>| sent.send(callback, state))?;
        class.method("CreateCopy")?.replace(|this: Object| this)?;

        let source_type =
            named("Tasks.TaskCompletionSource`1")?.instantiate(&[&runtime.type_of::<bool>()?])?;
        Ok(Self(Arc::new(Parts {
            queue,
            // The constructor of the base class does nothing.
            context: class.0.enter(|call, class| call.new_blank(class))?,
            set_context: base.function("SetSynchronizationContext")?,
            task_of_source: source_type.function("get_Task")?,
            complete_source: source_type.function("TrySetResult")?,
            source_type,
            next: Mutex::default(),
        })))
    }

    fn take_context(&self) -> Result<()> {
        *self.0.queue.thread.lock() = thread::current().id();
        self.0.set_context.call((&self.0.context,))
    }

    /// A task that completes when the next pump begins. Return it from the internal call that a script awaits.
    pub fn next_pump(&self) -> Result<Task> {
        if let Some((_, task)) = &*self.0.next.lock() {
            return Ok(task.clone());
        }
        let source = self.0.source_type.new_object((QUEUES_CONTINUATIONS,))?;
        let task = self.0.task_of_source.call((&source,))?;
        Ok(self.0.next.lock().get_or_insert((source, task)).1.clone())
    }

    /// Resumes, on this thread, each method that is ready to go on. What gets ready meanwhile waits for the next pump.
    ///
    /// Each is a call of its own, and the result has the errors of those that failed. What an `async void` method throws
    /// is among them, one pump later. After an interrupt, the rest stay in the queue.
    #[must_use = "it has the exceptions of the scripts"]
    pub fn pump(&self) -> Vec<Error> {
        self.pump_within(None)
    }

    /// As [`Scheduler::pump`], with a [time limit](Runtime::with_timeout) for each method that is resumed. One that runs
    /// out of time is not resumed again, and its task never completes.
    #[must_use = "it has the exceptions of the scripts"]
    pub fn pump_with_timeout(&self, limit: Duration) -> Vec<Error> {
        self.pump_within(Some(limit))
    }

    fn pump_within(&self, limit: Option<Duration>) -> Vec<Error> {
        if let Err(error) = self.take_context().and_then(|()| self.complete_next()) {
            return vec![error];
        }
        let (queue, mut errors) = (&self.0.queue, Vec::new());
        let count = queue.posts.lock().len();
        for _ in 0..count {
            // A post leaves the queue only once the call for it has begun.
            let mut taken = None;
            let run = || {
                taken = queue.posts.lock().pop_front();
                taken.as_ref().map_or(Ok(()), |post| queue.invoke.call((&post.callback, post.state.clone())))
            };
            let outcome = match limit {
                Some(limit) => scope::with_timeout(&queue.machine, limit, run),
                None => scope::scope(&queue.machine, run),
            };
            let is_last = taken.is_none() || matches!(outcome, Err(Error::Interrupted));
            if let Some(reply) = taken.and_then(|post| post.reply) {
                reply.get_or_init(|| outcome.clone());
                queue.has_replied.notify_all();
                // The sender gets its exception.
                if matches!(outcome, Err(Error::Exception(_))) {
                    continue;
                }
            }
            errors.extend(outcome.err());
            if is_last {
                break;
            }
        }
        errors
    }

    fn complete_next(&self) -> Result<()> {
        let Some((source, _)) = self.0.next.lock().clone() else { return Ok(()) };
        self.0.complete_source.call((&source, true))?;
        self.0.next.lock().take_if(|(current, _)| *current == source);
        Ok(())
    }
}

impl Queue {
    /// Runs a callback on the host's thread, and waits for it.
    fn send(&self, callback: Object, state: Option<Object>) -> Result<()> {
        if *self.thread.lock() == thread::current().id() {
            return self.invoke.call((&callback, state));
        }
        let reply = Arc::new(OnceCell::new());
        self.posts.lock().push_back(Post { callback, state, reply: Some(reply.clone()) });
        let outcome = link::enter(&self.machine, |call| {
            Ok(call.thread.wait(&self.has_replied, Deadline::NEVER, || reply.get().cloned())?)
        });
        outcome?.unwrap_or(Err(Error::TimedOut))
    }
}

impl fmt::Debug for Scheduler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scheduler").field("queued", &self.0.queue.posts.lock().len()).finish_non_exhaustive()
    }
}
