//! The standard streams.

use std::io::{self, Write};

use parking_lot::Mutex;

use super::{Class, bindings};
use crate::vm::{Array, ByRef, Fault, Result, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "System.IO.MonoIO" {
        "get_ConsoleOutput()" => |_: &Thread| STDOUT,
        "get_ConsoleError()" => |_: &Thread| STDERR,
        "Write(nint, uint8[], int32, int32, MonoIOError&)" => write,
    }
};

const STDOUT: usize = 1;
const STDERR: usize = 2;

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

    fn write(&self, handle: usize, bytes: &[u8]) -> io::Result<()> {
        let write = |out: &mut dyn Write| out.write_all(bytes).and_then(|()| out.flush());
        match (if handle == STDOUT { &self.stdout } else { &self.stderr }).lock().as_mut() {
            Some(sink) => write(sink),
            None if handle == STDOUT => write(&mut io::stdout()),
            None => write(&mut io::stderr()),
        }
    }
}

fn write(
    thread: &Thread,
    handle: usize,
    buffer: Array,
    start: u32,
    count: u32,
    error: ByRef<i32>,
) -> Result<i32> {
    const WRITE_FAULT: i32 = 29;
    let console = thread.vm.state::<Console>();
    let written = buffer.with_bytes(|bytes| {
        let bytes = bytes.get(start as usize..)?.get(..count as usize)?;
        Some(thread.mutator.blocking(|| console.write(handle, bytes)))
    });
    let is_written = written.flatten().ok_or_else(|| thread.fault(Fault::IndexOutOfRange))?.is_ok();
    error.set(thread, if is_written { 0 } else { WRITE_FAULT });
    Ok(if is_written { count as i32 } else { -1 })
}
