//! Rust closures that managed code calls.
//!
//! A closure runs while its thread counts as blocked, so it may wait, or call into any runtime. A panic stops
//! here, and goes on as a managed exception.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Weak};

use super::convert::{Loan, Parameter, Value, Variable, store_fitting};
use super::link::{Call, Culprit, Step};
use super::panics::{self, Panic};
use super::{Error, Result};
use crate::loader::{Method, Storage, Type};
use crate::vm::{self, Machine, Thread, Thrown};

/// A closure that takes the [parameters](super::Parameters) `P`, and returns a [`Value`] `R` or a [`Result`] of one.
///
/// Any thread may call it, also while it is running. An [`Error::Exception`] that it returns is thrown again.
/// Any other error, and a panic, become an `InvalidOperationException`. So do two spans that overlap, unless the
/// closure only reads both.
///
/// Its runtime owns it, so one that captures a clone of that [`Runtime`](super::Runtime) keeps both alive for
/// good. Other handles are safe to capture.
pub trait Callback<P, R>: Apply<P, R> + Send + Sync + 'static {}

impl<F: Apply<P, R> + Send + Sync + 'static, P, R> Callback<P, R> for F {}

/// What [`Callback`] does. Other crates cannot name it.
pub trait Apply<P, R> {
    /// # Safety
    /// `P` and `R` [suit](super::members::check) the method that has been called.
    unsafe fn apply(&self, call: Call<'_>, incoming: &Incoming<'_>) -> Step<()>;
}

/// What a closure may return. Other crates cannot name it.
pub trait Outcome {
    type Value: Value;

    fn into_result(self) -> Result<Self::Value>;
}

impl<T: Value> Outcome for T {
    type Value = T;

    #[inline(always)]
    fn into_result(self) -> Result<T> {
        Ok(self)
    }
}

impl<T: Value> Outcome for Result<T> {
    type Value = T;

    #[inline(always)]
    fn into_result(self) -> Result<T> {
        self
    }
}

/// A call that managed code has made.
#[derive(Clone, Copy)]
pub struct Incoming<'a> {
    pub method: Method,
    /// The `this` of a struct is a reference to it.
    parameters: &'a [Type],
    result: Type,
    list: *const usize,
}

impl<'a> Incoming<'a> {
    /// # Safety
    /// For all of `'a`, the list has the address of a variable of each parameter's type, and then of the result's
    /// unless that is `void`.
    #[inline]
    pub unsafe fn new(method: Method, parameters: &'a [Type], result: Type, list: *const usize) -> Self {
        Self { method, parameters, result, list }
    }

    /// The same call, as if it had no first argument.
    pub fn without_first(self) -> Self {
        Self { parameters: &self.parameters[1..], list: self.list.wrapping_add(1), ..self }
    }

    /// The address of the list of the arguments' addresses.
    #[inline]
    pub fn list(self) -> usize {
        self.list.expose_provenance()
    }

    #[inline]
    pub fn count(self) -> usize {
        self.parameters.len()
    }

    #[inline]
    pub fn argument(self, index: usize) -> Variable<'a> {
        let ty = self.parameters[index];
        // SAFETY: the promise to `new`.
        unsafe { Variable::at(ty, self.list.add(index).read()) }
    }

    /// The same, but for the `this` of a struct it is the struct.
    pub fn value(self, index: usize) -> Step<Variable<'a>> {
        let is_this = index == 0 && !self.method.def.is_static();
        if is_this { self.argument(index).target() } else { Ok(self.argument(index)) }
    }

    #[inline]
    pub fn result(self) -> Variable<'a> {
        // SAFETY: the promise to `new`. A variable of `void` is never touched.
        unsafe {
            let is_void = self.result.storage == Storage::Void;
            Variable::at(
                self.result,
                if is_void { self.list.addr() } else { self.list.add(self.count()).read() },
            )
        }
    }
}

/// Fails if Rust would get two slices of the same memory, and could write to one.
#[inline(always)]
fn check_loans(loans: &[Option<Loan>]) -> Step<()> {
    for (index, loan) in loans.iter().enumerate() {
        if let Some(loan) = loan
            && loans[..index].iter().flatten().any(|other| other.conflicts_with(loan))
        {
            return Err(Error::Mismatch("Two spans overlap, and the host may write to one.".into()).into());
        }
    }
    Ok(())
}

macro_rules! closures {
    ($($index:tt $name:ident $argument:ident)*) => {
        // The first bound tells the types of the parameters, and the second that the closure keeps nothing that is lent.
        impl<Body, Out: Outcome, $($name: Parameter),*> Apply<($($name,)*), Out::Value> for Body
        where
            Body: Fn($($name),*) -> Out,
            Body: for<'a> Fn($($name::Lent<'a>),*) -> Out,
        {
            #[inline(always)]
            #[allow(unused_variables, unused_mut, clippy::unused_unit, reason = "a closure may have no parameters")]
            unsafe fn apply(&self, call: Call<'_>, incoming: &Incoming<'_>) -> Step<()> {
                #[inline(always)]
                fn spread<Out, $($name),*>(body: &impl Fn($($name),*) -> Out, arguments: ($($name,)*)) -> Out {
                    body($(arguments.$index),*)
                }
                let mut places = ($($name::Place::default(),)*);
                // SAFETY: the caller's promise. The variables outlast the call, and the loans are checked.
                unsafe {
                    check_loans(&[$($name::loan(incoming.argument($index))),*])?;
                    let arguments = ($($name::receive(call, incoming.argument($index), &mut places.$index)?,)*);
                    let run = move || spread::<Out, $($name::Lent<'_>),*>(self, arguments).into_result().map_err(Box::new);
                    let result = call.in_host(run)?;
                    $($name::give_back(call, incoming.argument($index), &places.$index)?;)*
                    let stored = store_fitting(call, &result, incoming.result());
                    call.discard((result, places));
                    stored
                }
            }
        }
    };
}

super::for_each_arity!(closures);

type Body = dyn Fn(Call<'_>, &Incoming<'_>) -> Step<()> + Send + Sync;

/// A callback of any signature.
#[derive(Clone)]
pub struct Closure(Weak<Machine>, Arc<Body>);

impl Closure {
    pub fn new(
        call: Call<'_>,
        body: impl Fn(Call<'_>, &Incoming<'_>) -> Step<()> + Send + Sync + 'static,
    ) -> Self {
        Self(call.machine.clone(), Arc::new(body))
    }

    /// # Safety
    /// `P` and `R` [suit](super::members::check) each method that the closure will be the body of.
    pub unsafe fn typed<P, R>(call: Call<'_>, callback: impl Callback<P, R>) -> Self {
        // SAFETY: the caller's promise.
        Self::new(call, move |call, incoming| unsafe { callback.apply(call, incoming) })
    }

    #[inline(always)]
    pub fn run(&self, thread: &Thread, incoming: &Incoming<'_>) -> vm::Result<()> {
        let call = Call { thread, machine: &self.0 };
        let outcome = catch_unwind(AssertUnwindSafe(|| self.1(call, incoming)));
        outcome.unwrap_or_else(|panic| after_panic(call, panic)).map_err(|failure| call.thrown(failure))?;
        if thread.is_halted() { Err(Thrown::Halt) } else { Ok(()) }
    }
}

#[cold]
fn after_panic(call: Call<'_>, panic: Panic) -> Step<()> {
    match call.blame(panic) {
        Culprit::Host(panic) => Err(Error::Host(panics::describe(&panic)).into()),
        Culprit::Runtime(_) => Err(Thrown::Halt.into()),
    }
}
