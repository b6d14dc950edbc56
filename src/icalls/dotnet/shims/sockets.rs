//! The calls on sockets that would block. Each is made so that it cannot, and the thread waits in its place.

use std::io;
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, RawFd};
use std::time::Duration;

use libc::{POLLIN, POLLOUT, c_short};
use parking_lot::Mutex;
use rustix::event::epoll::{self, EventFlags};
use rustix::event::{PollFlags, Timespec};
use rustix::io::{Errno, ioctl_fionbio};
use rustix::net::sockopt::{Timeout, socket_error, socket_timeout};

use super::descriptors::{entry, stored};
use super::errors::{SUCCESS, returned};
use super::native::{self, Buffer};
use super::streams::blocks;
use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::io::pipes;
use crate::icalls::common::io::transfer::becomes_ready;
use crate::icalls::common::pointer::Pointer;
use crate::vm::glue::Waiting;
use crate::vm::{ByRef, Deadline, Result, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "libSystem.Native" {
        "SystemNative_Accept" => Waiting(accept),
        "SystemNative_Connect" => connect,
        "SystemNative_Receive" => |thread: &Thread, socket, buffer, size, flags: i32, count| {
            receive(thread, socket, flags, || native::Receive(thread, socket, buffer, size, flags | DO_NOT_WAIT, count))
        },
        "SystemNative_ReceiveMessage" => |thread: &Thread, socket, message, flags: i32, count| {
            receive(thread, socket, flags, || native::ReceiveMessage(thread, socket, message, flags | DO_NOT_WAIT, count))
        },
        "SystemNative_Send" => |thread: &Thread, socket, buffer, size, flags: i32, count| {
            send(thread, socket, || native::Send(thread, socket, buffer, size, flags | DO_NOT_WAIT, count))
        },
        "SystemNative_SendMessage" => |thread: &Thread, socket, message, flags: i32, count| {
            send(thread, socket, || native::SendMessage(thread, socket, message, flags | DO_NOT_WAIT, count))
        },
        "SystemNative_SendFile" => send_file,

        "SystemNative_CreateSocketEventBuffer" => new_event_buffer,
        "SystemNative_FreeSocketEventBuffer" => |_: &Thread| SUCCESS,
        "SystemNative_WaitForSocketEvents" => Waiting(wait_for_events),
    }
};

// The library's `SocketFlags`.
const OUT_OF_BAND: i32 = 1;
const DO_NOT_WAIT: i32 = 0x1000;

// Its `Error`s.
const WOULD_BLOCK: i32 = 0x1_0006;
const IN_PROGRESS: i32 = 0x1_001a;

/// The size of its `SocketEvent`: a word of data, and flags.
const EVENT_SIZE: usize = 16;

/// Repeats `attempt` for as long as it would block, if the socket is one that blocks and its time has not run out.
fn patiently(
    thread: &Thread,
    socket: isize,
    events: c_short,
    mut attempt: impl FnMut() -> Result<i32>,
) -> Result<i32> {
    let mut error = attempt()?;
    if error == WOULD_BLOCK
        && let Ok(open) = entry(thread, socket)
        && blocks(&open)
    {
        let timeout =
            socket_timeout(&*open.file, if events == POLLOUT { Timeout::Send } else { Timeout::Recv });
        let deadline = timeout.ok().flatten().map_or(Deadline::NEVER, Deadline::after);
        while error == WOULD_BLOCK && thread.wait_for_descriptor(socket as RawFd, events, deadline)? {
            thread.safepoint_in_wait()?;
            error = attempt()?;
        }
    }
    Ok(error)
}

fn receive(
    thread: &Thread,
    socket: isize,
    flags: i32,
    mut attempt: impl FnMut() -> Result<i32>,
) -> Result<i32> {
    if flags & (DO_NOT_WAIT | OUT_OF_BAND) != 0 {
        // Linux never waits for urgent data.
        return attempt();
    }
    patiently(thread, socket, POLLIN, attempt)
}

fn send(thread: &Thread, socket: isize, mut attempt: impl FnMut() -> Result<i32>) -> Result<i32> {
    let is_complete = |error: &Result<i32>| matches!(error, Ok(SUCCESS | WOULD_BLOCK));
    patiently(thread, socket, POLLOUT, || pipes::without_signal(&mut attempt, is_complete))
}

/// Makes a call that has no flag against blocking, unless it would block.
fn if_ready(
    thread: &Thread,
    socket: isize,
    event: PollFlags,
    call: impl FnOnce(bool) -> Result<i32>,
) -> Result<i32> {
    match entry(thread, socket) {
        Ok(open) if blocks(&open) => {
            if becomes_ready(open.file.as_fd(), event, Duration::ZERO) {
                call(true)
            } else {
                Ok(WOULD_BLOCK)
            }
        }
        _ => call(false),
    }
}

