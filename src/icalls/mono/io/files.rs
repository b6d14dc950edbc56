//! What a `FileStream` does with its handle: a standard stream's, or one of the runtime's [`Descriptors`].

use std::ffi::c_int;
use std::fs::{File, FileTimes, Permissions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use rustix::fs::{OFlags, fcntl_getfl};

use super::arguments::path_at;
use super::errors::{ErrorOut, or_errno, report, status_of};
use super::paths;
use super::streams::take_buffer;
use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::io::console::{STDERR, STDIN, STDOUT};
use crate::icalls::common::io::descriptors::{Descriptors, Kind, OpenFile, READ, WRITE};
use crate::icalls::common::io::errors::{WindowsError, errno_of, io_exception};
use crate::icalls::common::io::system::system_call;
use crate::icalls::common::io::{console, pipes, transfer, unclosed};
use crate::icalls::common::permission::PlatformInvoke;
use crate::icalls::common::pointer::Pointer;
use crate::loader::known;
use crate::vm::glue::Waiting;
use crate::vm::{Array, Fault, Object, Result, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "System.IO.MonoIO" {
        "Open(char*, FileMode, FileAccess, FileShare, FileOptions, MonoIOError&)" => open,
        "Close(nint, MonoIOError&)" => close,
        "Read(nint, uint8[], int32, int32, MonoIOError&)" => Waiting(read),
        "Write(nint, uint8[], int32, int32, MonoIOError&)" => write,
        "Seek(nint, int64, SeekOrigin, MonoIOError&)" => seek,
        "Flush(nint, MonoIOError&)" => flush,
        "GetLength(nint, MonoIOError&)" => length,
        "SetLength(nint, int64, MonoIOError&)" => set_length,
        "GetFileType(nint, MonoIOError&)" => file_type,
        "Lock(nint, int64, int64, MonoIOError&)" => lock::<true>,
        "Unlock(nint, int64, int64, MonoIOError&)" => lock::<false>,
    }
    "Microsoft.Win32.SafeHandles.SafeFileHandle" {
        "ReleaseHandle()" => release_handle,
    }
    "Interop+Sys" {
        "CopyFile(SafeFileHandle, SafeFileHandle)" => copy,
    }
};

fn descriptors(thread: &Thread) -> &'static Descriptors {
    thread.vm.state()
}

/// Makes a system call on an open file.
fn with_file<T>(
    thread: &Thread,
    handle: usize,
    mut call: impl FnMut(&File) -> io::Result<T>,
) -> io::Result<T> {
    let open = descriptors(thread).get(handle)?;
    system_call(thread, || call(&open.file))
}

/// The file of a `SafeFileHandle`, or `None` and the thread's last error.
pub fn file_of(thread: &Thread, handle: Object) -> Result<Option<Arc<OpenFile>>> {
    Ok(or_errno(descriptors(thread).get(handle.get(thread, known::SafeHandle::handle)?)))
}

/// The file of a handle that may come from outside, if the host lets the program reach beyond the runtime.
fn foreign_file(thread: &Thread, handle: usize) -> io::Result<Arc<OpenFile>> {
    let descriptors = descriptors(thread);
    if !thread.vm.state::<PlatformInvoke>().is_allowed() {
        return descriptors.get(handle);
    }
    // SAFETY: the program answers for a handle that it makes from a number, as for any call of C.
    system_call(thread, || unsafe { descriptors.get_or_borrow(handle) })
}

fn open(
    thread: &Thread,
    path: Pointer,
    mode: u32,
    access: u32,
    share: u32,
    options: u32,
    out: ErrorOut,
) -> isize {
    report(thread, out, try_open(thread, path_at(thread, path), mode, access, share, options)).unwrap_or(-1)
}

