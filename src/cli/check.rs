//! `rgctx check`

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use rgctx::{Config, Runtime};

use crate::Result;
use crate::options::LibraryOption;

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    library: LibraryOption,
    /// The .exe or .dll.
    assembly: PathBuf,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let runtime = Runtime::new(Config::new().class_library(arguments.library.choice()))?;
    let assembly = runtime.load(&arguments.assembly)?;
    let faults = [assembly.check()?, assembly.check_code()?].concat();
    let mut out = std::io::stdout().lock();
    faults.iter().try_for_each(|error| writeln!(out, "{error}"))?;
    Ok(if faults.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
