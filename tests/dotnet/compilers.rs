//! The SDK's compilers, run on rgctx. Each must write the bytes that it writes on `dotnet`, and its program must then
//! print what it prints there.

use std::fs;
use std::time::Duration;

use libtest_mimic::{Failed, Trial};

use super::expect_output;
use crate::support::command::{Run, rgctx};
use crate::support::dotnet::{Sdk, runtime_config};
use crate::support::repository;
use crate::support::scratch::Scratch;

/// Catches a hang, and says nothing about speed.
const PATIENCE: Duration = Duration::from_secs(3600);

struct Compiler {
    name: &'static str,
    /// Among the SDK's tools.
    program: &'static str,
    source: &'static str,
    options: &'static str,
    /// A library among the SDK's tools that the source needs beside it.
    library: Option<&'static str>,
}

const COMPILERS: &[Compiler] = &[
    Compiler {
        name: "csc",
        program: "Roslyn/bincore/csc.dll",
        source: "tests/cases/dotnet/reflection-describes-types-and-members.cs",
        options: "-nologo -deterministic -optimize+ -debug:portable -nostdlib -unsafe -out:program.dll",
        library: None,
    },
    Compiler {
        name: "vbc",
        program: "Roslyn/bincore/vbc.dll",
        source: "tests/dotnet/compilers/stock.vb",
        options: "-nologo -deterministic -optimize+ -debug:portable -nostdlib -vbruntime- \
                  -define:_MYTYPE=\"Empty\" -out:program.dll",
        library: None,
    },
    Compiler {
        name: "fsc",
        program: "FSharp/fsc.dll",
        source: "tests/dotnet/compilers/shapes.fs",
        options: "--nologo --deterministic --optimize+ --debug:portable --noframework --targetprofile:netcore \
                  --nocopyfsharpcore -o:program.dll",
        library: Some("FSharp/FSharp.Core.dll"),
    },
];

pub fn trials() -> Vec<Trial> {
    let trial = |name: String, compiler: &'static Compiler, options: Vec<&'static str>| {
        Trial::test(format!("dotnet::compilers::{name}"), move || compare(Sdk::get()?, compiler, &options))
    };
    let plain = COMPILERS.iter().map(|compiler| trial(compiler.name.into(), compiler, Vec::new()));
    let stressed = ["move-always", "mark-always"]
        .map(|mode| trial(format!("csc::{mode}"), &COMPILERS[0], vec!["--stress", mode]));
    plain.chain(stressed).collect()
}

fn compare(sdk: &Sdk, compiler: &Compiler, options: &[&str]) -> Result<(), Failed> {
    let (scratch, library) = (Scratch::new(), compiler.library.map(|library| sdk.tools().join(library)));
    let references: Vec<_> =
        sdk.references().iter().chain(&library).map(|file| format!("-r:{}", file.display())).collect();
    let mut on_rgctx = rgctx();
    on_rgctx.arg("run").args(options).timeout(PATIENCE);

    // Both runs are in one folder, because its path is in the files.
    let mut outputs = Vec::new();
    for mut host in [sdk.dotnet(), on_rgctx] {
        let files = ["program.dll", "program.pdb"].map(|name| scratch.write(name, ""));
        host.arg(sdk.tools().join(compiler.program)).args(compiler.options.split(' ')).args(&references);
        Run::of(host.arg(repository(compiler.source)).current_dir(scratch.path()))?.expect_exit_code(0)?;
        outputs.push([fs::read(&files[0])?, fs::read(&files[1])?]);
    }
    if outputs[0] != outputs[1] {
        return Err("the compiler has written other bytes than on dotnet".into());
    }

    scratch.write("program.runtimeconfig.json", runtime_config(""));
    if let Some(library) = library {
        fs::copy(&library, scratch.path().join(library.file_name().unwrap_or_default()))?;
    }
    let program = scratch.path().join("program.dll");
    let expected = Run::of(sdk.dotnet().arg(&program))?;
    expected.expect_exit_code(0)?;
    expect_output(&[], &program, &[], &expected.stdout())
}
