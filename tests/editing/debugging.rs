//! `rgctx debug`, driven as an editor does: breakpoints, steps, variables and exceptions.

use std::fs;

use serde_json::{Value, json};

use super::build::{Built, DEBUG, Library, RELEASE};
use super::editor::{Editor, node};
use crate::support::command::RGCTX;
use crate::support::repository;
use crate::support::scratch::Scratch;

fn launch(library: Library, argument: &str, marks: &[&str]) -> (Built, Editor) {
    let built = library.build_file("debuggee", DEBUG);
    let editor = Editor::launch(library, &built, argument, marks);
    (built, editor)
}

#[track_caller]
fn walk(editor: &mut Editor, built: &Built, steps: &[(&str, &str)]) {
    for (command, mark) in steps {
        assert_eq!(editor.step(command), built.line(mark), "{command} to {mark}");
    }
}

#[test]
fn variables_are_shown_and_expressions_evaluated() {
    for library in Library::all() {
        let (built, mut editor) = launch(library, "values", &["values", "lambda"]);
        assert_eq!(editor.stop("breakpoint"), built.line("values"));
        assert_eq!(editor.output("stdout"), "héllo values\n");
        let frames = editor.frames();
        assert_eq!((frames.len(), &frames[1]["source"]["path"]), (2, &json!(built.source)));
        // The variables keep their values through a collection.
        editor.step("next");
        let mut locals = editor.scope(0, "Locals");
        locals.sort();
        let expected = [
            "Cat cat = {Cat}",
            "Dictionary<string, int> ages = Count = 1",
            "Func<int, int> add = null",
            "List<string> names = Count = 2",
            "Point point = {X = 1, Y = 2}",
            "char boxed = 'x'",
            "double share = 0.5",
            "int captured = 0",
            "int number = 42",
            "int? nothing = null",
            "int[] primes = {int[3]}",
            "long[,] grid = {long[2, 2]}",
        ];
        assert_eq!(locals, expected, "{library:?}");
        assert_eq!(editor.scope(0, "Statics"), ["int total = 49", "bool isSpinning = false"]);
        assert_eq!(editor.scope(1, "Locals")[1..], ["string what = \"values\"", "double share = 0.5"]);
        assert_eq!(
            editor.parts_of("cat"),
            ["string Name = \"Tom\"", "Mood Mood = Angry", "Cat Friend = null", "int legs = 4"]
        );
        assert_eq!(editor.parts_of("primes"), ["int [0] = 2", "int [1] = 3", "int [2] = 5"]);
        assert_eq!(editor.parts_of("grid")[2], "long [1, 0] = 3");
        assert_eq!(editor.parts_of("names"), ["string [0] = \"a\"", "string [1] = \"b\\n\""]);
        assert_eq!(editor.parts_of("ages"), ["int [\"Tom\"] = 3"]);
        for (expression, value) in [
            ("cat.Name.Length", "3"),
            ("cat.Twice", "8"),
            ("primes[ages[cat.Name] - 1] * grid[1, 1]", "20"),
            ("names[0] + \"!\"", "\"a!\""),
            ("cat.Mood == Mood.Angry && cat.Friend == null && point.Y > share", "true"),
            ("Program.total + int.MaxValue % 10", "56"),
        ] {
            assert_eq!(editor.evaluate(expression), value, "{library:?}: {expression}");
        }
        for (expression, complaint) in [
            ("inner", "The name 'inner' does not exist here."),
            ("cat.Friend.Name", "'Name' cannot be read from null."),
            ("primes[3]", "The index 3 is outside the array."),
            ("cat.Broken", "System.InvalidOperationException: no"),
            ("number +", "The expression ends too early."),
        ] {
            assert_eq!(editor.try_evaluate(expression).unwrap_err(), complaint);
        }
        assert_eq!(editor.run_to_breakpoint(), built.line("lambda"));
        assert_eq!(editor.evaluate("captured + other + number"), "53");
        editor.resume("continue");
        assert_eq!(editor.exit_code(), 3);
        editor.disconnect();
    }
}

#[test]
fn steps_go_in_over_and_out_and_conditions_choose_a_turn() {
    let (built, mut editor) = launch(Library::Builtin, "steps", &["first", "recursion if left == 2"]);
    assert_eq!(editor.stop("breakpoint"), built.line("first"));
    walk(&mut editor, &built, &[("next", "second"), ("stepIn", "square"), ("next", "product")]);
    assert_eq!(editor.scope(0, "Locals"), ["int value = 4"]);
    walk(&mut editor, &built, &[("stepOut", "second"), ("next", "third")]);
    assert_eq!(editor.evaluate("second"), "16");
    assert_eq!(editor.run_to_breakpoint(), built.line("recursion"));
    // The calls below pass the same statement first.
    walk(&mut editor, &built, &[("next", "returned")]);
    assert_eq!(editor.scope(0, "Locals"), ["int left = 2", "int below = 1"]);
    editor.break_at(&built, &["loop if i == 1999", "end if missing"]);
    assert_eq!(editor.run_to_breakpoint(), built.line("loop"));
    assert_eq!(editor.evaluate("total"), (7 + 1998 * 1999 / 2).to_string());
    assert_eq!(editor.run_to_breakpoint(), built.line("end"));
    assert!(editor.output("console").contains("The name 'missing' does not exist here."));
    editor.disconnect();
}

