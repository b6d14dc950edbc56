//! Signals, which are the host's. It hears of those that the program has handlers for, and may deliver them.

use std::ffi::c_int;

use hashbrown::HashSet;
use libc::{
    SIGCHLD, SIGCONT, SIGHUP, SIGINT, SIGKILL, SIGQUIT, SIGSTOP, SIGTERM, SIGTSTP, SIGTTIN, SIGTTOU, SIGWINCH,
};
use once_cell::sync::OnceCell;
use parking_lot::Mutex;

use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::pointer::Pointer;
use crate::vm::{Thread, last_error};

pub const BINDINGS: &[Class] = bindings! {
    "libSystem.Native" {
        "SystemNative_InitializeTerminalAndSignalHandling" => |_: &Thread| 1i32,
        "SystemNative_SetPosixSignalHandler" => |thread: &Thread, handler: Pointer| {
            // SAFETY: the library passes a function of this type, which lasts as long as the runtime.
            let handler = unsafe { std::mem::transmute::<usize, Handler>(handler.address()) };
            thread.vm.state::<Signals>().handler.get_or_init(|| handler);
        },
        "SystemNative_SetTerminalInvalidationHandler" => |thread: &Thread, handler: Pointer| {
            // SAFETY: as above.
            let handler = unsafe { std::mem::transmute::<usize, extern "C" fn()>(handler.address()) };
            thread.vm.state::<Signals>().invalidates_terminal.get_or_init(|| handler);
        },
        "SystemNative_EnablePosixSignalHandling" => enable,
        // The library itself declines a signal for which it has no handler left.
        "SystemNative_DisablePosixSignalHandling" => |_: &Thread| (),
        "SystemNative_HandleNonCanceledPosixSignal" => |thread: &Thread, signal: i32| {
            tell_host(thread, SignalWish::TakeDefaultAction(signal));
        },
    }
};

/// The signals that the library has names for. It numbers them from -1 down.
const NAMED: [c_int; 10] =
    [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGCHLD, SIGCONT, SIGWINCH, SIGTTIN, SIGTTOU, SIGTSTP];

/// Takes the system's number and the library's, and says whether the program has a handler.
type Handler = extern "C" fn(c_int, c_int) -> c_int;

/// What a program asks of the host.
#[derive(Clone, Copy)]
pub enum SignalWish {
    Deliver(c_int),
    TakeDefaultAction(c_int),
}

#[derive(Default)]
pub struct Signals {
    pub host: OnceCell<Box<dyn Fn(SignalWish) + Send + Sync>>,
    wanted: Mutex<HashSet<c_int>>,
    handler: OnceCell<Handler>,
    /// Makes the library forget the size of the terminal, and where its cursor is.
    invalidates_terminal: OnceCell<extern "C" fn()>,
}

impl Signals {
    /// Starts the program's handlers for a signal, and says whether it has any.
    pub fn deliver(&self, signal: c_int) -> bool {
        if matches!(signal, SIGWINCH | SIGCONT) {
            self.invalidate_terminal();
        }
        let name =
            NAMED.iter().position(|&named| named == signal).map_or(signal, |index| -1 - index as c_int);
        self.handler.get().is_some_and(|handler| handler(signal, name) != 0)
    }

    pub(super) fn invalidate_terminal(&self) {
        if let Some(invalidate) = self.invalidates_terminal.get() {
            invalidate();
        }
    }
}

fn tell_host(thread: &Thread, wish: SignalWish) {
    if let Some(host) = thread.vm.state::<Signals>().host.get() {
        thread.mutator.blocking(|| host(wish));
    }
}

/// Asks the host for a signal, once.
pub(super) fn ask_for(thread: &Thread, signal: c_int) {
    let is_new = thread.vm.state::<Signals>().wanted.lock().insert(signal);
    if is_new {
        tell_host(thread, SignalWish::Deliver(signal));
    }
}

fn enable(thread: &Thread, signal: i32) -> i32 {
    if matches!(signal, SIGKILL | SIGSTOP) || !(1..=libc::SIGRTMAX()).contains(&signal) {
        last_error::set_system(libc::EINVAL);
        return 0;
    }
    ask_for(thread, signal);
    1
}
