//! The `rgctx` command: its table, its statistics, and what it says about programs that cannot run.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::support::command::rgctx;
use crate::support::repository;
use crate::support::scratch::Scratch;
use serde_json::Value;

const EXAMPLE: &str = "examples/shared-generics.exe";

fn table(flags: &[&str]) -> String {
    let run = rgctx().arg("table").args(flags).assert().success();
    String::from_utf8(run.get_output().stdout.clone()).unwrap()
}

fn crosses(table: &str) -> usize {
    table.split('|').filter(|cell| cell.trim() == "X").count()
}

fn statistics(program: &Path, flags: &[&str]) -> Value {
    let scratch = Scratch::new();
    let file = scratch.path().join("stats.json");
    rgctx()
        .args(["run", "--class-library", "builtin", "--stats"])
        .arg(&file)
        .args(flags)
        .arg(program)
        .assert()
        .success();
    serde_json::from_slice(&fs::read(file).unwrap()).unwrap()
}

/// Asserts that running `program` fails with a message that has each of `phrases`.
#[track_caller]
fn assert_refused(program: &Path, phrases: &[&str]) {
    let run = rgctx().args(["run", "--class-library", "builtin"]).arg(program).assert().code(1);
    let message = String::from_utf8_lossy(&run.get_output().stderr);
    assert!(phrases.iter().all(|phrase| message.contains(phrase)), "{phrases:?} in: {message}");
}

#[test]
fn the_committed_table_is_that_of_a_run_and_is_full() {
    let (table, values, policies) = (table(&[]), table(&["--values"]), table(&["--policies"]));
    assert_eq!((crosses(&table), crosses(&values)), (36, 36), "{table}{values}");
    let committed = fs::read_to_string(repository("SHARING_TABLE.md")).unwrap();
    for part in [&table, &values, &policies].into_iter().flat_map(|output| output.split("\n\n")) {
        assert!(committed.contains(part), "SHARING_TABLE.md is stale; run scripts/sharing-table\n{part}");
    }
}

#[test]
fn the_table_is_full_on_monos_library() {
    for flags in [&[][..], &["--values"]] {
        let table = table(&[flags, &["--class-library", "/usr/lib/mono/4.5"]].concat());
        assert_eq!(crosses(&table), 36, "{table}");
    }
}

#[test]
fn the_readme_shows_the_example_that_is_built() {
    let [readme, example] =
        ["README.md", "examples/hello.rs"].map(|path| fs::read_to_string(repository(path)).unwrap());
    let (_header, code) = example.split_once("\n\n").unwrap();
    assert!(readme.contains(code), "README.md does not match examples/hello.rs");
}

#[test]
fn the_perf_map_names_each_body() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_rgctx"));
    command.args(["run", "--perf-map"]).arg(repository(EXAMPLE)).stdout(Stdio::null());
    let mut child = command.spawn().unwrap();
    assert!(child.wait().unwrap().success());
    let path = format!("/tmp/perf-{}.map", child.id());
    let map = fs::read_to_string(&path).unwrap();
    fs::remove_file(path).unwrap();
    let line = map.lines().find(|line| line.contains("Offer")).unwrap();
    assert!(line.split(' ').take(2).all(|number| usize::from_str_radix(number, 16).is_ok()), "{line}");
}

#[test]
fn nothing_is_shared_with_sharing_off() {
    assert_eq!(crosses(&table(&["--sharing", "off"])), 0);
}

#[test]
fn sharing_compiles_fewer_methods_and_fills_slots() {
    let [shared, exact] =
        ["partial", "off"].map(|policy| statistics(&repository(EXAMPLE), &["--sharing", policy]));
    for key in ["methods_compiled", "native_code_bytes"] {
        assert!(shared[key].as_u64().unwrap() < exact[key].as_u64().unwrap(), "{key}");
    }
    for key in ["rgctx_slots_filled", "rgctx_bytes"] {
        assert!(shared[key].as_u64().unwrap() > 0 && exact[key] == 0, "{key}");
    }
    assert!(shared["jit_ms"].as_f64().unwrap() > 0.0 && shared["instantiations"].as_u64().unwrap() >= 6);
}

