//! The terminal. The library echoes and edits a line itself, so it reads with the terminal's own editing off.

use std::os::fd::AsRawFd;
use std::time::Duration;

use parking_lot::Mutex;
use rustix::stdio::stdin;
use rustix::termios::{LocalModes, tcgetattr};

use super::native::{self, Buffer};
use super::signals;
use super::streams::{self, counted};
use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::io::console::{self, STDIN, STDOUT};
use crate::icalls::common::io::terminal::{CONTROL_CHARACTERS, Terminal, available_bytes, set_local_mode};
use crate::icalls::common::pointer::Pointer;
use crate::vm::{ByRef, Deadline, Result, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "libSystem.Native" {
        "SystemNative_InitializeConsoleBeforeRead" => begin_reading,
        "SystemNative_UninitializeConsoleAfterRead" => |thread: &Thread| change_use(thread, |it| it.is_read = false),
        "SystemNative_ConfigureTerminalForChildProcess" => |thread: &Thread, has_child: i32| {
            change_use(thread, |it| it.has_child = has_child != 0);
        },
        "SystemNative_UninitializeTerminal" => |thread: &Thread| thread.mutator.blocking(|| thread.vm.state::<Terminal>().restore()),
        "SystemNative_ReadStdin" => read,
        "SystemNative_StdinReady" => has_key,
        "SystemNative_GetSignalForBreak" => |_: &Thread| {
            i32::from(!tcgetattr(stdin()).is_ok_and(|modes| !modes.local_modes.contains(LocalModes::ISIG)))
        },
        "SystemNative_SetSignalForBreak" => |thread: &Thread, signals: i32| {
            i32::from(set_local_mode(thread, LocalModes::ISIG, signals != 0))
        },
        "SystemNative_SetKeypadXmit" => switch_keypad_on,
        "SystemNative_GetControlCharacters" => control_characters,
        "SystemNative_GetWindowSize" => |thread: &Thread, handle, size| {
            // The library keeps the answer until it hears of this signal.
            signals::ask_for(thread, libc::SIGWINCH);
            native::GetWindowSize(thread, handle, size)
        },
    }
};

/// Who is using the terminal. A child gets it as it was, except while the program reads.
#[derive(Default)]
struct Use {
    is_read: bool,
    has_child: bool,
    /// How long a read waits, unless that is for good.
    patience: Option<Duration>,
    /// What switches the keypad on, which is written again after a child has had the terminal.
    keypad: String,
}

impl Use {
    fn is_left_to_child(&self) -> bool {
        self.has_child && !self.is_read
    }
}

fn change_use(thread: &Thread, change: impl FnOnce(&mut Use)) {
    let (current, terminal) = (thread.vm.state::<Mutex<Use>>(), thread.vm.state::<Terminal>());
    thread.mutator.blocking(|| {
        let mut current = current.lock();
        let was_left = current.is_left_to_child();
        change(&mut current);
        match (was_left, current.is_left_to_child()) {
            (false, true) => terminal.suspend(),
            (true, false) => terminal.resume(),
            _ => {}
        }
    });
}

fn begin_reading(thread: &Thread, least: u8, tenths: u8) {
    let patience = (least == 0).then(|| Duration::from_millis(100) * tenths.into());
    change_use(thread, |it| (it.is_read, it.patience) = (true, patience));
    // Where the input is no terminal, there is nothing to change.
    let _ = thread.mutator.blocking(|| {
        let keypad = thread.vm.state::<Mutex<Use>>().lock().keypad.clone();
        thread.vm.state::<Terminal>().deliver_bytes(least, tenths, keypad)
    });
}

fn read(thread: &Thread, buffer: Buffer, size: u32) -> Result<i32> {
    let patience = thread.mutator.blocking(|| thread.vm.state::<Mutex<Use>>().lock().patience);
    if let Some(patience) = patience
        && !thread.wait_for_descriptor(stdin().as_raw_fd(), libc::POLLIN, Deadline::after(patience))?
    {
        return Ok(0);
    }
    streams::read(thread, STDIN as isize, buffer, size).map(counted)
}

fn has_key(thread: &Thread) -> i32 {
    begin_reading(thread, 1, 0);
    let count = available_bytes(thread, 0);
    change_use(thread, |it| it.is_read = false);
    i32::from(count > 0)
}

/// If the output is not the terminal, the text goes to the terminal that is read from.
fn switch_keypad_on(thread: &Thread, handle: usize, text: Pointer) -> Result<()> {
    if handle == STDOUT {
        change_use(thread, |it| it.keypad = String::from_utf8_lossy(text.c_string()).into_owned());
        return console::write(thread, STDOUT, text.c_string());
    }
    // One that cannot be written to keeps its keypad as it is.
    let _ = thread.mutator.blocking(|| rustix::io::write(stdin(), text.c_string()));
    Ok(())
}

fn control_characters(thread: &Thread, names: Pointer, values: Pointer, count: u32, none: ByRef<u8>) {
    let modes = tcgetattr(stdin()).ok();
    none.set(thread, libc::_POSIX_VDISABLE);
    for index in 0..count as usize {
        let code = CONTROL_CHARACTERS.get(names.plus(index * size_of::<u32>()).get::<u32>() as usize);
        let value = modes.as_ref().zip(code).map(|(modes, &code)| modes.special_codes[code]);
        values.plus(index).set(thread, value.unwrap_or(libc::_POSIX_VDISABLE));
    }
}
