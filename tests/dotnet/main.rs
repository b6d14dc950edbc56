//! The tests that need the .NET SDK, in the folder that `DOTNET_ROOT` names. `cargo test` leaves them out, and
//! `cargo test --test dotnet` runs them.

mod builds;
mod projects;
mod sdk;
#[path = "../support/mod.rs"]
mod support;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::{Arc, OnceLock};

use libtest_mimic::{Arguments, Failed, Trial};

use sdk::Sdk;
use support::command::{Run, rgctx};
use support::program::Program;
use support::repository;
use support::scratch::Scratch;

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
    ["--stress", "one-slot-tables"],
    ["--stress", "few-registers"],
];

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let sdk = &*Box::leak(Box::new(Sdk::find()?));
    let mut trials = [builds::trials(sdk), projects::trials(sdk)].into_iter().flatten().collect::<Vec<_>>();
    for program in Program::all_in(&repository(CASES))? {
        trials.extend(
            Arc::new(Case { sdk, program, release: OnceLock::new(), scratch: Scratch::new() }).trials(),
        );
    }
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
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
    sdk: &'static Sdk,
    program: Program,
    release: OnceLock<Result<PathBuf, Failed>>,
    scratch: Scratch,
}

impl Case {
    fn trials(self: Arc<Self>) -> Vec<Trial> {
        let mut trials = vec![
            self.trial("debug", |case| case.expect(&[], &case.build("debug", &["-define:DEBUG"])?)),
            self.trial("check", |case| expect_nothing_missing(&case.release()?)),
            self.trial("on-dotnet", |case| {
                case.sdk.execute(&case.release()?)?.expect_stdout(&case.program.expected_stdout()?)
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
        Trial::test(format!("modern::{}::{name}", self.program.name), move || test(&case))
    }

    fn build(&self, kind: &str, flags: &[&str]) -> Result<PathBuf, Failed> {
        let output = self.scratch.path().join(format!("{kind}.dll"));
        let source = repository(CASES).join(format!("{}.cs", self.program.name));
        self.sdk.compile_as_new_project(&source, &output, flags).map(|()| output)
    }

    fn release(&self) -> Result<PathBuf, Failed> {
        self.release.get_or_init(|| self.build("release", &["-optimize+"])).clone()
    }

    fn expect(&self, options: &[&str], assembly: &Path) -> Result<(), Failed> {
        expect_output(options, assembly, &[], &self.program.expected_stdout()?)
    }
}
