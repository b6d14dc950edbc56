//! `async` methods that the host resumes, and tasks that it awaits.

use std::pin::Pin;
use std::sync::Arc;
use std::sync::mpsc::{Sender, channel};
use std::task::{Context, Poll, Wake, Waker};
use std::thread;
use std::time::Duration;

use rgctx::{ClassLibrary, Config, Error, Result, Runtime, Task};

use super::engine::{self, on_libraries};
use super::guest::{self, assert_fails, thrown};

struct Bell(Sender<()>);

impl Wake for Bell {
    fn wake(self: Arc<Self>) {
        let _ = self.0.send(());
    }
}

/// Polls a future only when it has asked for that, after calling `meanwhile` once.
fn block_on<F: Future + Unpin>(mut future: F, meanwhile: impl FnOnce()) -> F::Output {
    let (sender, wakes) = channel();
    let (waker, mut meanwhile) = (Waker::from(Arc::new(Bell(sender))), Some(meanwhile));
    loop {
        if let Poll::Ready(output) = Pin::new(&mut future).poll(&mut Context::from_waker(&waker)) {
            return output;
        }
        if let Some(meanwhile) = meanwhile.take() {
            meanwhile();
        }
        wakes.recv().unwrap();
    }
}

#[test]
fn async_methods_resume_on_the_hosts_thread_when_it_pumps() -> Result<()> {
    on_libraries(
        |config| config,
        |runtime, assembly| {
            let (scripts, scheduler) = (assembly.find_type("Scripts")?, runtime.scheduler()?);
            let frames = scheduler.clone();
            scripts.method("NextFrame")?.bind(move || frames.next_pump())?;
            let (count, log) = (
                scripts.function::<(String, i32), Task<i32>>("Count")?,
                scripts.function::<(), String>("Drain")?,
            );

            let (short, long) = (count.call(("a", 1))?, count.call(("b", 2))?);
            assert_eq!((log.call(())?, short.try_result()?), (String::new(), None));
            for (expected, results) in
                [("a1 b1", (Some(1), None)), ("b2", (Some(1), Some(2))), ("", (Some(1), Some(2)))]
            {
                assert!(scheduler.pump().is_empty());
                assert_eq!((&*log.call(())?, (short.try_result()?, long.try_result()?)), (expected, results));
            }

            let stays: Task<bool> = scripts.call("StaysOnThread", ())?;
            while stays.try_result()?.is_none() {
                assert!(scheduler.pump().is_empty());
                thread::sleep(Duration::from_millis(1));
            }
            assert_eq!(stays.try_result()?, Some(true));

            scripts.call::<_, ()>("ThrowLater", ())?;
            assert!(scheduler.pump().is_empty());
            assert!(matches!(&scheduler.pump()[..], [Error::Exception(it)] if it.message() == "late"));

            let (endless, after) = (scripts.call::<_, Task>("SpinLater", ())?, count.call(("c", 2))?);
            assert!(matches!(scheduler.pump_with_timeout(Duration::from_millis(500))[..], [Error::TimedOut]));
            assert!(scheduler.pump().is_empty());
            assert_eq!((endless.try_result()?, after.try_result()?), (None, Some(2)));
            Ok(())
        },
    )
}

#[test]
fn a_task_is_a_future() -> Result<()> {
    on_libraries(
        |config| config,
        |runtime, assembly| {
            let scripts = assembly.find_type("Scripts")?;
            let fetch = scripts.function::<(bool,), Task<String>>("Fetch")?;
            assert_eq!(block_on(fetch.call((false,))?, || ())?, "fetched");
            assert_eq!(thrown(block_on(fetch.call((true,))?, || ())).message(), "lost");
            assert_fails!(scripts.function::<(bool,), Task<i32>>("Fetch"), Error::Mismatch(_));
            assert_fails!(block_on(scripts.call::<_, Task>("Never", ())?, || drop(runtime)), Error::Dropped);
            Ok(())
        },
    )?;
    let (_runtime, assembly) = engine::start(guest::mono())?;
    let scripts = assembly.find_type("Scripts")?;
    let quit = || assert_fails!(scripts.call::<_, ()>("Quit", ()), Error::Exited(3));
    assert_fails!(block_on(scripts.call::<_, Task>("Never", ())?, quit), Error::Exited(3));
    Ok(())
}

#[test]
fn the_built_in_core_says_that_it_has_no_tasks() -> Result<()> {
    let refusal = Runtime::new(Config::new().class_library(ClassLibrary::Builtin))?.scheduler().unwrap_err();
    assert_eq!(refusal.to_string(), "The built-in core has no tasks: choose a class library.");
    Ok(())
}
