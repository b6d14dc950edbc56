//! What needs the .NET SDK, beyond running its cases: other ways to build them, whole projects, and its own tools.
//!
//! Most of it is slow and rarely finds anything, and is left to a [sweep](is_sweep).

mod builds;
mod compilers;
mod hosting;
mod msbuild;
mod projects;
mod reports;
mod web;

use std::error::Error;
use std::path::Path;
use std::sync::Arc;

use libtest_mimic::{Failed, Trial};

use crate::support::command::{Run, rgctx};
use crate::support::dotnet::Sdk;
use crate::support::program::Program;
use crate::support::{is_sweep, repository};

type Test = fn(&Program) -> Result<(), Failed>;

/// Each folder of programs in current C#, and what is tried with them here.
const CASES: &[(&str, &[(&str, Test)])] = &[
    (
        "modern",
        &[
            ("on-dotnet", on_dotnet),
            ("debug", debug_build),
            ("check", |it| expect_nothing_missing(&it.assembly()?)),
        ],
    ),
    ("dotnet", &[("on-dotnet", on_dotnet)]),
];

pub fn trials() -> Result<Vec<Trial>, Box<dyn Error>> {
    let mut trials = projects::trials();
    trials.extend(hosting::trials());
    trials.extend(reports::trials());
    if is_sweep() {
        trials.extend(
            [compilers::trials(), msbuild::trials(), web::trials(), builds::trials()].into_iter().flatten(),
        );
        trials.extend(case_trials()?);
    }
    Ok(trials)
}

fn case_trials() -> Result<Vec<Trial>, Box<dyn Error>> {
    let mut trials = Vec::new();
    for &(folder, tests) in CASES {
        for program in
            Program::all_in(&repository(&format!("tests/cases/{folder}")))?.into_iter().map(Arc::new)
        {
            for &(name, test) in tests {
                let program = Arc::clone(&program);
                trials
                    .push(Trial::test(format!("{folder}::{}::{name}", program.name), move || test(&program)));
            }
        }
    }
    Ok(trials)
}

/// The expected output is .NET's own.
fn on_dotnet(program: &Program) -> Result<(), Failed> {
    let run = program.run_by(&Sdk::get()?.host().to_string_lossy(), &[])?;
    run.expect_stdout(&program.expected_stdout()?)?;
    run.expect_exit_code(program.expected_exit_code()?)
}

fn debug_build(program: &Program) -> Result<(), Failed> {
    let assembly = Sdk::get()?.compile_as_new_project(&program.main, &["-define:DEBUG"])?;
    expect_output(&[], &assembly, &[], &program.expected_stdout()?)
}

/// Fails unless `rgctx run` with these arguments prints `expected` and succeeds.
fn expect_output(options: &[&str], program: &Path, args: &[&str], expected: &str) -> Result<(), Failed> {
    let run = Run::of(rgctx().arg("run").args(options).arg(program).args(args))?;
    run.expect_stdout(expected)?;
    run.expect_exit_code(0)
}

fn expect_nothing_missing(assembly: &Path) -> Result<(), Failed> {
    Run::of(rgctx().arg("check").arg(assembly))?.expect_exit_code(0)
}
