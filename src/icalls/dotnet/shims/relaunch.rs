//! A program that starts itself again. `Environment.ProcessPath` gives it the `rgctx` command, which it takes either
//! for `dotnet` or for its own launcher.

use std::ffi::{CStr, CString, OsStr};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use super::paths::for_c;
use crate::icalls::common::pointer::Pointer;
use crate::icalls::common::process::command::Runner;
use crate::vm::Thread;

/// What the command itself can be asked without an assembly.
const OWN_WORDS: [&CStr; 4] = [c"--help", c"--version", c"help", c"table"];

fn as_path(word: &CStr) -> &Path {
    Path::new(OsStr::from_bytes(word.to_bytes()))
}

fn names_assembly(word: &CString) -> bool {
    as_path(word).extension().is_some_and(|end| end == "dll" || end == "exe")
}

/// The words that take the place of the C array `words`, if `file` is the command and they are not meant for it.
pub fn command_line(thread: &Thread, file: &CStr, words: Pointer) -> Option<Vec<CString>> {
    let deployment = thread.vm.loader.installation.deployment.as_ref()?;
    if thread.vm.state::<Runner>().chosen() != Some(as_path(file)) {
        return None;
    }
    let given = (1..).map_while(|index| words.plus(index * size_of::<usize>()).target());
    let mut given: Vec<_> = given.map(|word| CString::new(word.c_string()).unwrap_or_default()).collect();
    match given.as_slice() {
        [first, ..] if names_assembly(first) => {}
        [first, second, ..] if **first == *c"exec" && names_assembly(second) => drop(given.remove(0)),
        [first, ..] if OWN_WORDS.contains(&first.as_c_str()) || given.iter().any(names_assembly) => {
            return None;
        }
        _ => given.insert(0, for_c(deployment.program.clone()?)),
    }
    let mut all = vec![file.to_owned(), c"run".to_owned()];
    if !deployment.is_self_contained {
        all.extend([c"--class-library".to_owned(), for_c(deployment.folder.clone())]);
    }
    all.extend(given);
    Some(all)
}
