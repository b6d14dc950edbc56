//! The terminal's modes, for a program that reads keys or moves the cursor.
//!
//! The modes are put back when the program ends, or else with the runtime. With no signal handler to announce
//! a new size, the size is read again whenever the program looks for a key.

use std::io::{self, Write};
use std::mem::MaybeUninit;
use std::sync::atomic::AtomicI32;
use std::sync::atomic::Ordering::Relaxed;

use libc::{STDIN_FILENO, STDOUT_FILENO, termios};
use parking_lot::Mutex;

use super::{checked, system_call};
use crate::icalls::{Class, bindings};
use crate::loader::Primitive;
use crate::vm::{Array, ByRef, Result, Str, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "System.ConsoleDriver" {
        "TtySetup(string, string, uint8[]&, int32*&)" => set_up,
        "SetEcho(bool)" => set_local_mode::<{ libc::ECHO }>,
        "SetBreak(bool)" => set_local_mode::<{ libc::ISIG }>,
        "InternalKeyAvailable(int32)" => available_bytes,
    }
};

/// The control characters, in the order of the library's `ControlCharacters`.
#[rustfmt::skip]
const CONTROL_CHARACTERS: [usize; 17] = {
    use libc::*;
    [
        VINTR, VQUIT, VERASE, VKILL, VEOF, VTIME, VMIN, VSWTC, VSTART, VSTOP, VSUSP, VEOL, VREPRINT, VDISCARD,
        VWERASE, VLNEXT, VEOL2,
    ]
};

/// What a runtime has done to the terminal.
#[derive(Default)]
pub struct Terminal {
    /// The modes before the first change.
    original: Mutex<Option<termios>>,
    /// The text that undoes what the library has sent to the terminal.
    teardown: Mutex<Option<String>>,
    /// The columns in the high half and the rows in the low one, or -1. The library reads this by its address.
    size: AtomicI32,
}

impl Terminal {
    /// Changes the modes, and returns the new ones.
    fn change(&self, change: impl FnOnce(&mut termios)) -> io::Result<termios> {
        let mut modes = MaybeUninit::zeroed();
        // SAFETY: the call fills in the struct, for which zeros are valid too.
        let mut modes = unsafe {
            checked(libc::tcgetattr(STDIN_FILENO, modes.as_mut_ptr()))?;
            modes.assume_init()
        };
        self.original.lock().get_or_insert(modes);
        change(&mut modes);
        apply(&modes).map(|()| modes)
    }

    fn measure(&self) {
        let mut size = libc::winsize { ws_row: 0, ws_col: 0, ws_xpixel: 0, ws_ypixel: 0 };
        // SAFETY: the request fills in this struct.
        let measured = checked(unsafe { libc::ioctl(STDOUT_FILENO, libc::TIOCGWINSZ, &raw mut size) });
        self.size
            .store(measured.map_or(-1, |()| i32::from(size.ws_col) << 16 | i32::from(size.ws_row)), Relaxed);
    }

    /// Undoes every change. A terminal that has gone needs no repair, so errors are ignored.
    pub fn restore(&self) {
        if let Some(text) = self.teardown.lock().take() {
            let _ = io::stdout().write_all(text.as_bytes()).and_then(|()| io::stdout().flush());
        }
        let _ = self.original.lock().take().as_ref().map(apply);
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.restore();
    }
}

fn apply(modes: &termios) -> io::Result<()> {
    // SAFETY: the call only reads the struct.
    checked(unsafe { libc::tcsetattr(STDIN_FILENO, libc::TCSANOW, modes) })
}

/// Makes the terminal deliver each key at once. The library switches the keypad on itself.
fn set_up(
    thread: &Thread,
    _keypad_on: Option<Str>,
    teardown: Option<Str>,
    control_characters: ByRef<Option<Array>>,
    size: ByRef<usize>,
) -> Result<bool> {
    let terminal = thread.vm.state::<Terminal>();
    terminal.measure();
    size.set(thread, terminal.size.as_ptr().expose_provenance());
    let modes = terminal.change(|modes| {
        modes.c_lflag &= !libc::ICANON;
        modes.c_iflag &= !(libc::IXON | libc::IXOFF);
        (modes.c_cc[libc::VMIN], modes.c_cc[libc::VTIME]) = (1, 0);
    });
    let byte = thread.vm.loader.basics().primitive(Primitive::U1);
    let character = |index: usize| Ok(modes.as_ref().map_or(0, |modes| modes.c_cc[index]));
    control_characters.set(thread, Some(thread.vector_of(byte, CONTROL_CHARACTERS, character)?));
    *terminal.teardown.lock() = teardown.map(|text| text.to_string());
    Ok(modes.is_ok())
}

fn set_local_mode<const MODE: libc::tcflag_t>(thread: &Thread, is_on: bool) -> bool {
    let set = |modes: &mut termios| modes.c_lflag = modes.c_lflag & !MODE | if is_on { MODE } else { 0 };
    thread.vm.state::<Terminal>().change(set).is_ok()
}

/// The number of bytes that can be read, after waiting for the first.
fn available_bytes(thread: &Thread, milliseconds: i32) -> i32 {
    thread.vm.state::<Terminal>().measure();
    let mut input = libc::pollfd { fd: STDIN_FILENO, events: libc::POLLIN, revents: 0 };
    let mut count = 0;
    // SAFETY: each call gets the variable that it fills in.
    let ask = || unsafe {
        checked(libc::poll(&raw mut input, 1, milliseconds))?;
        checked(libc::ioctl(STDIN_FILENO, libc::FIONREAD, &raw mut count))
    };
    system_call(thread, ask).map_or(0, |()| count)
}
