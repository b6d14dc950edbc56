//! The list of methods that one run keeps for the next. Whatever has become of it, a program does the same.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use rgctx::{ClassLibrary, Config, Runtime};

use crate::support::command::{RGCTX, Run, after, rgctx};
use crate::support::scratch::Scratch;

/// It sleeps, so that the compiler's thread gets ahead of it.
const PROGRAM: &str = r#"
using System;
using System.Collections.Generic;
static class Program {
    [System.Runtime.CompilerServices.MethodImpl(System.Runtime.CompilerServices.MethodImplOptions.NoInlining)]
    static string Literal() { return "only in this method"; }
    static int Query() { return System.Linq.Enumerable.Count(new List<int> { 1, 2, 3 }); }
    static bool IsLoaded(string name) {
        return Array.Exists(AppDomain.CurrentDomain.GetAssemblies(), it => it.GetName().Name == name);
    }
    static void Main() {
        System.Threading.Thread.Sleep(100);
        string own = string.Join(" ", "only in", "this method");
        Console.WriteLine(string.IsInterned(own) == null);
        Console.WriteLine(ReferenceEquals(string.Intern(own), own) && ReferenceEquals(Literal(), own));
        Console.WriteLine(IsLoaded("System.Core"));
        Console.WriteLine(Query() + ANSWER);
    }
}"#;

struct Cached {
    scratch: Scratch,
    program: PathBuf,
    folder: PathBuf,
}

fn output(answer: i32) -> String {
    format!("True\nTrue\nFalse\n{}\n", answer + 3)
}

fn build(scratch: &Scratch, answer: i32, members: &str) -> PathBuf {
    let source = PROGRAM
        .replace("ANSWER", &answer.to_string())
        .replace("static int", &format!("{members} static int"));
    scratch.csharp("program.exe", &source, &[])
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

impl Cached {
    fn new() -> Self {
        let scratch = Scratch::new();
        Self { program: build(&scratch, 1, ""), folder: scratch.path().join("cache"), scratch }
    }

    /// How many methods were compiled ahead.
    fn run(&self, answer: i32) -> u64 {
        let stats = tempfile::NamedTempFile::new().unwrap();
        let mut command = rgctx();
        command
            .env("RGCTX_CACHE", &self.folder)
            .args(["run", "--stats"])
            .arg(stats.path())
            .arg(&self.program);
        let run = Run::of(&mut command).unwrap();
        run.expect_stdout(&output(answer)).unwrap();
        run.expect_exit_code(0).unwrap();
        let stats: serde_json::Value = serde_json::from_reader(stats).unwrap();
        stats["methods_compiled_ahead"].as_u64().unwrap()
    }

    /// Other tests may keep every processor busy for a while.
    fn assert_gains(&self, answer: i32) {
        let has_spare_processor = std::thread::available_parallelism().unwrap().get() > 1;
        assert_eq!((0..20).any(|_| self.run(answer) > 20), has_spare_processor);
    }

    fn file(&self) -> PathBuf {
        let [file] = files_in(&self.folder).try_into().unwrap();
        file
    }
}

#[test]
fn a_later_run_finds_its_methods_ready_and_cannot_tell() {
    let cached = Cached::new();
    assert_eq!(cached.run(1), 0);
    cached.assert_gains(1);
    let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    assert_eq!((mode(&cached.folder), mode(&cached.file())), (0o700, 0o600));
}

#[test]
fn a_changed_assembly_runs_as_it_is_now() {
    let cached = Cached::new();
    cached.run(1);
    build(&cached.scratch, 2, "static void Shifts<T>() { } class TheTokens { }");
    cached.run(2);
    cached.assert_gains(2);
}

#[test]
fn a_list_that_is_damaged_or_of_another_build_is_replaced() {
    let cached = Cached::new();
    cached.run(1);
    let whole = fs::read_to_string(cached.file()).unwrap();
    let json = whole.split_once('\n').unwrap().1;
    let signed = |json: &str| format!("{}\n{json}", sha1_smol::Sha1::from(json).digest());
    let others = [
        String::new(),
        whole[..whole.len() / 2].to_owned(),
        whole.replace(",1,", ",2,"),
        signed(r#"{"format":2,"methods":[]}"#),
        signed(
            r#"{"assemblies":[],"types":[{"Vector":0},{"Class":[7,7,[]]}],"methods":[[0,0,[]],[1,0,[9]],[5,0,[]]]}"#,
        ),
    ];
    for other in others {
        fs::write(cached.file(), &other).unwrap();
        assert_eq!(cached.run(1), 0);
        assert_ne!(fs::read_to_string(cached.file()).unwrap(), other);
    }
    // These name other methods than they did.
    fs::write(cached.file(), signed(&json.replace(",1,[", ",2,[").replace(",3,[", ",0,["))).unwrap();
    cached.run(1);
}

#[test]
fn a_list_that_others_may_write_is_not_read() {
    let cached = Cached::new();
    cached.run(1);
    fs::set_permissions(cached.file(), Permissions::from_mode(0o666)).unwrap();
    assert_eq!(cached.run(1), 0);
}

#[test]
fn a_folder_that_cannot_be_written_only_costs_the_gain() {
    let mut cached = Cached::new();
    let mut limited = after("ulimit -f 0", RGCTX);
    limited.arg("run").arg("--cache").args([&cached.folder, &cached.program]);
    Run::of(&mut limited).unwrap().expect_stdout(&output(1)).unwrap();
    // Not even the superuser can write to these.
    for folder in [cached.scratch.write("a-file", "").join("cache"), "/proc/self/cache".into()] {
        cached.folder = folder;
        assert_eq!([cached.run(1), cached.run(1)], [0, 0]);
    }
}

#[test]
fn processes_that_run_at_once_leave_one_whole_list() {
    let cached = Cached::new();
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| [cached.run(1), cached.run(1)]);
        }
    });
    cached.file();
    cached.assert_gains(1);
}