#[test]
fn shared_code_stops_in_each_instantiation_and_shows_its_exact_types() {
    for library in Library::all() {
        let (built, mut editor) = launch(library, "shared", &["put"]);
        let mut bodies = Vec::new();
        for (class, item, method, label) in [
            ("string", "\"hat\"", "Cat", "{Cat}"),
            ("Cat", "null", "string", "\"label\""),
            ("int", "5", "Mood", "Calm"),
            ("uint", "4294967295", "float", "1.5"),
        ] {
            assert_eq!(editor.stop("breakpoint"), built.line("put"));
            let name = editor.frames()[0]["name"].as_str().unwrap().to_owned();
            assert!(name.starts_with(&format!("Shelf<{class}>.Put<{method}>")), "{name}");
            let expected = [
                format!("Shelf<{class}> this = {{Shelf<{class}>}}"),
                format!("{class} item = {item}"),
                format!("{method} label = {label}"),
                format!("{method}[] labels = {{{method}[1]}}"),
            ];
            assert_eq!(editor.scope(0, "Locals"), expected);
            assert_eq!(editor.parts_of("Items"), [format!("{class} [0] = {item}")]);
            let context = editor.scope(0, "Generic context");
            assert_eq!(context[..2], [format!("T = {class}"), format!("U = {method}")]);
            let is_filled = |slot: &String| slot.contains(&format!("= {method}[] (0x"));
            assert!(
                context[2].ends_with("(not shared)") || context[3..].iter().any(is_filled),
                "{context:?}"
            );
            bodies.push(context[2].clone());
            editor.resume("continue");
        }
        assert!(bodies[0] == bodies[1] && bodies[0].ends_with("(shared)"), "{bodies:?}");
        assert_eq!(editor.exit_code(), 3);
        editor.disconnect();
    }
}

#[test]
fn exceptions_stop_where_they_are_thrown() {
    for (library, filters) in Library::all().into_iter().zip([&["all"][..], &["unhandled"], &["all"]]) {
        let (built, mut editor) = launch(library, "throw", &["start"]);
        editor.stop("breakpoint");
        editor.request("setExceptionBreakpoints", json!({ "filters": filters }));
        for why in &["caught", "fatal"][usize::from(filters != ["all"])..] {
            editor.resume("continue");
            assert_eq!(editor.stop("exception"), built.line("throw"));
            assert_eq!(editor.evaluate("why"), format!("{why:?}"));
            let info = editor.request("exceptionInfo", json!({ "threadId": editor.thread }));
            let mode = if *why == "fatal" { "unhandled" } else { "always" };
            let told = ["exceptionId", "description", "breakMode"].map(|key| info[key].clone());
            assert_eq!(told, ["System.InvalidOperationException", why, mode]);
        }
        editor.resume("continue");
        assert_eq!(editor.exit_code(), 1);
        assert!(editor.output("stderr").contains("System.InvalidOperationException: fatal"));
        editor.disconnect();
    }
}

#[test]
fn a_pause_stops_every_thread() {
    let (built, mut editor) = launch(Library::Builtin, "spin", &[]);
    while !editor.output("stdout").ends_with("spinning\n") {
        editor.event("output");
    }
    let threads = editor.request("threads", json!({}))["threads"].as_array().unwrap().clone();
    editor.request("pause", json!({ "threadId": threads[0]["id"] }));
    editor.stop("pause");
    let mut places = Vec::new();
    for thread in threads {
        editor.thread = thread["id"].clone();
        places.extend(editor.frames().first().map(|frame| frame["line"].as_u64().unwrap() as usize));
    }
    // The main thread may not have got to its sleep yet.
    assert!(places.len() == 2 && built.line("sleep") - places[0] <= 1, "{places:?}");
    assert_eq!(places[1], built.line("spin"));
    editor.disconnect();
}

#[test]
fn steps_follow_an_iterator_and_an_async_method() {
    for (library, flags) in Library::full().into_iter().flat_map(|it| [(it, DEBUG), (it, RELEASE)]) {
        let built = library.build_file("machines", flags);
        let mut editor = Editor::launch(library, &built, "yield", &["yield"]);
        assert_eq!(editor.stop("breakpoint"), built.line("yield"));
        assert_eq!((editor.evaluate("limit"), editor.evaluate("next")), ("5".into(), "4".into()));
        walk(&mut editor, &built, &[("next", "yielded")]);
        assert_eq!(editor.output("stdout"), "4\n");
        editor.disconnect();

        let mut editor = Editor::launch(library, &built, "await", &["gate if gate == 1"]);
        assert_eq!(editor.stop("breakpoint"), built.line("gate"));
        assert_eq!(editor.frames()[0]["name"], "Program.Echo()");
        // The other call of this method resumes first.
        walk(&mut editor, &built, &[("next", "echo")]);
        assert!(editor.scope(0, "Locals").contains(&"string value = \"own\"".into()));
        walk(&mut editor, &built, &[("stepOut", "awaited"), ("next", "resumed")]);
        assert_eq!(editor.evaluate("word"), "\"own\"");
        editor.resume("continue");
        assert_eq!(editor.exit_code(), 0);
        editor.disconnect();
    }
}

