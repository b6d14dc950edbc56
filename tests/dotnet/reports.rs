//! `rgctx report`, `rgctx explain` and `rgctx table` on .NET's library.

use std::path::PathBuf;

use libtest_mimic::{Failed, Trial};

use crate::support::command::{Run, rgctx};
use crate::support::dotnet::Sdk;
use crate::support::{repository, tuning};

pub fn trials() -> Vec<Trial> {
    vec![
        Trial::test("dotnet::reports::a-run-is-ranked-by-heat", ranks),
        Trial::test("dotnet::reports::explain-looks-behind-the-facades", explains),
        Trial::test("dotnet::reports::explain-shows-vector-instructions", shows_vectors),
        Trial::test("dotnet::reports::the-table-is-full", tabulates),
    ]
}

fn program() -> Result<PathBuf, Failed> {
    Sdk::get()?.compile_as_new_project(&repository("tests/command/tuning.cs"), &["-optimize+"])
}

fn ranks() -> Result<(), Failed> {
    let program = program()?;
    let run = tuning::run(&[], &program);
    tuning::assert_heat_is_counted(&run);
    tuning::assert_recording_changes_nothing(&run, &[], &program);
    tuning::assert_each_format_has_the_rankings(&[], &program);
    Ok(())
}

fn explains() -> Result<(), Failed> {
    for (name, instantiation) in [
        ("Shelf<Uri>.Make", "Shelf<Uri>.Make()"),
        ("List<Size>.Add", "System.Collections.Generic.List<Size>.Add(Size)"),
    ] {
        let run = Run::of(rgctx().arg("explain").arg(program()?).arg(name))?;
        run.expect_exit_code(0)?;
        assert!(run.stdout().contains(&format!("instantiation  {instantiation}")), "{}", run.stdout());
    }
    Ok(())
}

fn shows_vectors() -> Result<(), Failed> {
    for (name, instruction) in
        [("Vector128.Abs<int>", "pmaxsd"), ("IndexOfAnyAsciiSearcher.IndexOfAnyLookupCore", "pshufb")]
    {
        let run = Run::of(rgctx().arg("explain").arg(program()?).arg(name))?;
        run.expect_exit_code(0)?;
        assert!(run.stdout().contains(instruction), "{}", run.stdout());
    }
    Ok(())
}

fn tabulates() -> Result<(), Failed> {
    for flags in [&[][..], &["--values"]] {
        let run = Run::of(rgctx().args(["table", "--class-library", "dotnet"]).args(flags))?;
        run.expect_exit_code(0)?;
        assert_eq!(run.stdout().matches(" X  ").count(), 36, "{}", run.stdout());
    }
    Ok(())
}
