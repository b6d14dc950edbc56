//! Programs that call a C library and are called by it, and programs that use the standard streams.
//!
//! The programs and the library are in tests/interop. The C compiler is the judge of the calling convention.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::os::fd::{AsRawFd, FromRawFd};
use std::path::Path;
use std::process::{Command, Stdio};
use std::ptr::{null, null_mut};

use crate::support::command::{Run, rgctx};
use crate::support::program::Program;
use crate::support::repository;
use crate::support::scratch::Scratch;

const MONO: &str = "/usr/lib/mono/4.5";

/// Builds the C library into `folder`, for the target that the tests run on.
fn build_peer(folder: &Path) {
    let status = Command::new("cc")
        .args(["-shared", "-fPIC", "-O1", "-pthread", &format!("-m{}", usize::BITS), "-o"])
        .args([folder.join("libpeer.so"), repository("tests/interop/peer.c")])
        .status();
    assert!(status.expect("the tests need a C compiler named cc").success());
}

/// Runs a program with the C library beside it, plainly and with a stressed collector.
fn assert_prints_its_output(name: &str) {
    let programs = Program::all_in(&repository("tests/interop")).unwrap();
    let program = programs.iter().find(|program| program.name == name).unwrap();
    let scratch = Scratch::new();
    build_peer(scratch.path());
    let assembly = scratch.write("program.exe", fs::read(program.assembly().unwrap()).unwrap());
    let hot = ["--stress", "move-always", "--stress", "heat-quickly"];
    for flags in [&[][..], &["--stress", "collect-always"], &hot] {
        let run = Run::of(rgctx().args(["run", "--class-library", MONO]).args(flags).arg(&assembly)).unwrap();
        run.expect_stdout(&program.expected_stdout().unwrap()).unwrap();
        run.expect_exit_code(0).unwrap();
    }
}

#[test]
fn arguments_and_results_travel_where_c_expects_them() {
    assert_prints_its_output("convention");
}

#[test]
fn values_are_converted_as_their_declarations_say() {
    assert_prints_its_output("marshalling");
}

#[test]
fn dates_decimals_strings_and_statuses_take_their_forms() {
    assert_prints_its_output("forms");
}

#[test]
fn arrays_and_handles_come_back_through_pointers() {
    assert_prints_its_output("references");
}

#[test]
fn custom_marshalers_convert_and_clean_up() {
    assert_prints_its_output("marshalers");
}

#[test]
fn variadic_functions_string_buffers_and_matrices_cross() {
    assert_prints_its_output("extensions");
}

#[test]
fn c_calls_delegates_from_any_thread_and_is_never_unwound() {
    assert_prints_its_output("callbacks");
}

#[test]
fn calli_calls_an_unmanaged_function_pointer() {
    assert_prints_its_output("calli");
}

#[test]
fn standard_input_is_read_to_its_end() {
    let source = r#"using System; class P { static void Main() {
        Console.Error.Write(Console.IsInputRedirected);
        for (string line; (line = Console.ReadLine()) != null;) Console.WriteLine(line + line.Length);
    } }"#;
    let scratch = Scratch::new();
    let program = scratch.csharp("echo.exe", source, &[]);
    let run = rgctx().args(["run", "--class-library", MONO]).arg(program).write_stdin("né\nlast").assert();
    run.success().stdout("né2\nlast4\n").stderr("True");
}

#[test]
fn a_closed_output_pipe_ends_the_program_quietly() {
    let source =
        "class P { static void Main() { for (int i = 0; i < 10000000; i++) System.Console.WriteLine(i); } }";
    let scratch = Scratch::new();
    let program = scratch.csharp("count.exe", source, &[]);
    for library in ["builtin", MONO] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_rgctx"));
        command.args(["run", "--class-library", library]).arg(&program);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let first = BufReader::new(child.stdout.take().unwrap()).lines().next();
        let output = child.wait_with_output().unwrap();
        assert_eq!(first.unwrap().unwrap(), "0");
        assert_eq!((output.status.code(), &*String::from_utf8_lossy(&output.stderr)), (Some(141), ""));
    }
}

/// A new pseudo-terminal: the user's side, and the program's.
fn open_terminal() -> (File, File) {
    let (mut user, mut program) = (0, 0);
    // SAFETY: the call stores two new descriptors, and its other arguments may be null.
    unsafe {
        assert_eq!(libc::openpty(&mut user, &mut program, null_mut(), null(), null()), 0);
        (File::from_raw_fd(user), File::from_raw_fd(program))
    }
}

fn local_modes(terminal: &File) -> libc::tcflag_t {
    // SAFETY: zeros are valid in the struct, which the call fills in.
    unsafe {
        let mut modes = std::mem::zeroed();
        assert_eq!(libc::tcgetattr(terminal.as_raw_fd(), &mut modes), 0);
        modes.c_lflag
    }
}

#[test]
fn a_key_is_read_without_a_newline_and_the_terminal_is_then_restored() {
    let source = "class P { static int Main() { return System.Console.ReadKey(true).KeyChar; } }";
    let scratch = Scratch::new();
    let program = scratch.csharp("key.exe", source, &[]);
    let (user, terminal) = open_terminal();
    let modes = local_modes(&terminal);
    let mut command = Command::new(env!("CARGO_BIN_EXE_rgctx"));
    command.args(["run", "--class-library", MONO]).arg(program).env("TERM", "xterm");
    command.stdin(terminal.try_clone().unwrap()).stdout(terminal.try_clone().unwrap());
    let mut child = command.spawn().unwrap();
    // The library asks where the cursor is, with `ESC [ 6 n`, before it reads a key.
    let mut answerer = user.try_clone().unwrap();
    std::thread::spawn(move || {
        BufReader::new(&answerer).skip_until(b'n').unwrap();
        answerer.write_all(b"\x1b[1;1Rq").unwrap();
    });
    assert_eq!(child.wait().unwrap().code(), Some(b'q'.into()));
    assert_eq!(local_modes(&terminal), modes);
}
