//! Rust closures that managed code calls.
//!
//! A closure runs while its thread counts as blocked, so it may wait, or call into any runtime. A panic stops
//! here, and goes on as a managed exception.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Weak};

use super::convert::{Parameters, Value, Variable};
use super::link::{Call, Culprit, Step};
use super::panics;
use super::{Error, Result};
use crate::vm::{self, Machine, Thread, Thrown};

/// A closure that takes the [`Value`]s in `P`, and returns a [`Value`] `R` or a [`Result`] of one.
///
/// Any thread may call it, also while it is running. An [`Error::Exception`] that it returns is thrown again.
/// Any other error, and a panic, become an `InvalidOperationException`.
///
/// Its runtime owns it, so one that captures a clone of that [`Runtime`](super::Runtime) keeps both alive for
/// good. Other handles are safe to capture.
pub trait Callback<P, R>: Apply<P, R> + Send + Sync + 'static {}

impl<F: Apply<P, R> + Send + Sync + 'static, P, R> Callback<P, R> for F {}

/// What [`Callback`] does. Other crates cannot name it.
pub trait Apply<P, R> {
    fn apply(&self, arguments: P) -> Result<R>;
}

/// What a closure may return. Other crates cannot name it.
pub trait Outcome {
    type Value;

    fn into_result(self) -> Result<Self::Value>;
}

impl<T: Value> Outcome for T {
    type Value = T;

    fn into_result(self) -> Result<T> {
        Ok(self)
    }
}

impl<T: Value> Outcome for Result<T> {
    type Value = T;

    fn into_result(self) -> Result<T> {
        self
    }
}

macro_rules! closures {
    ($($index:tt $name:ident $argument:ident)*) => {
        impl<Body: Fn($($name),*) -> Out, Out: Outcome, $($name),*> Apply<($($name,)*), Out::Value> for Body {
            #[allow(unused_variables, reason = "a closure may have no parameters")]
            fn apply(&self, arguments: ($($name,)*)) -> Result<Out::Value> {
                self($(arguments.$index),*).into_result()
            }
        }
    };
}

super::for_each_arity!(closures);

type Body = dyn Fn(Call<'_>, &[Variable<'_>], Variable<'_>) -> Step<()> + Send + Sync;

/// A callback of any signature. It gets a variable for each argument, and one for the result.
#[derive(Clone)]
pub struct Closure(Weak<Machine>, Arc<Body>);

impl Closure {
    pub fn new(
        call: Call<'_>,
        body: impl Fn(Call<'_>, &[Variable<'_>], Variable<'_>) -> Step<()> + Send + Sync + 'static,
    ) -> Self {
        Self(call.machine.clone(), Arc::new(body))
    }

    /// The caller has checked the signature.
    pub fn typed<P: Parameters, R: Value>(call: Call<'_>, callback: impl Callback<P, R>) -> Self {
        Self::new(call, move |call, arguments, result| {
            let arguments = P::load_each(call, |index| Ok(arguments[index]))?;
            call.in_host(|| callback.apply(arguments))?.store(call, result)
        })
    }

    pub fn run(&self, thread: &Thread, arguments: &[Variable<'_>], result: Variable<'_>) -> vm::Result<()> {
        let call = Call { thread, machine: &self.0 };
        let outcome = catch_unwind(AssertUnwindSafe(|| self.1(call, arguments, result)));
        let outcome = outcome.unwrap_or_else(|panic| match call.blame(panic) {
            Culprit::Host(panic) => Err(Error::Host(panics::describe(&panic)).into()),
            Culprit::Runtime(_) => Err(Thrown::Halt.into()),
        });
        outcome.map_err(|failure| call.thrown(failure))?;
        if thread.is_halted() { Err(Thrown::Halt) } else { Ok(()) }
    }
}
