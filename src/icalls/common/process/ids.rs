//! The session and the group of this process.
//!
//! Either is zero if its leader is outside the process's PID namespace, as in a container. rustix's `Pid` cannot be.

pub fn session() -> i32 {
    // SAFETY: it takes no pointer, and cannot fail for the calling process.
    unsafe { libc::getsid(0) }
}

pub fn group() -> i32 {
    // SAFETY: it takes no pointer, and cannot fail.
    unsafe { libc::getpgrp() }
}