fn try_open(
    thread: &Thread,
    path: PathBuf,
    mode: u32,
    access: u32,
    share: u32,
    options: u32,
) -> std::result::Result<isize, WindowsError> {
    /// The library marks a temporary file with this option, which makes it private.
    const TEMPORARY: u32 = 1;
    const DELETE_ON_CLOSE: u32 = 0x0400_0000;
    const WRITE_THROUGH: u32 = 0x8000_0000;
    // The values of `FileMode`, from `CreateNew` to `Append`.
    let (flags, truncates) = match mode {
        1 => (libc::O_CREAT | libc::O_EXCL, false),
        2 => (libc::O_CREAT, true),
        3 => (0, false),
        4 | 6 => (libc::O_CREAT, false),
        5 => (0, true),
        _ => return Err(WindowsError::InvalidParameter),
    };
    let sync = if options & WRITE_THROUGH != 0 { libc::O_SYNC } else { 0 };
    let mut how = File::options();
    how.read(access & READ != 0).write(access & WRITE != 0).custom_flags(flags | sync | libc::O_NOCTTY);
    how.mode(if options & TEMPORARY != 0 { 0o600 } else { 0o666 });
    let file = system_call(thread, || how.open(&path)).map_err(|error| paths::failure(&path, error))?;
    let open = descriptors(thread).add(file, access, share)?;
    let handle = open.file.as_raw_fd();
    open.opener.store(thread.record.id, Relaxed);

    // Only now, so that an attempt which is refused leaves the file as it was.
    let truncate = || if open.file.metadata()?.len() > 0 { open.file.set_len(0) } else { Ok(()) };
    if truncates
        && open.is_regular()
        && let Err(error) = system_call(thread, truncate)
    {
        descriptors(thread).close(handle as usize)?;
        return Err(error.into());
    }
    if options & DELETE_ON_CLOSE != 0 {
        *open.delete_on_close.lock() = Some(path);
    }
    Ok(handle as isize)
}

fn close(thread: &Thread, handle: usize, out: ErrorOut) -> bool {
    report(thread, out, try_close(thread, handle)).is_some()
}

fn try_close(thread: &Thread, handle: usize) -> io::Result<()> {
    // The standard streams belong to the process, and stay open.
    if handle <= STDERR {
        return Ok(());
    }
    let descriptors = descriptors(thread);
    thread.mutator.blocking(|| descriptors.close(handle))
}

/// A `SafeFileHandle` closes its descriptor once, and may never have shown it to us. A stream has no such right: one
/// that two threads dispose of asks twice, and by the second time the number may be the host's.
fn release_handle(thread: &Thread, this: Object) -> Result<bool> {
    let handle = this.get(thread, known::SafeHandle::handle)?;
    let is_unknown = handle > STDERR && descriptors(thread).get(handle).is_err();
    if is_unknown && foreign_file(thread, handle).is_err() {
        return Ok(false);
    }
    Ok(try_close(thread, handle).is_ok())
}

fn with_range<T>(
    thread: &Thread,
    buffer: Array,
    start: u32,
    count: u32,
    transfer: impl FnOnce(&mut [u8]) -> Result<T>,
) -> Result<T> {
    let done =
        buffer.with_bytes(|bytes| bytes.get_mut(start as usize..)?.get_mut(..count as usize).map(transfer));
    // A pointer to the start keeps the array alive wherever the transfer has got to.
    std::hint::black_box(buffer);
    done.flatten().unwrap_or_else(|| Err(thread.fault(Fault::IndexOutOfRange)))
}

fn read(thread: &Thread, handle: usize, buffer: Array, start: u32, count: u32, out: ErrorOut) -> Result<i32> {
    let result = with_range(thread, buffer, start, count, |bytes| {
        if handle == STDIN {
            return console::read(thread, bytes);
        }
        match descriptors(thread).get(handle) {
            Ok(open) if open.kind == Kind::Disk => Ok(system_call(thread, || (&*open.file).read(bytes))),
            Ok(open) => transfer::read(thread, open.file.as_fd(), bytes),
            Err(error) => Ok(Err(error)),
        }
    })?;
    Ok(report(thread, out, result).map_or(-1, |count| count as i32))
}

fn write(
    thread: &Thread,
    handle: usize,
    buffer: Array,
    start: u32,
    count: u32,
    out: ErrorOut,
) -> Result<i32> {
    let result = with_range(thread, buffer, start, count, |bytes| {
        if handle == STDOUT || handle == STDERR {
            return console::write(thread, handle, bytes).map(Ok);
        }
        let open = match descriptors(thread).get(handle) {
            Ok(open) => open,
            Err(error) => return Ok(Err(error)),
        };
        if open.kind == Kind::Disk {
            return transfer::write_all(thread, Some(open.file.as_fd()), bytes, |rest| {
                (&*open.file).write(rest)
            });
        }
        open.sent.lock().1 = buffer.identity_hash() as u32;
        transfer::write_all(thread, Some(open.file.as_fd()), open.unwritten(bytes), |rest| {
            let count = if open.kind == Kind::Pipe {
                pipes::write(&open.file, rest)
            } else {
                (&*open.file).write(rest)
            }?;
            open.sent.lock().0 += count as u64;
            Ok(count)
        })
    })?;
    Ok(report(thread, out, result).map_or(-1, |()| count as i32))
}

