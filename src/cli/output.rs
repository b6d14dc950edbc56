//! The command's own output. It waits for a slow reader, even on a descriptor that does not block.

use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, Write};
use std::os::fd::{AsFd, OwnedFd};

use rgctx::report::visible;
use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::{Errno, fcntl_dupfd_cloexec};
use rustix::stdio::{dup2_stdout, stderr, stdout};

use crate::Result;

/// A descriptor as a writer with no buffer.
pub struct Patient<F>(pub F);

impl<F: AsFd> Write for Patient<F> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        loop {
            match rustix::io::write(&self.0, bytes) {
                Err(Errno::AGAIN) => poll(&mut [PollFd::new(&self.0, PollFlags::OUT)], None)?,
                result => return Ok(result?),
            };
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Writes to the standard output.
pub fn print(text: impl Display) -> Result<()> {
    print_to(stdout(), text)
}

/// A reader that has had enough, such as `head`, is no failure.
pub fn print_to(descriptor: impl AsFd, text: impl Display) -> Result<()> {
    let mut out = BufWriter::new(Patient(descriptor));
    match write!(out, "{text}").and_then(|()| out.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

/// Takes the standard output for the caller alone. What anyone else writes there, C code or a child process,
/// goes to the standard error from now on. That is for good, since C empties its buffers as the process ends.
pub fn reserve_stdout() -> Result<OwnedFd> {
    let own = fcntl_dupfd_cloexec(stdout(), 3)?;
    dup2_stdout(stderr())?;
    Ok(own)
}

/// Says on the standard error why the command, or its program, has failed.
pub fn complain(error: &(dyn std::error::Error + 'static)) {
    // A trace and a list of suggestions have lines. In any other message a line break comes from a name.
    let text = match error.downcast_ref() {
        Some(rgctx::Error::Exception(_) | rgctx::Error::Unhandled(_) | rgctx::Error::NotFound(_)) => {
            let line = |line: &str| line.split('\t').map(visible).collect::<Vec<_>>().join("\t");
            error.to_string().lines().map(line).collect::<Vec<_>>().join("\n")
        }
        _ => visible(&error.to_string()),
    };
    say(&text);
}

/// Says on the standard error what the command has done.
pub fn note(text: &str) {
    say(&visible(text));
}

fn say(text: &str) {
    // There is nowhere left to report a failure to write this.
    let _ = print_to(stderr(), format_args!("rgctx: {text}\n"));
}
