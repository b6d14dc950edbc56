//! `rgctx run`

use std::ffi::OsString;
use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use rgctx::Runtime;

use crate::Result;
use crate::options::RuntimeOptions;

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    runtime: RuntimeOptions,
    /// Write the runtime's counters to this file, as JSON.
    #[arg(long, value_name = "FILE")]
    stats: Option<PathBuf>,
    /// The .exe or .dll, and the arguments for it.
    #[arg(required = true, trailing_var_arg = true, value_names = ["PROGRAM", "ARGS"], num_args = 1..)]
    command_line: Vec<OsString>,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let Some((program, args)) = arguments.command_line.split_first() else { return Err("no program".into()) };
    let create = |path: &PathBuf| {
        File::create(path).map_err(|error| format!("Could not write '{}': {error}.", path.display()))
    };
    // The process is about to end, which stops its threads and frees its memory faster than a drop.
    let runtime = std::mem::ManuallyDrop::new(Runtime::new(arguments.runtime.config())?);
    let assembly = runtime.load(program)?;
    let stats = arguments.stats.as_ref().map(create).transpose()?;

    let args: Vec<_> = args.iter().map(|arg| arg.to_string_lossy()).collect();
    let outcome = assembly.run_main(&args);
    if let Some(mut file) = stats {
        writeln!(file, "{}", serde_json::to_string_pretty(&runtime.statistics())?)?;
    }
    Ok(ExitCode::from(outcome? as u8))
}