#[test]
fn a_method_compiled_late_grows_the_tables_of_existing_instantiations() {
    const INSTANTIATIONS: u64 = 50;
    let source = |main_calls_late: bool| {
        format!(
            "using System;
            class W<T> {{ }}
            abstract class Link {{ public Link Next; public abstract void Grow(int n); public abstract string Late(); }}
            class Link<T> : Link {{
                public override void Grow(int n) {{ if (n > 0) (Next = new Link<W<T>>()).Grow(n - 1); }}
                public override string Late() => new object[] {{
                    new T[0], new T[0][], new W<T>(), new W<T[]>(), new W<T>[0], typeof(T), new T[0,0]
                }}[3].GetType().ToString();
            }}
            class Program {{
                static int Main() {{
                    Link first = new Link<string>();
                    first.Grow({INSTANTIATIONS});
                    string name = \"System.String\";
                    for (Link link = first; {main_calls_late} && link != null; link = link.Next) {{
                        if (link.Late() != \"W`1[\" + name + \"[]]\") return 1;
                        name = \"W`1[\" + name + \"]\";
                    }}
                    return 0;
                }}
            }}"
        )
    };
    let scratch = Scratch::new();
    let [before, after] =
        [false, true].map(|late| statistics(&scratch.csharp("grow.exe", &source(late), &[]), &[]));
    assert_eq!(before["rgctx_tables_grown"], 0);
    assert!(after["rgctx_tables_grown"].as_u64().unwrap() >= INSTANTIATIONS, "{after}");
}

#[test]
fn a_file_that_is_no_program_is_refused_with_the_cause() {
    let (scratch, example) = (Scratch::new(), fs::read(repository(EXAMPLE)).unwrap());
    for (program, cause) in [
        (scratch.path().join("absent.exe"), "No such file"),
        (scratch.path().to_owned(), "directory"),
        (scratch.write("empty.exe", ""), "empty"),
        (scratch.write("headers.exe", &example[..200]), "truncated"),
        (scratch.write("half.exe", &example[..example.len() / 2]), "truncated"),
        (scratch.write("notes.exe", "some text"), "not a .NET assembly"),
        (repository("examples/shared-generics.cs"), "C# source"),
        (scratch.csharp("library.dll", "class C { }", &[]), "no entry point"),
    ] {
        assert_refused(&program, &[cause, &program.file_stem().unwrap().to_string_lossy()]);
    }
}

#[test]
fn a_missing_assembly_type_or_member_is_named() {
    let scratch = Scratch::new();
    let library = |members: &str| scratch.csharp("shapes.dll", members, &[]);
    library("public class Circle { public static int Count; public static int Area(int r) => r; }");
    let main = "class Program { static int Main() => Circle.Area(Circle.Count); }";
    let program = scratch.csharp("main.exe", main, &["-reference:shapes.dll"]);

    library("public class Circle { public static int Count; public static int Area(long r) => 0; }");
    assert_refused(&program, &["MissingMethodException", "Circle.Area(System.Int32)"]);
    library("public class Circle { }");
    assert_refused(&program, &["MissingFieldException", "Circle.Count"]);
    let path = library("public class Square { }");
    assert_refused(&program, &["TypeLoadException", "Circle", "shapes"]);
    fs::remove_file(path).unwrap();
    assert_refused(&program, &["FileNotFoundException", "shapes.dll"]);
}

#[test]
fn a_type_that_the_core_lacks_is_named_with_the_package_that_has_it() {
    let scratch = Scratch::new();
    let program =
        scratch.csharp("main.exe", "class P { static void Main() { new System.Uri(\"a:b\"); } }", &[]);
    assert_refused(&program, &["System.Uri", "libmono-system-core4.0-cil"]);
}

#[test]
fn invalid_il_is_named_with_its_method_and_offset() {
    let scratch = Scratch::new();
    let program = scratch.cil("main.exe", ".method static void Main() { .entrypoint nop pop ret }");
    assert_refused(&program, &["InvalidProgramException", "Program.Main", "IL_0001", "stack is empty"]);
}

#[test]
fn an_unhandled_exception_shows_exact_instantiations() {
    let source = "class Box<T> { public void Open<U>() { throw new System.FormatException(\"no key\"); } }
        class Program { static void Main() { new Box<string>().Open<int[]>(); } }";
    let scratch = Scratch::new();
    let program = scratch.csharp("main.exe", source, &[]);
    assert_refused(
        &program,
        &["System.FormatException: no key", "Box`1[System.String].Open[System.Int32[]]", "Program.Main"],
    );
}

#[test]
fn what_follows_the_program_is_its_own() {
    let scratch = Scratch::new();
    let source =
        "class P { static void Main(string[] args) => System.Console.Write(string.Join(\"|\", args)); }";
    let program = scratch.csharp("echo.exe", source, &[]);
    let args = ["--sharing", "-h", "--", "", "ü ö"];
    rgctx()
        .args(["run", "--class-library", "builtin"])
        .arg(program)
        .args(args)
        .assert()
        .success()
        .stdout(args.join("|"));
}
