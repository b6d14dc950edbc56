//! A runtime's current directory.
//!
//! It is the process's until managed code changes it. From then on it is the runtime's alone, unless the runtime
//! owns the process. So every path from managed code goes through [`resolve`] on its way to the system.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use parking_lot::Mutex;

use super::errors::{ErrorOut, report};
use super::{path_at, paths, system_call};
use crate::icalls::pointer::Pointer;
use crate::icalls::{Class, Program, bindings};
use crate::vm::{Result, Str, Thread, Vm};

pub const BINDINGS: &[Class] = bindings! {
    "System.IO.MonoIO" {
        "GetCurrentDirectory(MonoIOError&)" => get,
        "SetCurrentDirectory(char*, MonoIOError&)" => set,
    }
};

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

fn get(thread: &Thread, out: ErrorOut) -> Result<Option<Str>> {
    let own = thread.vm.state::<OwnDirectory>().0.lock().clone();
    let path = report(thread, out, own.map_or_else(env::current_dir, Ok));
    path.map(|path| thread.new_string(&path.to_string_lossy())).transpose()
}

fn set(thread: &Thread, path: Pointer, out: ErrorOut) -> bool {
    let (vm, path) = (thread.vm, path_at(thread, path));
    let change = || -> io::Result<()> {
        if vm.state::<Program>().owns_process() {
            return env::set_current_dir(&path);
        }
        let directory = fs::canonicalize(&path)?;
        // Like `chdir`, this fails unless it is a directory that the process may search.
        fs::metadata(directory.join("."))?;
        *vm.state::<OwnDirectory>().0.lock() = Some(directory);
        Ok(())
    };
    report(thread, out, system_call(thread, change).map_err(|error| paths::failure(&path, error))).is_some()
}
