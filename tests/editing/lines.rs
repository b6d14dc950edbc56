//! Stack traces have files and lines, and never wrong ones.

use std::fs;

use assert_cmd::Command;
use rgctx::{Assembly, Runtime};

use super::build::{Built, DEBUG, Library, RELEASE};
use crate::embedding::guest::thrown;
use crate::support::scratch::Scratch;

const MARKS: [&str; 4] = ["at", "last", "sum", "main"];

fn stdout(command: &mut Command) -> String {
    String::from_utf8(command.assert().success().get_output().stdout.clone()).unwrap()
}

/// The line numbers in a trace, whichever way it writes them.
fn lines_in(trace: &str) -> Vec<usize> {
    let number = |rest: &str| rest.trim_start_matches("line ").split([':', ' ', '\n']).next()?.parse().ok();
    trace.split(&format!("{}/lines.cs:", Built::SOURCES)).skip(1).filter_map(number).collect()
}

fn lines_of_host_error(assembly: &Assembly) -> Vec<usize> {
    let exception = thrown(assembly.find_type("Program").unwrap().call::<_, i32>("Sum", (1,)));
    let lines = lines_in(exception.stack_trace());
    assert_eq!((exception.stack_trace().lines().count(), &lines), (3, &lines_in(&exception.to_string())));
    lines
}

#[test]
fn frames_are_where_the_librarys_own_runtime_says_in_every_tier() {
    for library in Library::all() {
        let [debug, release] = [DEBUG, RELEASE].map(|flags| library.build_file("lines", flags));
        let expected = stdout(library.peer().arg(&debug.assembly).arg("1"));
        assert_eq!(lines_in(&expected), MARKS.map(|mark| debug.line(mark)));
        assert_eq!(stdout(library.run().arg(&debug.assembly).arg("1")), expected, "{library:?}");
        // By then the loop has been continued, and the generic methods inlined or specialised.
        assert_eq!(stdout(library.run().arg(&release.assembly).arg("100000")), expected, "{library:?}");
    }
}

#[test]
fn an_unhandled_exception_and_the_hosts_error_have_lines() {
    for library in Library::all() {
        let built = library.build_file("lines", RELEASE);
        let expected = MARKS.map(|mark| built.line(mark));
        let run = library.run().arg(&built.assembly).args(["1", "unhandled"]).assert().failure();
        assert_eq!(lines_in(&String::from_utf8_lossy(&run.get_output().stderr)), expected, "{library:?}");
        let runtime = Runtime::new(library.config()).unwrap();
        assert_eq!(lines_of_host_error(&runtime.load(&built.assembly).unwrap()), expected[..3]);
    }
}

#[test]
fn a_pdb_may_be_embedded_or_given_as_bytes() {
    let runtime = Runtime::new(Library::Builtin.config()).unwrap();
    let [embedded, separate] =
        [&["-debug:embedded"], DEBUG].map(|it| Library::Builtin.build_file("lines", it));
    let expected = &MARKS.map(|mark| separate.line(mark))[..3];
    let load = |built: &Built| runtime.load_bytes(fs::read(&built.assembly).unwrap()).unwrap();
    assert_eq!(lines_of_host_error(&load(&embedded)), expected);
    let assembly = load(&separate);
    assert_eq!(lines_of_host_error(&assembly), [0; 0]);
    assert!(assembly.load_symbols(fs::read(separate.pdb()).unwrap()).unwrap());
    assert_eq!(lines_of_host_error(&assembly), expected);
}

#[test]
fn a_program_has_the_lines_of_its_own_stack_and_of_bytes_that_it_loads() {
    const LOADER: &str = r#"using System; using System.Diagnostics; using System.IO; using System.Reflection;
        Console.WriteLine(new StackFrame(true).GetFileLineNumber() + " " + new StackFrame().GetFileLineNumber());
        var assembly = Assembly.Load(File.ReadAllBytes(args[0]), File.ReadAllBytes(args[1]));
        try { assembly.GetType("Program").GetMethod("Sum").Invoke(null, [1]); }
        catch (TargetInvocationException failure) { Console.WriteLine(failure.InnerException.StackTrace); }"#;
    for library in Library::full() {
        let (loader, built) = (library.build("loader", LOADER, DEBUG), library.build_file("lines", DEBUG));
        let out = stdout(library.run().args([&loader.assembly, &built.assembly, &built.pdb()]));
        assert!(out.starts_with("2 0\n"), "{out}");
        assert_eq!(lines_in(&out), MARKS.map(|mark| built.line(mark))[..3]);
    }
}

#[test]
fn the_pdb_of_another_build_is_ignored() {
    let built = Library::Builtin.build_file("lines", DEBUG);
    let moved = format!("\n{}", fs::read_to_string(&built.source).unwrap());
    let scratch = Scratch::new();
    let path = built.copy_to(scratch.path());
    let runtime = Runtime::new(Library::Builtin.config()).unwrap();
    let assembly = runtime.load(&path).unwrap();
    // Nothing has been read yet, so this is the file that is found.
    fs::copy(Library::Builtin.build("lines", &moved, DEBUG).pdb(), path.with_extension("pdb")).unwrap();
    assert_eq!(lines_of_host_error(&assembly), [0; 0]);
}

#[test]
fn a_pdb_with_any_byte_changed_or_missing_is_ignored() {
    let built = Library::Builtin.build_file("lines", DEBUG);
    let runtime = Runtime::new(Library::Builtin.config()).unwrap();
    let assembly = runtime.load_bytes(fs::read(&built.assembly).unwrap()).unwrap();
    let whole = fs::read(built.pdb()).unwrap();
    for at in 0..whole.len() {
        assert!(!assembly.load_symbols(&whole[..at]).unwrap(), "cut at {at}");
        for change in [0x01, 0xff] {
            let mut damaged = whole.clone();
            damaged[at] ^= change;
            assert!(!assembly.load_symbols(damaged).unwrap(), "changed at {at}");
        }
    }
    assert_eq!(lines_of_host_error(&assembly), [0; 0]);
}
