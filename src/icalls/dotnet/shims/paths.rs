//! The functions that take a path, which counts from the runtime's own current directory.

use std::ffi::{CString, OsStr};
use std::io;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::PathBuf;

use super::errors::reported;
use super::native::{self, Buffer};
use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::io::current_directory;
use crate::icalls::common::io::system::system_call;
use crate::icalls::common::pointer::Pointer;
use crate::vm::Thread;

pub const BINDINGS: &[Class] = bindings! {
    "libSystem.Native" {
        "SystemNative_GetCwd" => get_current_directory,
        "SystemNative_ChDir" => |thread: &Thread, path: Pointer| {
            let path = resolve(thread, path);
            reported(system_call(thread, || current_directory::set(thread.vm, &path)).map(|()| 0i32))
        },

        "SystemNative_Access" => |thread: &Thread, path, mode| native::Access(thread, &own(thread, path), mode),
        "SystemNative_ChMod" => |thread: &Thread, path, mode| native::ChMod(thread, &own(thread, path), mode),
        "SystemNative_INotifyAddWatch" => |thread: &Thread, descriptor, path, mask| {
            native::INotifyAddWatch(thread, descriptor, &own(thread, path), mask)
        },
        "SystemNative_Link" => |thread: &Thread, source, link| native::Link(thread, &own(thread, source), &own(thread, link)),
        "SystemNative_LStat" => |thread: &Thread, path, status| native::LStat(thread, &own(thread, path), status),
        "SystemNative_MkDir" => |thread: &Thread, path, mode| native::MkDir(thread, &own(thread, path), mode),
        "SystemNative_MkFifo" => |thread: &Thread, path, mode| native::MkFifo(thread, &own(thread, path), mode),
        "SystemNative_MkNod" => |thread: &Thread, path, mode, major, minor| {
            native::MkNod(thread, &own(thread, path), mode, major, minor)
        },
        "SystemNative_ReadLink" => |thread: &Thread, path, buffer, size| native::ReadLink(thread, &own(thread, path), buffer, size),
        "SystemNative_RealPath" => |thread: &Thread, path| native::RealPath(thread, &own(thread, path)),
        "SystemNative_Rename" => |thread: &Thread, old, new| native::Rename(thread, &own(thread, old), &own(thread, new)),
        "SystemNative_RmDir" => |thread: &Thread, path| native::RmDir(thread, &own(thread, path)),
        "SystemNative_Stat" => |thread: &Thread, path, status| native::Stat(thread, &own(thread, path), status),
        // The target is only text, which counts from the link.
        "SystemNative_SymLink" => |thread: &Thread, target, link| native::SymLink(thread, target, &own(thread, link)),
        "SystemNative_Unlink" => |thread: &Thread, path| native::Unlink(thread, &own(thread, path)),
        "SystemNative_UTimensat" => |thread: &Thread, path, times| native::UTimensat(thread, &own(thread, path), times),
    }
};

fn resolve(thread: &Thread, path: Pointer) -> PathBuf {
    current_directory::resolve(thread.vm, OsStr::from_bytes(path.c_string()))
}

pub fn for_c(path: PathBuf) -> CString {
    // No part of it has a NUL.
    CString::new(path.into_os_string().into_vec()).unwrap_or_default()
}

/// The path by which the process reaches what this runtime means by `path`.
pub fn own(thread: &Thread, path: Pointer) -> CString {
    for_c(resolve(thread, path))
}

/// The buffer, or null.
fn get_current_directory(thread: &Thread, buffer: Buffer, size: u32) -> usize {
    let copy = |path: CString| {
        let buffer = buffer.filter(|_| path.count_bytes() < size as usize);
        let buffer = buffer.ok_or(io::Error::from_raw_os_error(libc::ERANGE))?;
        buffer.write(path.as_bytes_with_nul());
        Ok(0)
    };
    match (reported::<i32>(current_directory::get(thread.vm).map(for_c).and_then(copy)), buffer) {
        (0, Some(buffer)) => buffer.address(),
        _ => 0,
    }
}
