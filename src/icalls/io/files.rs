//! Open files. A handle is a file descriptor: a standard stream's, or one in this runtime's table.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{FileTypeExt, MetadataExt, OpenOptionsExt};
use std::path::PathBuf;
use std::sync::Arc;

use hashbrown::HashMap;
use parking_lot::Mutex;

use super::errors::{ErrorOut, WindowsError, or_errno, report, status_of};
use super::{checked, path_at, paths, system_call};
use crate::icalls::console::{self, STDERR, STDIN, STDOUT};
use crate::icalls::pointer::Pointer;
use crate::icalls::{Class, bindings};
use crate::vm::{Array, Fault, Object, Result, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "System.IO.MonoIO" {
        "Open(char*, FileMode, FileAccess, FileShare, FileOptions, MonoIOError&)" => open,
        "Close(nint, MonoIOError&)" => close,
        "Read(nint, uint8[], int32, int32, MonoIOError&)" => read,
        "Write(nint, uint8[], int32, int32, MonoIOError&)" => write,
        "Seek(nint, int64, SeekOrigin, MonoIOError&)" => seek,
        "Flush(nint, MonoIOError&)" => flush,
        "GetLength(nint, MonoIOError&)" => length,
        "SetLength(nint, int64, MonoIOError&)" => set_length,
        "GetFileType(nint, MonoIOError&)" => file_type,
        "Lock(nint, int64, int64, MonoIOError&)" => lock::<{ libc::F_WRLCK }>,
        "Unlock(nint, int64, int64, MonoIOError&)" => lock::<{ libc::F_UNLCK }>,
    }
    "Interop+Sys" {
        "CopyFile(SafeFileHandle, SafeFileHandle)" => copy,
    }
};

/// The bits of `FileAccess`, which `FileShare` has too.
const READ: u32 = 1;
const WRITE: u32 = 2;

struct OpenFile {
    file: File,
    /// The device and inode of a regular file.
    identity: Option<(u64, u64)>,
    access: u32,
    share: u32,
    delete_on_close: Option<PathBuf>,
}

impl OpenFile {
    /// Whether one of the two uses the file in a way that the other does not share.
    fn conflicts_with(&self, other: &OpenFile) -> bool {
        let is_same = self.identity.is_some() && self.identity == other.identity;
        is_same && (self.access & !other.share != 0 || other.access & !self.share != 0)
    }
}

impl Drop for OpenFile {
    fn drop(&mut self) {
        // The program may have deleted the file itself.
        let _ = self.delete_on_close.take().map(fs::remove_file);
    }
}

#[derive(Default)]
struct Files(Mutex<HashMap<usize, Arc<OpenFile>>>);

/// Makes a system call on an open file, which stays open until the call returns.
fn with_file<T>(
    thread: &Thread,
    handle: usize,
    mut call: impl FnMut(&File) -> io::Result<T>,
) -> io::Result<T> {
    let open = thread.vm.state::<Files>().0.lock().get(&handle).cloned();
    let open = open.ok_or(io::Error::from_raw_os_error(libc::EBADF))?;
    system_call(thread, || call(&open.file))
}

/// Another descriptor for the file of a `SafeFileHandle`, or `None` and the thread's last error.
pub(super) fn file_of(thread: &Thread, handle: Object) -> Result<Option<File>> {
    Ok(or_errno(with_file(thread, handle.get(thread, "handle")?, File::try_clone)))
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
    // The values of `FileMode`, from `CreateNew` to `Append`.
    let (flags, truncates) = match mode {
        1 => (libc::O_CREAT | libc::O_EXCL, false),
        2 => (libc::O_CREAT, true),
        3 => (0, false),
        4 | 6 => (libc::O_CREAT, false),
        5 => (0, true),
        _ => return Err(WindowsError::InvalidParameter),
    };
    let mut how = File::options();
    how.read(access & READ != 0).write(access & WRITE != 0).custom_flags(flags);
    how.mode(if options & TEMPORARY != 0 { 0o600 } else { 0o666 });
    let file = system_call(thread, || how.open(&path)).map_err(|error| paths::failure(&path, error))?;
    let metadata = file.metadata()?;
    let identity = metadata.is_file().then(|| (metadata.dev(), metadata.ino()));
    let mut open = OpenFile { file, identity, access, share, delete_on_close: None };

    let mut files = thread.vm.state::<Files>().0.lock();
    if files.values().any(|other| open.conflicts_with(other)) {
        return Err(WindowsError::SharingViolation);
    }
    // Only now, so that an attempt which is refused leaves the file as it was.
    if truncates && identity.is_some() && metadata.len() > 0 {
        open.file.set_len(0)?;
    }
    open.delete_on_close = (options & DELETE_ON_CLOSE != 0).then_some(path);
    let handle = open.file.as_raw_fd();
    files.insert(handle as usize, Arc::new(open));
    Ok(handle as isize)
}

