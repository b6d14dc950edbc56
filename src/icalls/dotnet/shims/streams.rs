//! Reading, writing and polling, so that the host gets the console's output and a halt ends any wait.

use std::io;
use std::os::fd::{AsFd, AsRawFd, RawFd};

use libc::{POLLOUT, pollfd};
use rustix::fs::{OFlags, fcntl_getfl};

use super::descriptors::{entry, is_standard};
use super::errors::{reported, returned};
use super::native::Buffer;
use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::io::console::{self, Console, STDERR, STDIN, STDOUT};
use crate::icalls::common::io::descriptors::{Kind, OpenFile};
use crate::icalls::common::io::system::system_call;
use crate::icalls::common::io::{pipes, transfer};
use crate::icalls::common::pointer::Pointer;
use crate::vm::glue::Waiting;
use crate::vm::{ByRef, Deadline, Result, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "libSystem.Native" {
        "SystemNative_Read" => Waiting(|thread: &Thread, handle, buffer, size| read(thread, handle, buffer, size).map(counted)),
        "SystemNative_Write" => |thread: &Thread, handle, buffer, size| write(thread, handle, buffer, size).map(counted),
        "SystemNative_Log" => |thread: &Thread, text, size| write(thread, STDOUT as isize, text, size).map(drop),
        "SystemNative_LogError" => |thread: &Thread, text, size| write(thread, STDERR as isize, text, size).map(drop),
        "SystemNative_IsATty" => is_terminal,
        "SystemNative_Poll" => Waiting(poll),
    }
};

pub fn counted(count: io::Result<usize>) -> i32 {
    reported(count.map(|count| count as i32))
}

/// Whether a call waits for the other side, and does not fail in place of that.
pub fn blocks(open: &OpenFile) -> bool {
    open.kind != Kind::Disk && fcntl_getfl(&*open.file).is_ok_and(|flags| !flags.contains(OFlags::NONBLOCK))
}

pub fn read(thread: &Thread, handle: isize, mut buffer: Buffer, size: u32) -> Result<io::Result<usize>> {
    let Some(bytes) = buffer.as_mut().filter(|_| size > 0).map(|it| it.bytes_mut(size as usize)) else {
        return Ok(Ok(0));
    };
    if handle as usize == STDIN {
        return console::read(thread, bytes);
    }
    match entry(thread, handle) {
        Ok(open) if blocks(&open) => transfer::read(thread, open.file.as_fd(), bytes),
        Ok(open) => Ok(system_call(thread, || Ok(rustix::io::read(&*open.file, &mut *bytes)?))),
        Err(error) => Ok(Err(error)),
    }
}

fn write(thread: &Thread, handle: isize, buffer: Buffer, size: u32) -> Result<io::Result<usize>> {
    let mut bytes = buffer.as_ref().map_or(&[][..], |buffer| buffer.bytes(size as usize));
    if let stream @ (STDOUT | STDERR) = handle as usize {
        return console::write(thread, stream, bytes).map(|()| Ok(bytes.len()));
    }
    let open = match entry(thread, handle) {
        Ok(open) => open,
        Err(error) => return Ok(Err(error)),
    };
    if open.kind == Kind::Pipe && blocks(&open) {
        thread.wait_for_descriptor(open.file.as_raw_fd(), POLLOUT, Deadline::NEVER)?;
        // A pipe that is ready takes this much at once. The library comes back with the rest.
        bytes = &bytes[..bytes.len().min(libc::PIPE_BUF)];
    }
    Ok(system_call(thread, || pipes::write(&open.file, bytes)))
}

fn is_terminal(thread: &Thread, handle: isize) -> i32 {
    if is_standard(handle) {
        return thread.vm.state::<Console>().is_terminal(handle as usize).into();
    }
    entry(thread, handle).is_ok_and(|open| rustix::termios::isatty(&*open.file)).into()
}

/// The library's `PollEvent` is a `pollfd`, with Linux's flags.
fn poll(thread: &Thread, list: Pointer, count: u32, timeout: i32, ready: ByRef<u32>) -> Result<i32> {
    let place = |index: usize| list.plus(index * size_of::<pollfd>());
    let events = |index: usize| place(index).plus(size_of::<RawFd>());
    let entry = |index| pollfd { fd: place(index).get(), events: events(index).get(), revents: 0 };
    let mut entries: Vec<_> = (0..count as usize).map(entry).collect();
    let result = thread.poll_descriptors(&mut entries, Deadline::after_milliseconds(timeout))?;
    for (index, entry) in entries.iter().enumerate() {
        events(index).plus(size_of_val(&entry.events)).set(thread, entry.revents);
    }
    ready.set(thread, *result.as_ref().unwrap_or(&0) as u32);
    returned(thread, result.map(drop))
}
