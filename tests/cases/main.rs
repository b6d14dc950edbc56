//! The tests that are found at run time: one for each program, or seed, and each way to run it.
//!
//! Those for .NET's library are listed as ignored on a processor that it does not support.

mod compiler;
#[path = "../dotnet/mod.rs"]
mod dotnet;
#[path = "../random/mod.rs"]
mod random;
mod suites;
#[path = "../support/mod.rs"]
mod support;

use std::error::Error;
use std::process::ExitCode;

use libtest_mimic::Arguments;

fn main() -> Result<ExitCode, Box<dyn Error>> {
    // The longest come first, so that no core is left idle at the end.
    let mut trials: Vec<_> =
        dotnet::trials()?.into_iter().map(|trial| trial.with_ignored_flag(!support::HAS_DOTNET)).collect();
    trials.extend(random::trials()?);
    trials.extend(compiler::trials()?);
    trials.extend(suites::trials()?);
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}