/// The standard streams belong to the process, and stay open.
fn close(thread: &Thread, handle: usize, out: ErrorOut) -> bool {
    let open = thread.vm.state::<Files>().0.lock().remove(&handle);
    let is_known = open.is_some() || handle <= STDERR;
    report(thread, out, is_known.then_some(()).ok_or(WindowsError::InvalidHandle)).is_some()
}

fn with_range<T>(
    thread: &Thread,
    buffer: Array,
    start: u32,
    count: u32,
    transfer: impl FnOnce(&mut [u8]) -> T,
) -> Result<T> {
    let done =
        buffer.with_bytes(|bytes| bytes.get_mut(start as usize..)?.get_mut(..count as usize).map(transfer));
    // A pointer to the start keeps the array alive wherever the transfer has got to.
    std::hint::black_box(buffer);
    done.flatten().ok_or_else(|| thread.fault(Fault::IndexOutOfRange))
}

fn read(thread: &Thread, handle: usize, buffer: Array, start: u32, count: u32, out: ErrorOut) -> Result<i32> {
    if handle == STDIN {
        console::wait_for_input(thread)?;
    }
    let result = with_range(thread, buffer, start, count, |bytes| match handle {
        STDIN => system_call(thread, || console::read(bytes)),
        _ => with_file(thread, handle, |mut file| file.read(bytes)),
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
    let result = with_range(thread, buffer, start, count, |bytes| match handle {
        STDOUT | STDERR => console::write(thread, handle, bytes),
        _ => Ok(with_file(thread, handle, |mut file| file.write_all(bytes))),
    })??;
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

fn flush(thread: &Thread, handle: usize, out: ErrorOut) -> bool {
    let result = if handle <= STDERR { Ok(()) } else { with_file(thread, handle, File::sync_all) };
    report(thread, out, result).is_some()
}

fn length(thread: &Thread, handle: usize, out: ErrorOut) -> i64 {
    report(thread, out, with_file(thread, handle, File::metadata))
        .map_or(-1, |metadata| metadata.len() as i64)
}

fn set_length(thread: &Thread, handle: usize, length: u64, out: ErrorOut) -> bool {
    report(thread, out, with_file(thread, handle, |file| file.set_len(length))).is_some()
}

/// A value of `MonoFileType`. The library seeks only in a file on a disk.
fn file_type(thread: &Thread, handle: usize, out: ErrorOut) -> i32 {
    const UNKNOWN: i32 = 0;
    const DISK: i32 = 1;
    const CHARACTERS: i32 = 2;
    const PIPE: i32 = 3;
    let classify = |file: &File| {
        Ok(match file.metadata()?.file_type() {
            kind if kind.is_char_device() => CHARACTERS,
            kind if kind.is_fifo() || kind.is_socket() => PIPE,
            _ => DISK,
        })
    };
    let result = if handle <= STDERR { Ok(CHARACTERS) } else { with_file(thread, handle, classify) };
    report(thread, out, result).unwrap_or(UNKNOWN)
}

/// Takes or releases an advisory lock, which belongs to the handle.
fn lock<const KIND: i32>(thread: &Thread, handle: usize, start: i64, length: i64, out: ErrorOut) {
    let set = |file: &File| {
        let offset = |number: i64| libc::off_t::try_from(number).map_err(io::Error::other);
        let (l_start, l_len) = (offset(start)?, offset(length)?);
        let range =
            libc::flock { l_type: KIND as _, l_whence: libc::SEEK_SET as _, l_start, l_len, l_pid: 0 };
        // SAFETY: the command takes this struct.
        checked(unsafe { libc::fcntl(file.as_raw_fd(), libc::F_OFD_SETLK, &raw const range) })
    };
    report(thread, out, with_file(thread, handle, set).map_err(|_| WindowsError::LockViolation));
}

/// Copies a file's contents, times and permissions.
fn copy(thread: &Thread, source: Object, target: Object) -> Result<i32> {
    let Some((mut source, mut target)) = file_of(thread, source)?.zip(file_of(thread, target)?) else {
        return Ok(-1);
    };
    Ok(status_of(thread, || {
        let metadata = source.metadata()?;
        io::copy(&mut source, &mut target)?;
        let times =
            fs::FileTimes::new().set_accessed(metadata.accessed()?).set_modified(metadata.modified()?);
        match target.set_times(times).and_then(|()| target.set_permissions(metadata.permissions())) {
            // Only its owner may change these, but others may overwrite the file.
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => Ok(()),
            result => result,
        }
    }))
}
