//! Passing signals on to a program. The runtime handles none itself.

use std::sync::{Arc, Weak};

use crate::icalls::{SignalWish, Signals};
use crate::vm::Machine;

/// What a program on .NET's library asks of the host, through [`Config::on_signal_request`](super::Config::on_signal_request).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum SignalRequest {
    /// The program has a handler for the signal with this number, such as one of `Console.CancelKeyPress`.
    /// This comes once for each signal.
    Deliver(i32, SignalHandle),
    /// The handlers of a signal that was delivered have run, and none has cancelled its usual effect.
    TakeDefaultAction(i32),
}

/// Delivers signals to a program. It does not keep the runtime alive.
#[derive(Clone, Debug)]
pub struct SignalHandle(Weak<Machine>);

impl SignalHandle {
    /// Starts the program's handlers on another thread, and says whether it has any.
    /// This runs managed code: call it from a thread, and not inside a signal handler.
    pub fn deliver(&self, signal: i32) -> bool {
        self.0.upgrade().is_some_and(|machine| machine.vm().state::<Signals>().deliver(signal))
    }
}

pub(super) type OnSignalRequest = Box<dyn Fn(SignalRequest) + Send + Sync>;

pub(super) fn connect(machine: &Arc<Machine>, notify: OnSignalRequest) {
    let handle = SignalHandle(Arc::downgrade(machine));
    let host = move |wish| {
        notify(match wish {
            SignalWish::Deliver(signal) => SignalRequest::Deliver(signal, handle.clone()),
            SignalWish::TakeDefaultAction(signal) => SignalRequest::TakeDefaultAction(signal),
        });
    };
    machine.vm().state::<Signals>().host.get_or_init(|| Box::new(host));
}
