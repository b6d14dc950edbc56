//! The program and its process.

use std::sync::atomic::AtomicI32;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;

use super::{Class, bindings};
use crate::loader::Assembly;
use crate::vm::{Halt, Result, Thread, Thrown};

pub const BINDINGS: &[Class] = bindings! {
    "System.Environment" {
        "Exit(int32)" => exit,
        "get_HasShutdownStarted()" => Thread::is_halted,
        "get_Platform()" => |_: &Thread| UNIX,
        "GetNewLine()" => |thread: &Thread| thread.new_string("\n"),
        "get_ProcessorCount()" => |_: &Thread| processor_count() as i32,
        "get_ExitCode()" => |thread: &Thread| thread.vm.state::<Program>().exit_code(),
        "set_ExitCode(int32)" => |thread: &Thread, code: i32| thread.vm.state::<Program>().set_exit_code(code),
    }
};

/// A `PlatformID`.
const UNIX: i32 = 4;

pub(super) fn processor_count() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// The program that a runtime is running.
#[derive(Default)]
pub struct Program {
    /// Its assembly and its arguments.
    pub command: Mutex<Option<(&'static Assembly, Vec<String>)>>,
    exit_code: AtomicI32,
}

impl Program {
    pub fn start(&self, assembly: &'static Assembly, args: &[String]) {
        *self.command.lock() = Some((assembly, args.to_vec()));
        self.set_exit_code(0);
    }

    pub fn exit_code(&self) -> i32 {
        self.exit_code.load(Relaxed)
    }

    pub fn set_exit_code(&self, code: i32) {
        self.exit_code.store(code, Relaxed);
    }
}

fn exit(thread: &Thread, code: i32) -> Result<()> {
    thread.vm.threads.halt(Halt::Exit(code));
    Err(Thrown::Halt)
}
