//! The terminal's modes, for a program that reads keys or moves the cursor.
//!
//! The modes are put back when the program ends, or else with the runtime. Signals are the host's: it hears of the
//! first change, and can have the modes put back before a signal stops or ends the process. With no signal to
//! announce a new size, the size is read again whenever the program looks for a key.

use std::io;
use std::sync::atomic::AtomicI32;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use parking_lot::Mutex;
use rustix::event::PollFlags;
use rustix::stdio::{stdin, stdout};
use rustix::termios::{
    InputModes, LocalModes, OptionalActions, SpecialCodeIndex as Code, Termios, tcgetattr, tcgetpgrp,
    tcgetwinsize, tcsetattr,
};

use super::transfer::becomes_ready;
use crate::icalls::common::process::ids;
use crate::vm::Thread;

/// The control characters, in the order of Linux's numbers for them, which class libraries follow.
#[rustfmt::skip]
pub const CONTROL_CHARACTERS: [Code; 17] = [
    Code::VINTR, Code::VQUIT, Code::VERASE, Code::VKILL, Code::VEOF, Code::VTIME, Code::VMIN, Code::VSWTC,
    Code::VSTART, Code::VSTOP, Code::VSUSP, Code::VEOL, Code::VREPRINT, Code::VDISCARD, Code::VWERASE, Code::VLNEXT,
    Code::VEOL2,
];

/// What a runtime has done to the terminal.
#[derive(Default)]
pub struct Terminal {
    changes: Mutex<Option<Changes>>,
    /// Called before the first change.
    pub on_change: Mutex<Option<Box<dyn FnOnce() + Send>>>,
    /// The columns in the high half and the rows in the low one, or -1. The library reads this by its address.
    size: AtomicI32,
}

struct Changes {
    original: Setting,
    wanted: Setting,
    state: State,
}

/// Modes, and the text that switches the keypad and the colours along with them.
struct Setting {
    modes: Termios,
    text: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Applied,
    Suspended,
    /// Resumed while another job has the terminal.
    InBackground,
}

impl Setting {
    /// A terminal that has gone needs no repair, so errors are ignored.
    fn apply(&self) {
        let _ = tcsetattr(stdin(), OptionalActions::Now, &self.modes);
        // Not through Rust's lock, which a thread may hold until the process ends.
        let _ = rustix::io::retry_on_intr(|| rustix::io::write(stdout(), self.text.as_bytes()));
    }
}

/// A terminal that controls no job is anyone's to change.
fn is_ours() -> bool {
    !tcgetpgrp(stdin()).is_ok_and(|group| group.as_raw_pid() != ids::group())
}

impl Terminal {
    /// Changes what the program wants, and returns the new modes.
    fn change(&self, change: impl FnOnce(&mut Changes)) -> io::Result<Termios> {
        let on_change = self.on_change.lock().take();
        if let Some(on_change) = on_change {
            on_change();
        }
        let (mut changes, modes) = (self.changes.lock(), tcgetattr(stdin())?);
        let current = || Setting { modes: modes.clone(), text: String::new() };
        let changes = changes.get_or_insert_with(|| Changes {
            original: current(),
            wanted: current(),
            state: State::Applied,
        });
        if changes.state == State::Applied {
            // C code may have made changes of its own.
            changes.wanted.modes = modes;
            change(changes);
            rustix::io::retry_on_intr(|| tcsetattr(stdin(), OptionalActions::Now, &changes.wanted.modes))?;
        } else {
            change(changes);
        }
        Ok(changes.wanted.modes.clone())
    }

    /// Makes the terminal deliver each key at once. The texts switch the keypad on, and all back off.
    pub fn deliver_keys(&self, texts: [String; 2]) -> io::Result<Termios> {
        self.change(|Changes { original, wanted, .. }| {
            [wanted.text, original.text] = texts;
            wanted.modes.local_modes.remove(LocalModes::ICANON);
            wanted.modes.input_modes.remove(InputModes::IXON | InputModes::IXOFF);
            wanted.modes.special_codes[Code::VMIN] = 1;
            wanted.modes.special_codes[Code::VTIME] = 0;
        })
    }

    /// Makes the terminal pass on what is typed as it is, without an echo. A read waits for `least` bytes, or for
    /// `patience` tenths of a second. `keypad` is the text that has switched the keypad on.
    pub fn deliver_bytes(&self, least: u8, patience: u8, keypad: String) -> io::Result<Termios> {
        self.change(|Changes { wanted: Setting { modes, text }, .. }| {
            *text = keypad;
            modes.local_modes.remove(LocalModes::ICANON | LocalModes::ECHO | LocalModes::IEXTEN);
            modes.input_modes.remove(InputModes::IXON | InputModes::IXOFF);
            modes.input_modes.remove(InputModes::ICRNL | InputModes::INLCR | InputModes::IGNCR);
            modes.special_codes[Code::VMIN] = least;
            modes.special_codes[Code::VTIME] = patience;
        })
    }

    /// Reads the size again, and returns where it is kept.
    pub fn measure(&self) -> &AtomicI32 {
        let size =
            tcgetwinsize(stdout()).map_or(-1, |size| i32::from(size.ws_col) << 16 | i32::from(size.ws_row));
        self.size.store(size, Relaxed);
        &self.size
    }

    /// Undoes every change, and holds back any more, until [`Terminal::resume`].
    pub fn suspend(&self) {
        if let Some(changes) = &mut *self.changes.lock()
            && std::mem::replace(&mut changes.state, State::Suspended) == State::Applied
            && is_ours()
        {
            changes.original.apply();
        }
    }

    /// Makes the changes again: now, or else when the program looks for a key and has the terminal.
    pub fn resume(&self) {
        if let Some(changes) = &mut *self.changes.lock() {
            changes.resume();
        }
    }

    /// Undoes every change for good.
    pub fn restore(&self) {
        self.suspend();
        *self.changes.lock() = None;
    }
}

impl Changes {
    fn resume(&mut self) {
        self.state = if is_ours() { State::Applied } else { State::InBackground };
        if self.state == State::Applied {
            self.wanted.apply();
        }
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.restore();
    }
}

pub fn set_local_mode(thread: &Thread, mode: LocalModes, is_on: bool) -> bool {
    let terminal = thread.vm.state::<Terminal>();
    thread
        .mutator
        .blocking(|| terminal.change(|changes| changes.wanted.modes.local_modes.set(mode, is_on)).is_ok())
}

/// The number of bytes that can be read, after waiting for the first.
pub fn available_bytes(thread: &Thread, milliseconds: u32) -> i32 {
    let terminal = thread.vm.state::<Terminal>();
    terminal.measure();
    thread.mutator.blocking(|| {
        if let Some(changes) =
            terminal.changes.lock().as_mut().filter(|changes| changes.state == State::InBackground)
        {
            changes.resume();
        }
        let is_ready = becomes_ready(stdin(), PollFlags::IN, Duration::from_millis(milliseconds.into()));
        if is_ready { rustix::io::ioctl_fionread(stdin()).map_or(0, |count| count as i32) } else { 0 }
    })
}
