//! The child processes of an embedded runtime.

use std::fs;
use std::time::{Duration, Instant};

use crate::support::scratch::Scratch;
use rgctx::{Config, Error, Runtime};

const GUEST: &str = r#"
    using System; using System.Diagnostics; using System.IO;
    public class Guest {
        static Process Start(string file, string arguments) {
            return Process.Start(new ProcessStartInfo(file, arguments) {
                UseShellExecute = false, RedirectStandardInput = true, RedirectStandardOutput = true
            });
        }
        public static string Ask(string folder, string file) {
            Directory.SetCurrentDirectory(folder);
            return Start(file, "").StandardOutput.ReadLine();
        }
        public static int Leave() {
            Process cat = Start("cat", "");
            cat.EnableRaisingEvents = true;
            cat.BeginOutputReadLine();
            return cat.Id;
        }
        public static void WriteToNobody() {
            Process gone = Start("true", "");
            gone.WaitForExit();
            gone.StandardInput.Write("text");
        }
        public static void Wait() { Start("cat", "").WaitForExit(); }
        public static void Read() { Start("cat", "").StandardOutput.Read(); }
        public static void Write() { Start("cat", "").StandardInput.Write(new string('x', 1 << 20)); }
    }"#;

/// The numbers of this process's descriptors and threads.
fn resources() -> [usize; 2] {
    ["fd", "task"].map(|folder| fs::read_dir(format!("/proc/self/{folder}")).unwrap().count())
}

/// Far longer than needed: this catches a leak and says nothing about speed.
#[track_caller]
fn eventually(holds: impl Fn() -> bool) {
    let end = Instant::now() + Duration::from_secs(60);
    while !holds() {
        assert!(Instant::now() < end);
        std::thread::sleep(Duration::from_millis(5));
    }
}

pub fn follow_their_runtime_and_leave_nothing_behind() {
    let scratch = Scratch::new();
    let library = scratch.csharp("Guest.dll", GUEST, &[]);
    scratch.csharp(
        "hello.exe",
        "class P { static void Main() { System.Console.WriteLine(\"hello\"); } }",
        &[],
    );
    let folder = fs::canonicalize(scratch.path()).unwrap().display().to_string();
    let guest = |config: Config| {
        let runtime = Runtime::new(config.program_runner(env!("CARGO_BIN_EXE_rgctx"))).unwrap();
        (runtime.load(&library).unwrap().find_type("Guest").unwrap(), runtime)
    };
    let before = resources();

    let (class, runtime) = guest(Config::new());
    let ask = class.function::<(String, String), String>("Ask").unwrap();
    assert_eq!(ask.call((folder.as_str(), "pwd")).unwrap(), folder);
    assert_eq!(ask.call((folder.as_str(), "hello.exe")).unwrap(), "hello");
    // SAFETY: this sets no handler. It is how a host in C starts.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_DFL) };
    let failure = class.function::<(), ()>("WriteToNobody").unwrap().call(()).unwrap_err().to_string();
    assert!(failure.contains("IOException"), "{failure}");
    let child = class.function::<(), i32>("Leave").unwrap().call(()).unwrap();
    drop(runtime);
    // Its input is closed, so it ends, and is no zombie.
    eventually(|| !fs::exists(format!("/proc/{child}")).unwrap());

    let (class, runtime) = guest(Config::new().timeout(Duration::from_millis(500)));
    for endless in ["Wait", "Read", "Write"] {
        let outcome = class.function::<(), ()>(endless).unwrap().call(());
        assert!(matches!(outcome, Err(Error::TimedOut)), "{endless}: {outcome:?}");
    }
    drop(runtime);

    let (class, runtime) = guest(Config::new().native_calls(false));
    let refusal = class.function::<(), i32>("Leave").unwrap().call(()).unwrap_err().to_string();
    assert!(refusal.contains("NotSupportedException"), "{refusal}");
    drop(runtime);
    eventually(|| resources() == before);
}
