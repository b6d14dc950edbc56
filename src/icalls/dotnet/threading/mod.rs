//! Threads, and what they wait for. The pool, timers and `Lock` are the library's own, and are built on these.

pub mod monitor;
pub mod thread;
pub mod wait_handle;
