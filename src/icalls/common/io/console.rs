//! The standard streams: the process's, unless the host has redirected them.
//!
//! A write that fails throws, as on .NET. Only what nobody could read is discarded: output to a stream that is
//! closed, or to a pipe whose reader has gone.

use std::io::{self, ErrorKind, IsTerminal, Write};
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use parking_lot::Mutex;
use rustix::stdio;

use super::errors::io_exception;
use super::transfer;
use crate::vm::{Result, Thread};

pub const STDIN: usize = 0;
pub const STDOUT: usize = 1;
pub const STDERR: usize = 2;

/// A program whose reader has gone runs on, for it may have other work to finish. But it may also write without
/// end, so a write throws when this many bytes have been discarded. Each counts as [`LEAST_WRITE`] or more.
const MOST_DISCARDED: usize = 64 << 20;
const LEAST_WRITE: usize = 64;

/// Where a host has sent a stream.
pub type Sink = Box<dyn Write + Send>;

/// A runtime's standard output and error. One that is not redirected is the process's.
#[derive(Default)]
pub struct Console {
    stdout: OnceLock<Mutex<Sink>>,
    stderr: OnceLock<Mutex<Sink>>,
    discarded: AtomicUsize,
    has_given_up: AtomicBool,
}

impl Console {
    pub fn redirect(&self, stdout: Option<Sink>, stderr: Option<Sink>) {
        for (stream, sink) in [(&self.stdout, stdout), (&self.stderr, stderr)] {
            if let Some(sink) = sink {
                stream.get_or_init(|| Mutex::new(sink));
            }
        }
    }

    /// Whether a write has thrown because nobody reads the standard output.
    pub fn has_given_up(&self) -> bool {
        self.has_given_up.load(Relaxed)
    }

    pub fn is_terminal(&self, handle: usize) -> bool {
        match handle {
            STDIN => io::stdin().is_terminal(),
            STDOUT => self.stdout.get().is_none() && io::stdout().is_terminal(),
            STDERR => self.stderr.get().is_none() && io::stderr().is_terminal(),
            _ => false,
        }
    }

    fn write(&self, thread: &Thread, handle: usize, bytes: &[u8]) -> Result<io::Result<()>> {
        if let Some(sink) = (if handle == STDOUT { &self.stdout } else { &self.stderr }).get() {
            return match transfer::write_all(thread, None, bytes, |rest| sink.lock().write(rest))? {
                Ok(()) => transfer::when_writable(thread, None, || sink.lock().flush()),
                failure => Ok(failure),
            };
        }
        if handle == STDERR {
            return transfer::write_all(thread, Some(stdio::stderr()), bytes, |rest| {
                io::stderr().write(rest)
            });
        }
        transfer::write_all(thread, Some(stdio::stdout()), bytes, |rest| {
            // What the host has printed comes first. Ours passes its buffer by, where an error would be lost.
            let mut stdout = io::stdout().lock();
            stdout.flush()?;
            Ok(rustix::io::write(&stdout, rest)?)
        })
    }

    /// Whether the program may still go on without a reader. If not, its handlers may write as much again.
    fn discard(&self, count: usize) -> bool {
        if self.discarded.fetch_add(count.max(LEAST_WRITE), Relaxed) < MOST_DISCARDED {
            return true;
        }
        self.discarded.store(0, Relaxed);
        self.has_given_up.store(true, Relaxed);
        false
    }
}

fn is_closed(error: &io::Error) -> bool {
    error.raw_os_error() == Some(libc::EBADF)
}

/// Writes to standard output or error.
pub fn write(thread: &Thread, handle: usize, bytes: &[u8]) -> Result<()> {
    let console = thread.vm.state::<Console>();
    let Err(error) = console.write(thread, handle, bytes)? else { return Ok(()) };
    let has_no_reader = error.kind() == ErrorKind::BrokenPipe;
    if is_closed(&error) || has_no_reader && (handle == STDERR || console.discard(bytes.len())) {
        return Ok(());
    }
    let stream = if handle == STDOUT { "output" } else { "error" };
    Err(io_exception(thread, &format!("Could not write to the standard {stream}: {error}")))
}

/// Reads from standard input. One that is closed is empty.
pub fn read(thread: &Thread, bytes: &mut [u8]) -> Result<io::Result<usize>> {
    Ok(match transfer::read(thread, stdio::stdin(), bytes)? {
        Err(error) if is_closed(&error) => Ok(0),
        result => result,
    })
}
