//! Runtimes, handles and host threads, in every order of coming and going.

use std::cell::RefCell;
use std::sync::mpsc::{Sender, channel};
use std::sync::{Barrier, Mutex};
use std::thread;

use rgctx::{Error, Function, Object, Result};

use super::guest::{assert_fails, with_type};

#[test]
fn a_held_object_lives_and_a_dropped_one_dies() -> Result<()> {
    let (runtime, mortal) = with_type("Mortal");
    // On a thread whose stack is gone by the time of the collection.
    let make = || (0..10).map(|_| mortal.new_object(())).collect::<Result<Vec<Object>>>();
    let mut held = thread::scope(|scope| scope.spawn(make).join().unwrap())?;
    runtime.collect()?;
    assert_eq!(mortal.get::<i32>("Deaths")?, 0);
    held.truncate(3);
    runtime.collect()?;
    assert_eq!(mortal.get::<i32>("Deaths")?, 7);
    Ok(())
}

#[test]
fn a_handle_works_only_in_its_own_runtime() -> Result<()> {
    let ((first, cell), (second, animal)) = (with_type("Cell`1"), with_type("Animal"));
    let (own, foreign) = (animal.new_object(())?, first.find_type("Animal")?.new_object(())?);
    assert_ne!(first.find_type("Animal")?, animal);
    assert_fails!(cell.instantiate(&[&animal]), Error::WrongRuntime);
    assert_fails!(own.set("Toy", &foreign), Error::WrongRuntime);
    assert_fails!(animal.function::<(Object,), String>("Name")?.call((&foreign,)), Error::WrongRuntime);

    drop(first);
    assert_fails!(foreign.get::<i32>("Legs"), Error::Dropped);
    assert_fails!(cell.method("Get"), Error::Dropped);
    assert_fails!(own.set("Toy", &foreign), Error::WrongRuntime);
    assert_eq!(second.find_type("Animal")?, animal);
    Ok(())
}

#[test]
fn eight_runtimes_work_at_once_each_with_its_own_state() {
    let meeting = Barrier::new(8);
    let work = |index: i32| -> Result<(i32, i32)> {
        let (_runtime, host) = with_type("Host");
        host.set("Finallies", index)?;
        meeting.wait();
        let sum = host.call("Churn", (100_000,))?;
        meeting.wait();
        Ok((sum, host.get("Finallies")?))
    };
    thread::scope(|scope| {
        let threads: Vec<_> = (0..8).map(|index| (index, scope.spawn(move || work(index)))).collect();
        for (index, thread) in threads {
            assert_eq!(thread.join().unwrap().unwrap(), (499_500, index));
        }
    });
}

#[test]
fn any_thread_may_call_and_keeps_its_thread_statics() -> Result<()> {
    let (_runtime, host) = with_type("Host");
    let (visit, churn) = (host.function::<(), i32>("Visit")?, host.function::<(i32,), i32>("Churn")?);
    let work = || {
        for count in 1..=20 {
            assert_eq!((visit.call(()).unwrap(), churn.call((10_000,)).unwrap()), (count, 4950));
        }
    };
    thread::scope(|scope| (0..6).for_each(|_| _ = scope.spawn(work)));
    Ok(())
}

#[test]
fn runtimes_call_each_other_even_from_a_small_stack() {
    let work = || -> Result<i32> {
        let ((_first, one), (second, other)) = (with_type("Host"), with_type("Host"));
        for (from, to) in [(&one, &other), (&other, &one)] {
            let (relay, churn) = (to.function::<(i32,), i32>("Relay")?, to.function::<(i32,), i32>("Churn")?);
            from.method("Ask")?
                .bind(move |n: i32| if n == 0 { churn.call((100_000,)) } else { relay.call((n - 1,)) })?;
        }
        let result = one.call("Relay", (4,));
        assert!(second.statistics().collections > 0);
        result
    };
    super::guest::path();
    for size in [128 << 10, 4 << 20] {
        assert_eq!(
            thread::Builder::new().stack_size(size).spawn(work).unwrap().join().unwrap().unwrap(),
            499_505
        );
    }
}

#[test]
fn a_thread_may_call_while_it_exits() -> Result<()> {
    struct Farewell(Function<(i32, i32), i32>, Sender<i32>);
    impl Drop for Farewell {
        fn drop(&mut self) {
            self.1.send(self.0.call((1, 2)).unwrap()).unwrap();
        }
    }
    thread_local!(static LAST: RefCell<Option<Farewell>> = const { RefCell::new(None) });

    let (_runtime, echo) = with_type("Echo");
    let (add, (sender, receiver)) = (echo.function("Add")?, channel());
    thread::spawn(move || {
        LAST.set(Some(Farewell(add.clone(), sender)));
        add.call((0, 0))
    });
    assert_eq!(receiver.recv(), Ok(3));
    Ok(())
}

#[test]
fn dropping_a_runtime_ends_the_calls_of_other_threads() -> Result<()> {
    let (runtime, misdeeds) = with_type("Misdeeds");
    let (sender, started) = channel();
    misdeeds.set(
        "Started",
        runtime.find_type("System.Action")?.new_delegate(move || sender.send(()).unwrap())?,
    )?;
    let caller = thread::spawn(move || misdeeds.call::<_, ()>("Spin", ()));
    started.recv().unwrap();
    drop(runtime);
    assert_fails!(caller.join().unwrap(), Error::Dropped);
    // The closure has been dropped with the runtime.
    assert!(started.recv().is_err());
    Ok(())
}

#[test]
fn a_runtime_may_be_dropped_by_its_own_thread() -> Result<()> {
    let (runtime, host) = with_type("Host");
    let (last, (sender, receiver)) = (Mutex::new(Some(runtime)), channel::<()>());
    host.method("Signal")?.bind(move || drop((last.lock().unwrap().take(), sender.clone())))?;
    assert!(matches!(host.call("SignalFromThread", ()), Ok(()) | Err(Error::Dropped)));
    assert!(receiver.recv().is_err());
    Ok(())
}