#[test]
fn a_step_leaves_an_async_method_that_nothing_awaits_directly() {
    for (library, flags) in Library::full().into_iter().flat_map(|it| [(it, DEBUG), (it, RELEASE)]) {
        let built = library.build_file("machines", flags);
        let mut editor = Editor::launch(library, &built, "abandon", &["finish"]);
        editor.stop("breakpoint");
        // A release build has no instruction of the statement after its call.
        assert_eq!(editor.step("stepOut"), built.line("open") + usize::from(flags == RELEASE));
        editor.run_to_breakpoint();
        assert_eq!(editor.step("stepOut"), built.line("gathered"));
        editor.disconnect();
    }
}

#[test]
fn the_librarys_collections_show_their_elements() {
    for library in Library::full() {
        let mut editor =
            Editor::launch(library, &library.build_file("machines", DEBUG), "collections", &["collections"]);
        editor.stop("breakpoint");
        assert_eq!(editor.parts_of("set"), ["char [0] = 'a'"]);
        assert_eq!(editor.parts_of("queue"), ["decimal [0] = 1.5"]);
        assert_eq!(editor.parts_of("stack"), ["int [0] = 2", "int [1] = 1"]);
        assert_eq!(editor.parts_of("sorted"), ["string [1] = \"one\"", "string [2] = \"two\""]);
        assert_eq!(editor.parts_of("span"), ["int [0] = 8", "int [1] = 9"]);
        assert_eq!(editor.evaluate("pair"), "{Item1 = 1, Item2 = \"x\"}");
        editor.disconnect();
    }
}

#[test]
fn a_launch_has_its_arguments_folder_and_environment() {
    let (built, scratch) = (Library::Mono.build_file("machines", DEBUG), Scratch::new());
    scratch.write("here.txt", "here");
    let mut editor = Editor::start(&[]);
    let arguments = json!({
        "program": built.assembly,
        "args": ["surroundings", "--say "],
        "cwd": scratch.path(),
        "env": { "GREETING": "hi" },
        "stopOnEntry": true,
    });
    editor.begin("launch", arguments);
    editor.request("configurationDone", json!({}));
    editor.stop("entry");
    assert_eq!(editor.frames()[0]["source"]["name"], "machines.cs");
    editor.resume("continue");
    assert_eq!(editor.exit_code(), 0);
    assert_eq!(["stdout", "stderr"].map(|it| editor.output(it)), ["--say hi\n", "here\n"]);
    editor.disconnect();

    let mut editor = Editor::start(&[]);
    let complaint =
        editor.try_request("launch", json!({ "program": scratch.path().join("none.dll") })).unwrap_err();
    assert!(complaint.contains("none.dll"), "{complaint}");
    editor.disconnect();
}

#[test]
fn a_client_that_is_not_ours_runs_the_configuration_of_the_manual() {
    let manual = fs::read_to_string(repository("docs/debugging.md")).unwrap();
    let library = *Library::full().last().unwrap();
    let (built, scratch) = (library.build_file("debuggee", DEBUG), Scratch::new());
    let text = manual.split("```json").nth(1).and_then(|rest| rest.split("```").next()).unwrap();
    let text = text.replace("${workspaceFolder}", scratch.path().to_str().unwrap());
    let configuration = &serde_json::from_str::<Value>(&text).unwrap()["configurations"][0];
    let program = std::path::Path::new(configuration["program"].as_str().unwrap());
    fs::create_dir_all(program.parent().unwrap()).unwrap();
    fs::rename(built.copy_to(program.parent().unwrap()), program).unwrap();

    let extension = fs::read_to_string(repository("editors/vscode/package.json")).unwrap();
    let debugger = &serde_json::from_str::<Value>(&extension).unwrap()["contributes"]["debuggers"][0];
    assert_eq!((&debugger["type"], &debugger["args"]), (&configuration["type"], &json!(["rgctx", "debug"])));
    let mut client = node("client.js");
    client.args([RGCTX, &configuration.to_string()]).arg(&built.source).arg(built.line("start").to_string());
    client.assert().success().stdout("args = {string[1]}, what = null\nhéllo easy\nexit code 3\n");
}

#[test]
fn a_getter_that_never_returns_is_stopped() {
    let (_, mut editor) = launch(Library::Builtin, "values", &["values"]);
    editor.stop("breakpoint");
    assert!(editor.try_evaluate("cat.Endless").unwrap_err().contains("it took too long"));
    assert_eq!(editor.evaluate("cat.Twice"), "8");
    editor.resume("continue");
    assert_eq!(editor.exit_code(), 3);
    editor.disconnect();
}
