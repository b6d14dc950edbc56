//! However a program ends, what it has written is kept, or else the command says so.

use std::fs::{self, File};
use std::io::PipeWriter;
use std::process::Command;

use assert_cmd::assert::{Assert, OutputAssertExt};

use super::{MONO, run};
use crate::support::scratch::Scratch;

fn pipe_without_a_reader() -> PipeWriter {
    std::io::pipe().unwrap().1
}

fn read(scratch: &Scratch, name: &str) -> String {
    fs::read_to_string(scratch.path().join(name)).unwrap()
}

#[track_caller]
fn assert_says(run: Assert, phrase: &str) {
    let message = String::from_utf8_lossy(&run.get_output().stderr);
    assert!(message.contains(phrase), "{phrase} in: {message}");
}

#[test]
fn a_closed_pipe_costs_no_data_and_still_ends_an_endless_writer() {
    let source = r#"using System; using System.IO; class P { static int Main(string[] args) {
        try {
            using (var log = new StreamWriter("log")) {
                log.Write("begun");
                for (int i = 0; i < 20000 || args.Length > 0; i++) Console.WriteLine(new string('x', 200));
                log.Write(", ended");
            }
        } finally {
            Console.WriteLine("unread");
            File.WriteAllText("finally", "ran");
        }
        return 7;
    } }"#;
    for (args, code, log) in [(&[][..], 7, "begun, ended"), (&["endless"], 141, "begun")] {
        let scratch = Scratch::new();
        let program = scratch.csharp("program.exe", source, &[]);
        run(MONO, &program).args(args).stdout(pipe_without_a_reader()).assert().code(code).stderr("");
        assert_eq!([read(&scratch, "log"), read(&scratch, "finally")], [log, "ran"]);
    }
}

#[test]
fn a_full_standard_output_is_an_error() {
    let scratch = Scratch::new();
    let program =
        scratch.csharp("program.exe", "class P { static void Main() => System.Console.WriteLine(1); }", &[]);
    for library in ["builtin", MONO] {
        let full = File::options().write(true).open("/dev/full").unwrap();
        assert_says(
            run(library, &program).stdout(full).assert().code(1),
            "standard output: No space left on device",
        );
    }
}

#[test]
fn a_stream_that_is_left_open_is_written() {
    let source = r#"using System; using System.IO; using System.Threading;
    class Derived : FileStream { public int buf; public Derived() : base("derived", FileMode.Create) { } }
    class Stuck { ~Stuck() { Thread.Sleep(-1); } }
    class P {
        [System.Runtime.InteropServices.DllImport("libc")] static extern int pause();
        static FileStream kept;
        static FileStream Put(FileStream stream, string text) { foreach (char c in text) stream.WriteByte((byte)c); return stream; }
        static void Main(string[] args) {
            Put(kept = File.Create("kept"), "abcdef").Flush();
            kept.Position = 2;
            Put(kept, "XY");
            Put(new Derived(), "derived");
            Put(File.Create("temporary", 100, FileOptions.DeleteOnClose), "gone");
            Put(new FileStream("/dev/stdout", FileMode.Open, FileAccess.Write), "piped");
            // These wait for a finaliser thread that never gets to them.
            for (int i = 0; i < 20; i++) { new Stuck(); Put(File.Create("lost" + i), "lost"); }
            GC.Collect();
            AppDomain.CurrentDomain.ProcessExit += delegate { Put(kept, "Z"); };
            switch (args[0]) {
                case "exit": Environment.Exit(3); break;
                case "throw": throw new Exception();
                case "exit elsewhere": new Thread(() => Environment.Exit(3)).Start(); Thread.Sleep(-1); break;
                case "throw elsewhere": new Thread(() => { throw new Exception(); }).Start(); Thread.Sleep(-1); break;
                case "exit while in C": new Thread(() => Environment.Exit(3)).Start(); pause(); break;
                case "throw while in C": new Thread(() => { throw new Exception(); }).Start(); pause(); break;
            }
        }
    }"#;
    let scratch = Scratch::new();
    let program = scratch.csharp("program.exe", source, &[]);
    for (ending, code, kept) in [
        ("return", 0, "abXYZf"),
        ("exit", 3, "abXYZf"),
        ("throw", 1, "abXYef"),
        ("exit elsewhere", 3, "abXYZf"),
        ("throw elsewhere", 1, "abXYef"),
        ("exit while in C", 3, "abXYZf"),
        ("throw while in C", 1, "abXYef"),
    ] {
        run(MONO, &program).arg(ending).assert().code(code).stdout("piped");
        assert_eq!([read(&scratch, "kept"), read(&scratch, "derived")], [kept, "derived"], "{ending}");
        assert!((0..20).all(|number| read(&scratch, &format!("lost{number}")) == "lost"), "{ending}");
        assert!(!scratch.path().join("temporary").exists(), "{ending}");
    }
}

