//! The events that a program can subscribe to. The runtime says when each is due, and its class library raises it.

use once_cell::sync::OnceCell;

use super::{Object, Result, Thread, Thrown, Vm};
use crate::loader::{KnownField, Notice};

/// How a class library raises each event.
pub struct Listener {
    /// For one of the loader's notices. It says whether an assembly that was missing is there now.
    pub notice: fn(&Thread, Notice) -> Result<bool>,
    pub process_exit: fn(&Thread) -> Result<()>,
    pub unhandled_exception: fn(&Thread, Object) -> Result<()>,
    pub first_chance: Option<FirstChance>,
    /// Whether the program takes an exception that has left a finaliser, and goes on.
    pub is_handled: fn(&Thread, Object) -> Result<bool>,
}

/// The event for an exception that has just been thrown.
pub struct FirstChance {
    /// The static field that has its delegate.
    pub handlers: KnownField,
    pub raise: fn(&Thread, handlers: Object, exception: Object) -> Result<()>,
}

#[derive(Default)]
struct Registered(OnceCell<&'static Listener>);

/// Has events raised from now on. A library puts this off until a program could subscribe, so that most programs
/// load their assemblies, and end, without running any more code.
pub fn listen(vm: &Vm, listener: &'static Listener) {
    vm.state::<Registered>().0.get_or_init(|| listener);
    vm.loader.notices.start();
}

pub(super) fn listener(vm: &Vm) -> Option<&'static Listener> {
    vm.state::<Registered>().0.get().copied()
}

/// Raises `AppDomain.ProcessExit`.
pub fn raise_process_exit(thread: &Thread) -> Result<()> {
    listener(thread.vm).map_or(Ok(()), |listener| (listener.process_exit)(thread))
}

/// Raises `AppDomain.UnhandledException`.
pub(super) fn raise_unhandled(thread: &Thread, exception: Object) -> Result<()> {
    listener(thread.vm).map_or(Ok(()), |listener| (listener.unhandled_exception)(thread, exception))
}

/// Gives the program, and then the host, a last chance to handle what a finaliser has thrown.
pub(super) fn offer(thread: &Thread, thrown: Thrown) -> Result<()> {
    let Some(exception) = thrown.exception(thread) else { return Err(thrown) };
    let is_handled =
        listener(thread.vm).is_some_and(|it| (it.is_handled)(thread, exception).unwrap_or(false));
    if is_handled || thread.vm.threads.hand_to_host(thread, exception) { Ok(()) } else { Err(thrown) }
}

/// What raises `AppDomain.FirstChanceException`, if the program has subscribed to it.
pub(super) fn first_chance(thread: &Thread) -> Option<impl FnOnce(Object)> {
    let event = listener(thread.vm)?.first_chance.as_ref()?;
    let field = thread.known(event.handlers).ok()?;
    let handlers = thread.vm.statics.uninitialized_field(thread, field).ok()?.as_reference()?.get()?;
    // What a handler throws is dropped.
    Some(move |exception: Object| _ = (event.raise)(thread, handlers, exception))
}