#[test]
fn the_command_keeps_its_lists_in_the_cache_of_its_user_unless_told_not_to() {
    let cached = Cached::new();
    let lists = cached.scratch.path().join(".cache/rgctx/methods");
    for (flags, is_kept) in
        [(&["--cache", "off"][..], false), (&["--no-collector-thread"], false), (&[], true)]
    {
        let mut command = rgctx();
        command.env_remove("RGCTX_CACHE").env_remove("XDG_CACHE_HOME").env("HOME", cached.scratch.path());
        command.arg("run").args(flags).arg(&cached.program).assert().success();
        assert_eq!(lists.exists(), is_kept);
    }
}

#[test]
fn a_host_gets_a_list_only_if_it_asks() {
    let Cached { scratch, folder, .. } = Cached::new();
    let program = scratch.csharp("small.exe", "class Program { static int Main() { return 7; } }", &[]);
    let config = || Config::new().class_library(ClassLibrary::Builtin);
    for (config, is_kept) in
        [(config(), false), (config().cache(&folder), true), (config().cache(&folder), true)]
    {
        let runtime = Runtime::new(config).unwrap();
        assert_eq!(runtime.load(&program).unwrap().run_main(&[""; 0]).unwrap(), 7);
        drop(runtime);
        assert_eq!(folder.exists(), is_kept);
    }
    assert_eq!(files_in(&folder).len(), 1);
}

#[test]
fn the_literals_of_methods_that_are_not_called_leave_the_heap_to_the_program() {
    let scratch = Scratch::new();
    let method =
        |index| format!("static int M{index}() {{ return Length(\"{index}{}\"); }}", "x".repeat(100_000));
    let source = format!(
        "using System; using System.Runtime.CompilerServices;
        static class Program {{
            [MethodImpl(MethodImplOptions.NoInlining)] static int Length(string text) {{ return text.Length; }}
            {}
            static void Main(string[] args) {{
                if (args.Length > 0) Console.WriteLine({} > 0);
                else {{ System.Threading.Thread.Sleep(200); Console.WriteLine(GC.GetTotalMemory(true) < 1 << 20); }}
            }}
        }}",
        (0..20).map(|index| format!("[MethodImpl(MethodImplOptions.NoInlining)] {}", method(index))).collect::<String>(),
        (0..20).map(|index| format!("M{index}()")).collect::<Vec<_>>().join(" + "),
    );
    let program = scratch.csharp("literals.exe", &source, &[]);
    for args in [&["all"][..], &[]] {
        let mut command = rgctx();
        command.env("RGCTX_CACHE", scratch.path().join("cache")).args(["run", "--max-heap", "16M"]);
        Run::of(command.arg(&program).args(args)).unwrap().expect_stdout("True\n").unwrap();
    }
}
