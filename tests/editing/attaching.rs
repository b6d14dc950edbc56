//! A debugger in a host's runtime, and editors that misbehave or go away.

use std::fs;
use std::net::Shutdown;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixStream;
use std::thread::spawn;
use std::time::Duration;

use rgctx::{Error, Result, Runtime};
use serde_json::json;

use super::build::{DEBUG, Library};
use super::editor::Editor;
use crate::support::scratch::Scratch;

#[test]
fn an_editor_attaches_to_a_hosts_private_socket() -> Result<()> {
    let (built, scratch) = (Library::Builtin.build_file("debuggee", DEBUG), Scratch::new());
    let socket = scratch.path().join("socket");
    let plain = Runtime::new(Library::Builtin.config())?;
    assert!(matches!(plain.debug_on_socket(&socket), Err(Error::Invalid(_))) && !socket.exists());

    let runtime = Runtime::new(Library::Builtin.config().debugging(true))?;
    let square = runtime.load(&built.assembly)?.find_type("Program")?.function::<(i32,), i32>("Square")?;
    let debugger = runtime.debug_on_socket(&socket)?;
    assert_eq!(fs::metadata(&socket).unwrap().permissions().mode() & 0o777, 0o600);
    assert!(runtime.debug_on_socket(&socket).is_err());
    // It has been compiled before any editor comes.
    assert_eq!(square.call((2,))?, 4);
    for value in [3, 4] {
        let mut editor = Editor::start(&[]);
        editor.begin("attach", json!({ "socket": socket }));
        editor.break_at(&built, &["product"]);
        editor.request("configurationDone", json!({}));
        debugger.wait_for_editor();
        let square = square.clone();
        let call = spawn(move || square.call((value,)));
        assert_eq!(editor.stop("breakpoint"), built.line("product"));
        assert_eq!(editor.evaluate("value"), value.to_string());
        editor.disconnect();
        assert_eq!(call.join().unwrap()?, value * value);
    }
    drop(debugger);
    assert!(!socket.exists());
    Ok(())
}

#[test]
fn a_stopped_call_goes_on_when_its_editor_has_gone_and_ends_with_its_runtime() -> Result<()> {
    let built = Library::Builtin.build_file("debuggee", DEBUG);
    for drops_runtime in [false, true] {
        let runtime = Runtime::new(Library::Builtin.config().debugging(true))?;
        let square =
            runtime.load(&built.assembly)?.find_type("Program")?.function::<(i32,), i32>("Square")?;
        let (ours, theirs) = UnixStream::pair().unwrap();
        let _debugger = runtime.debug_on_streams(theirs.try_clone().unwrap(), theirs)?;
        let mut editor = Editor::on_socket(&ours);
        editor.begin("attach", json!({}));
        editor.break_at(&built, &["product"]);
        let call = spawn(move || square.call((5,)));
        editor.stop("breakpoint");
        if drops_runtime {
            drop(runtime);
            assert!(matches!(call.join().unwrap(), Err(Error::Dropped)));
            editor.event("terminated");
        } else {
            ours.shutdown(Shutdown::Both).unwrap();
            assert_eq!(call.join().unwrap()?, 25);
        }
        editor.leave();
    }
    Ok(())
}

#[test]
fn no_call_is_late_while_an_editor_is_attached() -> Result<()> {
    let built = Library::Builtin.build_file("debuggee", DEBUG);
    let runtime = Runtime::new(Library::Builtin.config().debugging(true))?;
    let square = runtime.load(&built.assembly)?.find_type("Program")?.function::<(i32,), i32>("Square")?;
    let (ours, theirs) = UnixStream::pair().unwrap();
    let _debugger = runtime.debug_on_streams(theirs.try_clone().unwrap(), theirs)?;
    let mut editor = Editor::on_socket(&ours);
    editor.begin("attach", json!({}));
    editor.break_at(&built, &["product"]);
    let (limited, limit) = (runtime.clone(), Duration::from_millis(1));
    let call = spawn(move || limited.with_timeout(limit, || square.call((6,))));
    editor.stop("breakpoint");
    std::thread::sleep(20 * limit);
    editor.resume("continue");
    assert_eq!(call.join().unwrap()?, 36);
    editor.disconnect();
    Ok(())
}

#[test]
fn a_launched_program_goes_on_when_its_editor_has_gone() {
    let (built, scratch) = (Library::Mono.build_file("machines", DEBUG), Scratch::new());
    let (file, mut editor) = (scratch.path().join("file"), Editor::start(&[]));
    editor.begin("launch", json!({ "program": built.assembly, "args": ["file", file] }));
    editor.break_at(&built, &["file"]);
    editor.request("configurationDone", json!({}));
    editor.stop("breakpoint");
    assert!(!file.exists());
    editor.leave();
    assert_eq!(fs::read_to_string(file).unwrap(), "written");
}

#[test]
fn each_malformed_request_gets_an_error() {
    let built = Library::Builtin.build_file("debuggee", DEBUG);
    let mut editor = Editor::launch(Library::Builtin, &built, "none", &["start"]);
    editor.stop("breakpoint");
    for text in ["{", "[]", "{\"type\":\"request\"}", "{\"seq\":1,\"type\":\"event\"}", &"[".repeat(100_000)]
    {
        editor.write_message(text);
        editor.response().unwrap_err();
    }
    editor.write("Content-Length: many\r\n\r\n");
    assert_eq!(editor.response().unwrap_err(), "A header has no Content-Length.");
    for (command, arguments) in [
        ("dance", json!({})),
        ("launch", json!({ "program": "second.dll" })),
        ("stackTrace", json!({})),
        ("stackTrace", json!({ "threadId": 99 })),
        ("next", json!({ "threadId": "one" })),
        ("scopes", json!({ "frameId": 99 })),
        ("variables", json!({ "variablesReference": 0 })),
        ("variables", json!({ "variablesReference": -1 })),
        ("setBreakpoints", json!({ "source": 1 })),
        ("evaluate", json!({ "expression": "(".repeat(100_000) })),
        ("exceptionInfo", json!({ "threadId": 1 })),
    ] {
        assert!(editor.try_request(command, arguments).is_err(), "{command}");
    }
    let wishes = json!({ "source": { "path": built.source }, "breakpoints": [{ "line": u32::MAX }] });
    assert_eq!(editor.request("setBreakpoints", wishes)["breakpoints"][0]["verified"], false);
    editor.resume("continue");
    assert_eq!(editor.exit_code(), 3);
    editor.disconnect();
}
