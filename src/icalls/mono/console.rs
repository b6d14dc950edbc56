//! The handles of the standard streams.

use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::io::console::{Console, STDERR, STDIN, STDOUT};
use crate::vm::Thread;

pub const BINDINGS: &[Class] = bindings! {
    "System.IO.MonoIO" {
        "get_ConsoleInput()" => |_: &Thread| STDIN,
        "get_ConsoleOutput()" => |_: &Thread| STDOUT,
        "get_ConsoleError()" => |_: &Thread| STDERR,
    }
    "System.ConsoleDriver" {
        "Isatty(nint)" => |thread: &Thread, handle: usize| thread.vm.state::<Console>().is_terminal(handle),
    }
};
