//! `rgctx check`

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use rgctx::report::visible;
use rgctx::{Config, Runtime};

use crate::options::LibraryOption;
use crate::{Result, print};

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    library: LibraryOption,
    /// Instead, list the internal calls that a host is meant to bind, which are no faults.
    #[arg(long)]
    host_calls: bool,
    /// The .exe or .dll.
    assembly: PathBuf,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let runtime =
        Runtime::new(Config::new().program(&arguments.assembly).class_library(arguments.library.choice()))?;
    let assembly = runtime.load(&arguments.assembly)?;
    if arguments.host_calls {
        print(assembly.host_calls()?.iter().map(|call| visible(call) + "\n").collect::<String>())?;
        return Ok(ExitCode::SUCCESS);
    }
    let faults = [assembly.check()?, assembly.check_code()?].concat();
    print(faults.iter().map(|fault| visible(fault.to_string().trim_end()) + "\n").collect::<String>())?;
    Ok(if faults.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
