//! What ties a handle to its runtime, and the one way from a handle into that runtime.
//!
//! A handle holds a weak reference and an address. The address is read only during a call into the runtime
//! that it came from, and a call keeps its runtime alive.

use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::ptr::NonNull;
use std::sync::Weak;

use super::lease::Alive;
use super::panics::{HostPanic, Panic};
use super::recent::{RECENT, Scope};
use super::{Error, Result};
use crate::icalls::{reflection, unclosed};
use crate::loader::{self, LoadError};
use crate::vm::{self, Machine, Thread, Thrown, Vm, host_calls};

/// A call in progress: the current thread, attached to a runtime.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub thread: &'a Thread,
    pub machine: &'a Weak<Machine>,
}

/// Why a step of a call failed. It may hold an object, so it stays on the stack.
pub enum Failure {
    Thrown(Thrown),
    Refused(Box<Error>),
}

pub type Step<T> = Result<T, Failure>;

impl From<Thrown> for Failure {
    fn from(thrown: Thrown) -> Self {
        Failure::Thrown(thrown)
    }
}

impl From<Error> for Failure {
    #[cold]
    fn from(error: Error) -> Self {
        Failure::Refused(Box::new(error))
    }
}

impl From<Box<Error>> for Failure {
    #[inline]
    fn from(error: Box<Error>) -> Self {
        Failure::Refused(error)
    }
}

impl From<LoadError> for Failure {
    fn from(error: LoadError) -> Self {
        Error::from_load(&error).into()
    }
}

/// Whose code has panicked.
pub enum Culprit {
    Host(Panic),
    /// With the error that every call gives from now on.
    Runtime(Box<Error>),
}