fn send_file(
    thread: &Thread,
    socket: isize,
    file: isize,
    offset: i64,
    size: i64,
    count: Pointer,
) -> Result<i32> {
    /// What a socket that is ready takes at once. The library comes back with the rest.
    const PORTION: i64 = 16 << 10;
    count.set(thread, 0i64);
    let call = |blocks| {
        native::SendFile(thread, socket, file, offset, if blocks { size.min(PORTION) } else { size }, count)
    };
    send(thread, socket, || if_ready(thread, socket, PollFlags::OUT, call))
}

/// Held from seeing a connection to accepting it, so that no other thread takes it in between.
#[derive(Default)]
struct Accepting(Mutex<()>);

fn accept(thread: &Thread, socket: isize, address: Buffer, length: Buffer, accepted: Pointer) -> Result<i32> {
    accepted.set(thread, -1isize);
    let error = patiently(thread, socket, POLLIN, || {
        let _alone = thread.mutator.blocking(|| thread.vm.state::<Accepting>().0.lock());
        if_ready(thread, socket, PollFlags::IN, |_| native::Accept(thread, socket, address, length, accepted))
    })?;
    stored(thread, error, accepted)
}

fn connect(thread: &Thread, socket: isize, address: Buffer, length: i32) -> Result<i32> {
    /// How often to try a local socket whose queue is full.
    const PAUSE: Duration = Duration::from_millis(5);
    let Some(open) = entry(thread, socket).ok().filter(|open| blocks(open)) else {
        return native::Connect(thread, socket, address, length);
    };
    let set_blocking = |blocks: bool| ioctl_fionbio(&*open.file, !blocks).map_err(io::Error::from);
    loop {
        if let Err(error) = set_blocking(false) {
            return returned(thread, Err(error));
        }
        let error = native::Connect(thread, socket, address, length);
        if let Err(error) = set_blocking(true) {
            return returned(thread, Err(error));
        }
        match error? {
            WOULD_BLOCK => _ = thread.park_until(Deadline::after(PAUSE), || None::<()>)?,
            IN_PROGRESS => break,
            error => return Ok(error),
        }
    }
    thread.wait_for_descriptor(socket as RawFd, POLLOUT, Deadline::NEVER)?;
    match socket_error(&*open.file).flatten() {
        // The kernel counts the socket as connected only once it has been asked again.
        Ok(()) => native::Connect(thread, socket, address, length),
        Err(errno) => returned(thread, Err(errno.into())),
    }
}

/// The library keeps it for good, so it is the runtime's memory.
fn new_event_buffer(thread: &Thread, count: u32, buffer: ByRef<usize>) -> Result<i32> {
    let block =
        thread.vm.loader.arena.zeroed(count as usize * EVENT_SIZE).ok_or_else(|| thread.out_of_memory())?;
    buffer.set(thread, block.as_ptr().expose_provenance());
    Ok(SUCCESS)
}

/// The library's `SocketEvents`. A socket that has hung up is ready for both ways, and the call then says why.
fn socket_events(flags: EventFlags) -> u32 {
    let bits = [
        (EventFlags::IN | EventFlags::HUP, 1),
        (EventFlags::OUT | EventFlags::HUP, 2),
        (EventFlags::RDHUP, 4),
        (EventFlags::ERR, 16),
    ];
    bits.into_iter().filter(|&(own, _)| flags.intersects(own)).map(|(_, bit)| bit).sum()
}

fn wait_for_events(thread: &Thread, port: isize, buffer: Pointer, count: ByRef<u32>) -> Result<i32> {
    const MOST: usize = 256;
    let open = match entry(thread, port) {
        Ok(open) => open,
        Err(error) => return returned(thread, Err(error)),
    };
    let mut room = [const { MaybeUninit::uninit() }; MOST];
    let room = &mut room[..MOST.min(count.get() as usize)];
    loop {
        match epoll::wait(&*open.file, &mut *room, Some(&Timespec::default())) {
            Ok(([], _)) | Err(Errno::INTR) => {
                _ = thread.wait_for_descriptor(port as RawFd, POLLIN, Deadline::NEVER)?
            }
            Ok((events, _)) => {
                for (index, &mut epoll::Event { flags, data, .. }) in events.iter_mut().enumerate() {
                    let event = buffer.plus(index * EVENT_SIZE);
                    event.set(thread, data.u64());
                    event.plus(size_of::<u64>()).set(thread, socket_events(flags));
                }
                count.set(thread, events.len() as u32);
                return Ok(SUCCESS);
            }
            Err(errno) => return returned(thread, Err(errno.into())),
        }
    }
}
