//! Files, directories and the terminal.
//!
//! The library reaches them in two ways: `MonoIO`, which reports Windows error numbers, and the functions of
//! `System.Native`, which report `errno`. What a program leaves open is closed with its runtime.

pub mod current_directory;
mod descriptors;
pub mod directories;
pub mod errors;
pub mod files;
pub mod key_store;
pub mod paths;
pub mod pipes;
pub mod status;
pub mod terminal;
pub mod transfer;
pub mod unclosed;

use std::ffi::c_int;
use std::io;
use std::path::PathBuf;

use super::pointer::Pointer;
use crate::vm::{Str, Thread};

/// Makes a system call during which the collector may run, again if a signal interrupts it.
fn system_call<T>(thread: &Thread, mut call: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    thread.mutator.blocking(|| {
        loop {
            match call() {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                result => return result,
            }
        }
    })
}

/// The outcome of a C function that returns -1 and sets `errno` when it fails.
fn checked(status: c_int) -> io::Result<()> {
    if status == -1 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

fn path_of(thread: &Thread, text: Str) -> PathBuf {
    current_directory::resolve(thread.vm, text.to_string())
}

fn path_at(thread: &Thread, text: Pointer) -> PathBuf {
    current_directory::resolve(thread.vm, String::from_utf16_lossy(&text.wide_string()))
}
