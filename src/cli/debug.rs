//! `rgctx debug`

use std::io::stdin;
use std::os::fd::AsFd;
use std::process::{Command, ExitCode};

use clap::Args;
use rgctx::debug::{Launch, adapt};

use crate::Result;
use crate::options::RuntimeOptions;
use crate::output::reserve_stdout;

#[derive(Args)]
pub struct Arguments {
    // These are checked here, and passed on as they were written.
    #[command(flatten)]
    _runtime: RuntimeOptions,
}

pub fn run() -> Result<ExitCode> {
    let own = std::env::current_exe()?;
    let mut options: Vec<_> = std::env::args_os().skip(2).collect();
    options.push("--debug-on-stdin".into());
    adapt(stdin().as_fd().try_clone_to_owned()?, reserve_stdout()?, |launch: &Launch| {
        let mut command = Command::new(&own);
        command.arg("run").args(&options).args(launch.watch.then_some("--watch"));
        command.arg("--").arg(&launch.program).args(&launch.args);
        command
    });
    Ok(ExitCode::SUCCESS)
}
