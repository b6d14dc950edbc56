//! An embedded runtime keeps to itself.

use std::io::{self, ErrorKind, Write};
use std::os::fd::AsRawFd;
use std::path::Path;
use std::sync::{Arc, LazyLock, Mutex};
use std::{env, fs};

use rgctx::{ClassLibrary, Config, Error, Result, Runtime, Type};

use super::MONO;
use crate::support::scratch::Scratch;

const GUEST: &str = r#"
using System; using System.Diagnostics; using System.IO; using System.Reflection; using System.Runtime.InteropServices;
using Microsoft.Win32.SafeHandles;
public static class Guest {
    [DllImport("./libnear.so")] static extern int near();
    static FileStream kept;
    public static void Move(string path) => Directory.SetCurrentDirectory(path);
    public static string Where() => Environment.CurrentDirectory;
    public static string Work(string text) {
        File.WriteAllText("first", text);
        Directory.CreateDirectory("folder/inner");
        File.Copy("first", "second");
        File.Move("second", "folder/third");
        File.SetLastWriteTimeUtc("folder/third", new DateTime(2001, 1, 1));
        File.SetAttributes("folder/third", FileAttributes.ReadOnly);
        File.Delete("first");
        Directory.Delete("folder/inner");
        return string.Join(" ", Directory.GetFileSystemEntries(".", "*", SearchOption.AllDirectories)) + " "
            + File.ReadAllText("folder/third") + " " + File.Exists("folder/third") + " " + Directory.Exists("folder");
    }
    public static string Load(string path) => Assembly.LoadFrom(path).GetName().Name;
    public static string Child() =>
        Process.Start(new ProcessStartInfo("./ls") { UseShellExecute = false, RedirectStandardOutput = true }).StandardOutput.ReadToEnd();
    public static int Near() => near();
    public static void Leave(string path) => (kept = File.Create(path)).WriteByte(65);
    public static void Exit() => Environment.Exit(0);
    public static void Print(string text) => Console.Write(text);
    public static void Close(int number) => new SafeFileHandle((IntPtr)number, true).Dispose();
    public static int Read(int number) => new FileStream(new SafeFileHandle((IntPtr)number, false), FileAccess.Read).ReadByte();
    public static bool Note() {
        Debug.WriteLine("a note");
        Trace.TraceWarning("a warning");
        Debug.Assert(true, "it holds");
        new TraceSource("source").TraceInformation("a note");
        return Debugger.IsLogging();
    }
    public static void Fail() { Debug.Indent(); Debug.Assert(false, "first", "in detail"); Trace.Fail("second"); }
}"#;

fn start(config: Config) -> Result<(Runtime, Type)> {
    static BYTES: LazyLock<Vec<u8>> = LazyLock::new(|| {
        fs::read(Scratch::new().csharp("guest.dll", GUEST, &["-define:DEBUG;TRACE"])).unwrap()
    });
    let runtime = Runtime::new(config.class_library(ClassLibrary::Directory(MONO.into())))?;
    let guest = runtime.load_bytes(&BYTES[..])?.find_type("Guest")?;
    Ok((runtime, guest))
}

fn text(path: &Path) -> &str {
    path.to_str().unwrap()
}

#[track_caller]
fn assert_throws<T: std::fmt::Debug>(result: Result<T>, class: &str) {
    assert!(
        matches!(&result, Err(Error::Exception(thrown)) if thrown.type_name().ends_with(class)),
        "{result:?}"
    );
}

/// A writer that takes three bytes at a time, and turns two calls in three away.
#[derive(Clone, Default)]
struct Reluctant(Arc<Mutex<(usize, Vec<u8>)>>);

impl Reluctant {
    fn take(&self) -> String {
        String::from_utf8(std::mem::take(&mut self.0.lock().unwrap().1)).unwrap()
    }
}