/// Runs `work` as a call into the runtime.
pub fn enter<R>(machine: &Weak<Machine>, work: impl FnOnce(Call<'_>) -> Step<R>) -> Result<R> {
    #[inline(never)]
    fn enter_any(machine: &Weak<Machine>, work: &mut dyn FnMut(Call<'_>) -> Step<()>) -> Outcome {
        enter_inline(machine, work)
    }
    let (mut work, mut value) = (Some(work), None);
    let outcome = enter_any(machine, &mut |call| {
        value = work.take().map(|work| work(call)).transpose()?;
        Ok(())
    });
    outcome.map_err(|error| *error)?;
    value.ok_or(Error::Dropped)
}

/// It fits a register. To hand a larger result up through each layer would stall the processor.
pub type Outcome = Result<(), Box<Error>>;

/// The same, with a copy of the way in for this `work`.
#[inline(always)]
fn enter_inline(machine: &Weak<Machine>, work: impl FnOnce(Call<'_>) -> Step<()>) -> Outcome {
    // Each way has a type of its own, so that the compiler inlines each copy of `work`.
    if let Some(thread) = thread_in_scope(machine) {
        let mishap = host_calls::nest(
            thread,
            #[inline(always)]
            move |thread| Call { thread, machine }.attempt::<IN_SCOPE>(work),
        );
        return mishap.map_or(Ok(()), |mishap| Err(mishap.conclude(thread.vm)));
    }
    let Some(alive) = Alive::new(machine) else { return Err(Box::new(Error::Dropped)) };
    let mishap = match alive.vm.idle_thread() {
        Some(thread) => host_calls::run(
            thread,
            #[inline(always)]
            move |thread| Call { thread, machine }.attempt::<OUTERMOST>(work),
        ),
        None => attach_slowly(alive.vm, move |thread| Call { thread, machine }.attempt::<OTHER>(work)),
    };
    mishap.map_or(Ok(()), |mishap| Err(mishap.conclude(alive.vm)))
}

/// The ways into a runtime. Only the last has to look at the room on the stack.
const IN_SCOPE: u8 = 0;
const OUTERMOST: u8 = 1;
const OTHER: u8 = 2;

/// The thread's attachment, if it is in a scope of this runtime and has room there.
#[inline(always)]
fn thread_in_scope(machine: &Weak<Machine>) -> Option<&Thread> {
    // SAFETY: a scope outlasts the calls in it.
    let scope = unsafe { RECENT.with(|recent| recent.scope.get())?.read() };
    (scope.machine.ptr_eq(machine) && host_calls::has_room(scope.thread)).then_some(scope.thread)
}

#[inline(never)]
fn attach_slowly(vm: &'static Vm, work: impl FnOnce(&Thread) -> Option<Box<Mishap>>) -> Option<Box<Mishap>> {
    let (mut work, mut mishap) = (Some(work), None);
    vm.attach_slowly(&mut |thread| mishap = work.take().and_then(|work| work(thread)));
    mishap
}

/// Why a call has no result.
enum Mishap {
    Failed(Error),
    Panicked(Culprit),
}

impl Mishap {
    #[cold]
    #[inline(never)]
    #[expect(clippy::boxed_local, reason = "the caller has a box, and should not copy it")]
    fn conclude(self: Box<Self>, vm: &'static Vm) -> Box<Error> {
        match *self {
            Mishap::Failed(error) => Box::new(conclude(vm, error)),
            Mishap::Panicked(Culprit::Host(panic)) => resume_unwind(panic),
            Mishap::Panicked(Culprit::Runtime(error)) => error,
        }
    }
}

/// Clears up after a call that has failed.
fn conclude(vm: &'static Vm, error: Error) -> Error {
    if matches!(error, Error::Interrupted | Error::TimedOut) {
        // A nested call is still stopped, and leaves this to the outermost. Another stop is no news.
        vm.attach(|thread| thread.check_entry().and_then(|()| unclosed::close_abandoned(thread)).ok());
    }
    error
}

/// Something that has a fixed address in a runtime.
pub trait Record {
    /// How a call that lasts for `'t` holds it.
    type Held<'t>: Copy;

    /// # Safety
    /// The address is that of such a record, which is still alive.
    unsafe fn from_address<'t>(address: usize) -> Self::Held<'t>;
}

/// What a [`Link`] can be made from.
pub trait Linkable: Copy {
    type Record: Record;

    fn address(self) -> usize;
}

macro_rules! records {
    ($($record:ty, held as $held:ty: |$address:ident| $from:expr, |$value:ident| $into:expr;)*) => {$(
        impl Record for $record {
            type Held<'t> = $held;

            #[inline]
            unsafe fn from_address<'t>($address: usize) -> Self::Held<'t> {
                // SAFETY: the caller's promise.
                unsafe { $from }
            }
        }

        #[allow(clippy::extra_unused_lifetimes, reason = "only an object has one")]
        impl<'t> Linkable for $held {
            type Record = $record;

            fn address(self) -> usize {
                let $value = self;
                $into
            }
        }
    )*};
}

/// Stands for an object in a [`Link`], which outlasts any one call.
#[derive(Clone)]
pub enum AnyObject {}

records! {
    loader::Type, held as loader::Type: |address| loader::Type::from_address(address), |ty| loader::Type::address(&ty);
    loader::Method, held as loader::Method:
        |address| loader::Method::from_address(address), |method| loader::Method::address(&method);
    AnyObject, held as vm::Object<'t>: |address| vm::Object::from_address(address), |object| vm::Object::address(object);
    &'static loader::Assembly, held as &'static loader::Assembly:
        |address| &*std::ptr::with_exposed_provenance(address), |assembly| std::ptr::from_ref(assembly).expose_provenance();
}

/// A record and its runtime, which may have been dropped. The holder of a link to an object also roots it.
#[derive(Clone)]
pub struct Link<T> {
    pub machine: Weak<Machine>,
    address: usize,
    record: PhantomData<fn() -> T>,
}

impl<T: Record> Link<T> {
    /// Runs `work` as a call into the record's runtime.
    pub fn enter<R>(&self, work: impl for<'t> FnOnce(Call<'t>, T::Held<'t>) -> Step<R>) -> Result<R> {
        // SAFETY: the record is alive while its runtime is.
        enter(&self.machine, |call| work(call, unsafe { T::from_address(self.address) }))
    }

    /// The same, [for what must be quick](enter_inline).
    #[inline(always)]
    pub fn enter_inline(&self, work: impl for<'t> FnOnce(Call<'t>, T::Held<'t>) -> Step<()>) -> Outcome {
        enter_inline(
            &self.machine,
            #[inline(always)]
            // SAFETY: as above.
            move |call| work(call, unsafe { T::from_address(self.address) }),
        )
    }
}

impl<T> PartialEq for Link<T> {
    fn eq(&self, other: &Self) -> bool {
        self.address == other.address && self.machine.ptr_eq(&other.machine)
    }
}

impl<T> Eq for Link<T> {}

impl<T> Hash for Link<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.address.hash(state);
    }
}

impl<T: Record> Link<T> {
    /// Runs `work`, which runs no managed code. So this also works in a halted runtime, and has no time limit.
    pub fn study<R>(
        &self,
        work: impl for<'t> FnOnce(&'t Thread, T::Held<'t>) -> loader::Result<R>,
    ) -> Result<R> {
        let alive = self.machine.upgrade().ok_or(Error::Dropped)?;
        // SAFETY: the record is alive while its runtime is.
        let outcome = alive.vm().attach(|thread| work(thread, unsafe { T::from_address(self.address) }));
        outcome.map_err(|error| Error::from_load(&error))
    }

