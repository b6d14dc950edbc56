//! The `rgctx` command. It uses the library's public interface alone.

mod check;
mod conformance;
mod document;
mod explain;
mod options;
mod output;
mod progress;
mod report;
mod run;
mod sections;
mod signals;
mod table;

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
    Run(run::Arguments),
    /// Say what is shared in an assembly, what that saves, and why the rest is not.
    Report(report::Arguments),
    /// Show one method's CIL, slots, IR and machine code.
    Explain(explain::Arguments),
    /// List what an assembly needs and is missing, and its invalid types and methods.
    Check(check::Arguments),
    /// Run the conformance cases, and print the sharing table.
    Table(table::Arguments),
}

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> ExitCode {
    let result = match Arguments::parse().command {
        Command::Run(arguments) => run::run(arguments),
        Command::Report(arguments) => report::run(&arguments),
        Command::Explain(arguments) => explain::run(&arguments),
        Command::Check(arguments) => check::run(&arguments),
        Command::Table(arguments) => table::run(&arguments),
    };
    result.unwrap_or_else(|error| {
        output::complain(&*error);
        ExitCode::FAILURE
    })
}
