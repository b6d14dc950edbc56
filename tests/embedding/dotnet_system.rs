//! On .NET's library too, a runtime keeps to itself, and a call can be stopped wherever it waits.

use std::io::{Read, pipe};
use std::process::Command;
use std::sync::mpsc::channel;
use std::thread;
use std::time::Duration;

use rgctx::{Error, Result, SignalRequest};

use super::guest::{assert_fails, dotnet, start_system, thrown};

#[test]
fn the_console_goes_to_the_host() -> Result<()> {
    let ((mut output, stdout), (mut error, stderr)) = (pipe().unwrap(), pipe().unwrap());
    let (runtime, folder) =
        (start_system(dotnet().stdout(stdout).stderr(stderr)), tempfile::tempdir().unwrap());
    runtime.find_type("Busy")?.call::<_, ()>("UseEverything", (folder.path().to_str().unwrap(),))?;
    let mut text = [0; 8];
    output.read_exact(&mut text[..3]).and_then(|()| error.read_exact(&mut text[3..])).unwrap();
    assert_eq!(&text, b"outerror");
    Ok(())
}

#[test]
fn an_interrupt_ends_every_wait() -> Result<()> {
    let runtime = start_system(dotnet());
    let waits = runtime.find_type("Waits")?;
    for name in waits.call::<_, Vec<String>>("Names", ())? {
        thread::scope(|scope| {
            let call = scope.spawn(|| waits.call::<_, ()>("For", (name.as_str(),)));
            while !call.is_finished() {
                // As a rule the call is waiting by then.
                thread::sleep(Duration::from_millis(500));
                runtime.interrupt_handle().interrupt();
            }
            assert_fails!(call.join().unwrap(), Error::Interrupted);
        });
    }
    assert_eq!(runtime.find_type("Busy")?.call::<_, i32>("ExitCodeOfChild", ())?, 3);
    Ok(())
}

#[test]
fn directory_variables_and_children_are_the_runtimes_own() -> Result<()> {
    let (runtime, folder) = (start_system(dotnet()), tempfile::tempdir().unwrap());
    let (busy, before) = (runtime.find_type("Busy")?, std::env::current_dir().unwrap());
    assert_eq!(busy.call::<_, String>("MoveAndAsk", (folder.path().to_str().unwrap(),))?, "own note note");
    let mut own_child = Command::new("true").spawn().unwrap();
    let code = busy.call::<_, i32>("ExitCodeOfChild", ());
    assert!(own_child.wait().unwrap().success());
    assert_eq!(code?, 3);
    assert_eq!((std::env::current_dir().unwrap(), std::env::var_os("OWN")), (before, None));
    Ok(())
}

#[test]
fn runtimes_share_a_named_mutex() -> Result<()> {
    let name = format!("Global\\test-{}", std::process::id());
    let [one, other] = [(); 2].map(|()| start_system(dotnet()));
    let (first, second) = (one.find_type("Instance")?, other.find_type("Instance")?);
    assert!(!second.call::<_, bool>("Exists", (name.as_str(),))?);
    assert!(first.call::<_, bool>("Open", (name.as_str(),))?);
    assert!(!second.call::<_, bool>("Open", (name.as_str(),))?);
    assert!(!second.call::<_, bool>("Take", ())?);
    first.call::<_, ()>("Release", ())?;
    assert!(second.call::<_, bool>("Take", ())?);
    drop(other);
    assert_eq!(
        thrown(first.call::<_, bool>("Take", ())).type_name(),
        "System.Threading.AbandonedMutexException"
    );
    Ok(())
}

#[test]
fn runtimes_share_icu_and_openssl() {
    let compare = || {
        let runtime = start_system(dotnet());
        let busy = runtime.find_type("Busy").unwrap();
        assert_eq!(busy.call::<_, i32>("Compare", ()).unwrap(), 1);
        assert_eq!(busy.call::<_, i32>("Hash", ()).unwrap(), 0xca);
    };
    thread::scope(|scope| {
        scope.spawn(compare);
        compare();
    });
    compare();
}

#[test]
fn only_the_library_calls_c_where_the_host_refuses_that() -> Result<()> {
    let runtime = start_system(dotnet().native_calls(false));
    let busy = runtime.find_type("Busy")?;
    for name in ["Load", "Export"] {
        assert_eq!(thrown(busy.call::<_, ()>(name, ())).type_name(), "System.NotSupportedException");
    }
    assert_eq!(
        thrown(busy.call::<_, i32>("ExitCodeOfChild", ())).type_name(),
        "System.NotSupportedException"
    );
    assert!(!busy.call::<_, bool>("TryLoad", ())?);
    assert_eq!(busy.call::<_, i32>("Hash", ())?, 0xca);
    Ok(())
}

#[test]
fn the_host_delivers_signals() -> Result<()> {
    let (sender, requests) = channel();
    let runtime = start_system(dotnet().on_signal_request(move |request| sender.send(request).unwrap()));
    runtime.find_type("Busy")?.call::<_, ()>("Listen", (false,))?;
    let Ok(SignalRequest::Deliver(libc::SIGINT, handle)) = requests.recv() else { panic!("no request") };
    assert!(!handle.deliver(libc::SIGTERM));
    assert!(handle.deliver(libc::SIGINT));
    assert!(matches!(requests.recv(), Ok(SignalRequest::TakeDefaultAction(libc::SIGINT))));
    drop(runtime);
    assert!(!handle.deliver(libc::SIGINT));
    Ok(())
}

#[test]
fn a_call_that_is_cut_short_gives_up_its_locks_and_its_ambient_state() -> Result<()> {
    let runtime = start_system(dotnet().max_heap(16 << 20));
    let (ambient, handle) = (runtime.find_type("Ambient")?, runtime.interrupt_handle());
    ambient.set("Started", runtime.find_type("System.Action")?.new_delegate(move || handle.interrupt())?)?;
    for expected in ["  ¤ True", "kept kept kept True"] {
        for misdeed in ["Spin", "Overflow", "Fill"] {
            let result = ambient.call::<_, ()>(misdeed, ());
            assert!(matches!(result, Err(Error::Interrupted | Error::Exception(_))), "{result:?}");
            assert_eq!(ambient.call::<_, String>("Get", ())?, expected, "after {misdeed}");
        }
        ambient.call::<_, ()>("Set", ("kept",))?;
    }
    Ok(())
}
