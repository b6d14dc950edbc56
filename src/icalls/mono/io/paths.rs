//! Paths, and the operations on a file that need only its name.

use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::arguments::{path_at, path_of};
use super::errors::{ErrorOut, or_errno, report, status_of};
use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::io::current_directory;
use crate::icalls::common::io::errors::WindowsError;
use crate::icalls::common::io::system::system_call;
use crate::icalls::common::pointer::Pointer;
use crate::icalls::common::variables::variable;
use crate::vm::{Array, Result, Str, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "System.IO.Path" {
        "get_temp_path()" => temporary_directory,
    }
    "System.IO.MonoIO" {
        "get_VolumeSeparatorChar()" => |_: &Thread| u16::from(b'/'),
        "get_DirectorySeparatorChar()" => |_: &Thread| u16::from(b'/'),
        "get_AltDirectorySeparatorChar()" => |_: &Thread| u16::from(b'/'),
        "get_PathSeparator()" => |_: &Thread| u16::from(b':'),
        "GetCurrentDirectory(MonoIOError&)" => working_directory,
        "SetCurrentDirectory(char*, MonoIOError&)" => change_directory,
        "GetFileAttributes(char*, MonoIOError&)" => attributes,
        "SetFileAttributes(char*, FileAttributes, MonoIOError&)" => set_attributes,
    }
    "Interop+Sys" {
        "MkDir(string, int32)" => make_directory,
        "RmDir(string)" => |thread: &Thread, path: Str| on_path(thread, path, |path| fs::remove_dir(path)),
        "Unlink(string)" => |thread: &Thread, path: Str| on_path(thread, path, |path| fs::remove_file(path)),
        "Rename(string, string)" => |thread: &Thread, from: Str, to: Str| on_paths(thread, from, to, fs::rename),
        "Link(string, string)" => |thread: &Thread, from: Str, to: Str| on_paths(thread, from, to, fs::hard_link),
        "Symlink(string, string)" => make_symbolic_link,
        "ChMod(string, int32)" => change_mode,
        "ReadLink(string, uint8[], int32)" => read_link,
    }
};

/// The bits of `FileAttributes`.
const READ_ONLY: u32 = 0x1;
const HIDDEN: u32 = 0x2;
const DIRECTORY: u32 = 0x10;
const NORMAL: u32 = 0x80;
const REPARSE_POINT: u32 = 0x400;
/// Mono's addition to them.
const EXECUTABLE: u32 = 0x8000_0000;

/// The error of an operation on `path`. Windows tells a missing file from a missing directory.
pub fn failure(path: &Path, error: io::Error) -> WindowsError {
    let has_no_directory = || path.parent().is_some_and(|parent| parent != Path::new("") && !parent.exists());
    match error.into() {
        WindowsError::FileNotFound if has_no_directory() => WindowsError::PathNotFound,
        other => other,
    }
}

fn working_directory<'t>(thread: &'t Thread, out: ErrorOut) -> Result<Option<Str<'t>>> {
    let path = report(thread, out, current_directory::get(thread.vm));
    path.map(|path| thread.new_string(&path.to_string_lossy())).transpose()
}

fn change_directory(thread: &Thread, path: Pointer, out: ErrorOut) -> bool {
    let (vm, path) = (thread.vm, path_at(thread, path));
    let changed = system_call(thread, || current_directory::set(vm, &path));
    report(thread, out, changed.map_err(|error| failure(&path, error))).is_some()
}

fn temporary_directory(thread: &Thread) -> Result<Str<'_>> {
    thread.new_string(variable(thread, "TMPDIR").as_deref().filter(|path| !path.is_empty()).unwrap_or("/tmp"))
}

fn attributes(thread: &Thread, path: Pointer, out: ErrorOut) -> u32 {
    let path = path_at(thread, path);
    let read = || {
        let own = fs::symlink_metadata(&path)?;
        let is_link = own.is_symlink();
        let target = if is_link { fs::metadata(&path).unwrap_or(own) } else { own };
        let is_hidden = path.file_name().is_some_and(|name| name.as_bytes().starts_with(b"."));
        let bits = [
            (target.permissions().readonly(), READ_ONLY),
            (is_hidden, HIDDEN),
            (target.is_dir(), DIRECTORY),
            (is_link, REPARSE_POINT),
        ];
        Ok(bits.iter().filter(|bit| bit.0).map(|bit| bit.1).reduce(|a, b| a | b).unwrap_or(NORMAL))
    };
    report(thread, out, system_call(thread, read).map_err(|error| failure(&path, error))).unwrap_or(u32::MAX)
}

fn set_attributes(thread: &Thread, path: Pointer, attributes: u32, out: ErrorOut) -> bool {
    let path = path_at(thread, path);
    let change = || {
        let mode = fs::metadata(&path)?.mode();
        let mode = if attributes & READ_ONLY != 0 { mode & !0o222 } else { mode | 0o200 };
        // Whoever may read the file may run it.
        let run = if attributes & EXECUTABLE != 0 { (mode & 0o444) >> 2 } else { 0 };
        fs::set_permissions(&path, PermissionsExt::from_mode(mode | run))
    };
    report(thread, out, system_call(thread, change).map_err(|error| failure(&path, error))).is_some()
}

fn on_path(thread: &Thread, path: Str, call: impl Fn(&Path) -> io::Result<()>) -> i32 {
    let path = path_of(thread, path);
    status_of(thread, || call(&path))
}

fn on_paths(thread: &Thread, from: Str, to: Str, call: fn(PathBuf, PathBuf) -> io::Result<()>) -> i32 {
    let (from, to) = (path_of(thread, from), path_of(thread, to));
    status_of(thread, || call(from.clone(), to.clone()))
}

/// A relative target is kept as it is: it starts from the link's directory.
fn make_symbolic_link(thread: &Thread, target: Str, link: Str) -> i32 {
    let target = target.to_string();
    on_path(thread, link, |link| symlink(&target, link))
}

fn make_directory(thread: &Thread, path: Str, mode: u32) -> i32 {
    on_path(thread, path, |path| fs::DirBuilder::new().mode(mode).create(path))
}

fn change_mode(thread: &Thread, path: Str, mode: u32) -> i32 {
    on_path(thread, path, |path| fs::set_permissions(path, PermissionsExt::from_mode(mode)))
}

/// Stores as much of a link's target as fits, and returns the number of bytes.
fn read_link(thread: &Thread, path: Str, buffer: Array, size: u32) -> i32 {
    let path = path_of(thread, path);
    let stored = or_errno(system_call(thread, || fs::read_link(&path))).and_then(|target| {
        let target = target.as_os_str().as_bytes().iter().take(size as usize);
        buffer.with_bytes(|bytes| bytes.iter_mut().zip(target).map(|(to, from)| *to = *from).count())
    });
    stored.map_or(-1, |count| count as i32)
}
