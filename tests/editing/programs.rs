//! Whole programs of current C# print what they always do, when they are stepped through and when every body is new.

use std::fs;
use std::path::PathBuf;

use rgctx::{Config, Result, Runtime};
use serde_json::{Value, json};

use super::build::{DEBUG, RELEASE};
use super::editor::Editor;
use crate::support::dotnet::Sdk;
use crate::support::scratch::Scratch;
use crate::support::{is_sweep, repository};

/// The programs that need nothing set up, each with its output.
fn programs() -> Vec<(PathBuf, String)> {
    let files = fs::read_dir(repository("tests/cases/modern")).unwrap().map(|entry| entry.unwrap().path());
    let wanted = if is_sweep() { ".cs" } else { "/async-streams.cs" };
    let sources = files.filter(|path| path.to_str().unwrap().ends_with(wanted));
    let all: Vec<_> =
        sources.map(|it| (it.clone(), fs::read_to_string(it.with_extension("out")).unwrap())).collect();
    assert!(!all.is_empty());
    all
}

/// Opens all that is in something, down to a depth. Every value must be readable.
fn open(editor: &mut Editor, things: &Value, depth: usize) {
    for thing in things.as_array().unwrap() {
        assert!(!thing["value"].as_str().is_some_and(|text| text.starts_with('<')), "{thing}");
        if depth > 0 && thing["variablesReference"] != 0 {
            let arguments = json!({ "variablesReference": thing["variablesReference"], "count": 4 });
            let parts = editor.request("variables", arguments);
            open(editor, &parts["variables"], depth - 1);
        }
    }
}

#[test]
fn looking_at_every_variable_changes_nothing() {
    for (source, expected) in programs() {
        for flags in [DEBUG, RELEASE] {
            let program = Sdk::get().unwrap().compile_as_new_project(&source, flags).unwrap();
            let mut editor = Editor::start(&["--stress", "move-always"]);
            editor.begin("launch", json!({ "program": program, "stopOnEntry": true }));
            editor.request("configurationDone", json!({}));
            let mut steps = 0;
            while editor.stops_again() {
                let frame = editor.frames()[0]["id"].clone();
                let scopes = editor.request("scopes", json!({ "frameId": frame }));
                open(&mut editor, &scopes["scopes"], 2);
                steps += 1;
                editor.resume(if steps < if is_sweep() { 300 } else { 60 } { "stepIn" } else { "continue" });
            }
            assert_eq!((editor.exit_code(), editor.output("stdout")), (0, expected.clone()), "{source:?}");
            assert!(steps > 1, "{source:?}");
            editor.disconnect();
        }
    }
}

#[test]
fn an_optimised_build_takes_the_place_of_a_plain_one() -> Result<()> {
    for (source, expected) in programs() {
        let [first, next] =
            [DEBUG, RELEASE].map(|it| Sdk::get().unwrap().compile_as_new_project(&source, it).unwrap());
        let scratch = Scratch::new();
        let output = scratch.write("output", "");
        let config = Config::new().program(&first).reloading(true).stdout(fs::File::create(&output).unwrap());
        let runtime = Runtime::new(config)?;
        let assembly = runtime.load(&first)?;
        assert!(assembly.reload_bytes(fs::read(next).unwrap(), None)?.changed_methods > 0);
        assert_eq!(assembly.run_main(&[""; 0])?, 0);
        assert_eq!(fs::read_to_string(output).unwrap(), expected, "{source:?}");
    }
    Ok(())
}
