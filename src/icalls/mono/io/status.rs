//! A file's owner, size and times, and what else `System.Native` says about the system.

use std::ffi::OsStr;
use std::fs::{self, Metadata};
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use rustix::fs::{AtFlags, CWD, Timespec, Timestamps, utimensat};
use rustix::process::{getegid, geteuid};

use super::arguments::path_of;
use super::errors::{or_errno, status_of};
use super::files::file_of;
use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::io::current_directory::resolve;
use crate::icalls::common::io::system::system_call;
use crate::icalls::common::pointer::Pointer;
use crate::vm::{ByRef, Object, Result, Storable, Str, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "Interop+Sys" {
        "Stat(string, FileStatus&)" => status_by_string::<true>,
        "LStat(string, FileStatus&)" => status_by_string::<false>,
        "Stat(uint8&, FileStatus&)" => status_by_bytes::<true>,
        "LStat(uint8&, FileStatus&)" => status_by_bytes::<false>,
        "FStat(SafeFileHandle, FileStatus&)" => status_by_handle,
        "UTime(string, UTimBuf&)" => set_seconds,
        "UTimes(string, TimeValPair&)" => set_microseconds,
        "GetEUid()" => |_: &Thread| geteuid().as_raw(),
        "GetEGid()" => |_: &Thread| getegid().as_raw(),
        // Linux has no `chflags`, so the library never calls `LChflags`.
        "LChflagsCanSetHiddenFlag()" => |_: &Thread| 0,
        "GetNonCryptographicallySecureRandomBytes(uint8*, int32)" => random_bytes,
    }
};

/// Seconds since 1970, and a fraction of one.
type Time = [i64; 2];

/// `Interop.Sys.FileStatus`. Its times have nanoseconds.
#[derive(Clone, Copy, Default)]
#[repr(C)]
struct FileStatus {
    flags: u32,
    mode: u32,
    user: u32,
    group: u32,
    size: u64,
    accessed: Time,
    modified: Time,
    changed: Time,
    /// Unused, as `flags` says.
    born: Time,
    device: u64,
    inode: u64,
    user_flags: u32,
}

// SAFETY: it holds only numbers.
unsafe impl Storable<'_> for FileStatus {}
// SAFETY: as above.
unsafe impl Storable<'_> for [i64; 2] {}
// SAFETY: as above.
unsafe impl Storable<'_> for [Time; 2] {}

fn store(thread: &Thread, out: ByRef<FileStatus>, read: impl FnMut() -> io::Result<Metadata>) -> i32 {
    let status = or_errno(system_call(thread, read)).map(|metadata| FileStatus {
        mode: metadata.mode(),
        user: metadata.uid(),
        group: metadata.gid(),
        size: metadata.size(),
        accessed: [metadata.atime(), metadata.atime_nsec()],
        modified: [metadata.mtime(), metadata.mtime_nsec()],
        changed: [metadata.ctime(), metadata.ctime_nsec()],
        device: metadata.dev(),
        inode: metadata.ino(),
        ..FileStatus::default()
    });
    out.set(thread, status.unwrap_or_default());
    status.map_or(-1, |_| 0)
}

fn status_by_path(thread: &Thread, path: PathBuf, follows_links: bool, out: ByRef<FileStatus>) -> i32 {
    store(thread, out, || if follows_links { fs::metadata(&path) } else { fs::symlink_metadata(&path) })
}

fn status_by_string<const FOLLOWS_LINKS: bool>(thread: &Thread, path: Str, out: ByRef<FileStatus>) -> i32 {
    status_by_path(thread, path_of(thread, path), FOLLOWS_LINKS, out)
}

fn status_by_bytes<const FOLLOWS_LINKS: bool>(
    thread: &Thread,
    path: ByRef<u8>,
    out: ByRef<FileStatus>,
) -> i32 {
    // SAFETY: the library passes the first byte of a string that ends in NUL.
    let path = unsafe { Pointer::new(path.address()) }
        .map(|path| resolve(thread.vm, OsStr::from_bytes(path.c_string())));
    status_by_path(thread, path.unwrap_or_default(), FOLLOWS_LINKS, out)
}

fn status_by_handle(thread: &Thread, handle: Object, out: ByRef<FileStatus>) -> Result<i32> {
    Ok(file_of(thread, handle)?.map_or(-1, |open| store(thread, out, || open.file.metadata())))
}

fn set_seconds(thread: &Thread, path: Str, times: ByRef<[i64; 2]>) -> i32 {
    set_times(thread, path, times.get().map(|seconds| [seconds, 0]))
}

fn set_microseconds(thread: &Thread, path: Str, times: ByRef<[Time; 2]>) -> i32 {
    set_times(thread, path, times.get())
}

/// Sets the times of the last access and the last change, which have microseconds.
fn set_times(thread: &Thread, path: Str, times: [Time; 2]) -> i32 {
    let path = path_of(thread, path);
    // For a time before 1970 the library rounds the seconds down, and yet gives a negative fraction.
    let [last_access, last_modification] = times.map(|[seconds, fraction]| Timespec {
        tv_sec: seconds,
        tv_nsec: (fraction.rem_euclid(1_000_000) * 1000) as _,
    });
    let times = Timestamps { last_access, last_modification };
    status_of(thread, || Ok(utimensat(CWD, &path, &times, AtFlags::empty())?))
}

fn random_bytes(_: &Thread, buffer: Pointer, count: u32) {
    let keys = RandomState::new();
    buffer.write(&(0..count).map(|index| keys.hash_one(index) as u8).collect::<Vec<_>>());
}