    /// Writes what `name` says of the record. This needs no call, so it also works in a halted runtime.
    pub fn show(
        &self,
        f: &mut std::fmt::Formatter<'_>,
        name: impl FnOnce(T::Held<'_>) -> String,
    ) -> std::fmt::Result {
        match self.machine.upgrade() {
            // SAFETY: the record is alive while its runtime is.
            Some(_alive) => f.pad(&name(unsafe { T::from_address(self.address) })),
            None => f.pad("(dropped)"),
        }
    }
}

impl<'t> Call<'t> {
    #[inline(always)]
    fn attempt<const WAY: u8>(self, work: impl FnOnce(Call<'_>) -> Step<()>) -> Option<Box<Mishap>> {
        let attempt = AssertUnwindSafe(
            #[inline(always)]
            move || self.run(WAY == OTHER, work).err().map(|failure| self.failed(failure)),
        );
        catch_unwind(attempt).unwrap_or_else(|panic| Some(self.panicked(panic)))
    }

    #[inline(always)]
    fn run(self, may_lack_room: bool, work: impl FnOnce(Call<'_>) -> Step<()>) -> Step<()> {
        if may_lack_room {
            self.thread.check_entry()?;
        } else {
            self.check_halt()?;
        }
        work(self)?;
        // A call that returns just as its runtime is halted may have seen threads end that were cut short.
        self.check_halt()
    }

    #[inline(always)]
    fn check_halt(self) -> Step<()> {
        #[cold]
        #[inline(never)]
        fn halted() -> Failure {
            std::hint::black_box(Thrown::Halt.into())
        }
        if self.thread.is_halted() { Err(halted()) } else { Ok(()) }
    }

    #[cold]
    #[inline(never)]
    fn failed(self, failure: Failure) -> Box<Mishap> {
        Box::new(Mishap::Failed(self.error(failure)))
    }

    #[cold]
    #[inline(never)]
    fn panicked(self, panic: Panic) -> Box<Mishap> {
        Box::new(Mishap::Panicked(self.blame(panic)))
    }

    /// Runs the host's own code, which may wait, call into any runtime, or panic.
    #[inline(always)]
    pub(crate) fn in_host<R>(self, work: impl FnOnce() -> R) -> R {
        self.thread.mutator.briefly_away(
            #[inline(always)]
            || {
                catch_unwind(AssertUnwindSafe(work))
                    .unwrap_or_else(|panic| resume_unwind(Box::new(HostPanic(panic))))
            },
        )
    }

    /// The same, and its calls into this runtime take a short way.
    pub(super) fn in_scope<R>(self, work: impl FnOnce() -> R) -> R {
        struct Restore {
            own: Scope,
            outer: Scope,
        }
        impl Drop for Restore {
            fn drop(&mut self) {
                // If the host switches stacks, scopes may end in any order.
                RECENT.with(|recent| recent.scope.update(|now| self.outer.filter(|_| now == self.own)));
            }
        }
        let own = Some(NonNull::from(&self).cast());
        let _restore = Restore { own, outer: RECENT.with(|recent| recent.scope.replace(own)) };
        self.in_host(work)
    }

    /// Drops what may have a destructor of the host's.
    #[inline(always)]
    pub(crate) fn discard<T>(self, value: T) {
        if std::mem::needs_drop::<T>() {
            self.in_host(|| drop(value));
        }
    }

    /// The outcome of a step of reflection.
    pub(crate) fn reflect<T>(self, outcome: reflection::error::Result<T>) -> Step<T> {
        outcome.map_err(|error| match error {
            reflection::error::Error::Load(error) => error.into(),
            other => other.into_thrown(self.thread).into(),
        })
    }

    /// Ends the runtime, unless the panic is the host's.
    #[cold]
    pub(super) fn blame(self, panic: Panic) -> Culprit {
        match panic.downcast::<HostPanic>() {
            Ok(marked) => Culprit::Host(marked.0),
            Err(panic) => {
                self.thread.vm.threads.halt_for_panic(&*panic);
                Culprit::Runtime(Box::new(self.error(Thrown::Halt.into())))
            }
        }
    }

    /// A link to a record of this runtime.
    pub fn link<T: Linkable>(self, record: T) -> Link<T::Record> {
        Link { machine: self.machine.clone(), address: record.address(), record: PhantomData }
    }

    /// The record behind a link, if it is of this runtime.
    #[inline]
    pub fn follow<T: Record>(self, link: &Link<T>) -> Step<T::Held<'t>> {
        if !link.machine.ptr_eq(self.machine) {
            return Err(Error::WrongRuntime.into());
        }
        // SAFETY: the record is alive while its runtime is.
        Ok(unsafe { T::from_address(link.address) })
    }

    pub fn loader(self) -> &'static loader::Loader {
        self.thread.vm.loader
    }
}
