//! One program gives one result, however it was built and wherever it lies.

use std::fs;
use std::path::{Path, PathBuf};

use assert_cmd::Command;
use libtest_mimic::{Failed, Trial};

use super::{expect_nothing_missing, expect_output};
use crate::support::command::Run;
use crate::support::dotnet::Sdk;
use crate::support::repository;
use crate::support::scratch::Scratch;

const MONO: &str = "/usr/lib/mono/4.5";
const FRAMEWORK_4_8: &str = "/usr/lib/mono/4.8-api";
const PARTS: [&str; 4] = ["mscorlib.dll", "System.dll", "System.Core.dll", "System.Numerics.dll"];

const FOLDER: &str = "größe 日本 🙂";
const ARGUMENTS: &[&str] = &["two words", "né🙂", ""];
const EXPECTED: &str = "\
two words=9|né🙂=4|=0
größe 日本 🙂
String#1:a String#1:b Int64#1:1099511627776
1000000000000000000000 12 (1, one) 2.5
overflow
";

#[derive(Clone, Copy, Debug)]
enum Compiler {
    Mcs,
    Roslyn,
}

/// A name, the extension of the output, and options that both compilers take.
const VARIANTS: &[(&str, &str, &[&str])] = &[
    ("debug", "exe", &["-debug:portable", "-optimize-"]),
    ("optimised", "exe", &["-optimize+"]),
    ("x64", "exe", &["-optimize+", "-platform:x64"]),
    ("x86", "exe", &["-platform:x86"]),
    ("signed", "exe", &["-keyfile:key.snk"]),
    ("dll", "dll", &["-optimize+"]),
];

pub fn trials() -> Vec<Trial> {
    let parts = |folder: &str| PARTS.map(|part| Path::new(folder).join(part)).to_vec();
    let trial = |name: String, compiler, extension: &'static str, flags, references: Vec<PathBuf>| {
        Trial::test(format!("dotnet::builds::{name}"), move || {
            build_and_run(Sdk::get()?, compiler, extension, flags, &references)
        })
    };
    let mut trials = Vec::new();
    for compiler in [Compiler::Mcs, Compiler::Roslyn] {
        trials.extend(VARIANTS.iter().map(|&(name, extension, flags)| {
            trial(format!("{compiler:?}-{name}").to_lowercase(), compiler, extension, flags, parts(MONO))
        }));
    }
    trials.push(trial("framework-4.8".into(), Compiler::Roslyn, "exe", &[], parts(FRAMEWORK_4_8)));
    trials.push(Trial::test("dotnet::builds::netstandard-2.0", || {
        let sdk = Sdk::get()?;
        build_and_run(sdk, Compiler::Roslyn, "dll", &[], &[sdk.netstandard()])
    }));
    trials
}

fn build_and_run(
    sdk: &Sdk,
    compiler: Compiler,
    extension: &str,
    flags: &[&str],
    references: &[PathBuf],
) -> Result<(), Failed> {
    let scratch = Scratch::new();
    if flags.contains(&"-keyfile:key.snk") {
        Run::of(Command::new("sn").args(["-k", "key.snk"]).current_dir(scratch.path()))?
            .expect_exit_code(0)?;
    }
    let mut command = match compiler {
        Compiler::Mcs => Command::new("mcs"),
        Compiler::Roslyn => sdk.csc(),
    };
    let file = format!("portable.{extension}");
    command.args(["-noconfig", "-nostdlib", "-target:exe", &format!("-out:{file}")]).args(flags);
    command.args(references.iter().map(|reference| format!("-reference:{}", reference.display())));
    Run::of(command.arg(repository("tests/dotnet/portable.cs")).current_dir(scratch.path()))?
        .expect_exit_code(0)?;
    let program =
        scratch.write(&format!("{FOLDER}/mein Programm ü.{extension}"), fs::read(scratch.path().join(file))?);
    expect_nothing_missing(&program)?;

    let bare = scratch.path().join("no-facades");
    fs::create_dir(&bare)?;
    PARTS
        .iter()
        .try_for_each(|part| std::os::unix::fs::symlink(Path::new(MONO).join(part), bare.join(part)))?;
    [MONO, &bare.display().to_string()]
        .iter()
        .try_for_each(|library| expect_output(&["--class-library", library], &program, ARGUMENTS, EXPECTED))
}
