//! `rgctx report --run` as a profile of generic code. The tests on .NET's library are in tests/dotnet.

use std::path::PathBuf;

use serde_json::json;

use crate::support::command::rgctx;
use crate::support::program::Program;
use crate::support::repository;
use crate::support::scratch::Scratch;
use crate::support::tuning::{self, entry};

const BUILTIN: &[&str] = &["--class-library", "builtin"];

fn program(scratch: &Scratch) -> PathBuf {
    scratch.csharp("tuning.exe", include_str!("tuning.cs"), &[])
}

#[test]
fn a_run_is_ranked_by_heat_on_each_library() {
    let scratch = Scratch::new();
    let program = program(&scratch);
    for flags in [BUILTIN, &["--class-library", "/usr/lib/mono/4.5"]] {
        let run = tuning::run(flags, &program);
        tuning::assert_heat_is_counted(&run);
        tuning::assert_recording_changes_nothing(&run, flags, &program);
    }
}

#[test]
fn each_format_has_the_rankings() {
    let scratch = Scratch::new();
    tuning::assert_each_format_has_the_rankings(BUILTIN, &program(&scratch));
}

#[test]
fn recording_changes_nothing_under_any_options() {
    let scratch = Scratch::new();
    let program = program(&scratch);
    for (option, value) in [
        ("--sharing", "off"),
        ("--specialize", "off"),
        ("--specialize", "always"),
        ("--stress", "heat-quickly"),
        ("--stress", "few-registers"),
        ("--stress", "optimize-at-once"),
    ] {
        let flags = [BUILTIN, &[option, value]].concat();
        let run = tuning::run(&flags, &program);
        tuning::assert_recording_changes_nothing(&run, &flags, &program);
        match (option, value) {
            ("--sharing", _) => assert_eq!(run["hottest"], json!([])),
            (_, "off") => assert_eq!(run["hottest"][0]["verdict"]["kind"], "off"),
            (_, "always") => assert_eq!(run["specialized"][0]["verdict"]["kind"], "always"),
            _ => assert_eq!(entry(&run["hottest"], "name", "Shelf<$0>.Get()")["calls"], 90000),
        }
    }
}

#[test]
fn a_report_says_when_the_budget_for_copies_is_spent() {
    let source = format!(
        "class Deep<T> {{
            public static object Kept;
            public static void Fill() {{ {} }}
            public static void Run(int depth) {{
                for (int i = 0; i < 20; i++) Fill();
                if (depth > 0) Deep<Deep<T>>.Run(depth - 1);
            }}
        }}
        class Program {{ static void Main() {{ Deep<string>.Run(120); }} }}",
        "Kept = new T[1];".repeat(40)
    );
    let scratch = Scratch::new();
    let (program, flags) =
        (scratch.csharp("deep.exe", &source, &[]), [BUILTIN, &["--stress", "heat-quickly"]].concat());
    let run = tuning::run(&flags, &program);
    assert_eq!(entry(&run["hottest"], "name", "Deep<$0>.Fill()")["verdict"]["kind"], "budget");
    tuning::assert_recording_changes_nothing(&run, &flags, &program);
}

#[test]
fn generic_code_does_the_same_while_it_counts() {
    for program in Program::all_in(&repository("tests/cases/generics")).unwrap() {
        let mut command = rgctx();
        command.args(["report", "--run", "--stress", "heat-quickly"]).args(BUILTIN);
        let run = command.arg(program.assembly().unwrap()).assert();
        run.code(program.expected_exit_code().unwrap()).stderr(program.expected_stdout().unwrap());
    }
}
