//! The program's command line, its exit code and its end.

use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::program::{Program, exit, fail_fast};
use crate::vm::{Array, Result, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "System.Environment" {
        "Exit(int32)" => exit,
        "FailFast(string, Exception, string)" => fail_fast,
        "GetCommandLineArgs()" => command_line,
        "get_HasShutdownStarted()" => Thread::is_halted,
        "get_ExitCode()" => |thread: &Thread| thread.vm.state::<Program>().exit_code(),
        "set_ExitCode(int32)" => |thread: &Thread, code: i32| thread.vm.state::<Program>().set_exit_code(code),
    }
};

/// The program's path and its arguments. The library counts on a first word, so without a program it is the host.
fn command_line(thread: &Thread) -> Result<Array<'_>> {
    let mut words = Vec::new();
    if let Some((assembly, args)) = &*thread.vm.state::<Program>().command.lock() {
        words
            .push(assembly.given_path().map_or(assembly.name.name.into(), |path| path.display().to_string()));
        words.extend_from_slice(args);
    } else {
        words.push(std::env::current_exe().map_or("rgctx".into(), |path| path.display().to_string()));
    }
    thread.vector_of(thread.vm.loader.basics().string, &words, |word| thread.new_string(word).map(Some))
}
