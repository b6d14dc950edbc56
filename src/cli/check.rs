//! `rgctx check`

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use rgctx::{Config, Runtime};

use crate::document::visible;
use crate::options::LibraryOption;
use crate::{Result, print};

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    library: LibraryOption,
    /// The .exe or .dll.
    assembly: PathBuf,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let runtime =
        Runtime::new(Config::new().program(&arguments.assembly).class_library(arguments.library.choice()))?;
    let assembly = runtime.load(&arguments.assembly)?;
    let faults = [assembly.check()?, assembly.check_code()?].concat();
    print(faults.iter().map(|fault| visible(&fault.to_string()) + "\n").collect::<String>())?;
    Ok(if faults.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
