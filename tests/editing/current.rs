//! The debugger on a program of current C#: its values and expressions, its async `Main`, and its calls of `Debugger`.

use serde_json::json;

use super::build::{Built, Library};
use super::editor::Editor;

fn build() -> Built {
    Library::Dotnet.build_file("current", &["-debug:portable", "-define:DEBUG"])
}

fn launch(argument: &str, marks: &[&str]) -> (Built, Editor) {
    let built = build();
    let editor = Editor::launch(Library::Dotnet, &built, argument, marks);
    (built, editor)
}

#[test]
fn expressions_are_those_that_one_writes() {
    let (_, mut editor) = launch("values", &["turn if turn.ToString().EndsWith(\"2\") && turn > -Limit"]);
    editor.stop("breakpoint");
    assert!(editor.scope(0, "Locals").contains(&"int Limit = -10".into()));
    assert_eq!(editor.parts_of("list"), ["int [0] = 1", "int [1] = 2", "int [2] = 3"]);
    assert_eq!(editor.parts_of("segment"), ["int [0] = 2", "int [1] = 3"]);
    for (expression, value) in [
        ("turn", "12"),
        ("Title", "\"tïtle\""),
        ("player", "{Name = \"Ann\", Level = 3}"),
        ("anonymous", "{A = 1, B = \"b\"}"),
        ("uri", "http://a/b"),
        ("error", "{Exception: \"boom\"}"),
        ("pair.Name + pair.Count + place.Y + sizes[^1].Size", "\"x146\""),
        ("list.Count + list[^3] + Title[^1]", "105"),
        ("nobody?.Name.Length ?? player?.Name[0]", "'A'"),
        ("turn < 5 ? 1 : turn < 20 ? 1 << 33 : -8 >> 1", "2"),
        ("money > 2 && 3 > money && money * 0.2m == 0.5m", "true"),
        ("player.IsAbove(Twice(1)) && twice(2) == 4 && !string.IsNullOrEmpty(player.Name)", "true"),
        ("Math.Max(turn, 2.5) / 8", "1.5"),
        ("player.ToString()", "\"Player { Name = Ann, Level = 3 }\""),
    ] {
        assert_eq!(editor.evaluate(expression), value, "{expression}");
    }
    for (expression, complaint) in [
        ("nobody.ToString()", "'ToString' cannot be called on null."),
        ("Player.IsAbove(1)", "No method 'IsAbove' takes these arguments."),
        ("sizes.Clear()", "The debugger cannot take the result of 'Clear'."),
        ("System.Text.Encoding.UTF8.GetString(8, 1)", "No method 'GetString' takes these arguments."),
        ("sizes[]", "has no such indexer."),
        ("Math[0]", "'Math' is a type"),
        ("$exception", "does not exist here."),
        ("Twice(1,", "The expression ends too early."),
    ] {
        let error = editor.try_evaluate(expression).unwrap_err();
        assert!(error.contains(complaint), "{expression}: {error}");
    }
    editor.disconnect();
}

#[test]
fn the_exception_that_ends_an_async_main_shows_where_it_was_thrown() {
    let (built, mut editor) = launch("throw", &["throw"]);
    editor.stop("breakpoint");
    assert_eq!(editor.evaluate("outcome.Code"), "4");
    editor.resume("continue");
    assert_eq!(editor.stop("exception"), built.line("throw"));
    assert_eq!(editor.frames()[1]["line"], built.line("fail"));
    assert_eq!(
        editor.scope(0, "Exception"),
        ["InvalidOperationException $exception = {InvalidOperationException: \"bad\"}"]
    );
    assert_eq!(editor.evaluate("$exception.Message"), "\"bad\"");
    editor.resume("next");
    assert_eq!(editor.exit_code(), 1);
    editor.disconnect();
}

#[test]
fn the_program_can_speak_to_its_debugger() {
    let (built, mut editor) = launch("break", &[]);
    assert_eq!(editor.stop("pause"), built.line("break"));
    assert_eq!(editor.output("console"), "attached: True\n");
    assert_eq!(editor.step("next"), built.line("after"));
    editor.disconnect();
    Library::Dotnet.run().arg(&built.assembly).arg("break").assert().success().stdout("on\n");
}

#[test]
fn an_empty_table_of_lua_stands_for_no_variables() {
    let mut editor = Editor::start(&[]);
    editor.begin("launch", json!({ "program": build().assembly, "args": ["none"], "env": [] }));
    editor.request("configurationDone", json!({}));
    assert_eq!(editor.exit_code(), 0);
    editor.disconnect();
}
