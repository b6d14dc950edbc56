//! Running an assembly as a program.

use std::sync::atomic::Ordering::SeqCst;

use super::link::Call;
use super::{Assembly, Error, Runtime};
use crate::icalls::{Console, Program};
use crate::loader::{self, LoadError, Method, Primitive, Storage};
use crate::vm::{self, Thread, Thrown};

/// What a shell reports for a command that wrote to a closed pipe.
const CLOSED_PIPE_EXIT_CODE: i32 = 128 + libc::SIGPIPE;

impl Assembly {
    /// Runs the entry point on the calling thread, waits for the program's foreground threads, and returns
    /// its exit code. A call of `Environment.Exit` counts as the end of the program.
    pub fn run_main(&self, args: &[impl AsRef<str>]) -> Result<i32, Error> {
        let args: Vec<String> = args.iter().map(|arg| arg.as_ref().to_owned()).collect();
        let mut has_lost_reader = false;
        let code = self.link.enter(|Call { thread, .. }, assembly| {
            let main = entry_point(assembly)?;
            thread.vm.state::<Program>().start(assembly, &args);
            let code = run(thread, main, &args);
            if let Err(thrown) = code {
                thread.vm.threads.fail_program(thread, thrown);
            }
            // If there is still something to write, the program has failed, and that is the error to report.
            let _ = thread.vm.state::<Program>().tidy_up(thread);
            has_lost_reader = thread.vm.state::<Console>().has_given_up();
            // The thread stays attached, but is no longer part of the program.
            thread.record.is_foreground.store(false, SeqCst);
            thread.vm.threads.changed.notify_all();
            Ok(code.map_err(|_| Thrown::Halt)?)
        });
        code.or_else(|error| match error {
            Error::Exited(code) => Ok(code),
            Error::Unhandled(cause) if has_lost_reader && cause.type_name() == "System.IO.IOException" => {
                Ok(CLOSED_PIPE_EXIT_CODE)
            }
            error => Err(error),
        })
    }
}

impl Runtime {
    /// For a host that is about to end its process without dropping the runtime: restores the terminal and, on Mono's
    /// library, writes what each open `FileStream` holds. It runs no managed code, and waits for no thread that is in
    /// native code. [`Assembly::run_main`] does this before it returns.
    pub fn prepare_for_exit(&self) -> std::io::Result<()> {
        self.vm().attach(|thread| thread.vm.state::<Program>().tidy_up(thread)).map_err(std::io::Error::other)
    }
}

fn entry_point(assembly: &'static loader::Assembly) -> loader::Result<Method> {
    let name = assembly.name.name;
    let main = assembly.entry_point()?;
    let main =
        main.ok_or_else(|| LoadError::bad_image(format!("'{name}' is a library: it has no entry point.")))?;
    let signature = main.signature()?;
    let returns_code =
        matches!(signature.ret.storage, Storage::Void | Storage::Primitive(Primitive::I4 | Primitive::U4));
    let takes_args =
        signature.params.is_empty() || signature.params[..] == [assembly.loader.basics().string.vector()?];
    if !main.def.is_static() || !main.is_closed() || !returns_code || !takes_args {
        return Err(LoadError::bad_image(format!(
            "'{main}{signature}' cannot be the entry point of '{name}'."
        )));
    }
    Ok(main)
}

fn run(thread: &Thread, main: Method, args: &[String]) -> vm::Result<i32> {
    thread.record.is_foreground.store(true, SeqCst);
    let signature = thread.load(main.signature())?;
    let code: i32 = if signature.params.is_empty() {
        thread.call(main, &[])?
    } else {
        let string = thread.vm.loader.basics().string;
        thread.call(main, &[&thread.vector_of(string, args, |arg| thread.new_string(arg).map(Some))?])?
    };
    let program = thread.vm.state::<Program>();
    if signature.ret.storage != Storage::Void {
        program.set_exit_code(code);
    }
    thread.vm.threads.wait_for_foreground(thread)?;
    program.end(thread, || ())?;
    Ok(program.exit_code())
}
