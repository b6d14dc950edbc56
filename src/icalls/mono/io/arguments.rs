//! The paths that the library passes, as the process reaches them.

use std::path::PathBuf;

use crate::icalls::common::io::current_directory;
use crate::icalls::common::pointer::Pointer;
use crate::vm::{Str, Thread};

pub fn path_of(thread: &Thread, text: Str) -> PathBuf {
    current_directory::resolve(thread.vm, text.to_string())
}

pub fn path_at(thread: &Thread, text: Pointer) -> PathBuf {
    current_directory::resolve(thread.vm, String::from_utf16_lossy(&text.wide_string()))
}
