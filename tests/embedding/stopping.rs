//! A call that is cut short leaves the class library whole, and the thread as it was.

use std::sync::mpsc::channel;
use std::thread;
use std::time::{Duration, Instant};

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use rgctx::{Config, Error, Result, Runtime, Stress, Type};
use tempfile::TempDir;

use super::guest::{self, assert_fails, mono, thrown};

/// Files, tasks, collections and text.
const KINDS: i32 = 4;

/// Each class library that has what `stopped.cs` uses.
fn libraries() -> Vec<Config> {
    vec![
        mono(),
        #[cfg(target_pointer_width = "64")]
        guest::dotnet(),
    ]
}

/// A runtime with `stopped.cs`, whose calls are interrupted a seeded moment after they say that they have started.
struct Rig {
    runtime: Runtime,
    work: Type,
    _folder: TempDir,
}

impl Rig {
    fn new(config: Config) -> Result<Self> {
        let (runtime, folder) = (Runtime::new(config)?, tempfile::tempdir().unwrap());
        let work = runtime.load(guest::built("stopped"))?.find_type("Work")?;
        work.set("Folder", folder.path().to_str().unwrap())?;
        let (handle, (sender, started)) = (runtime.interrupt_handle(), channel());
        let action = runtime.find_type("System.Action")?;
        work.set("Started", action.new_delegate(move || sender.send(()).unwrap())?)?;
        thread::spawn(move || {
            let mut random = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
            for () in started {
                let moment = Instant::now() + Duration::from_nanos(random.next_u64() % 400_000);
                while Instant::now() < moment {
                    thread::yield_now();
                }
                handle.interrupt();
            }
        });
        Ok(Self { runtime, work, _folder: folder })
    }

    fn check(&self, when: &str) -> Result<()> {
        assert_eq!(self.work.call::<_, i32>("OpenFiles", ())?, 0, "{when}");
        assert_eq!(self.work.call::<_, String>("Check", ())?, "", "{when}");
        self.runtime.collect()
    }
}

#[test]
fn the_library_is_whole_after_thousands_of_interrupts() -> Result<()> {
    for config in libraries().into_iter().chain([mono().stress(Stress::HeatQuickly)]) {
        let rig = Rig::new(config)?;
        for round in 0..2000 {
            assert_fails!(rig.work.call::<_, ()>("Churn", (round % KINDS,)), Error::Interrupted);
            if round % 25 == 24 {
                rig.check(&format!("after round {round}"))?;
            }
        }
    }
    Ok(())
}

#[test]
fn the_library_is_whole_after_stack_overflows() -> Result<()> {
    libraries().into_iter().try_for_each(survive_stack_overflows)
}

fn survive_stack_overflows(config: Config) -> Result<()> {
    let rig = Rig::new(config)?;
    let overflow = |kind, frame| thrown(rig.work.call::<_, i32>("Overflow", (kind, frame, false)));
    for round in 0..3 * KINDS {
        let builder = thread::Builder::new().stack_size(1 << 20);
        let exception = thread::scope(|scope| {
            builder
                .spawn_scoped(scope, || overflow(round % KINDS, 1000 + 48 * round))
                .unwrap()
                .join()
                .unwrap()
        });
        assert_eq!(exception.type_name(), "System.StackOverflowException");
        rig.check(&format!("after round {round}"))?;
    }
    Ok(())
}

#[test]
fn the_library_is_whole_after_the_heap_has_filled() -> Result<()> {
    libraries().into_iter().try_for_each(survive_a_full_heap)
}

fn survive_a_full_heap(config: Config) -> Result<()> {
    let rig = Rig::new(config.max_heap(6 << 20))?;
    // Not tasks: a thread of the pool that runs out of memory in the program's code ends the runtime.
    for (round, kind) in [0, 2, 3].repeat(8).into_iter().enumerate() {
        let exception = thrown(rig.work.call::<_, ()>("Fill", (kind, 1500 + 37 * round as i32)));
        assert_eq!(exception.type_name(), "System.OutOfMemoryException");
        rig.work.call::<_, String>("Check", ())?;
        rig.check(&format!("after round {round}"))?;
    }
    Ok(())
}

#[test]
fn a_call_that_is_cut_short_leaves_the_ambient_state_as_it_was() -> Result<()> {
    let rig = Rig::new(mono().max_heap(8 << 20))?;
    let ambient = rig.runtime.find_type("Ambient")?;
    for expected in ["   ¤", "kept kept kept kept"] {
        for misdeed in ["Spin", "Overflow", "Fill"] {
            let result = ambient.call::<_, ()>(misdeed, ());
            assert!(matches!(result, Err(Error::Interrupted | Error::Exception(_))), "{result:?}");
            assert_eq!(ambient.call::<_, String>("Get", ())?, expected, "after {misdeed}");
        }
        ambient.call::<_, ()>("Set", ("kept",))?;
    }
    assert_eq!(ambient.get::<i32>("Finallies")?, 0);
    Ok(())
}

#[test]
fn an_endless_loop_in_the_library_ends() -> Result<()> {
    libraries().into_iter().try_for_each(end_endless_loops)
}

fn end_endless_loops(config: Config) -> Result<()> {
    let rig = Rig::new(config)?;
    let endless = rig.runtime.find_type("Endless")?;
    for name in ["Backtrack", "Count", "SpinWaiting", "Wait", "Swallowed", "Continued"] {
        assert_fails!(endless.call::<_, ()>(name, ()), Error::Interrupted);
        rig.check(name)?;
    }
    Ok(())
}
