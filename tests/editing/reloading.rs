//! A new build is applied to a running program, wholly or not at all.

use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::thread::{scope, sleep};
use std::time::Duration;

use rgctx::{Assembly, Config, Error, Reloaded, Result, Runtime, Specialization, Stress};
use serde_json::json;

use super::build::{Built, DEBUG, Library, RELEASE};
use super::editor::Editor;
use crate::embedding::guest::thrown;
use crate::embedding::hosts::run_c;
use crate::support::command::RGCTX;
use crate::support::scratch::Scratch;

const PAUSE: Duration = Duration::from_millis(10);

fn builds(library: Library, flags: &[&str]) -> [Built; 2] {
    [flags, &[flags, &["-define:EDITED"]].concat()].map(|flags| library.build_file("edited", flags))
}

fn start(config: Config, path: &Path) -> Result<(Runtime, Assembly)> {
    let runtime = Runtime::new(config.reloading(true))?;
    let assembly = runtime.load(path)?;
    Ok((runtime, assembly))
}

fn reload(assembly: &Assembly, built: &Built) -> Result<Reloaded> {
    assembly.reload_bytes(fs::read(&built.assembly).unwrap(), fs::read(built.pdb()).ok().as_deref())
}

fn ask(assembly: &Assembly, method: &str) -> Result<String> {
    assembly.find_type("Program")?.call(method, ())
}

fn apply_the_edit(config: Config, [first, edited]: &[Built; 2], turns: i32) -> Result<()> {
    let (runtime, assembly) = start(config, &first.assembly)?;
    let program = assembly.find_type("Program")?;
    let hot = program.function::<(i32,), String>("Hot")?;
    program.call::<_, ()>("Start", ())?;
    assert_eq!(hot.call((turns,))?, "9 String1Counter1Int321");
    assert_eq!(ask(&assembly, "State")?, "1 102 2 7 10 1000");
    assert_eq!(ask(&assembly, "Boxes")?, "String[]String[]Int32[]");

    let reloaded = reload(&assembly, edited)?;
    assert!(reloaded.changed_methods > 0 && reloaded.added_methods > 0 && reloaded.added_types > 0);
    runtime.collect()?;
    assert_eq!(hot.call((1,))?, "18 String2Counter2Int322");
    assert_eq!(hot.call((turns,))?, "18 String2Counter2Int322");
    assert_eq!(ask(&assembly, "Cold")?, "Double2Int32[]2");
    // An iterator that has gained a `yield` goes on in its old code.
    assert_eq!(ask(&assembly, "State")?, "3 203 2 7 20 2000");
    assert_eq!(ask(&assembly, "Fresh")?, "5 202 1 -1 7 20 2000");
    assert_eq!(ask(&assembly, "Boxes")?, "String[]1String[]2Int32[]1");
    assert_eq!(ask(&assembly, "Added")?, "8 9 12 40 0 True");
    assert_eq!(program.field("Last")?.get::<String>(None)?, "8 9 12 40 0 True");
    assembly.find_type("Counter+Reading")?.new_object(())?;
    assert!(assembly.types()?.contains(&assembly.find_type("Doubler")?));
    assert_eq!(reload(&assembly, edited)?.to_string(), "Reloaded 'edited': 0 methods changed.");

    reload(&assembly, first)?;
    assert_eq!(ask(&assembly, "Fresh")?, "6 102 2 7 10 1000");
    assert!(matches!(ask(&assembly, "Added"), Err(Error::NotFound(_))));
    let again = reload(&assembly, edited)?;
    assert_eq!((again.added_methods, again.added_types), (0, 0));
    assert_eq!(ask(&assembly, "Boxes")?, "String[]3String[]4Int32[]2");
    Ok(())
}

#[test]
fn new_bodies_run_with_the_old_state_in_every_tier() -> Result<()> {
    for library in Library::all() {
        apply_the_edit(library.config(), &builds(library, RELEASE), 10_000)?;
    }
    let (config, debug) = (|| Library::Builtin.config(), builds(Library::Builtin, DEBUG));
    apply_the_edit(config().debugging(true), &debug, 10)?;
    apply_the_edit(config().specialization(Specialization::Always), &debug, 10)?;
    apply_the_edit(config().stress(Stress::HeatQuickly).stress(Stress::CollectAlways), &debug, 10)
}

