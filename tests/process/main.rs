//! The tests that count what their process has. So they run one at a time, in a process of their own.

mod children;
#[allow(dead_code, unused_imports, unused_macros, reason = "these tests use a part of it")]
#[path = "../embedding/guest.rs"]
mod guest;
mod resources;
#[path = "../support/mod.rs"]
mod support;

use std::env;
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};

use libtest_mimic::{Arguments, Trial};

/// The C library counts what a thread's cache of free blocks holds as in use, and keeps megabytes of free memory at the end
/// of each thread's arena. It reads this only as a process starts.
const NO_CACHE: (&str, &str) =
    ("GLIBC_TUNABLES", "glibc.malloc.tcache_count=0:glibc.malloc.trim_threshold=131072");

fn main() -> ExitCode {
    if env::var_os(NO_CACHE.0).is_none() {
        let error =
            Command::new(env::current_exe().unwrap()).args(env::args_os().skip(1)).envs([NO_CACHE]).exec();
        panic!("the tests could not start again: {error}");
    }
    let trials = vec![
        Trial::test("children_follow_their_runtime_and_leave_nothing_behind", || {
            children::follow_their_runtime_and_leave_nothing_behind();
            Ok(())
        }),
        Trial::test("a_runtime_leaves_its_process_as_it_was", || {
            Ok(resources::a_runtime_leaves_its_process_as_it_was()?)
        }),
        Trial::test("a_thousand_reloads_leave_memory_level", || {
            Ok(resources::a_thousand_reloads_leave_memory_level()?)
        }),
        #[cfg(target_pointer_width = "64")]
        Trial::test("a_runtime_on_dotnets_library_leaves_its_process_as_it_was", || {
            Ok(resources::a_runtime_on_dotnets_library_leaves_its_process_as_it_was()?)
        }),
    ];
    libtest_mimic::run(&Arguments { test_threads: Some(1), ..Arguments::from_args() }, trials).exit_code()
}
