//! Runs Mono's C# compiler on rgctx.

use std::{fs, io};

use libtest_mimic::Failed;

use super::command::{Run, rgctx};
use super::program::{MCS, Program};
use super::repository;

const MONO: &str = "/usr/lib/mono/4.5";

/// The C# programs in a folder of the repository.
pub fn csharp_programs(folder: &str) -> io::Result<Vec<Program>> {
    let mut programs = Program::all_in(&repository(folder))?;
    programs.retain(|program| program.main.extension().is_some_and(|extension| extension == "cs"));
    Ok(programs)
}

/// Builds `program` on rgctx, and fails unless the result is the very file that the compiler wrote on Mono.
pub fn expect_the_bytes_of_mono(program: &Program) -> Result<(), Failed> {
    let expected = program.assembly()?;
    let (scratch, file) = (tempfile::tempdir()?, format!("{}.exe", program.name));
    let mut command = rgctx();
    command.current_dir(&scratch).args(["run", "--class-library", MONO, &format!("{MONO}/mcs.exe")]);
    command.args(MCS.flags).arg(format!("-out:{file}")).arg(&program.main);
    for entry in fs::read_dir(expected.with_file_name(""))? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "dll") {
            command.arg(format!("-reference:{}", path.display()));
        }
    }
    Run::of(&mut command)?.expect_exit_code(0)?;
    if fs::read(scratch.path().join(&file))? == fs::read(&expected)? {
        return Ok(());
    }
    Err(format!("{} differs from {}", scratch.keep().join(file).display(), expected.display()).into())
}