#[test]
fn monos_compiler_numbers_its_lambdas_in_another_way() -> Result<()> {
    let source = fs::read_to_string(crate::support::repository("tests/editing/edited.cs")).unwrap();
    let source = source.replace("=> throw new Exception();", "{ }");
    let folders = [Scratch::new(), Scratch::new()];
    let build = |index: usize, flags| Built {
        assembly: folders[index].csharp("edited.dll", &source, flags),
        source: Default::default(),
    };
    apply_the_edit(Library::Builtin.config(), &[build(0, &[]), build(1, &["-define:EDITED"])], 10)
}

#[test]
fn a_new_static_field_gets_its_initial_value_once() -> Result<()> {
    for (library, flags) in Library::all().into_iter().zip([RELEASE, DEBUG, RELEASE]) {
        let [first, second, third] = ["-define:FIRST", "-define:SECOND", "-define:SECOND;THIRD"]
            .map(|names| library.build_file("statics", &[flags, &[names]].concat()));
        let (_runtime, assembly) = start(library.config(), &first.assembly)?;
        assert_eq!(ask(&assembly, "Say")?, "10");
        for (built, expected) in
            [(&second, "10 1011011 6old6 100yes1"), (&first, "11"), (&third, "11 1021011 7old7 100yes1 8")]
        {
            reload(&assembly, built)?;
            assert_eq!(ask(&assembly, "Say")?, expected, "{library:?}");
        }
    }
    Ok(())
}

