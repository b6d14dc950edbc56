//! The functions that open and close descriptors. Each goes into the runtime's table, and is closed with it.
//!
//! The numbers 0 to 2 are the standard streams. They serve as their own duplicates, and are never closed.

use std::io;
use std::os::fd::{FromRawFd, OwnedFd, RawFd};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use hashbrown::HashSet;
use parking_lot::Mutex;

use super::errors::{SUCCESS, reported, returned};
use super::native;
use super::paths::own;
use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::io::console::STDERR;
use crate::icalls::common::io::descriptors::{Descriptors, OpenFile};
use crate::icalls::common::permission::PlatformInvoke;
use crate::icalls::common::pointer::Pointer;
use crate::vm::{Result, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "libSystem.Native" {
        "SystemNative_Open" => |thread: &Thread, path, flags, mode| {
            opened(thread, native::Open(thread, &own(thread, path), flags, mode))
        },
        "SystemNative_Dup" => |thread: &Thread, handle: isize| {
            if is_standard(handle) { Ok(handle) } else { opened(thread, native::Dup(thread, handle)) }
        },
        "SystemNative_INotifyInit" => |thread: &Thread| opened(thread, native::INotifyInit(thread)),
        "SystemNative_MemfdCreate" => |thread: &Thread, name, is_read_only| {
            opened(thread, native::MemfdCreate(thread, name, is_read_only))
        },
        "SystemNative_MksTemps" => |thread: &Thread, template, length| opened(thread, native::MksTemps(thread, template, length)),
        "SystemNative_ShmOpen" => |thread: &Thread, name, flags, mode| opened(thread, native::ShmOpen(thread, name, flags, mode)),
        "SystemNative_Pipe" => pipe,
        "SystemNative_Socket" => |thread: &Thread, family, kind, protocol, socket| {
            stored(thread, native::Socket(thread, family, kind, protocol, socket)?, socket)
        },
        "SystemNative_CreateNetworkChangeListenerSocket" => |thread: &Thread, socket| {
            stored(thread, native::CreateNetworkChangeListenerSocket(thread, socket)?, socket)
        },
        "SystemNative_CreateSocketEventPort" => |thread: &Thread, port| {
            stored(thread, native::CreateSocketEventPort(thread, port)?, port)
        },
        "SystemNative_Close" => |thread: &Thread, handle: isize| reported(close(thread, handle).map(|()| 0i32)),
        "SystemNative_CloseSocketEventPort" => |thread: &Thread, port: isize| returned(thread, close(thread, port)),

        "SystemNative_OpenDir" => open_directory,
        "SystemNative_CloseDir" => |thread: &Thread, directory: usize| {
            reported(thread.vm.state::<Directories>().close(directory).map(|()| 0i32))
        },
    }
};

pub fn is_standard(handle: isize) -> bool {
    handle as usize <= STDERR
}

/// The entry for a handle that the library has passed. It may come from C, if the host allows calls of that.
pub fn entry(thread: &Thread, handle: isize) -> io::Result<Arc<OpenFile>> {
    let descriptors = thread.vm.state::<Descriptors>();
    if !thread.vm.state::<PlatformInvoke>().is_allowed() {
        return descriptors.get(handle as usize);
    }
    // SAFETY: a `SafeHandle` keeps the descriptor open during the call.
    unsafe { descriptors.get_or_borrow(handle as usize) }
}

/// Puts a descriptor that a shim has just opened in the table, and returns its handle.
fn adopt(thread: &Thread, number: RawFd) -> io::Result<isize> {
    // SAFETY: nothing else has the descriptor yet.
    let open = thread.vm.state::<Descriptors>().adopt(unsafe { OwnedFd::from_raw_fd(number) })?;
    if open.is_regular() {
        open.opener.store(thread.record.id, Relaxed);
    }
    Ok(open.handle() as isize)
}

/// For a function that returns a descriptor, or -1.
fn opened(thread: &Thread, result: Result<isize>) -> Result<isize> {
    result.map(|number| if number < 0 { number } else { reported(adopt(thread, number as RawFd)) })
}

/// For a function that returns an `Error`, and stores a descriptor as a word.
pub fn stored(thread: &Thread, error: i32, place: Pointer) -> Result<i32> {
    if error != SUCCESS {
        return Ok(error);
    }
    let adopted = adopt(thread, place.get::<isize>() as RawFd);
    place.set(thread, *adopted.as_ref().unwrap_or(&-1));
    returned(thread, adopted.map(drop))
}

/// For a descriptor that a shim has stored as an `int`, unless that is negative.
pub fn adopt_in_place(thread: &Thread, place: Pointer) {
    if let number @ 0.. = place.get::<RawFd>() {
        place.set(thread, reported(adopt(thread, number)) as RawFd);
    }
}

fn pipe(thread: &Thread, ends: Pointer, flags: i32) -> Result<i32> {
    let result = native::Pipe(thread, ends, flags)?;
    if result == 0 {
        adopt_in_place(thread, ends);
        adopt_in_place(thread, ends.plus(size_of::<RawFd>()));
    }
    Ok(result)
}

fn close(thread: &Thread, handle: isize) -> io::Result<()> {
    if is_standard(handle) {
        return Ok(());
    }
    entry(thread, handle)?;
    // A socket may linger.
    thread.mutator.blocking(|| thread.vm.state::<Descriptors>().close(handle as usize))
}

/// The addresses of the open `DIR`s.
#[derive(Default)]
struct Directories(Mutex<HashSet<usize>>);

impl Directories {
    fn close(&self, directory: usize) -> io::Result<()> {
        if !self.0.lock().remove(&directory) {
            return Err(io::Error::from_raw_os_error(libc::EBADF));
        }
        // SAFETY: it came from `opendir`, and is closed only once.
        match unsafe { libc::closedir(std::ptr::with_exposed_provenance_mut(directory)) } {
            0 => Ok(()),
            _ => Err(io::Error::last_os_error()),
        }
    }
}

impl Drop for Directories {
    fn drop(&mut self) {
        for directory in self.0.get_mut().clone() {
            // Whoever could be told has gone.
            let _ = self.close(directory);
        }
    }
}

fn open_directory(thread: &Thread, path: Pointer) -> Result<usize> {
    let directory = native::OpenDir(thread, &own(thread, path))?;
    if directory != 0 {
        thread.vm.state::<Directories>().0.lock().insert(directory);
    }
    Ok(directory)
}
