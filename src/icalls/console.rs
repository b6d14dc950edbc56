//! The standard streams: the process's, unless the host has redirected them.

use std::io::{self, IsTerminal, Write};

use parking_lot::Mutex;

use super::{Class, bindings};
use crate::vm::{Halt, Result, Thread, Thrown};

pub const BINDINGS: &[Class] = bindings! {
    "System.IO.MonoIO" {
        "get_ConsoleInput()" => |_: &Thread| STDIN,
        "get_ConsoleOutput()" => |_: &Thread| STDOUT,
        "get_ConsoleError()" => |_: &Thread| STDERR,
    }
    "System.ConsoleDriver" {
        "Isatty(nint)" => |thread: &Thread, handle: usize| thread.vm.state::<Console>().is_terminal(handle),
    }
};

pub(super) const STDIN: usize = 0;
pub(super) const STDOUT: usize = 1;
pub(super) const STDERR: usize = 2;

/// What a shell reports for a command that wrote to a closed pipe.
const CLOSED_PIPE_EXIT_CODE: i32 = 128 + libc::SIGPIPE;

/// Where a host has sent a stream.
pub type Sink = Box<dyn Write + Send>;

/// A runtime's standard output and error. One that is not redirected is the process's.
#[derive(Default)]
pub struct Console {
    stdout: Mutex<Option<Sink>>,
    stderr: Mutex<Option<Sink>>,
}

impl Console {
    pub fn redirect(&self, stdout: Option<Sink>, stderr: Option<Sink>) {
        (*self.stdout.lock(), *self.stderr.lock()) = (stdout, stderr);
    }

    fn is_terminal(&self, handle: usize) -> bool {
        // A sink that is locked is being written to, so there is one.
        let is_own = |sink: &Mutex<Option<Sink>>| sink.try_lock().is_some_and(|sink| sink.is_none());
        match handle {
            STDIN => io::stdin().is_terminal(),
            STDOUT => is_own(&self.stdout) && io::stdout().is_terminal(),
            STDERR => is_own(&self.stderr) && io::stderr().is_terminal(),
            _ => false,
        }
    }

    fn write(&self, handle: usize, bytes: &[u8]) -> io::Result<()> {
        let write = |out: &mut dyn Write| out.write_all(bytes).and_then(|()| out.flush());
        if let Some(sink) = (if handle == STDOUT { &self.stdout } else { &self.stderr }).lock().as_mut() {
            return write(sink);
        }
        if handle == STDOUT { write(&mut io::stdout()) } else { write(&mut io::stderr()) }
    }
}

/// Writes to standard output or error. A standard output that nobody reads any more ends the program.
pub(super) fn write(thread: &Thread, handle: usize, bytes: &[u8]) -> Result<io::Result<()>> {
    let console = thread.vm.state::<Console>();
    match thread.mutator.blocking(|| console.write(handle, bytes)) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe && handle == STDOUT => {
            thread.vm.threads.halt(Halt::Exit(CLOSED_PIPE_EXIT_CODE));
            Err(Thrown::Halt)
        }
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(Ok(())),
        result => Ok(result),
    }
}

/// Waits until a read of standard input would not block. No signal ends a read, so a halt is looked for here.
pub(super) fn wait_for_input(thread: &Thread) -> Result<()> {
    const PAUSE_MS: i32 = 50;
    let mut input = libc::pollfd { fd: libc::STDIN_FILENO, events: libc::POLLIN, revents: 0 };
    // SAFETY: the list has one member.
    while thread.mutator.blocking(|| unsafe { libc::poll(&mut input, 1, PAUSE_MS) }) == 0 {
        thread.safepoint()?;
    }
    Ok(())
}

/// Reads from standard input. Nothing is read ahead, so the host and `Console.KeyAvailable` see the rest.
pub(super) fn read(bytes: &mut [u8]) -> io::Result<usize> {
    // SAFETY: the buffer is that large.
    let count = unsafe { libc::read(libc::STDIN_FILENO, bytes.as_mut_ptr().cast(), bytes.len()) };
    usize::try_from(count).map_err(|_| io::Error::last_os_error())
}
