//! Running an assembly as a program.

use std::sync::atomic::Ordering::SeqCst;

use super::{Assembly, Error};
use crate::icalls::Program;
use crate::loader::{self, LoadError, Method, Primitive, Storage};
use crate::vm::{self, Thread};

impl Assembly {
    /// Runs the entry point on the calling thread, waits for the program's foreground threads, and returns
    /// its exit code. A call of `Environment.Exit` counts as the end of the program.
    pub fn run_main(&self, args: &[impl AsRef<str>]) -> Result<i32, Error> {
        let vm = self.runtime.vm();
        let main = entry_point(self.inner).map_err(Error::from_load)?;
        let args: Vec<String> = args.iter().map(|arg| arg.as_ref().to_owned()).collect();
        vm.state::<Program>().start(self.inner, &args);
        let code = vm.attach(|thread| {
            run(thread, main, &args).map_err(|thrown| {
                thread.fail(thrown);
                thread.halt_reason()
            })
        });
        code.or_else(|halt| match Error::from_halt(halt.as_ref()) {
            Error::Exited(code) => Ok(code),
            other => Err(other),
        })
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
    thread.wait_for_foreground_threads()?;
    program.end(thread, || ())?;
    Ok(program.exit_code())
}
