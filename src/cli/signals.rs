//! Gives the terminal back before a signal ends or stops the command.
//!
//! Nothing is installed until the program changes the terminal's modes. Each signal then still has its usual effect.

use std::ffi::c_int;
use std::{mem, ptr};

use rgctx::TerminalHandle;
use signal_hook::consts::{SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP};
use signal_hook::iterator::Signals;

/// If there is no thread or no descriptor for this, the signals stay as they are.
pub fn guard_terminal(terminal: TerminalHandle) {
    let Ok(mut signals) = Signals::new([0; 0]) else { return };
    let handle = signals.handle();
    let watch = move || {
        for signal in signals.forever() {
            if signal != SIGCONT {
                terminal.suspend();
                take_default_action(signal);
            }
            terminal.resume();
        }
    };
    if std::thread::Builder::new().name("signals".into()).spawn(watch).is_err() {
        return;
    }
    for signal in [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGCONT] {
        // One that is ignored, as under `nohup`, or that C code handles, ends nothing.
        if exchange_action(signal, None).sa_sigaction == libc::SIG_DFL {
            let _ = handle.add_signal(signal);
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
