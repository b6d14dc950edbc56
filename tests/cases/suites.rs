//! Runs whole programs through the `rgctx` command: each suite under each of its configurations.
//!
//! A test is named `SUITE::PROGRAM::CONFIGURATION`, so `cargo test --test cases -- generics::` picks a suite and
//! `-- ::off` a configuration. A program added to a suite's folder is tested with no change here.

use std::env;
use std::error::Error;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use libtest_mimic::{Failed, Trial};

use crate::support::command::{Run, rgctx};
use crate::support::program::Program;
use crate::support::{HAS_DOTNET, repository};

/// Options of `rgctx run` and their values, which also name the tests. None may change what a program prints.
#[derive(Clone, Copy)]
struct Configuration(&'static [(&'static str, &'static str)]);

const AT_ONCE: (&str, &str) = ("--stress", "optimize-at-once");
const HEAT_QUICKLY: (&str, &str) = ("--stress", "heat-quickly");
const COLLECT_ALWAYS: (&str, &str) = ("--stress", "collect-always");
const IN_BACKGROUND: (&str, &str) = ("--stress", "heat-in-background");
const MOVE_ALWAYS: (&str, &str) = ("--stress", "move-always");
const MARK_ALWAYS: (&str, &str) = ("--stress", "mark-always");

/// Each policy once, each mode of specialisation, and each tier.
const USUAL: &[Configuration] = &[
    Configuration(&[("--sharing", "layout")]),
    Configuration(&[("--sharing", "off"), AT_ONCE]),
    Configuration(&[("--sharing", "partial"), HEAT_QUICKLY]),
    Configuration(&[("--sharing", "reference"), ("--specialize", "always")]),
    Configuration(&[("--sharing", "layout"), ("--specialize", "off"), AT_ONCE]),
];

/// One run with tiers and one without, and the rest of the usual.
const FEW: &[Configuration] = USUAL.split_at(2).0;
const MORE: &[Configuration] = USUAL.split_at(2).1;

/// The other pairs of a policy and a mode. Few methods of a test become hot, so most optimise at the first call.
const OTHER_PAIRS: &[Configuration] = &[
    Configuration(&[("--sharing", "off")]),
    Configuration(&[("--sharing", "reference")]),
    Configuration(&[("--sharing", "partial")]),
    Configuration(&[("--specialize", "off")]),
    Configuration(&[("--sharing", "layout"), HEAT_QUICKLY]),
    Configuration(&[IN_BACKGROUND]),
    Configuration(&[("--sharing", "reference"), ("--specialize", "off"), AT_ONCE]),
    Configuration(&[("--sharing", "partial"), ("--specialize", "off"), AT_ONCE]),
    Configuration(&[("--sharing", "partial"), ("--specialize", "always")]),
    Configuration(&[("--sharing", "layout"), ("--specialize", "always")]),
];

const COMPILER_STRESS: &[Configuration] = &[
    Configuration(&[("--stress", "one-slot-tables"), AT_ONCE]),
    Configuration(&[("--stress", "few-registers"), AT_ONCE]),
    Configuration(&[("--stress", "one-slot-tables"), ("--stress", "few-registers"), HEAT_QUICKLY]),
    Configuration(&[("--stress", "no-optimize")]),
];

/// As on a processor without vectors.
const SCALAR: &[Configuration] = &[Configuration(&[("--stress", "no-extensions"), HEAT_QUICKLY])];

/// These leave room for heavy allocation.
const MOVING: &[Configuration] =
    &[Configuration(&[MOVE_ALWAYS, HEAT_QUICKLY]), Configuration(&[MARK_ALWAYS, IN_BACKGROUND])];

const COLLECTOR_STRESS: &[Configuration] =
    &[Configuration(&[COLLECT_ALWAYS, AT_ONCE]), Configuration(&[COLLECT_ALWAYS, HEAT_QUICKLY])];

/// For a program that is quick to start, nothing is left to the sweep.
const EVERYTHING: &[&[Configuration]] =
    &[USUAL, OTHER_PAIRS, COMPILER_STRESS, COLLECTOR_STRESS, MOVING, SCALAR];

/// A folder of programs, the class library that they run on, and the ways to run them.
struct Suite {
    folder: &'static str,
    library: &'static str,
    always: &'static [&'static [Configuration]],
    /// What a [sweep](crate::support::is_sweep) adds.
    swept: &'static [&'static [Configuration]],
}

impl Suite {
    const fn builtin(folder: &'static str) -> Self {
        Self { folder, library: BUILTIN, always: EVERYTHING, swept: &[] }
    }

