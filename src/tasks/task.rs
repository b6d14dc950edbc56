//! A managed task, as a future.

use std::any::TypeId;
use std::fmt;
use std::marker::PhantomData;
use std::pin::Pin;
use std::sync::{Arc, Once, Weak};
use std::task::{Context, Poll, Waker};

use parking_lot::Mutex;

use crate::api::callback::Closure;
use crate::api::convert::{Fit, Load, Store, Value, Variable, not_null};
use crate::api::link::{Call, Step};
use crate::api::{Error, Object, Result};
use crate::loader::Type;

const TASKS: &str = "System.Threading.Tasks";
/// `TaskContinuationOptions.ExecuteSynchronously`
const RUNS_AT_ONCE: i32 = 0x8_0000;

/// A `Task<T>`, or with `()` any `Task`. It is a [`Value`], and a future for any executor.
///
/// It gives what `await` would in C#: the result, or an [`Error::Exception`]. It also ends when its runtime does. If the
/// method behind it resumes through a [`Scheduler`](super::Scheduler), something must pump that meanwhile.
///
/// ```
/// # async fn example(assets: &rgctx::Type) -> rgctx::Result<()> {
/// // static async Task<string> Fetch(int id)
/// let text = assets.call::<_, rgctx::Task<String>>("Fetch", (7,))?.await?;
/// # Ok(())
/// # }
/// ```
pub struct Task<T = ()> {
    object: Object,
    /// Once it has been polled in vain, whom its end wakes.
    waker: Option<Arc<Mutex<Waker>>>,
    result: PhantomData<fn() -> T>,
}

/// The class `Task`, and `Task<T>` if the type is one.
fn classes_of(ty: Type) -> Option<(Type, Option<Type>)> {
    let named = |name| ty.lineage().ok()?.find(|class| class.is(TASKS, name));
    // The task of an `async Task` method is of a private type that stands for nothing.
    let has_result = |class: &Type| !class.args().iter().any(|result| result.is(TASKS, "VoidTaskResult"));
    Some((named("Task")?, named("Task`1").filter(has_result)))
}

fn require_classes(ty: Type) -> Step<(Type, Option<Type>)> {
    Ok(classes_of(ty).ok_or_else(|| Error::Mismatch(format!("A '{}' is not a task.", ty.short_name())))?)
}

/// What `await` gives, unless the task has not completed. Without `wants_result` that is `void`.
pub fn outcome<R: Load>(task: &Object, wants_result: bool) -> Result<Option<R>> {
    task.enter(|call, object| {
        let (plain, generic) = require_classes(object.ty())?;
        if !call.invoke_dynamic::<bool>(plain.method("get_IsCompleted", 0)?, &[task])? {
            return Ok(None);
        }
        let class = generic.filter(|_| wants_result).unwrap_or(plain);
        let awaiter: Object = call.invoke_dynamic(class.method("GetAwaiter", 0)?, &[task])?;
        call.invoke_dynamic(call.object(&awaiter)?.ty().method("GetResult", 0)?, &[&awaiter]).map(Some)
    })
}

/// Calls a closure once: when it is told to, or else when it is dropped.
struct Signal(Mutex<Option<Box<dyn FnOnce() + Send>>>);

impl Signal {
    fn give(&self) {
        let notify = self.0.lock().take();
        if let Some(notify) = notify {
            notify();
        }
    }
}

impl Drop for Signal {
    fn drop(&mut self) {
        self.give();
    }
}

/// The signals that are due if managed code ends the runtime.
struct Awaited {
    signals: Arc<Mutex<Vec<Weak<Signal>>>>,
    is_watching: Once,
}

impl Default for Awaited {
    fn default() -> Self {
        Self { signals: Arc::default(), is_watching: Once::new() }
    }
}

