//! The `rgctx` command. It uses the library's public interface alone.

mod options;
mod run;
mod table;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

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
    /// Run the conformance cases, and print the sharing table.
    Table(table::Arguments),
}

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> ExitCode {
    let result = match Arguments::parse().command {
        Command::Run(arguments) => run::run(arguments),
        Command::Table(arguments) => table::run(&arguments),
    };
    result.unwrap_or_else(|error| {
        // There is nowhere left to report a failure to write this.
        let _ = std::io::Write::write_fmt(&mut std::io::stderr(), format_args!("rgctx: {error}\n"));
        ExitCode::FAILURE
    })
}