    /// The sharing policy knows no target, so one target has every usual configuration.
    const fn mono(folder: &'static str) -> Self {
        if cfg!(target_arch = "x86_64") {
            Self { folder, library: MONO, always: &[USUAL], swept: &[OTHER_PAIRS, COLLECTOR_STRESS, MOVING] }
        } else {
            Self {
                folder,
                library: MONO,
                always: &[FEW],
                swept: &[MORE, OTHER_PAIRS, COLLECTOR_STRESS, MOVING],
            }
        }
    }

    /// Much of that library is compiled in each run.
    const fn dotnet(folder: &'static str) -> Self {
        Self { folder, library: DOTNET, always: &[FEW], swept: &[MORE, COLLECTOR_STRESS, MOVING] }
    }
}

const BUILTIN: &str = "builtin";
const DOTNET: &str = "dotnet";
const MONO: &str = "/usr/lib/mono/4.5";

/// Names a folder that takes the place of [`MONO`]: that of another release of Mono's library.
const OTHER_LIBRARY: &str = "RGCTX_OTHER_LIBRARY";

const SUITES: &[Suite] = &[
    Suite { always: &[USUAL, OTHER_PAIRS], ..Suite::builtin("examples") },
    Suite::builtin("tests/cases/generics"),
    Suite::builtin("tests/cases/runtime"),
    // These allocate too much for a collection at every allocation.
    Suite {
        always: &[USUAL, MOVING],
        swept: &[OTHER_PAIRS, COMPILER_STRESS],
        ..Suite::builtin("tests/cases/workloads")
    },
    Suite::mono("tests/cases/generics"),
    Suite::mono("tests/cases/library"),
    // Many of these wait, or repeat a race for seconds.
    Suite {
        always: &[FEW],
        swept: &[MORE, OTHER_PAIRS, COLLECTOR_STRESS, MOVING],
        ..Suite::mono("tests/cases/faults")
    },
    Suite::mono("tests/cases/programs"),
    Suite::mono("tests/cases/stress"),
    Suite { always: &[FEW], swept: &[MORE, MOVING], ..Suite::mono("tests/cases/collector") },
    Suite {
        swept: &[MORE, OTHER_PAIRS, COLLECTOR_STRESS, MOVING, SCALAR],
        ..Suite::dotnet("tests/cases/dotnet")
    },
    Suite::dotnet("tests/cases/modern"),
    Suite::dotnet("tests/cases/generics"),
    Suite::dotnet("tests/cases/programs"),
    Suite::dotnet("tests/cases/stress"),
    Suite { swept: &[MOVING], ..Suite::dotnet("tests/cases/collector") },
];

const CONFORMANCE: &str = "tests/conformance/conformance.exe";

pub fn trials() -> Result<Vec<Trial>, Box<dyn Error>> {
    let mut trials = conformance_trials();
    for suite in SUITES {
        trials.extend(suite.trials().map_err(|error| format!("{}: {error}", suite.folder))?);
    }
    Ok(trials)
}

impl Suite {
    fn trials(&'static self) -> Result<Vec<Trial>, Box<dyn Error>> {
        let prefix = match self.library {
            MONO => "mono-",
            DOTNET => "net-",
            _ => "",
        };
        let suite = format!("{prefix}{}", self.folder.trim_start_matches("tests/cases/"));
        let swept = if crate::support::is_sweep() { self.swept } else { &[] };
        let (configurations, mut trials) = ([self.always, swept].concat().concat(), Vec::new());
        for program in Program::all_in(&repository(self.folder))?.into_iter().map(Arc::new) {
            for &configuration in &configurations {
                let name = format!("{suite}::{}::{}", program.name, configuration.name());
                let program = Arc::clone(&program);
                let trial = Trial::test(name, move || {
                    let run = program.run(&configuration.options(self.library))?;
                    run.expect_stdout(&program.expected_stdout()?)?;
                    run.expect_exit_code(program.expected_exit_code()?)
                });
                trials.push(trial.with_ignored_flag(self.library == DOTNET && !HAS_DOTNET));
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

/// A test for each configuration, which runs every case in one process. The suite itself lists its cases.
fn conformance_trials() -> Vec<Trial> {
    let trial = |configuration: Configuration| {
        Trial::test(format!("conformance::{}", configuration.name()), move || {
            let list = configuration.run(BUILTIN, &repository(CONFORMANCE), &[])?;
            list.expect_exit_code(0)?;
            let list = list.stdout();
            let cases: Vec<_> = list.lines().collect();
            if cases.is_empty() {
                return Err("the conformance suite listed no cases".into());
            }
            configuration.run(BUILTIN, &repository(CONFORMANCE), &cases)?.expect_exit_code(0)
        })
    };
    EVERYTHING.concat().into_iter().map(trial).collect()
}
