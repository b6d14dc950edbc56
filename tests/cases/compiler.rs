//! Mono's C# compiler writes the same bytes on rgctx as on Mono, for every C# program that it can build.
//!
//! Only a [sweep](is_sweep) tries them all. tests/command/class_library.rs tries two.

use std::error::Error;

use libtest_mimic::Trial;

use crate::support::compiler::{csharp_programs, expect_the_bytes_of_mono};
use crate::support::is_sweep;

/// Not `tests/cases/modern`, whose programs need a newer compiler.
const FOLDERS: &[&str] = &[
    "examples",
    "tests/cases/generics",
    "tests/cases/library",
    "tests/cases/programs",
    "tests/cases/runtime",
    "tests/cases/stress",
    "tests/cases/workloads",
    "tests/interop",
];

pub fn trials() -> Result<Vec<Trial>, Box<dyn Error>> {
    let mut trials = Vec::new();
    for folder in if is_sweep() { FOLDERS } else { &[] } {
        for program in csharp_programs(folder).map_err(|error| format!("{folder}: {error}"))? {
            let name = format!("compiler::{folder}/{}", program.name);
            trials.push(Trial::test(name, move || expect_the_bytes_of_mono(&program)));
        }
    }
    Ok(trials)
}
