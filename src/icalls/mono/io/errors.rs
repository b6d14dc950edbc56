//! How the library hears of an I/O error: `MonoIO` by a number of Windows, `System.Native` by `errno` and its
//! portable form.

use std::io;

use libc::*;

use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::io::errors::{WindowsError, errno_of};
use crate::icalls::common::io::system::system_call;
use crate::icalls::common::pointer::Pointer;
use crate::vm::{ByRef, Thread, last_error};

pub const BINDINGS: &[Class] = bindings! {
    "Interop+Sys" {
        "ConvertErrorPlatformToPal(int32)" => to_portable,
        "ConvertErrorPalToPlatform(Error)" => from_portable,
        "StrErrorR(int32, uint8*, int32)" => describe,
    }
};

/// The `out MonoIOError` of a call.
pub type ErrorOut<'t> = ByRef<'t, i32>;

/// Stores the outcome of a call of `MonoIO`, and returns its value if it has one.
pub fn report<T>(thread: &Thread, out: ErrorOut, result: Result<T, impl Into<WindowsError>>) -> Option<T> {
    out.set(thread, 0);
    result.map_err(|error| out.set(thread, error.into() as i32)).ok()
}

/// The value of a call of `System.Native`. A failure becomes the thread's last error.
pub fn or_errno<T>(result: io::Result<T>) -> Option<T> {
    result.map_err(|error| last_error::set(errno_of(&error))).ok()
}

/// Runs a call of `System.Native` that returns 0, or -1 and the thread's last error.
pub fn status_of(thread: &Thread, call: impl FnMut() -> io::Result<()>) -> i32 {
    or_errno(system_call(thread, call)).map_or(-1, |()| 0)
}

/// The values of `Interop.Error`, as runs of consecutive numbers.
#[rustfmt::skip]
const PORTABLE: &[(i32, &[c_int])] = &[
    (0, &[0]),
    (0x10001, &[
        E2BIG, EACCES, EADDRINUSE, EADDRNOTAVAIL, EAFNOSUPPORT, EAGAIN, EALREADY, EBADF, EBADMSG, EBUSY, ECANCELED,
        ECHILD, ECONNABORTED, ECONNREFUSED, ECONNRESET, EDEADLK, EDESTADDRREQ, EDOM, EDQUOT, EEXIST, EFAULT, EFBIG,
        EHOSTUNREACH, EIDRM, EILSEQ, EINPROGRESS, EINTR, EINVAL, EIO, EISCONN, EISDIR, ELOOP, EMFILE, EMLINK,
        EMSGSIZE, EMULTIHOP, ENAMETOOLONG, ENETDOWN, ENETRESET, ENETUNREACH, ENFILE, ENOBUFS,
    ]),
    (0x1002c, &[ENODEV, ENOENT, ENOEXEC, ENOLCK, ENOLINK, ENOMEM, ENOMSG, ENOPROTOOPT, ENOSPC]),
    (0x10037, &[ENOSYS, ENOTCONN, ENOTDIR, ENOTEMPTY]),
    (0x1003c, &[ENOTSOCK, ENOTSUP, ENOTTY, ENXIO, EOVERFLOW]),
    (0x10042, &[EPERM, EPIPE, EPROTO, EPROTONOSUPPORT, EPROTOTYPE, ERANGE, EROFS, ESPIPE, ESRCH, ESTALE]),
    (0x1004d, &[ETIMEDOUT, ETXTBSY, EXDEV]),
];

/// Each portable number with the system's.
fn portable_numbers() -> impl Iterator<Item = (i32, c_int)> {
    PORTABLE.iter().flat_map(|&(first, run)| (first..).zip(run.iter().copied()))
}

fn to_portable(_: &Thread, errno: i32) -> i32 {
    const NONSTANDARD: i32 = 0x1ffff;
    portable_numbers().find(|pair| pair.1 == errno).map_or(NONSTANDARD, |pair| pair.0)
}

fn from_portable(_: &Thread, portable: i32) -> i32 {
    portable_numbers().find(|pair| pair.0 == portable).map_or(-1, |pair| pair.1)
}

/// Puts the message of an error in the buffer, and returns its address.
fn describe(_: &Thread, errno: i32, buffer: Pointer, size: u32) -> usize {
    // SAFETY: the buffer is that large. A failure still leaves a message in it.
    unsafe { strerror_r(errno, buffer.address() as *mut c_char, size as usize) };
    buffer.address()
}