fn seek(thread: &Thread, handle: usize, offset: i64, origin: u32, out: ErrorOut) -> i64 {
    let target = match origin {
        0 => SeekFrom::Start(offset as u64),
        1 => SeekFrom::Current(offset),
        _ => SeekFrom::End(offset),
    };
    report(thread, out, with_file(thread, handle, |mut file| file.seek(target))).map_or(-1, |at| at as i64)
}

/// `Flush(true)`. The library does not look at the outcome, so a failure is thrown from here.
fn flush(thread: &Thread, handle: usize, out: ErrorOut) -> Result<bool> {
    let result = if handle <= STDERR { Ok(()) } else { with_file(thread, handle, File::sync_all) };
    match result {
        // These say that the file is of a kind that has nothing to flush.
        Err(error) if ![libc::EINVAL, libc::EROFS, libc::ENOTSUP].contains(&errno_of(&error)) => {
            Err(io_exception(thread, &format!("Could not flush the file to its disk: {error}")))
        }
        result => Ok(report(thread, out, result).is_some()),
    }
}

fn length(thread: &Thread, handle: usize, out: ErrorOut) -> i64 {
    report(thread, out, with_file(thread, handle, File::metadata))
        .map_or(-1, |metadata| metadata.len() as i64)
}

fn set_length(thread: &Thread, handle: usize, length: u64, out: ErrorOut) -> bool {
    report(thread, out, with_file(thread, handle, |file| file.set_len(length))).is_some()
}

/// Every stream asks this first, so here the runtime learns that there are streams, and a descriptor from outside
/// enters the table.
fn file_type(thread: &Thread, handle: usize, out: ErrorOut) -> i32 {
    unclosed::watch(thread.vm, take_buffer);
    let kind = if handle <= STDERR {
        Ok(Kind::Characters)
    } else {
        foreign_file(thread, handle).map(|open| open.kind)
    };
    // The values of `MonoFileType`.
    match report(thread, out, kind) {
        None => 0,
        Some(Kind::Disk) => 1,
        Some(Kind::Characters) => 2,
        Some(Kind::Pipe) => 3,
    }
}

unsafe extern "C" {
    /// `fcntl` with 64-bit offsets on every target.
    fn fcntl64(descriptor: c_int, command: c_int, ...) -> c_int;
}

/// Takes or releases an advisory lock, which belongs to the handle. One that cannot write shares it with readers.
fn lock<const TAKES: bool>(thread: &Thread, handle: usize, l_start: i64, l_len: i64, out: ErrorOut) {
    let set = |file: &File| {
        let kind = match (TAKES, fcntl_getfl(file)?.intersects(OFlags::WRONLY | OFlags::RDWR)) {
            (true, true) => libc::F_WRLCK,
            (true, false) => libc::F_RDLCK,
            (false, _) => libc::F_UNLCK,
        };
        let range =
            libc::flock64 { l_type: kind as _, l_whence: libc::SEEK_SET as _, l_start, l_len, l_pid: 0 };
        // SAFETY: the command takes this struct.
        let status = unsafe { fcntl64(file.as_raw_fd(), libc::F_OFD_SETLK, &raw const range) };
        if status == -1 { Err(io::Error::last_os_error()) } else { Ok(()) }
    };
    report(thread, out, with_file(thread, handle, set).map_err(|_| WindowsError::LockViolation));
}

/// Copies a file's contents, its times, and who may read, write and run it.
fn copy(thread: &Thread, source: Object, target: Object) -> Result<i32> {
    let Some((source, target)) = file_of(thread, source)?.zip(file_of(thread, target)?) else {
        return Ok(-1);
    };
    // A device or a pipe gets the contents alone.
    let (is_regular, mut source, mut target) = (target.is_regular(), &*source.file, &*target.file);
    let if_allowed = |result: io::Result<()>| match result {
        // Only its owner may change these, but others may overwrite the file.
        Err(error) if matches!(errno_of(&error), libc::EPERM | libc::EACCES | libc::ENOTSUP) => Ok(()),
        result => result,
    };
    Ok(status_of(thread, || {
        let metadata = source.metadata()?;
        if is_regular {
            // First, so that what is private is never open to all. The copy has another owner: no set-ID bit passes.
            if_allowed(target.set_permissions(Permissions::from_mode(metadata.mode() & 0o777)))?;
        }
        io::copy(&mut source, &mut target)?;
        if is_regular {
            let times =
                FileTimes::new().set_accessed(metadata.accessed()?).set_modified(metadata.modified()?);
            if_allowed(target.set_times(times))?;
        }
        Ok(())
    }))
}
