//! Several calls as one: with one entry into the runtime, and one time limit.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Weak;
use std::time::Duration;

use super::lease::Alive;
use super::link::{self, Call};
use super::{Error, Result, Runtime};
use crate::vm::{Machine, host_calls};

impl Runtime {
    /// Runs `work` as one call into the runtime, so that the calls which it makes there are cheaper. Between those it
    /// may do anything, and holds up no collection.
    ///
    /// [`Config::timeout`](super::Config::timeout) is for all of it. After that or an interrupt, each further call in
    /// it fails, and so does the scope.
    pub fn scope<R>(&self, work: impl FnOnce() -> Result<R>) -> Result<R> {
        scope(self.machine(), work)
    }

    /// A [scope](Runtime::scope) that fails with [`Error::TimedOut`] if it takes longer than `limit`, which takes the
    /// place of [`Config::timeout`](super::Config::timeout).
    ///
    /// Inside another scope or a [`Callback`](super::Callback) it ends no later than that, and that goes on when only this
    /// limit has run out. The first use starts a thread that watches the time.
    ///
    /// ```
    /// # use std::time::Duration;
    /// # use rgctx::{ClassLibrary, Config, Error, Runtime};
    /// # let runtime = Runtime::new(Config::new().class_library(ClassLibrary::Builtin))?;
    /// let thread = runtime.find_type("System.Threading.Thread")?;
    /// let slept = runtime.with_timeout(Duration::from_millis(5), || thread.call::<_, ()>("Sleep", (-1,)));
    /// assert!(matches!(slept, Err(Error::TimedOut)));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn with_timeout<R>(&self, limit: Duration, work: impl FnOnce() -> Result<R>) -> Result<R> {
        with_timeout(self.machine(), limit, work)
    }
}

pub fn scope<R>(machine: &Weak<Machine>, work: impl FnOnce() -> Result<R>) -> Result<R> {
    // Whatever becomes of the call, the outcome is dropped outside it.
    let mut outcome = None;
    link::enter(machine, |call| {
        outcome = Some(call.in_scope(work));
        Ok(())
    })?;
    outcome.unwrap_or(Err(Error::Dropped))
}

pub fn with_timeout<R>(
    machine: &Weak<Machine>,
    limit: Duration,
    work: impl FnOnce() -> Result<R>,
) -> Result<R> {
    let is_outermost = !Alive::new(machine).ok_or(Error::Dropped)?.vm.is_in_call();
    let mut outcome = None;
    let entered = link::enter(machine, |call: Call<'_>| {
        let run = || outcome = Some(call.in_scope(|| catch_unwind(AssertUnwindSafe(work))));
        let stop = host_calls::limit(call.thread, limit, is_outermost, run)?;
        stop.map_or(Ok(()), |halt| Err(Error::from_halt(halt).into()))
    });
    let outcome = outcome.unwrap_or(Ok(Err(Error::Dropped))).unwrap_or_else(|panic| resume_unwind(panic));
    entered.and(outcome)
}
