//! The tests that need the .NET SDK, in the folder that `DOTNET_ROOT` names.

mod builds;
mod projects;
mod sdk;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use libtest_mimic::{Failed, Trial};

use crate::support::command::{Run, rgctx};
use crate::support::program::Program;
use crate::support::repository;
use sdk::Sdk;

const CASES: &str = "tests/cases/modern";

/// Options of `rgctx run`, none of which may change what a program prints.
const CONFIGURATIONS: &[[&str; 2]] = &[
    ["--sharing", "off"],
    ["--sharing", "reference"],
    ["--sharing", "partial"],
    ["--sharing", "layout"],
    ["--specialize", "off"],
    ["--specialize", "always"],
    ["--stress", "optimize-at-once"],
    ["--stress", "heat-quickly"],
    ["--stress", "one-slot-tables"],
    ["--stress", "few-registers"],
];

pub fn trials() -> Result<Vec<Trial>, Box<dyn Error>> {
    let mut trials = builds::trials();
    trials.extend(projects::trials());
    for program in Program::all_in(&repository(CASES))? {
        trials.extend(Arc::new(Case { program, release: OnceLock::new() }).trials());
    }
    Ok(trials)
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

/// A program in current C#.
struct Case {
    program: Program,
    release: OnceLock<Result<PathBuf, Failed>>,
}

impl Case {
    fn trials(self: Arc<Self>) -> Vec<Trial> {
        let mut trials = vec![
            self.trial("debug", |case| case.expect(&[], &case.build(&["-define:DEBUG"])?)),
            self.trial("check", |case| expect_nothing_missing(&case.release()?)),
            self.trial("on-dotnet", |case| {
                Sdk::get()?.execute(&case.release()?)?.expect_stdout(&case.program.expected_stdout()?)
            }),
        ];
        trials.extend(CONFIGURATIONS.iter().map(|options| {
            self.trial(&options.join("-")[2..], |case| case.expect(options, &case.release()?))
        }));
        trials
    }

    fn trial(
        self: &Arc<Self>,
        name: &str,
        test: impl FnOnce(&Self) -> Result<(), Failed> + Send + 'static,
    ) -> Trial {
        let case = Arc::clone(self);
        Trial::test(format!("dotnet::modern::{}::{name}", self.program.name), move || test(&case))
    }

    fn build(&self, flags: &[&str]) -> Result<PathBuf, Failed> {
        Sdk::get()?.compile_as_new_project(&self.program.main.with_extension("cs"), flags)
    }

    fn release(&self) -> Result<PathBuf, Failed> {
        self.release.get_or_init(|| self.build(&["-optimize+"])).clone()
    }

    fn expect(&self, options: &[&str], assembly: &Path) -> Result<(), Failed> {
        expect_output(options, assembly, &[], &self.program.expected_stdout()?)
    }
}
