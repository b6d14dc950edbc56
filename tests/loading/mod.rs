//! How assemblies and native libraries are found, and Mono's own tools. Mono must print what these tests expect
//! too, unless a test says otherwise.

mod configuration;
mod events;
mod files;
mod search;
mod tools;

use std::fs;

use crate::support::command::{patient, rgctx};
use crate::support::scratch::Scratch;
use assert_cmd::Command;

/// Ways to run a program, which compile its methods at different times and inline different ones.
const MODES: &[&[&str]] =
    &[&[], &["--stress", "optimize-at-once"], &["--sharing", "off", "--specialize", "always"]];

/// A program that has been built in a scratch folder, and its environment.
struct Trial<'a> {
    scratch: &'a Scratch,
    program: &'a str,
    variables: &'a [(&'a str, &'a str)],
}

impl<'a> Trial<'a> {
    fn new(scratch: &'a Scratch, program: &'a str) -> Self {
        Self { scratch, program, variables: &[] }
    }

    fn with(self, variables: &'a [(&'a str, &'a str)]) -> Self {
        Self { variables, ..self }
    }

    #[track_caller]
    fn prints(&self, expected: &str) {
        self.check(&mut patient("mono"), expected);
        self.prints_on_rgctx(expected);
    }

    #[track_caller]
    fn prints_on_rgctx(&self, expected: &str) {
        for mode in MODES {
            self.check(rgctx().arg("run").args(*mode), expected);
        }
    }

    #[track_caller]
    fn check(&self, command: &mut Command, expected: &str) {
        command.current_dir(self.scratch.path()).envs(self.variables.iter().copied()).arg(self.program);
        command.assert().success().stdout(expected.to_owned());
    }
}

/// Builds C# into `output`, which may be in a folder that does not exist yet.
fn build(scratch: &Scratch, output: &str, source: &str, flags: &[&str]) {
    fs::create_dir_all(scratch.path().join(output).parent().unwrap()).unwrap();
    scratch.csharp(output, source, flags);
}

/// Copies a file of the scratch folder to another place in it.
fn copy(scratch: &Scratch, from: &str, to: &str) {
    scratch.write(to, fs::read(scratch.path().join(from)).unwrap());
}

/// Builds a signed library, whose method `Lib.Version` gives its major version. Returns its public key token.
fn signed_library(scratch: &Scratch, output: &str, version: u32) -> String {
    let sn = |args: &[&str]| patient("sn").current_dir(scratch.path()).args(args).assert().success();
    if !scratch.path().join("key.snk").exists() {
        sn(&["-k", "key.snk"]);
    }
    let source = format!(
        "[assembly: System.Reflection.AssemblyVersion(\"{version}.0.0.0\")]
         public class Lib {{ public static int Version() {{ return {version}; }} }}"
    );
    build(scratch, output, &source, &["-keyfile:key.snk"]);
    let said = String::from_utf8(sn(&["-q", "-T", output]).get_output().stdout.clone()).unwrap();
    said.split_whitespace().last().unwrap().to_owned()
}

/// A program that prints what `Lib.Version` gives, or that the library is missing.
const PRINTS_VERSION: &str = "
    using System; using System.Runtime.CompilerServices;
    class P {
        [MethodImpl(MethodImplOptions.NoInlining)] static int Ask() { return Lib.Version(); }
        static void Main() {
            try { Console.WriteLine(Ask()); } catch (System.IO.FileNotFoundException) { Console.WriteLine(\"missing\"); }
        }
    }";