#[test]
fn last_bytes_that_cannot_be_written_are_an_error() {
    let source = r#"class P { static void Main() => System.IO.File.OpenWrite("/dev/full").WriteByte(1); }"#;
    let scratch = Scratch::new();
    let program = scratch.csharp("program.exe", source, &[]);
    assert_says(run(MONO, &program).assert().code(1), "'/dev/full': No space left on device");
}

#[test]
fn flushing_to_the_disk_asks_the_system_and_reports_its_failure() {
    let source = r#"using System; using System.IO; class P { static void Main() {
        using (var stream = File.Create("file")) {
            stream.WriteByte(1);
            stream.Flush(false);
            Console.Write("buffered, ");
            try { stream.Flush(true); } catch (IOException) { Console.Write("not on the disk"); }
        }
    } }"#;
    let scratch = Scratch::new();
    let program = scratch.csharp("program.exe", source, &[]);
    let disk = scratch.write("disk.c", "#include <errno.h>\nint fsync(int file) { errno = EIO; return -1; }");
    let library = disk.with_extension("so");
    let mut cc = Command::new("cc");
    cc.args(["-shared", "-fPIC", &format!("-m{}", usize::BITS), "-o"])
        .args([&library, &disk])
        .assert()
        .success();
    run(MONO, &program).env("LD_PRELOAD", library).assert().success().stdout("buffered, not on the disk");
}

#[test]
fn the_command_moves_its_process_so_that_c_follows() {
    let source = r#"using System.IO; class P {
        [System.Runtime.InteropServices.DllImport("libc")] static extern int system(string command);
        static void Main() { Directory.SetCurrentDirectory("inner"); system("cat file"); }
    }"#;
    let scratch = Scratch::new();
    scratch.write("inner/file", "inside");
    run(MONO, &scratch.csharp("program.exe", source, &[])).assert().success().stdout("inside");
}

#[test]
fn resources_are_found_from_the_language_that_an_assembly_names() {
    let scratch = Scratch::new();
    let resources = |name: &str, text: &str| {
        let source = scratch.write(&format!("{name}.txt"), format!("word={text}"));
        Command::new("resgen").arg(source).assert().success();
        format!("-resource:{name}.resources")
    };
    for (culture, word) in [("de", "Farbe"), ("fr", "couleur")] {
        fs::create_dir(scratch.path().join(culture)).unwrap();
        let source = format!(r#"[assembly: System.Reflection.AssemblyCulture("{culture}")]"#);
        let flag = resources(&format!("Words.{culture}"), word);
        scratch.csharp(&format!("{culture}/program.resources.dll"), &source, &[&flag]);
    }
    for (attribute, words) in [
        (r#""en-US""#, "color color Farbe couleur color "),
        (r#""fr", UltimateResourceFallbackLocation.Satellite"#, "couleur couleur Farbe couleur couleur "),
    ] {
        let source = format!(
            r#"using System.Resources; [assembly: NeutralResourcesLanguage({attribute})]
            class P {{ static void Main() {{
                var words = new ResourceManager("Words", typeof(P).Assembly);
                foreach (string name in new[] {{ "", "en-US", "de-CH", "fr", "ja-JP" }})
                    System.Console.Write(words.GetString("word", new System.Globalization.CultureInfo(name)) + " ");
            }} }}"#
        );
        let program = scratch.csharp("program.exe", &source, &[&resources("Words", "color")]);
        run(MONO, &program).assert().success().stdout(words);
    }
}

#[test]
fn a_stream_that_is_being_flushed_at_the_end_is_written_once() {
    let source = r#"using System; using System.IO; using System.Threading;
    class P { static void Main() {
        var stream = new FileStream("/dev/stdout", FileMode.Open, FileAccess.Write);
        var started = new ManualResetEvent(false);
        new Thread(() => { for (int n = 0; ; n++) { stream.WriteByte((byte)n); stream.Flush(); if (n == 50) started.Set(); } }).Start();
        started.WaitOne();
        throw new Exception();
    } }"#;
    let scratch = Scratch::new();
    let program = scratch.csharp("program.exe", source, &[]);
    for _ in 0..10 {
        let bytes = run(MONO, &program).assert().code(1).get_output().stdout.clone();
        assert!(bytes.len() > 50 && bytes.iter().enumerate().all(|(index, &byte)| byte == index as u8));
    }
}
