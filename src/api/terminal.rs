//! A host's hold on the terminal, once managed code has changed its modes.

use std::sync::Weak;

use crate::icalls::Terminal;
use crate::vm::Machine;

/// Lets a host give the terminal back before a signal ends or stops the process. It comes from
/// [`Config::on_terminal_change`](super::Config::on_terminal_change), and does not keep the runtime alive.
///
/// Its methods take a lock: call them from a thread, and not inside a signal handler.
#[derive(Clone, Debug)]
pub struct TerminalHandle(pub(super) Weak<Machine>);

impl TerminalHandle {
    /// Puts back the modes that the terminal had. They stay until [`TerminalHandle::resume`].
    pub fn suspend(&self) {
        if let Some(machine) = self.0.upgrade() {
            machine.vm().state::<Terminal>().suspend();
        }
    }

    /// Sets the program's modes again, as after `SIGCONT`.
    pub fn resume(&self) {
        if let Some(machine) = self.0.upgrade() {
            machine.vm().state::<Terminal>().resume();
        }
    }
}
