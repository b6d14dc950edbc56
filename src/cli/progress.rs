//! One line of progress on the standard error, if that is a terminal and the work takes long.

use std::io::{IsTerminal, Write, stderr};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::output::Patient;

/// How long work goes on before it is shown, and between two updates.
pub const INTERVAL: Duration = Duration::from_millis(250);
const ERASE_LINE: &str = "\r\x1b[K";

/// A clone shows the same line. What is written to it goes to the standard error, in place of that line.
#[derive(Clone)]
pub struct Progress(Arc<Mutex<State>>);

struct State {
    is_terminal: bool,
    is_shown: bool,
    /// Whether other output has left the cursor in its own line.
    is_inside_line: bool,
    updated: Instant,
}

impl Progress {
    pub fn new() -> Self {
        let is_terminal =
            stderr().is_terminal() && std::env::var_os("TERM").is_none_or(|term| term != "dumb");
        Self(Arc::new(Mutex::new(State {
            is_terminal,
            is_shown: false,
            is_inside_line: false,
            updated: Instant::now(),
        })))
    }

    pub fn show(&self, text: impl FnOnce() -> String) {
        let mut state = self.0.lock();
        if state.is_terminal && !state.is_inside_line && state.updated.elapsed() >= INTERVAL {
            state.is_shown = write!(stderr(), "{ERASE_LINE}{}", text()).is_ok();
            state.updated = Instant::now();
        }
    }

    pub fn clear(&self) {
        self.0.lock().clear();
    }
}

impl State {
    fn clear(&mut self) {
        self.is_shown = self.is_shown && write!(stderr(), "{ERASE_LINE}").is_err();
    }
}

impl Write for Progress {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        let mut state = self.0.lock();
        state.clear();
        state.is_inside_line = bytes.last().map_or(state.is_inside_line, |&last| last != b'\n');
        Patient(stderr()).write_all(bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        stderr().flush()
    }
}
