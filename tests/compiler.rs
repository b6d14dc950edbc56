//! Mono's C# compiler writes the same bytes on rgctx as on Mono, for every C# program that it can build.

mod support;

use std::error::Error;
use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};

use support::compiler::{csharp_programs, expect_the_bytes_of_mono};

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

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let mut trials = Vec::new();
    for folder in FOLDERS {
        for program in csharp_programs(folder).map_err(|error| format!("{folder}: {error}"))? {
            let name = format!("{folder}/{}", program.name);
            trials.push(Trial::test(name, move || expect_the_bytes_of_mono(&program)));
        }
    }
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}
