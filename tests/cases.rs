//! Runs whole programs through the `rgctx` command: each suite under each of its configurations.
//!
//! A test is named `SUITE::PROGRAM::CONFIGURATION`, so `cargo test --test cases -- generics::` picks a suite and
//! `-- ::off` a configuration. A program added to a suite's folder is tested with no change here.

mod support;

use std::env;
use std::error::Error;
use std::path::Path;
use std::process::ExitCode;
use std::sync::{Arc, LazyLock};

use libtest_mimic::{Arguments, Failed, Trial};

use support::command::{Run, rgctx};
use support::program::Program;
use support::repository;

/// Options of `rgctx run` and their values, which also name the tests. None may change what a program prints.
#[derive(Clone, Copy)]
struct Configuration(&'static [(&'static str, &'static str)]);

const AT_ONCE: (&str, &str) = ("--stress", "optimize-at-once");
const HEAT_QUICKLY: (&str, &str) = ("--stress", "heat-quickly");

const POLICIES: &[Configuration] = &[
    Configuration(&[("--sharing", "off")]),
    Configuration(&[("--sharing", "reference")]),
    Configuration(&[("--sharing", "partial")]),
    Configuration(&[("--sharing", "layout")]),
];

/// Few methods of a test become hot, so most of these optimise each at its first call.
const SPECIALIZATION: &[Configuration] = &[
    Configuration(&[("--specialize", "off")]),
    Configuration(&[("--sharing", "off"), AT_ONCE]),
    Configuration(&[("--sharing", "reference"), ("--specialize", "off"), AT_ONCE]),
    Configuration(&[("--sharing", "partial"), ("--specialize", "off"), AT_ONCE]),
    Configuration(&[("--sharing", "layout"), ("--specialize", "off"), AT_ONCE]),
    Configuration(&[("--sharing", "reference"), ("--specialize", "always")]),
    Configuration(&[("--sharing", "partial"), ("--specialize", "always")]),
    Configuration(&[("--sharing", "layout"), ("--specialize", "always")]),
];

const COMPILER_STRESS: &[Configuration] = &[
    Configuration(&[("--stress", "one-slot-tables"), AT_ONCE]),
    Configuration(&[("--stress", "few-registers"), AT_ONCE]),
    Configuration(&[("--stress", "one-slot-tables"), ("--stress", "few-registers"), HEAT_QUICKLY]),
    Configuration(&[("--stress", "no-optimize")]),
];

const COLLECTOR_STRESS: &[Configuration] = &[
    Configuration(&[("--stress", "collect-always"), AT_ONCE]),
    Configuration(&[("--stress", "collect-always"), HEAT_QUICKLY]),
];

const ORDINARY: &[&[Configuration]] = &[POLICIES, SPECIALIZATION];
const EVERYTHING: &[&[Configuration]] = &[POLICIES, SPECIALIZATION, COMPILER_STRESS, COLLECTOR_STRESS];

/// A folder of programs, the class library that they run on, and the ways to run them.
struct Suite {
    folder: &'static str,
    library: &'static str,
    configurations: &'static [&'static [Configuration]],
}

const BUILTIN: &str = "builtin";
const MONO: &str = "/usr/lib/mono/4.5";

/// Names a folder that takes the place of [`MONO`]: that of another release of Mono's library.
const OTHER_LIBRARY: &str = "RGCTX_OTHER_LIBRARY";

const SUITES: &[Suite] = &[
    Suite { folder: "examples", library: BUILTIN, configurations: &[POLICIES] },
    Suite { folder: "tests/cases/generics", library: BUILTIN, configurations: EVERYTHING },
    Suite { folder: "tests/cases/runtime", library: BUILTIN, configurations: EVERYTHING },
    // These allocate too much for a collection at every allocation.
    Suite {
        folder: "tests/cases/workloads",
        library: BUILTIN,
        configurations: &[POLICIES, SPECIALIZATION, COMPILER_STRESS],
    },
    Suite { folder: "tests/cases/generics", library: MONO, configurations: ORDINARY },
    Suite { folder: "tests/cases/library", library: MONO, configurations: ORDINARY },
    Suite { folder: "tests/cases/faults", library: MONO, configurations: ORDINARY },
    Suite { folder: "tests/cases/programs", library: MONO, configurations: ORDINARY },
    Suite { folder: "tests/cases/stress", library: MONO, configurations: ORDINARY },
];

const CONFORMANCE: &str = "tests/conformance/conformance.exe";

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let mut trials = conformance_trials();
    for suite in SUITES {
        trials.extend(suite.trials().map_err(|error| format!("{}: {error}", suite.folder))?);
    }
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}

impl Suite {
    fn trials(&'static self) -> Result<Vec<Trial>, Box<dyn Error>> {
        let prefix = if self.library == MONO { "mono-" } else { "" };
        let suite = format!("{prefix}{}", self.folder.trim_start_matches("tests/cases/"));
        let mut trials = Vec::new();
        for program in Program::all_in(&repository(self.folder))?.into_iter().map(Arc::new) {
            for configuration in self.configurations.concat() {
                let name = format!("{suite}::{}::{}", program.name, configuration.name());
                let program = Arc::clone(&program);
                trials.push(Trial::test(name, move || {
                    let run = program.run(&configuration.options(self.library))?;
                    run.expect_stdout(&program.expected_stdout()?)?;
                    run.expect_exit_code(program.expected_exit_code()?)
                }));
            }
        }
        if trials.is_empty() { Err("there are no programs here".into()) } else { Ok(trials) }
    }
}

impl Configuration {
    fn name(self) -> String {
        let word = |&(option, value): &(_, &str)| match option {
            "--specialize" => format!("specialize-{value}"),
            _ => value.to_owned(),
        };
        self.0.iter().map(word).collect::<Vec<_>>().join("-")
    }

    fn options(self, library: &'static str) -> Vec<&'static str> {
        static OTHER: LazyLock<Option<String>> = LazyLock::new(|| env::var(OTHER_LIBRARY).ok());
        let library = OTHER.as_deref().filter(|_| library == MONO).unwrap_or(library);
        [("--class-library", library)]
            .iter()
            .chain(self.0)
            .flat_map(|&(option, value)| [option, value])
            .collect()
    }

    fn run(self, library: &'static str, assembly: &Path, arguments: &[&str]) -> Result<Run, Failed> {
        Run::of(rgctx().arg("run").args(self.options(library)).arg(assembly).args(arguments))
    }
}

/// A test for each case and configuration. The suite itself lists its cases; a failure to do so is a failed test.
fn conformance_trials() -> Vec<Trial> {
    let cases = conformance_cases();
    let mut trials = Vec::new();
    for case in cases.iter().flatten() {
        for configuration in EVERYTHING.concat() {
            let case = case.clone();
            trials.push(Trial::test(format!("conformance::{case}::{}", configuration.name()), move || {
                configuration.run(BUILTIN, &repository(CONFORMANCE), &[&case])?.expect_exit_code(0)
            }));
        }
    }
    trials.push(Trial::test("conformance::lists-its-cases", || cases.map(drop)));
    trials
}

fn conformance_cases() -> Result<Vec<String>, Failed> {
    let run = POLICIES[0].run(BUILTIN, &repository(CONFORMANCE), &[])?;
    run.expect_exit_code(0)?;
    let cases: Vec<_> = run.stdout().lines().map(String::from).collect();
    if cases.is_empty() { Err("the conformance suite listed no cases".into()) } else { Ok(cases) }
}
