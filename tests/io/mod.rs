//! What a program does to its surroundings: files, the standard streams, the terminal and the current directory.

mod endings;
mod hosts;
mod terminal;

use std::path::Path;
use std::process::Command;

const MONO: &str = "/usr/lib/mono/4.5";

/// `rgctx run` in the program's folder.
fn run(library: &str, program: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_rgctx"));
    command.current_dir(program.with_file_name("")).args(["run", "--class-library", library]).arg(program);
    command
}
