//! Making a pipe.

use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};

use rustix::io::ioctl_fionbio;

use super::errors::{ErrorOut, report};
use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::io::descriptors::{Descriptors, READ, WRITE};
use crate::icalls::common::io::errors::WindowsError;
use crate::vm::{ByRef, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "System.IO.MonoIO" {
        "CreatePipe(nint&, nint&, MonoIOError&)" => create,
        // The library then lets the read go on. It ends with the pipe, or with the runtime.
        "Cancel_internal(nint, MonoIOError&)" => |thread: &Thread, _: usize, out: ErrorOut| {
            report(thread, out, Err::<(), _>(WindowsError::NotSupported)).is_some()
        },
    }
};

fn create(thread: &Thread, reader: ByRef<usize>, writer: ByRef<usize>, out: ErrorOut) -> bool {
    let descriptors: &Descriptors = thread.vm.state();
    let add = |end: OwnedFd, access| -> Result<usize, WindowsError> {
        // So that no transfer keeps a thread from being halted.
        ioctl_fionbio(&end, true).map_err(io::Error::from)?;
        Ok(descriptors.add(File::from(end), access, READ | WRITE)?.file.as_raw_fd() as usize)
    };
    let make = || -> Result<(), WindowsError> {
        let (read_end, write_end) = io::pipe()?;
        reader.set(thread, add(read_end.into(), READ)?);
        writer.set(
            thread,
            add(write_end.into(), WRITE).inspect_err(|_| drop(descriptors.close(reader.get())))?,
        );
        Ok(())
    };
    report(thread, out, make()).is_some()
}