#[test]
fn reflection_lists_the_types_of_the_last_build() -> Result<()> {
    const SOURCE: &str = "
        public class Program { public static string Say() =>
            string.Join<object>(\" \", typeof(Program).Assembly.GetExportedTypes()); }";
    for library in Library::full() {
        let [first, second] = ["public class Old { }", "public class New { }"]
            .map(|class| library.build("listed", &[SOURCE, class].concat(), &["-target:library"]));
        let (_runtime, assembly) = start(library.config(), &first.assembly)?;
        assert_eq!(ask(&assembly, "Say")?, "Program Old");
        reload(&assembly, &second)?;
        assert_eq!(ask(&assembly, "Say")?, "Program New");
    }
    Ok(())
}

#[test]
fn a_call_in_progress_ends_in_its_old_body_and_traces_have_the_new_lines() -> Result<()> {
    for library in Library::all() {
        let [first, edited] = builds(library, RELEASE);
        let (runtime, assembly) = start(library.config(), &first.assembly)?;
        let (program, lines) = (assembly.find_type("Program")?, edited.line("edited"));
        for (next, expected) in
            [(edited, "old112"), (builds(library, RELEASE).into_iter().next().unwrap(), "old221")]
        {
            let (own, collector) = (assembly.clone(), runtime.clone());
            let action = runtime.find_type("System.Action")?.new_delegate(move || {
                reload(&own, &next)?;
                collector.collect()
            })?;
            assert_eq!(program.call::<_, String>("Around", (&action,))?, expected);
            let trace = thrown(program.call::<_, ()>("Fail", ())).stack_trace().to_owned();
            let line = if expected == "old112" { lines } else { first.line("first") };
            assert!(trace.trim_end().lines().last().unwrap().ends_with(&line.to_string()), "{trace}");
        }
    }
    Ok(())
}

#[test]
fn threads_go_on_calling_while_builds_come() -> Result<()> {
    let builds = builds(Library::Builtin, RELEASE);
    let (runtime, assembly) =
        start(Library::Builtin.config().stress(Stress::HeatQuickly), &builds[0].assembly)?;
    let (hot, is_done) =
        (assembly.find_type("Program")?.function::<(i32,), String>("Hot")?, AtomicBool::new(false));
    scope(|scope| {
        let work = || {
            while !is_done.load(SeqCst) {
                assert_eq!(hot.call((5,)).unwrap().replace(char::is_numeric, ""), " StringCounterInt");
            }
        };
        let workers = [scope.spawn(work), scope.spawn(work)];
        let outcome = (1..=40).try_for_each(|round| {
            reload(&assembly, &builds[round % 2])?;
            runtime.collect()
        });
        is_done.store(true, SeqCst);
        workers.into_iter().for_each(|worker| worker.join().unwrap());
        outcome
    })?;
    assert_eq!(hot.call((5,))?, "9 String1Counter1Int321");
    Ok(())
}

#[test]
fn a_change_that_cannot_apply_is_refused_whole() -> Result<()> {
    const SOURCE: &str = "
        public enum Mood { Calm }
        public struct Point { public int X, Y; }
        public class Base { }
        public class Eager { public static int first; static Eager() { first = 1; } }
        public class Thing<T> { public static int limit = 1; public virtual int Size() { return 1; } }
        public class Program { public static int total; public static string Say() { return \"old\"; } }";
    let scratch = Scratch::new();
    let path = scratch.csharp("scripts.dll", SOURCE, &[]);
    let (_runtime, assembly) = start(Library::Builtin.config(), &path)?;
    for (old, new, reason) in [
        (
            "X, Y",
            "Y, X",
            "'Point' cannot be changed: its instance fields have changed, and with them its layout.",
        ),
        ("Base { }", "Base { public int size; }", "'Base' cannot be changed: its instance fields"),
        ("Thing<T> {", "Thing<T> : Base {", "'Thing`1' cannot be changed: its kind or its base class"),
        ("Thing<T> {", "Thing<T> where T : class {", "its generic parameters have changed"),
        (
            "Base { }",
            "Base : System.IDisposable { public void Dispose() { } }",
            "its interfaces have changed",
        ),
        (
            "Base { }",
            "Base { public override string ToString() { return null; } }",
            "its virtual methods have changed",
        ),
        ("Calm", "Angry, Calm", "its members have changed, and it is an enum"),
        (
            "int first;",
            "int first, more = 2;",
            "the static field 'Eager.more' is new, and gets its value from",
        ),
        ("Base { }", "Base { static Base() { } }", "it has gained or lost its static constructor"),
        (
            "Base { }",
            "Base { [System.Runtime.InteropServices.DllImport(\"c\")] static extern int getpid(); }",
            "'Base.getpid' is new",
        ),
        ("int total", "long total", "the static field 'Program.total' has another type"),
        ("int total", "int total = 1", "'Program.total' has gained an initial value"),
        (
            "return 1;",
            "return new System.Random().GetType().GetMembers().Length;",
            "'Thing`1.Size' cannot be loaded.",
        ),
    ] {
        scratch.csharp("scripts.dll", &SOURCE.replace(old, new).replace("\"old\"", "\"new\""), &[]);
        let Err(Error::Reload(message)) = assembly.reload() else { panic!("{new} was taken") };
        assert!(message.starts_with("Could not reload 'scripts': ") && message.contains(reason), "{message}");
        assert_eq!(ask(&assembly, "Say")?, "old");
    }
    let other = fs::read(scratch.csharp("other.dll", SOURCE, &[])).unwrap();
    assert!(
        assembly.reload_bytes(other, None).unwrap_err().to_string().contains("of another assembly, 'other'")
    );
    scratch.csharp("scripts.dll", &SOURCE.replace("\"old\"", "\"new\""), &[]);
    assert_eq!((assembly.reload()?.changed_methods, ask(&assembly, "Say")?), (1, "new".into()));

    let plain = Runtime::new(Library::Builtin.config())?;
    assert!(plain.load(&path)?.reload().unwrap_err().to_string().ends_with("made without reloading."));
    Ok(())
}

#[test]
fn a_damaged_build_is_refused_or_taken_and_never_panics() -> Result<()> {
    let [first, edited] = builds(Library::Builtin, RELEASE);
    let (bytes, mut refusals) = (fs::read(&edited.assembly).unwrap(), 0);
    for at in (0..bytes.len()).step_by(23) {
        let (_runtime, assembly) = start(Library::Builtin.config(), &first.assembly)?;
        let mut damaged = bytes.clone();
        damaged[at] ^= 0x55;
        match assembly.reload_bytes(damaged, None) {
            Ok(_) => continue,
            Err(Error::Reload(_)) => refusals += 1,
            Err(other) => panic!("byte {at}: {other}"),
        }
        assert_eq!(ask(&assembly, "Cold")?, "Double1Int32[]1");
    }
    assert!(refusals > 20);
    Ok(())
}

fn next_outcomes(runtime: &Runtime) -> Vec<Result<Reloaded>> {
    let outcomes = (0..6000).map(|_| (sleep(PAUSE), runtime.reload_changed_files()).1);
    outcomes.into_iter().find(|outcomes| !outcomes.is_empty()).unwrap()
}

#[test]
fn a_half_written_build_is_waited_for() -> Result<()> {
    let ([first, edited], scratch) = (builds(Library::Builtin, RELEASE), Scratch::new());
    let path = first.copy_to(scratch.path());
    let (runtime, assembly) = start(Library::Builtin.config(), &path)?;
    let stays_quiet = || (0..10).all(|_| (sleep(PAUSE), runtime.reload_changed_files()).1.is_empty());
    assert!(stays_quiet());
    let bytes = fs::read(&edited.assembly).unwrap();
    for written in [0, bytes.len() / 2, bytes.len()] {
        // At last only the PDB is that of the old build.
        fs::write(&path, &bytes[..written]).unwrap();
        assert!(stays_quiet());
    }
    fs::copy(edited.pdb(), path.with_extension("pdb")).unwrap();
    assert!(matches!(next_outcomes(&runtime)[..], [Ok(_)]) && stays_quiet());
    assert_eq!(ask(&assembly, "Cold")?, "Double2Int32[]2");

    fs::write(&path, &bytes[..1000]).unwrap();
    scope(|scope| {
        scope.spawn(|| (sleep(5 * PAUSE), first.copy_to(scratch.path())));
        assembly.reload()
    })?;
    assert_eq!(ask(&assembly, "Cold")?, "Double1Int32[]1");
    Ok(())
}

#[test]
fn an_assembly_may_use_what_another_has_gained() -> Result<()> {
    let build = |scratch: &Scratch, members: &str, expression: &str| {
        scratch.csharp(
            "Engine.dll",
            &format!("public class Engine {{ public static int Old; {members} }}"),
            &[],
        );
        let source = format!(
            "public class Program {{ public static string Say() {{ return \"\" + {expression}; }} }}"
        );
        scratch.csharp("Game.dll", &source, &["-r:Engine.dll"])
    };
    let (running, next) = (Scratch::new(), Scratch::new());
    let (runtime, game) = start(Library::Builtin.config(), &build(&running, "", "Engine.Old"))?;
    assert_eq!(ask(&game, "Say")?, "0");
    let members =
        "public static int Count; public class Part { } public static int Use(Part part) { return ++Count; }";
    build(&next, members, "Engine.Use(new Engine.Part()) + Engine.Count");
    let copy = |name| fs::copy(next.path().join(name), running.path().join(name)).unwrap();
    copy("Game.dll");
    assert!(matches!(next_outcomes(&runtime)[..], [Err(Error::Reload(_))]));
    copy("Engine.dll");
    assert!(matches!(next_outcomes(&runtime)[..], [Ok(_), Ok(_)]));
    assert_eq!(ask(&game, "Say")?, "11");
    Ok(())
}

#[test]
fn the_command_watches_its_program() {
    for library in Library::all() {
        let ([first, edited], scratch) = (builds(library, RELEASE), Scratch::new());
        let mut command = Command::new(RGCTX);
        command
            .args(["run", "--watch", "--timeout", "60"])
            .args(library.options())
            .arg(first.copy_to(scratch.path()));
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (mut stdout, mut text) = (BufReader::new(child.stdout.take().unwrap()), String::new());
        stdout.read_line(&mut text).unwrap();
        edited.copy_to(scratch.path());
        stdout.read_to_string(&mut text).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!((text.as_str(), output.status.code()), ("1\nString2\n", Some(0)), "{output:?}");
    }
}

#[test]
fn a_breakpoint_holds_in_a_reloaded_body() -> Result<()> {
    let [first, edited] = builds(Library::Builtin, DEBUG);
    let (runtime, assembly) = start(Library::Builtin.config().debugging(true), &first.assembly)?;
    let (ours, theirs) = std::os::unix::net::UnixStream::pair().unwrap();
    let _debugger = runtime.debug_on_streams(theirs.try_clone().unwrap(), theirs)?;
    let mut editor = Editor::on_socket(&ours);
    editor.begin("attach", json!({}));
    editor.request("setExceptionBreakpoints", json!({ "filters": [] }));
    let wishes =
        json!({ "source": { "path": first.source }, "breakpoints": [{ "line": first.line("edited") }] });
    assert_eq!(editor.request("setBreakpoints", wishes)["breakpoints"][0]["line"], first.line("first"));
    reload(&assembly, &edited)?;
    assert_eq!(editor.event("breakpoint")["breakpoint"]["line"], edited.line("edited"));
    let program = assembly.find_type("Program")?;
    let call = std::thread::spawn(move || program.call::<_, ()>("Fail", ()));
    assert_eq!(editor.stop("breakpoint"), edited.line("edited"));
    assert_eq!(editor.evaluate("Last"), "null");
    editor.disconnect();
    thrown(call.join().unwrap());
    Ok(())
}

#[test]
fn the_c_interface_reloads_and_listens() {
    let ([first, edited], scratch) = (builds(Library::Builtin, RELEASE), Scratch::new());
    let (path, socket) = (first.copy_to(scratch.path()), scratch.path().join("socket"));
    run_c("tests/editing/editing.c", "librgctx.so", &[&path, &edited.assembly, &edited.pdb(), &socket]);
}
