//! Random C# programs print the same however they are compiled.
//!
//! `RGCTX_SEEDS=FIRST..END` chooses the programs, and `RGCTX_PEER=mono` names another runtime to agree with.

mod generator;

use std::error::Error;
use std::path::Path;
use std::{env, fs};

use assert_cmd::Command;
use libtest_mimic::{Failed, Trial};

use crate::support::command::{Run, rgctx};
use crate::support::is_sweep;
use crate::support::program::MCS;

const DEFAULT_SEEDS: &str = "0..4";
const SWEPT_SEEDS: &str = "0..48";

/// The run that the others must agree with.
const REFERENCE: &[&str] = &["--stress", "no-optimize"];

const OPTIMISED: &[&[&str]] = &[
    &["--specialize", "off", "--stress", "optimize-at-once"],
    &["--specialize", "off", "--sharing", "partial", "--stress", "optimize-at-once"],
    &["--specialize", "always"],
];

/// The counters that show that code was replaced while the program ran.
const TIERS: &[&str] = &["methods_recompiled", "methods_specialized", "loops_continued"];

pub fn trials() -> Result<Vec<Trial>, Box<dyn Error>> {
    let usual = if is_sweep() { SWEPT_SEEDS } else { DEFAULT_SEEDS };
    let seeds = env::var("RGCTX_SEEDS").unwrap_or_else(|_| usual.into());
    let (first, end) = seeds.split_once("..").ok_or("RGCTX_SEEDS must have the form FIRST..END")?;
    let trial = |seed: u64| Trial::test(format!("random::seed-{seed}"), move || every_run_agrees(seed));
    Ok((first.parse()?..end.parse()?).map(trial).collect())
}

/// The program of a seed that fails stays in the target folder.
fn every_run_agrees(seed: u64) -> Result<(), Failed> {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("random/{seed}"));
    let [source, program] = ["program.cs", "program.exe"].map(|name| folder.join(name));
    fs::create_dir_all(&folder)?;
    fs::write(&source, generator::program(seed))?;
    MCS.run(&source, &folder, &["-warn:0"])?;

    let run = |flags| Run::of(rgctx().args(["run", "--class-library", "builtin"]).args(flags).arg(&program));
    let reference = run(REFERENCE)?;
    reference.expect_exit_code(0)?;
    let tiered = run_in_tiers(&program)?;
    let peer = env::var_os("RGCTX_PEER").map(|peer| Run::of(Command::new(peer).arg(&program)));
    for other in OPTIMISED.iter().copied().map(run).chain([Ok(tiered)]).chain(peer) {
        let other = other?;
        other.expect_stdout(&reference.stdout())?;
        other.expect_exit_code(0)?;
    }
    Ok(fs::remove_dir_all(folder)?)
}

/// Runs with the default options, and fails unless code was replaced in each of the ways.
fn run_in_tiers(program: &Path) -> Result<Run, Failed> {
    let stats = program.with_extension("json");
    let mut command = rgctx();
    let run =
        Run::of(command.args(["run", "--class-library", "builtin", "--stats"]).arg(&stats).arg(program))?;
    run.expect_exit_code(0)?;
    let stats: serde_json::Value = serde_json::from_slice(&fs::read(stats)?)?;
    match TIERS.iter().find(|counter| stats[counter].as_u64().unwrap_or(0) == 0) {
        Some(counter) => Err(format!("{counter} is 0 for {}", program.display()).into()),
        None => Ok(run),
    }
}
