//! The `rgctx` command. It uses the library's public interface alone.

mod bundle;
mod check;
mod conformance;
mod debug;
mod editing;
mod explain;
mod options;
mod output;
mod progress;
mod report;
mod run;
mod signals;
mod table;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::output::print;

/// A .NET runtime built around shared generic code.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run a program. The exit code is the program's.
    #[command(alias = "exec")]
    Run(run::Arguments),
    /// Be the debugger of an editor: speak the Debug Adapter Protocol on the standard input and output.
    Debug(debug::Arguments),
    /// Say what is shared in an assembly, what that saves, and why the rest is not.
    Report(report::Arguments),
    /// Show one method's CIL, slots, IR and machine code.
    Explain(explain::Arguments),
    /// List what an assembly needs and is missing, and its invalid types and methods.
    Check(check::Arguments),
    /// Copy a program and what it needs of the class library, to run where nothing is installed.
    Bundle(bundle::Arguments),
    /// Run the conformance cases, and print the sharing table.
    Table(table::Arguments),
}

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// A program that starts itself again takes this command for `dotnet`, so `rgctx app.dll` means `rgctx run app.dll`.
fn command_line() -> Vec<OsString> {
    let mut words: Vec<_> = std::env::args_os().collect();
    if words.get(1).is_some_and(|first| Path::new(first).extension().is_some_and(|end| end == "dll")) {
        words.insert(1, "run".into());
    }
    words
}

fn main() -> ExitCode {
    let result = match Arguments::parse_from(command_line()).command {
        Command::Run(arguments) => run::run(arguments),
        Command::Debug(_) => debug::run(),
        Command::Report(arguments) => report::run(&arguments),
        Command::Explain(arguments) => explain::run(&arguments),
        Command::Check(arguments) => check::run(&arguments),
        Command::Bundle(arguments) => bundle::run(&arguments),
        Command::Table(arguments) => table::run(&arguments),
    };
    result.unwrap_or_else(|error| {
        output::complain(&*error);
        ExitCode::FAILURE
    })
}
