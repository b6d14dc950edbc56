//! Threads, and what they wait for. The pool and timers are the library's own, and are built on these.

pub mod lock;
mod lock_files;
pub mod monitor;
mod named_mutexes;
pub mod thread;
pub mod wait_handle;