fn give_at_end(call: Call<'_>, signal: &Arc<Signal>) {
    let awaited = call.thread.vm.state::<Awaited>();
    let mut signals = awaited.signals.lock();
    if signals.len() == signals.capacity() {
        signals.retain(|signal| signal.strong_count() != 0);
        let count = signals.len();
        signals.reserve(count);
    }
    signals.push(Arc::downgrade(signal));
    drop(signals);
    awaited.is_watching.call_once(|| {
        let signals = awaited.signals.clone();
        call.thread.vm.threads.on_end(move |_| {
            let signals = std::mem::take(&mut *signals.lock());
            signals.iter().filter_map(Weak::upgrade).for_each(|signal| signal.give());
        });
    });
}

/// Has `notify` called once, on any thread, when the task has completed or no longer can. That includes a failure here.
pub fn when_over(task: &Object, notify: impl FnOnce() + Send + 'static) -> Result<()> {
    let signal = Arc::new(Signal(Mutex::new(Some(Box::new(notify)))));
    let registered = task.enter(|call, object| {
        let (class, core) = (require_classes(object.ty())?.0, call.loader().core());
        let action = core.require_type("System", "Action`1")?.instantiate(&[class])?;
        let parameters = [action, core.require_type(TASKS, "TaskContinuationOptions")?.as_type()?];
        let method = class
            .find_method("ContinueWith", |def| def.signature().is_ok_and(|it| it.params[..] == parameters))?;
        let method =
            method.ok_or_else(|| Error::NotFound(format!("Method not found: '{class}.ContinueWith'.")))?;
        give_at_end(call, &signal);
        let own = signal.clone();
        let give = Closure::new(call, move |call, _| {
            call.in_host(|| own.give());
            Ok(())
        });
        call.invoke_dynamic::<Object>(method, &[task, &call.new_delegate(action, give)?, &RUNS_AT_ONCE])
            .map(drop)
    });
    if registered.is_err() {
        signal.give();
    }
    registered
}

impl<T: Value> Task<T> {
    /// The task itself.
    pub fn object(&self) -> &Object {
        &self.object
    }

    /// Its result, or `None` if it has not completed. This does not wait, and so suits a loop over frames.
    pub fn try_result(&self) -> Result<Option<T>> {
        outcome(&self.object, TypeId::of::<T>() != TypeId::of::<()>())
    }
}

impl<T: Value> Future for Task<T> {
    type Output = Result<T>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<T>> {
        if let Some(waker) = &self.waker {
            waker.lock().clone_from(context.waker());
        }
        if let Some(outcome) = self.try_result().transpose() {
            return Poll::Ready(outcome);
        }
        if self.waker.is_none() {
            let waker = Arc::new(Mutex::new(context.waker().clone()));
            let own = waker.clone();
            when_over(&self.object, move || {
                let waker = own.lock().clone();
                waker.wake();
            })?;
            self.waker = Some(waker);
        }
        Poll::Pending
    }
}

impl<T: Value> Load for Task<T> {
    fn fit(ty: Type) -> Option<Fit> {
        match (classes_of(ty)?.1, TypeId::of::<T>() == TypeId::of::<()>()) {
            (None, true) => Some(Fit::Exact),
            (None, false) => None,
            (Some(_), true) => Some(Fit::Loose),
            (Some(generic), false) => T::fit(*generic.args().first()?),
        }
    }

    fn load(call: Call<'_>, from: Variable<'_>) -> Step<Self> {
        let object = not_null(call, from)?;
        if Self::fit(object.ty()).is_none() {
            let (class, result) = (object.ty().short_name(), std::any::type_name::<T>());
            return Err(Error::Mismatch(format!("A '{class}' is not a task of {result}.")).into());
        }
        Ok(Self { object: call.root(object)?, waker: None, result: PhantomData })
    }
}

impl<T> Store for Task<T> {
    fn store(&self, call: Call<'_>, to: Variable<'_>) -> Step<()> {
        self.object.store(call, to)
    }

    fn as_object(&self) -> Option<&Object> {
        Some(&self.object)
    }
}

impl<T> Clone for Task<T> {
    fn clone(&self) -> Self {
        Self { object: self.object.clone(), waker: None, result: PhantomData }
    }
}

impl<T> fmt::Debug for Task<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Task").field(&self.object).finish()
    }
}
