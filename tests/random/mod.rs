//! Random C# programs print the same however they are compiled.
//!
//! `RGCTX_SEEDS=FIRST..END` chooses the programs, and `RGCTX_PEER=mono` names another runtime to agree with.

mod generator;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use assert_cmd::Command;
use libtest_mimic::{Failed, Trial};

use crate::support::command::{Run, rgctx};
use crate::support::dotnet::Sdk;
use crate::support::program::MCS;
use crate::support::{HAS_DOTNET, is_sweep};

const DEFAULT_SEEDS: &str = "0..4";
const SWEPT_SEEDS: &str = "0..48";

/// The run that the others must agree with.
const REFERENCE: &[&str] = &["--sharing", "off", "--stress", "no-optimize"];

const OPTIMISED: &[&[&str]] = &[
    &["--specialize", "off", "--stress", "optimize-at-once"],
    &["--specialize", "off", "--sharing", "partial", "--stress", "optimize-at-once"],
    &["--specialize", "always"],
];

/// Each way to run the code that only cold instantiations share.
const COLD: &[&[&str]] = &[
    &[],
    &["--stress", "no-optimize"],
    &["--specialize", "off", "--stress", "optimize-at-once"],
    &["--stress", "heat-quickly", "--stress", "one-slot-tables"],
];

/// Each way to compile vectors.
const VECTORS: &[&[&str]] = &[&[], &["--stress", "optimize-at-once"], &["--stress", "no-extensions"]];

/// The counters that show that code was replaced while the program ran.
const TIERS: &[&str] = &["methods_recompiled", "methods_specialized", "loops_continued"];

pub fn trials() -> Result<Vec<Trial>, Box<dyn Error>> {
    let usual = if is_sweep() { SWEPT_SEEDS } else { DEFAULT_SEEDS };
    let seeds = env::var("RGCTX_SEEDS").unwrap_or_else(|_| usual.into());
    let (first, end) = seeds.split_once("..").ok_or("RGCTX_SEEDS must have the form FIRST..END")?;
    let trials = |seed: u64| {
        [
            Trial::test(format!("random::seed-{seed}"), move || {
                every_run_agrees(&seed.to_string(), &generator::program(seed), OPTIMISED, run_in_tiers)
            }),
            Trial::test(format!("random::tables-{seed}"), move || {
                every_run_agrees(
                    &format!("tables-{seed}"),
                    &generator::tables::program(seed),
                    COLD,
                    run_recorded,
                )
            }),
            Trial::test(format!("random::vectors-{seed}"), move || vectors_agree_with_dotnet(seed))
                .with_ignored_flag(!HAS_DOTNET),
        ]
    };
    Ok((first.parse()?..end.parse()?).flat_map(trials).collect())
}

/// Runs a program in each of the `ways`, and in one that checks what was done and returns the output. The program of
/// a seed that fails stays in the target folder.
fn every_run_agrees(
    name: &str,
    text: &str,
    ways: &[&[&str]],
    checked: fn(&Path) -> Result<String, Failed>,
) -> Result<(), Failed> {
    let folder = folder(name)?;
    let [source, program] = ["program.cs", "program.exe"].map(|name| folder.join(name));
    fs::write(&source, text)?;
    MCS.run(&source, &folder, &["-warn:0"])?;

    let run = |flags| Run::of(rgctx().args(["run", "--class-library", "builtin"]).args(flags).arg(&program));
    let reference = run(REFERENCE)?;
    reference.expect_exit_code(0)?;
    if checked(&program)? != reference.stdout() {
        return Err(format!("{} prints something else with the default options", program.display()).into());
    }
    let peer = env::var_os("RGCTX_PEER").map(|peer| Run::of(Command::new(peer).arg(&program)));
    for other in ways.iter().copied().map(run).chain(peer) {
        let other = other?;
        other.expect_stdout(&reference.stdout())?;
        other.expect_exit_code(0)?;
    }
    Ok(fs::remove_dir_all(folder)?)
}

fn vectors_agree_with_dotnet(seed: u64) -> Result<(), Failed> {
    let (sdk, folder) = (Sdk::get()?, folder(&format!("vectors-{seed}"))?);
    let source = folder.join("vectors.cs");
    fs::write(&source, generator::vectors::program(seed))?;
    let program = sdk.compile_as_new_project(&source, &["-optimize+"])?;

    // With its own vector instructions, .NET's JIT refuses a few of these programs as invalid.
    let reference = Run::of(sdk.dotnet().env("DOTNET_EnableHWIntrinsic", "0").arg(&program))?;
    reference.expect_exit_code(0)?;
    for flags in VECTORS {
        let run = Run::of(rgctx().arg("run").args(*flags).arg(&program))?;
        run.expect_stdout(&reference.stdout())?;
        run.expect_exit_code(0)?;
    }
    Ok(fs::remove_dir_all(folder)?)
}

fn folder(name: &str) -> io::Result<PathBuf> {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("random").join(name);
    fs::create_dir_all(&folder)?;
    Ok(folder)
}

/// Runs with the default options, and fails unless code was replaced in each of the ways.
fn run_in_tiers(program: &Path) -> Result<String, Failed> {
    let stats = program.with_extension("json");
    let mut command = rgctx();
    let run =
        Run::of(command.args(["run", "--class-library", "builtin", "--stats"]).arg(&stats).arg(program))?;
    run.expect_exit_code(0)?;
    let stats: serde_json::Value = serde_json::from_slice(&fs::read(stats)?)?;
    match TIERS.iter().find(|counter| stats[counter].as_u64().unwrap_or(0) == 0) {
        Some(counter) => Err(format!("{counter} is 0 for {}", program.display()).into()),
        None => Ok(run.stdout()),
    }
}

/// Runs for a report, and fails unless several instantiations ran one body of each kind of cold code.
fn run_recorded(program: &Path) -> Result<String, Failed> {
    let mut command = rgctx();
    command.args(["report", "--run", "--format", "json", "--class-library", "builtin"]).arg(program);
    let output = command.ok()?;
    let report: serde_json::Value = serde_json::from_slice(&output.stdout)?;
    for start in ["Table<$0:any, $1:any>.M", "Caller<$0:"] {
        let is_example = |body: &serde_json::Value| {
            let name = body["name"].as_str().unwrap_or_default();
            let users = body["instantiations"].as_array().map_or(0, Vec::len);
            name.starts_with(start) && name.contains(">.M") && users > 1
        };
        if !report["run"]["bodies"].as_array().is_some_and(|bodies| bodies.iter().any(is_example)) {
            return Err(format!("no body {start} is shared in {}", program.display()).into());
        }
    }
    Ok(String::from_utf8(output.stderr)?)
}
