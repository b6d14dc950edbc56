//! `rgctx report`

use std::ffi::{OsStr, OsString};
use std::mem::ManuallyDrop;
use std::process::ExitCode;
use std::sync::mpsc::{RecvTimeoutError, channel};

use clap::{Args, ValueEnum};
use rgctx::Runtime;
use rgctx::report::{self, Run};

use crate::Result;
use crate::options::RuntimeOptions;
use crate::output::{complain, print_to, reserve_stdout};
use crate::progress::{INTERVAL, Progress};

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Text,
    Markdown,
    Json,
    Html,
}

#[derive(Args)]
pub struct Arguments {
    /// How to write the report, which goes to the standard output.
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Also run the program, with its output on the standard error. The exit code is then the program's.
    #[arg(long)]
    run: bool,
    #[command(flatten)]
    runtime: RuntimeOptions,
    /// The .exe or .dll, and with --run the arguments for it.
    #[arg(required = true, trailing_var_arg = true, value_names = ["ASSEMBLY", "ARGS"], num_args = 1..)]
    command_line: Vec<OsString>,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let Some((path, args)) = arguments.command_line.split_first() else { return Err("no assembly".into()) };
    if let (false, Some(stray)) = (arguments.run, args.first()) {
        let stray = stray.display();
        return Err(
            format!("'{stray}' follows the assembly, so it needs --run. Options come before it.").into()
        );
    }
    let (progress, runtime) =
        (Progress::new(), ManuallyDrop::new(Runtime::new(arguments.runtime.config(path))?));
    let show = |done, total| progress.show(|| format!("Reading type {done} of {total}"));
    let report = runtime.load(path)?.report_with_progress(show);
    progress.clear();
    let (mut report, mut code) = (report?, ExitCode::SUCCESS);
    let out = reserve_stdout()?;
    if arguments.run {
        let (run, exit) = run_program(&arguments.runtime, path, args, progress)?;
        (report.run, code) = (Some(run), exit);
    }
    let format = match arguments.format {
        Format::Text => report::Format::Text,
        Format::Markdown => report::Format::Markdown,
        Format::Json => report::Format::Json,
        Format::Html => report::Format::Html,
    };
    print_to(out, report.render(format)?)?;
    Ok(code)
}

/// Runs the program in a runtime of its own, so that the figures are the program's alone. A program that fails
/// is reported as far as it got.
fn run_program(
    options: &RuntimeOptions,
    path: &OsStr,
    args: &[OsString],
    progress: Progress,
) -> Result<(Run, ExitCode)> {
    let config =
        options.config(path).record_instantiations(true).stdout(progress.clone()).stderr(progress.clone());
    let runtime = ManuallyDrop::new(Runtime::new(config)?);
    let args: Vec<_> = args.iter().map(|arg| arg.to_string_lossy()).collect();
    let (outcome, run) = std::thread::scope(|scope| {
        let ((_alive, ended), runtime, progress) = (channel::<()>(), &*runtime, &progress);
        scope.spawn(move || {
            while ended.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
                progress
                    .show(|| format!("Running: {} methods compiled", runtime.statistics().methods_compiled));
            }
        });
        (runtime.load(path).and_then(|assembly| assembly.run_main(&args)), runtime.report())
    });
    progress.clear();
    let code = match outcome {
        Ok(code) => ExitCode::from(code as u8),
        Err(error @ rgctx::Error::Load(_)) => return Err(error.into()),
        Err(error) => {
            complain(&error);
            ExitCode::FAILURE
        }
    };
    Ok((run?, code))
}
