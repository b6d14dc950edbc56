//! The options of `rgctx run` that serve the author of a program: reloading, and the debugger.

use std::fs::File;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use rgctx::debug::Debugger;
use rgctx::{Config, Error, Runtime};
use rustix::io::fcntl_dupfd_cloexec;
use rustix::stdio::{dup2_stdin, stdin};

use crate::Result;
use crate::output::{complain, note};

/// How often the files are looked at.
const PAUSE: Duration = Duration::from_millis(50);

#[derive(Args)]
pub struct EditingOptions {
    /// Reload the program's assemblies whenever they are rebuilt.
    #[arg(long)]
    watch: bool,
    /// Let an editor attach to this Unix socket, and wait for it before the program starts.
    #[arg(long, value_name = "PATH")]
    debug_socket: Option<PathBuf>,
    /// The standard input is a socket to `rgctx debug`.
    #[arg(long, hide = true, conflicts_with = "debug_socket")]
    debug_on_stdin: bool,
}

impl EditingOptions {
    pub fn apply(&self, config: Config) -> Config {
        config.reloading(self.watch).debugging(self.debug_on_stdin || self.debug_socket.is_some())
    }

    /// Starts what the options ask for, once the program is loaded.
    pub fn start(&self, runtime: &Runtime) -> Result<Option<Debugger>> {
        if self.watch {
            let runtime = runtime.clone();
            std::thread::Builder::new().name("rgctx-watch".into()).spawn(move || watch(&runtime))?;
        }
        let debugger = match &self.debug_socket {
            Some(path) => runtime.debug_on_socket(path)?,
            None if self.debug_on_stdin => {
                let socket = fcntl_dupfd_cloexec(stdin(), 3)?;
                dup2_stdin(File::open("/dev/null")?)?;
                runtime.debug_on_streams(socket.try_clone()?, socket)?
            }
            None => return Ok(None),
        };
        debugger.wait_for_editor();
        Ok(Some(debugger))
    }
}

fn watch(runtime: &Runtime) {
    loop {
        for outcome in runtime.reload_changed_files() {
            match outcome {
                Ok(reloaded) => note(&reloaded.to_string()),
                Err(Error::Exited(_) | Error::Unhandled(_)) => return,
                Err(error) => complain(&error),
            }
        }
        std::thread::sleep(PAUSE);
    }
}
