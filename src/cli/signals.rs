//! Passes signals on to a program that has handlers for them, and gives the terminal back before one ends or stops
//! the command.
//!
//! Nothing is installed until the program asks for a signal or changes the terminal's modes. Each signal then still has
//! its usual effect, unless a handler cancels that.

use std::ffi::c_int;
use std::sync::{Arc, OnceLock};
use std::{mem, ptr};

use parking_lot::Mutex;
use rgctx::{Config, SignalHandle, SignalRequest, TerminalHandle};
use signal_hook::consts::{
    FORBIDDEN, SIGCHLD, SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGURG, SIGWINCH,
};
use signal_hook::iterator::{Handle, Signals};

#[derive(Default)]
struct Watcher {
    /// `None` if there is no thread or no descriptor for this. The signals then stay as they are.
    handle: OnceLock<Option<Handle>>,
    terminal: OnceLock<TerminalHandle>,
    program: OnceLock<SignalHandle>,
    /// Held while the action of a signal is looked at or replaced.
    actions: Mutex<()>,
}

pub fn watch(config: Config) -> Config {
    let watcher = Arc::new(Watcher::default());
    let guard = Arc::clone(&watcher);
    let guard_terminal = move |terminal| {
        guard.terminal.get_or_init(|| terminal);
        for signal in [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGCONT] {
            guard.add(signal);
        }
    };
    config.on_terminal_change(guard_terminal).on_signal_request(move |request| match request {
        SignalRequest::Deliver(signal, program) => {
            watcher.program.get_or_init(|| program);
            watcher.add(signal);
        }
        SignalRequest::TakeDefaultAction(signal) => watcher.let_through(signal),
        _ => {}
    })
}

impl Watcher {
    fn add(self: &Arc<Self>, signal: c_int) {
        let Some(handle) = self.handle.get_or_init(|| Arc::clone(self).start()) else { return };
        let _actions = self.actions.lock();
        // One that is ignored, as under `nohup`, or that C code handles, ends nothing.
        if !FORBIDDEN.contains(&signal) && exchange_action(signal, None).sa_sigaction == libc::SIG_DFL {
            let _ = handle.add_signal(signal);
        }
    }

    fn start(self: Arc<Self>) -> Option<Handle> {
        let mut signals = Signals::new([0; 0]).ok()?;
        let handle = signals.handle();
        let watch = move || {
            for signal in signals.forever() {
                if !self.program.get().is_some_and(|program| program.deliver(signal)) {
                    self.let_through(signal);
                }
            }
        };
        std::thread::Builder::new().name("signals".into()).spawn(watch).ok().map(|_| handle)
    }

    fn let_through(&self, signal: c_int) {
        if matches!(signal, SIGCHLD | SIGURG | SIGWINCH) {
            return;
        }
        let (terminal, _actions) = (self.terminal.get(), self.actions.lock());
        if signal != SIGCONT {
            if let Some(terminal) = terminal {
                terminal.suspend();
            }
            take_default_action(signal);
        }
        if let Some(terminal) = terminal {
            terminal.resume();
        }
    }
}

/// Ends the process, or stops it until it is continued. The signal itself is raised, for a shell to see, and
/// because the system ignores `SIGTSTP` where no shell could continue the process.
fn take_default_action(signal: c_int) {
    let ours = exchange_action(signal, Some(&default_action()));
    // The signal is a valid one.
    let _ = signal_hook::low_level::raise(signal);
    exchange_action(signal, Some(&ours));
}

fn default_action() -> libc::sigaction {
    // SAFETY: zeros are `SIG_DFL`, with no mask and no flags.
    unsafe { mem::zeroed() }
}

/// Returns a signal's action, and replaces it if there is a new one: the default, or one that this has returned.
fn exchange_action(signal: c_int, new: Option<&libc::sigaction>) -> libc::sigaction {
    let mut old = default_action();
    // SAFETY: both pointers are valid or null, and no new handler is made here.
    unsafe { libc::sigaction(signal, new.map_or(ptr::null(), ptr::from_ref), &raw mut old) };
    old
}