impl Write for Reluctant {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let (calls, taken) = &mut *self.0.lock().unwrap();
        *calls += 1;
        match *calls % 3 {
            0 => taken.write(&bytes[..bytes.len().min(3)]),
            1 => Err(ErrorKind::WouldBlock.into()),
            _ => Err(ErrorKind::Interrupted.into()),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn each_runtime_has_its_own_current_directory() -> Result<()> {
    let (scratch, host) = (Scratch::new(), env::current_dir().unwrap());
    let root = scratch.path().canonicalize().unwrap();
    let guests = [start(Config::new())?, start(Config::new())?];
    for ((_, guest), name) in guests.iter().zip(["a", "b"]) {
        assert_eq!(guest.call::<_, String>("Where", ())?, text(&host));
        fs::create_dir(root.join(name)).unwrap();
        guest.call::<_, ()>("Move", (text(&root),))?;
        guest.call::<_, ()>("Move", (name,))?;
    }
    for ((_, guest), name) in guests.iter().zip(["a", "b"]) {
        assert_eq!(
            guest.call::<_, String>("Work", (name,))?,
            format!("./folder ./folder/third {name} True True")
        );
        assert_eq!(fs::read_to_string(root.join(name).join("folder/third")).unwrap(), name);
        assert_throws(guest.call::<_, ()>("Move", ("absent",)), "NotFoundException");
        assert_throws(guest.call::<_, ()>("Move", ("folder/third",)), "DirectoryNotFoundException");
        assert_eq!(guest.call::<_, String>("Where", ())?, text(&root.join(name)));
    }
    assert_eq!(env::current_dir().unwrap(), host);
    Ok(())
}

#[test]
fn assemblies_libraries_and_processes_start_from_the_runtimes_directory() -> Result<()> {
    let (scratch, (_runtime, guest)) = (Scratch::new(), start(Config::new())?);
    scratch.csharp("near.dll", "class C { }", &[]);
    scratch.write("near.c", "int near(void) { return 5; }");
    let mut cc = std::process::Command::new("cc");
    cc.current_dir(scratch.path()).args([
        "-shared",
        &format!("-m{}", usize::BITS),
        "-o",
        "libnear.so",
        "near.c",
    ]);
    assert!(cc.status().unwrap().success());
    guest.call::<_, ()>("Move", (text(scratch.path()),))?;
    assert_eq!(guest.call::<_, String>("Load", ("near.dll",))?, "near");
    assert_eq!(guest.call::<_, i32>("Near", ())?, 5);
    std::os::unix::fs::symlink("/bin/ls", scratch.path().join("ls")).unwrap();
    assert!(guest.call::<_, String>("Child", ())?.contains("near.dll"));
    Ok(())
}

#[test]
fn an_open_stream_is_written_when_the_runtime_ends_or_is_dropped() -> Result<()> {
    let scratch = Scratch::new();
    let path = scratch.path().join("file");
    let read = || fs::read_to_string(&path).unwrap();

    let (runtime, guest) = start(Config::new())?;
    guest.call::<_, ()>("Leave", (text(&path),))?;
    assert_eq!(read(), "");
    drop(runtime);
    assert_eq!(read(), "A");

    let (runtime, guest) = start(Config::new())?;
    guest.call::<_, ()>("Leave", (text(&path),))?;
    assert!(matches!(guest.call::<_, ()>("Exit", ()), Err(Error::Exited(0))));
    assert_eq!(read(), "A");
    // It is not written a second time.
    fs::write(&path, "host").unwrap();
    drop(runtime);
    assert_eq!(read(), "host");
    Ok(())
}

#[test]
fn a_descriptor_of_the_host_is_reached_only_where_native_calls_are() -> Result<()> {
    let scratch = Scratch::new();
    let file = fs::File::open(scratch.write("file", "A")).unwrap();
    let (_runtime, guest) = start(Config::new().native_calls(false))?;
    assert_throws(guest.call::<_, i32>("Read", (file.as_raw_fd(),)), "IOException");
    guest.call::<_, ()>("Close", (file.as_raw_fd(),))?;

    let (runtime, guest) = start(Config::new())?;
    assert_eq!(guest.call::<_, i32>("Read", (file.as_raw_fd(),))?, 65);
    drop(runtime);
    assert_eq!(file.metadata().unwrap().len(), 1);
    Ok(())
}

#[test]
fn the_hosts_writer_is_waited_for_and_its_failure_is_thrown() -> Result<()> {
    let out = Reluctant::default();
    let (_runtime, guest) = start(Config::new().stdout(out.clone()))?;
    guest.call::<_, ()>("Print", ("every byte, once",))?;
    assert_eq!(out.take(), "every byte, once");

    let (_runtime, guest) = start(Config::new().stdout(io::Cursor::new([0; 4])))?;
    assert_throws(guest.call::<_, ()>("Print", ("too long",)), "IOException");
    Ok(())
}

#[test]
fn a_failed_assertion_is_reported_and_other_tracing_is_not() -> Result<()> {
    let (out, errors) = (Reluctant::default(), Reluctant::default());
    let (_runtime, guest) = start(Config::new().stdout(out.clone()).stderr(errors.clone()))?;
    assert!(!guest.call::<_, bool>("Note", ())?);
    assert_eq!(errors.take(), "");
    guest.call::<_, ()>("Fail", ())?;
    let report = errors.take();
    assert!(
        ["first", "in detail", "second", "Guest.Fail"].iter().all(|part| report.contains(part)),
        "{report}"
    );
    assert_eq!(out.take(), "");
    Ok(())
}
