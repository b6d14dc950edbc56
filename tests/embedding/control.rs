//! Scopes, time limits for single calls, and exceptions on the runtime's own threads.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::channel;
use std::sync::{Arc, Barrier};
use std::thread;
use std::time::Duration;

use rgctx::{Error, Result};

use super::engine::{everywhere, on_libraries};
use super::guest::{self, assert_fails, builtin, thrown, with_type};

const SHORT: Duration = Duration::from_millis(20);
/// No test waits this long.
const LONG: Duration = Duration::from_secs(3600);

#[test]
fn a_scope_survives_errors_and_holds_up_no_collection() -> Result<()> {
    let (runtime, echo) = with_type("Echo");
    let divide = echo.function::<(i32, i32), i32>("Divide")?;
    let quotient = runtime.scope(|| {
        assert_eq!(thrown(divide.call((1, 0))).type_name(), "System.DivideByZeroException");
        thread::scope(|scope| scope.spawn(|| runtime.collect()).join().unwrap())?;
        divide.call((6, 3))
    });
    assert_eq!(quotient?, 2);
    let panic =
        catch_unwind(AssertUnwindSafe(|| runtime.with_timeout::<()>(LONG, || panic!("mine")))).unwrap_err();
    assert_eq!((panic.downcast_ref(), divide.call((6, 2))?), (Some(&"mine"), 3));
    Ok(())
}

#[test]
fn an_interrupt_ends_a_whole_scope() -> Result<()> {
    let (runtime, echo) = with_type("Echo");
    let add = echo.function::<(i32, i32), i32>("Add")?;
    let outcome = runtime.scope(|| {
        runtime.interrupt_handle().interrupt();
        assert_fails!(add.call((1, 2)), Error::Interrupted);
        assert_fails!(runtime.with_timeout(LONG, || add.call((1, 2))), Error::Interrupted);
        Ok(())
    });
    assert_fails!(outcome, Error::Interrupted);
    assert_eq!(add.call((1, 2))?, 3);
    Ok(())
}

#[test]
fn each_call_may_have_a_time_limit_of_its_own() -> Result<()> {
    let (runtime, misdeeds) = with_type("Misdeeds");
    let commit = |name| misdeeds.call::<_, ()>(name, ());
    let is_gate_free = || misdeeds.call::<_, bool>("IsGateFree", ());
    assert!(runtime.with_timeout(LONG, is_gate_free)?);
    for misdeed in ["SpinInLock", "Sleep"] {
        assert_fails!(runtime.with_timeout(SHORT, || commit(misdeed)), Error::TimedOut);
        assert!(is_gate_free()?);
    }
    let after_inner = runtime.with_timeout(LONG, || {
        assert_fails!(runtime.with_timeout(SHORT, || commit("SpinInLock")), Error::TimedOut);
        is_gate_free()
    });
    assert!(after_inner?);
    let after_outer = runtime.with_timeout(SHORT, || {
        assert_fails!(runtime.with_timeout(LONG, || commit("Spin")), Error::TimedOut);
        assert_fails!(is_gate_free(), Error::TimedOut);
        Ok(())
    });
    assert_fails!(after_outer, Error::TimedOut);
    Ok(())
}

#[test]
fn a_limit_replaces_that_of_the_runtime() -> Result<()> {
    let runtime = rgctx::Runtime::new(builtin().timeout(Duration::from_millis(200)))?;
    runtime.with_timeout(LONG, || runtime.find_type("System.Threading.Thread")?.call("Sleep", (300,)))
}

#[test]
fn a_callback_may_limit_a_call_and_its_caller_keeps_its_locks_and_handlers() -> Result<()> {
    everywhere(|_runtime, assembly| {
        let main_loop = assembly.find_type("Loop")?;
        let (hog, add) = (
            main_loop.function::<(), ()>("Hog")?,
            assembly.find_type("Plain")?.function::<(i32, i32), i32>("Add")?,
        );
        let (frame, endless) = (main_loop.function::<(), bool>("Frame")?, hog.clone());
        main_loop.method("RunScripts")?.bind(move || {
            assert_fails!(hog.call_with_timeout(SHORT, ()), Error::TimedOut);
            add.call_with_timeout(LONG, (1, 2))
        })?;
        assert!(frame.call(())? && main_loop.call::<_, bool>("FrameOnThread", ())?);

        main_loop.method("RunScripts")?.bind(move || endless.call_with_timeout(LONG, ()).map(|()| 0))?;
        assert_fails!(frame.call_with_timeout(SHORT, ()), Error::TimedOut);
        main_loop.method("RunScripts")?.bind(|| 0)?;
        assert!(main_loop.call::<_, bool>("FrameOnThread", ())?);
        Ok(())
    })
}

#[test]
fn a_thread_of_the_runtime_goes_on_after_its_limited_call_is_interrupted() -> Result<()> {
    let (runtime, host) = with_type("Host");
    let (ask, visit) = (host.function::<(i32,), i32>("Ask")?, host.function::<(), i32>("Visit")?);
    let (handle, is_idle, (sender, outcomes)) =
        (runtime.interrupt_handle(), Arc::new(Barrier::new(2)), channel());
    host.method("Ask")?.bind(move |question: i32| {
        handle.interrupt();
        question
    })?;
    let waits = is_idle.clone();
    host.method("Signal")?.bind(move || {
        waits.wait();
        sender.send((ask.call_with_timeout(LONG, (1,)), visit.call(()))).unwrap();
    })?;
    host.call::<_, ()>("SignalFromThread", ())?;
    is_idle.wait();
    let (limited, next) = outcomes.recv().unwrap();
    assert_fails!(limited, Error::Interrupted);
    assert_eq!(next?, 1);
    Ok(())
}

#[test]
fn the_host_may_take_the_exceptions_of_threads() -> Result<()> {
    const WORK_ITEMS: usize = 40;
    let (sender, messages) = channel();
    let configure = |config: rgctx::Config| {
        let sender = sender.clone();
        config.on_thread_exception(move |exception| sender.send(exception.message().to_owned()).unwrap())
    };
    on_libraries(configure, |runtime, assembly| {
        let unruly = assembly.find_type("Unruly")?;
        unruly.call::<_, ()>("OnThread", ())?;
        assert_eq!(messages.recv().unwrap(), "thread");
        // The thread may still be ending.
        let collect = || runtime.collect().map(|()| messages.try_recv().ok()).unwrap();
        assert_eq!(std::iter::repeat_with(collect).take(1000).flatten().next().unwrap(), "finaliser");
        unruly.call::<_, ()>("OnPool", (WORK_ITEMS as i32,))?;
        assert_eq!(messages.iter().take(WORK_ITEMS).collect::<Vec<_>>(), ["pool"; WORK_ITEMS]);
        assert_eq!(assembly.find_type("Plain")?.call::<_, i32>("Add", (1, 2))?, 3);
        Ok(())
    })?;
    let runtime = guest::start(configure(builtin()));
    assert_fails!(runtime.load(guest::path())?.run_main(&["Recurse"]), Error::Unhandled(_));
    Ok(())
}
