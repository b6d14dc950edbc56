//! Whatever managed code does comes back as an error.

use std::sync::mpsc::channel;
use std::thread;
use std::time::Duration;

use rgctx::{Error, Result, Runtime};

use super::guest::{self, assert_fails, builtin, thrown, with_type};

const ENDLESS: &[&str] = &[
    "Spin",
    "SpinInFinally",
    "SpinInFilter",
    "SpinAndCatch",
    "SpinInLock",
    "SpinInInitializer",
    "Sleep",
    "Wait",
    "Join",
];

fn commit(runtime: &Runtime, misdeed: &str) -> Result<()> {
    runtime.find_type("Misdeeds")?.method(misdeed)?.invoke(&[]).map(drop)
}

#[test]
fn a_stack_overflows_into_an_exception_on_a_thread_of_any_size() -> Result<()> {
    let (runtime, echo) = with_type("Echo");
    for kilobytes in [32, 128, 300, 600, 8192] {
        let work = || {
            assert_eq!(thrown(commit(&runtime, "Recurse")).type_name(), "System.StackOverflowException");
            echo.call::<_, i32>("Add", (1, 2))
        };
        let builder = thread::Builder::new().stack_size(kilobytes << 10);
        assert_eq!(thread::scope(|scope| builder.spawn_scoped(scope, work).unwrap().join().unwrap())?, 3);
    }
    Ok(())
}

#[test]
fn a_full_heap_is_an_exception_and_empties_again() -> Result<()> {
    let runtime = guest::start(builtin().max_heap(8 << 20));
    for misdeed in ["Hoard", "Chain", "Hoard"] {
        assert_eq!(thrown(commit(&runtime, misdeed)).type_name(), "System.OutOfMemoryException");
        assert_eq!(runtime.find_type("Host")?.call::<_, i32>("Churn", (100_000,))?, 499_500);
    }
    assert_eq!(thrown(runtime.to_object(vec![0u8; 9 << 20])).type_name(), "System.OutOfMemoryException");
    Ok(())
}

#[test]
fn an_interrupt_ends_one_call_and_frees_its_locks() -> Result<()> {
    let (runtime, misdeeds) = with_type("Misdeeds");
    let (handle, (sender, started)) = (runtime.interrupt_handle(), channel());
    misdeeds.set(
        "Started",
        runtime.find_type("System.Action")?.new_delegate(move || sender.send(()).unwrap())?,
    )?;
    handle.interrupt();
    thread::spawn(move || started.iter().for_each(|()| handle.interrupt()));
    for misdeed in ENDLESS {
        assert_fails!(commit(&runtime, misdeed), Error::Interrupted);
        assert!(misdeeds.call::<_, bool>("IsGateFree", ())?, "after {misdeed}");
    }
    Ok(())
}

#[test]
fn a_timeout_ends_each_call_that_takes_too_long() -> Result<()> {
    /// On a busy machine even a short call can take too long.
    fn patiently<T>(call: impl Fn() -> Result<T>) -> Result<T> {
        std::iter::repeat_with(call).take(100).find(|result| !matches!(result, Err(Error::TimedOut))).unwrap()
    }
    let runtime = Runtime::new(builtin().timeout(Duration::from_millis(100)))?;
    patiently(|| runtime.load(guest::path()))?;
    for misdeed in ENDLESS {
        assert_fails!(commit(&runtime, misdeed), Error::TimedOut);
        assert_eq!(patiently(|| runtime.find_type("Echo")?.call::<_, i32>("Add", (1, 2)))?, 3);
    }
    Ok(())
}

#[test]
fn an_unhandled_exception_ends_its_runtime_alone() {
    let bystander = guest::start(builtin());
    for (misdeed, class) in
        [("ThrowOnThread", "System.FormatException"), ("RecurseOnThread", "System.StackOverflowException")]
    {
        let runtime = guest::start(builtin());
        for result in [commit(&runtime, misdeed), commit(&runtime, "IsGateFree")] {
            assert!(matches!(&result, Err(Error::Unhandled(e)) if e.type_name() == class), "{result:?}");
        }
    }
    commit(&bystander, "IsGateFree").unwrap();
}

#[test]
fn exit_ends_its_runtime_alone() {
    for misdeed in ["Exit", "ExitOnThread"] {
        let runtime = guest::start(builtin());
        assert_fails!(commit(&runtime, misdeed), Error::Exited(42));
        assert_fails!(commit(&runtime, "IsGateFree"), Error::Exited(42));
    }
}

#[test]
fn the_host_can_refuse_native_calls() -> Result<()> {
    let call = |config| guest::start(config).find_type("Misdeeds")?.call::<_, i32>("Native", (-3,));
    assert_eq!(call(builtin())?, 3);
    assert_eq!(thrown(call(builtin().native_calls(false))).type_name(), "System.NotSupportedException");
    Ok(())
}

#[test]
fn the_command_ends_in_order_under_a_cap_on_memory() {
    let cases: &[(&str, &[&str], i32, &str)] = &[
        ("Recurse", &[], 1, "StackOverflowException"),
        ("RecurseOnThread", &[], 1, "StackOverflowException"),
        ("Hoard", &["--max-heap", "16M"], 1, "OutOfMemoryException"),
        ("Hoard", &[], 1, "OutOfMemoryException"),
        ("Chain", &[], 1, "OutOfMemoryException"),
        ("Spin", &["--timeout", "0.2"], 1, "time limit"),
        ("SpinInFinally", &["--timeout", "0.2"], 1, "time limit"),
        ("Sleep", &["--timeout", "0.2"], 1, "time limit"),
        ("ThrowOnThread", &[], 1, "FormatException: stray"),
        ("ExitOnThread", &[], 42, ""),
    ];
    for library in ["builtin", "/usr/lib/mono/4.5"] {
        for &(misdeed, options, code, message) in cases {
            let mut command = assert_cmd::Command::new("sh");
            command.args([
                "-c",
                r#"ulimit -d 100000 && exec "$@""#,
                "sh",
                env!("CARGO_BIN_EXE_rgctx"),
                "run",
            ]);
            command.args(["--class-library", library]).args(options).arg(guest::path()).arg(misdeed);
            let output = command.timeout(Duration::from_secs(120)).output().unwrap();
            let stderr = String::from_utf8_lossy(&output.stderr);
            let is_orderly = output.status.code() == Some(code) && stderr.contains(message);
            assert!(is_orderly, "{misdeed} on {library}: {}\n{stderr}", output.status);
        }
    }
}
