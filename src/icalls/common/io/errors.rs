//! An I/O error as the system's number, as that of Windows, or as an exception.

use std::io;

use libc::*;

use crate::loader::known;
use crate::vm::{Thread, Thrown};

/// An error as Windows numbers it, which is how class libraries often want one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WindowsError {
    FileNotFound = 2,
    PathNotFound = 3,
    TooManyOpenFiles = 4,
    AccessDenied = 5,
    InvalidHandle = 6,
    GeneralFailure = 31,
    SharingViolation = 32,
    LockViolation = 33,
    DiskFull = 39,
    NotSupported = 50,
    FileExists = 80,
    InvalidParameter = 87,
    BrokenPipe = 109,
    NameTooLong = 206,
}

impl From<io::Error> for WindowsError {
    fn from(error: io::Error) -> Self {
        match errno_of(&error) {
            ENOENT => Self::FileNotFound,
            ENOTDIR => Self::PathNotFound,
            EMFILE | ENFILE => Self::TooManyOpenFiles,
            EACCES | EPERM | EROFS | EISDIR => Self::AccessDenied,
            EBADF => Self::InvalidHandle,
            EAGAIN | ETXTBSY => Self::SharingViolation,
            EBUSY => Self::LockViolation,
            ENOSPC | EDQUOT => Self::DiskFull,
            ENOSYS | ENOTSUP | ESPIPE => Self::NotSupported,
            EEXIST => Self::FileExists,
            EINVAL => Self::InvalidParameter,
            EPIPE => Self::BrokenPipe,
            ENAMETOOLONG => Self::NameTooLong,
            _ => Self::GeneralFailure,
        }
    }
}

/// An `IOException`, for a failure that the library would pass over or describe badly.
pub fn io_exception(thread: &Thread, message: &str) -> Thrown {
    let make = || thread.construct(thread.known(known::IOException::new)?, &[&thread.new_string(message)?]);
    make().map_or_else(|failure| failure, Thrown::of)
}

pub fn errno_of(error: &io::Error) -> c_int {
    let is_input = error.kind() == io::ErrorKind::InvalidInput;
    error.raw_os_error().unwrap_or(if is_input { EINVAL } else { EIO })
}
