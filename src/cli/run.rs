//! `rgctx run`

use std::ffi::OsString;
use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use clap::Args;
use parking_lot::Mutex;
use rgctx::debug::Debugger;
use rgctx::{Error, Runtime};

use crate::Result;
use crate::editing::EditingOptions;
use crate::options::RuntimeOptions;

/// How long the main thread has to come back once the program is over.
const PATIENCE: Duration = Duration::from_secs(1);

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    runtime: RuntimeOptions,
    #[command(flatten)]
    editing: EditingOptions,
    /// Write the runtime's counters to this file, as JSON. So that they are the same in every run, no other thread
    /// then optimises, and only a cache that is named is used.
    #[arg(long, value_name = "FILE")]
    stats: Option<PathBuf>,
    /// The .exe or .dll, and the arguments for it.
    #[arg(required = true, trailing_var_arg = true, value_names = ["PROGRAM", "ARGS"], num_args = 1..)]
    command_line: Vec<OsString>,
}

pub fn run(mut arguments: Arguments) -> Result<ExitCode> {
    if arguments.stats.is_some() {
        arguments.runtime.make_repeatable();
    }
    let Some((program, args)) = arguments.command_line.split_first() else { return Err("no program".into()) };
    let create = |path: &PathBuf| {
        File::create(path).map_err(|error| format!("Could not write '{}': {error}.", path.display()))
    };
    let ending = Arc::new(Ending::default());
    let watcher = Arc::clone(&ending);
    let config = arguments.runtime.config(program).on_end(move |error| watcher.finish_after(PATIENCE, error));
    let runtime = Runtime::new(arguments.editing.apply(config))?;
    // The process is about to end, which stops its threads and frees its memory faster than a drop.
    let runtime = ending.runtime.get_or_init(|| runtime);
    let assembly = runtime.load(program)?;
    *ending.stats.lock() = arguments.stats.as_ref().map(create).transpose()?;
    *ending.debugger.lock() = arguments.editing.start(runtime)?;
    if let Some(timeout) = arguments.runtime.timeout {
        let watcher = Arc::clone(&ending);
        std::thread::Builder::new()
            .spawn(move || watcher.finish_after(timeout.saturating_add(PATIENCE), Error::TimedOut))?;
    }

    let args: Vec<_> = args.iter().map(|arg| arg.to_string_lossy()).collect();
    ending.finish(assembly.run_main(&args))
}

/// Ends the process. The main thread does that, unless it is still in native code when the program is over.
#[derive(Default)]
struct Ending {
    runtime: OnceLock<Runtime>,
    /// Whoever ends the process keeps this locked.
    stats: Mutex<Option<File>>,
    debugger: Mutex<Option<Debugger>>,
}

impl Ending {
    fn finish_after(&self, delay: Duration, error: Error) -> ! {
        std::thread::sleep(delay);
        if let Some(runtime) = self.runtime.get()
            && let Err(failure) = runtime.prepare_for_exit()
        {
            crate::output::complain(&failure);
        }
        self.finish(if let Error::Exited(code) = error { Ok(code) } else { Err(error) })
    }

    fn finish(&self, outcome: rgctx::Result<i32>) -> ! {
        let mut stats = self.stats.lock();
        drop(self.debugger.lock().take());
        let code = self.write_statistics(stats.as_mut()).and_then(|()| Ok(outcome?));
        std::process::exit(code.unwrap_or_else(|error| {
            crate::output::complain(&*error);
            1
        }))
    }

    fn write_statistics(&self, file: Option<&mut File>) -> Result<()> {
        if let (Some(file), Some(runtime)) = (file, self.runtime.get()) {
            writeln!(file, "{}", serde_json::to_string_pretty(&runtime.statistics())?)?;
        }
        Ok(())
    }
}
