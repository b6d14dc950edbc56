//! A runtime's current directory.
//!
//! It is the process's until managed code changes it. From then on it is the runtime's alone, unless the runtime
//! owns the process. So every path from managed code goes through [`resolve`] on its way to the system.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use parking_lot::Mutex;

use crate::icalls::common::program::Program;
use crate::vm::Vm;

/// Where the runtime has moved without the process: an absolute path with no links in it.
#[derive(Default)]
struct OwnDirectory(Mutex<Option<PathBuf>>);

/// The path by which the process reaches what this runtime means by `path`. `"."` gives its current directory.
pub fn resolve(vm: &Vm, path: impl AsRef<Path>) -> PathBuf {
    let path = path.as_ref();
    match &*vm.state::<OwnDirectory>().0.lock() {
        // An empty path names no file in any directory.
        Some(directory) if !path.as_os_str().is_empty() => directory.join(path),
        _ => path.to_owned(),
    }
}

pub fn get(vm: &Vm) -> io::Result<PathBuf> {
    vm.state::<OwnDirectory>().0.lock().clone().map_or_else(env::current_dir, Ok)
}

/// Moves to a path that has been [resolved](resolve).
pub fn set(vm: &Vm, path: &Path) -> io::Result<()> {
    if vm.state::<Program>().owns_process() {
        return env::set_current_dir(path);
    }
    let directory = fs::canonicalize(path)?;
    // Like `chdir`, this fails unless it is a directory that the process may search.
    fs::metadata(directory.join("."))?;
    *vm.state::<OwnDirectory>().0.lock() = Some(directory);
    Ok(())
}
