//! Messages on a pair of descriptors: a `Content-Length` header, and then that much JSON. Only [`wait`] blocks.

use std::collections::VecDeque;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use serde_json::Value;

use crate::icalls::without_signal;

const MAX_HEADER: usize = 4 << 10;
const MAX_MESSAGE: usize = 16 << 20;

/// A pipe that is ready takes this much without blocking.
const CHUNK: usize = 4 << 10;

/// How long the last messages may wait for their reader.
const PATIENCE: Duration = Duration::from_secs(1);

pub struct Connection {
    /// Each is dropped when the other side has closed it.
    input: Option<OwnedFd>,
    output: Option<OwnedFd>,
    received: Vec<u8>,
    /// What is still to come of a message that was too long.
    unwanted: usize,
    unsent: VecDeque<u8>,
    last_number: i64,
}

/// Waits until one of the descriptors is ready.
pub fn wait<'a>(descriptors: impl IntoIterator<Item = PollFd<'a>>, patience: Option<Duration>) -> bool {
    let patience = patience.and_then(|time| Timespec::try_from(time).ok());
    poll(&mut Vec::from_iter(descriptors), patience.as_ref()).is_ok_and(|count| count > 0)
}

pub fn readable(descriptor: BorrowedFd<'_>) -> PollFd<'_> {
    PollFd::from_borrowed_fd(descriptor, PollFlags::IN)
}

/// Appends some of what a descriptor has just now, and drops it at its end.
pub fn read_available(source: &mut Option<OwnedFd>, bytes: &mut Vec<u8>) {
    let Some(descriptor) = source.as_ref().filter(|it| wait([readable(it.as_fd())], Some(Duration::ZERO)))
    else {
        return;
    };
    let mut buffer = vec![0; 64 << 10];
    match rustix::io::read(descriptor, &mut buffer[..]) {
        Ok(count @ 1..) => bytes.extend(&buffer[..count]),
        Err(Errno::AGAIN | Errno::INTR) => {}
        _ => *source = None,
    }
}

/// The number in a header. What is left of an earlier, malformed message may come before it.
fn content_length(header: &[u8]) -> Option<usize> {
    let header = String::from_utf8_lossy(header).to_ascii_lowercase();
    header.rsplit_once("content-length:")?.1.lines().next()?.trim().parse().ok()
}

impl Connection {
    pub fn new(input: OwnedFd, output: OwnedFd) -> Self {
        let (received, unwanted, unsent, last_number) = Default::default();
        Self { input: Some(input), output: Some(output), received, unwanted, unsent, last_number }
    }

    pub fn on_socket(socket: impl Into<OwnedFd>) -> std::io::Result<Self> {
        let socket = socket.into();
        Ok(Self::new(socket.try_clone()?, socket))
    }

    /// Whether the other side has gone. Some of its messages may still be waiting.
    pub fn is_closed(&self) -> bool {
        self.input.is_none() || self.output.is_none()
    }

    /// What to [`wait`] for before the next [`Connection::transfer`].
    pub fn interests(&self) -> impl Iterator<Item = PollFd<'_>> {
        let output = self.output.iter().filter(|_| !self.unsent.is_empty());
        self.input
            .iter()
            .map(|it| readable(it.as_fd()))
            .chain(output.map(|it| PollFd::new(it, PollFlags::OUT)))
    }

    #[cfg(feature = "cli")]
    pub fn backlog(&self) -> usize {
        self.unsent.len()
    }

    /// Reads and writes what can be without waiting.
    pub fn transfer(&mut self) {
        read_available(&mut self.input, &mut self.received);
        while self.write_some(Duration::ZERO) {}
    }

    fn write_some(&mut self, patience: Duration) -> bool {
        let (Some(output), (bytes @ [_, ..], _)) = (&self.output, self.unsent.as_slices()) else {
            return false;
        };
        if !wait([PollFd::new(output, PollFlags::OUT)], Some(patience)) {
            return false;
        }
        let chunk = &bytes[..bytes.len().min(CHUNK)];
        match without_signal(|| rustix::io::write(output, chunk), |written| *written == Ok(chunk.len())) {
            Ok(count) => drop(self.unsent.drain(..count)),
            Err(Errno::AGAIN | Errno::INTR) => return false,
            Err(_) => (self.output, self.unsent) = Default::default(),
        }
        true
    }

    /// Gives a message the next number, which is returned, and queues it.
    pub fn send(&mut self, mut message: Value) -> i64 {
        self.last_number += 1;
        if let (Some(fields), Some(_)) = (message.as_object_mut(), &self.output) {
            fields.insert("seq".into(), self.last_number.into());
            let text = message.to_string();
            self.unsent.extend(format!("Content-Length: {}\r\n\r\n{text}", text.len()).bytes());
        }
        self.last_number
    }

    /// The next message, or what is wrong with the bytes that stood in its place.
    pub fn receive(&mut self) -> Option<Result<Value, String>> {
        const END: &[u8] = b"\r\n\r\n";
        let skipped = self.unwanted.min(self.received.len());
        self.received.drain(..skipped);
        self.unwanted -= skipped;
        let Some(end) = self.received.windows(END.len()).position(|window| window == END) else {
            if self.received.len() <= 2 * MAX_HEADER {
                return None;
            }
            self.received.drain(..self.received.len() - MAX_HEADER);
            return Some(Err("A message has no header.".into()));
        };
        let start = end + END.len();
        let (taken, message) = match content_length(&self.received[..end]) {
            None => (start, Err("A header has no Content-Length.".into())),
            Some(length) if length > MAX_MESSAGE => {
                self.unwanted = length;
                (start, Err(format!("A message may have {MAX_MESSAGE} bytes, and not {length}.")))
            }
            Some(length) => {
                let parsed = serde_json::from_slice(self.received.get(start..start + length)?);
                (start + length, parsed.map_err(|error| format!("A message is not JSON: {error}.")))
            }
        };
        self.received.drain(..taken);
        Some(message)
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        let start = Instant::now();
        while PATIENCE.checked_sub(start.elapsed()).is_some_and(|left| self.write_some(left)) {}
    }
}
