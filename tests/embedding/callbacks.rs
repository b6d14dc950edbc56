//! Closures as internal calls and as delegates.

use std::sync::{Arc, Barrier};

use rgctx::{Error, Object, Result, Stress};

use super::guest::{self, assert_fails, builtin, thrown, with_type};

#[test]
fn an_internal_call_runs_the_closure_that_is_bound_at_the_time() -> Result<()> {
    let (_runtime, host) = with_type("Host");
    let relay = host.function::<(i32,), i32>("Relay")?;
    assert_eq!(thrown(relay.call((1,))).type_name(), "System.MissingMethodException");
    for factor in [2, 3] {
        host.method("Ask")?.bind(move |question: i32| question * factor)?;
        assert_eq!(relay.call((10,))?, 10 * factor + 1);
    }
    assert_fails!(host.method("Ask")?.bind(|question: i64| question), Error::Mismatch(_));
    assert_fails!(host.method("Relay")?.bind(|question: i32| question), Error::Mismatch(_));
    Ok(())
}

#[test]
fn a_closure_takes_this_and_structs() -> Result<()> {
    type Record = (String, (i32, i32), f64, f64, f64, Vec<i64>);
    let runtime = guest::start(builtin().stress(Stress::CollectAlways));
    let host = runtime.find_type("Host")?;
    host.method("Grow")?.bind(|this: Object, by: i32| Ok(this.get::<i32>("Seed")? + by))?;
    assert_eq!(host.new_object(())?.call::<_, i32>("Grow", (2,))?, 7);

    host.method("Revise")?
        .bind(|old: Record, name: String| (old.0 + &name, old.1, old.4, old.3, old.2, old.5))?;
    let revised: Record = host.call("Revise", (("a".to_owned(), (1, 2), 3.0, 4.0, 5.0, vec![6i64]), "b"))?;
    assert_eq!(revised, ("ab".to_owned(), (1, 2), 5.0, 4.0, 3.0, vec![6]));
    Ok(())
}

#[test]
fn calls_nest_until_the_stack_is_full() -> Result<()> {
    let (_runtime, host) = with_type("Host");
    let relay = host.function::<(i32,), i32>("Relay")?;
    let inner = relay.clone();
    host.method("Ask")?.bind(move |depth: i32| if depth == 0 { Ok(0) } else { inner.call((depth - 1,)) })?;
    assert_eq!(relay.call((99,))?, 100);
    assert_eq!(thrown(relay.call((-1,))).type_name(), "System.StackOverflowException");
    assert_eq!(relay.call((9,))?, 10);
    Ok(())
}

#[test]
fn a_failure_in_a_closure_is_a_managed_exception() -> Result<()> {
    let (runtime, host) = with_type("Host");
    let (echo, format) = (runtime.find_type("Echo")?, runtime.find_type("System.FormatException")?);
    host.method("Ask")?.bind(move |question: i32| match question {
        0 => echo.call::<_, i32>("Divide", (1, 0)),
        1 => Err(Error::throw(&format.new_object(("mine",))?)),
        2 => Err(Error::Host("refused".into())),
        _ => panic!("question {question}"),
    })?;
    for (question, seen) in [
        (0, "DivideByZeroException: Attempted to divide by zero."),
        (1, "FormatException: mine"),
        (2, "InvalidOperationException: refused"),
        (3, "InvalidOperationException: The host panicked: question 3"),
    ] {
        assert_eq!(host.call::<_, String>("Guard", (question,))?, seen);
        assert!(seen.ends_with(thrown(host.call::<_, i32>("Relay", (question,))).message()));
    }
    assert_eq!(host.get::<i32>("Finallies")?, 4);
    Ok(())
}

#[test]
fn delegates_go_both_ways() -> Result<()> {
    let (runtime, host) = with_type("Host");
    let int = runtime.type_of::<i32>()?;
    let func = runtime.find_type("System.Func`2")?.instantiate(&[&int, &int])?;
    let (double, negate) = (func.new_delegate(|x: i32| x * 2)?, func.new_delegate(|x: i32| -x)?);
    assert_eq!(host.call::<_, i32>("Apply", (&double, 5))?, 20);
    assert_eq!(negate.call::<_, i32>("Invoke", (5,))?, -5);
    assert_eq!(host.call::<_, Object>("Adder", (3,))?.call::<_, i32>("Invoke", (4,))?, 7);
    assert_fails!(func.new_delegate(|x: f64| x), Error::Mismatch(_));
    assert_fails!(host.new_delegate(|| ()), Error::Mismatch(_));
    Ok(())
}

#[test]
fn a_closure_is_dropped_after_its_delegate_or_with_the_runtime() -> Result<()> {
    let (runtime, action) = with_type("System.Action");
    let token = Arc::new(());
    for _ in 0..20 {
        for held in vec![token.clone(); 50] {
            let captured_handle = action.clone();
            action.new_delegate(move || drop((held.clone(), captured_handle.clone())))?;
        }
        runtime.collect()?;
    }
    assert!((2..200).contains(&Arc::strong_count(&token)));
    drop(runtime);
    assert_eq!(Arc::strong_count(&token), 1);
    Ok(())
}

#[test]
fn a_closure_that_waits_holds_up_no_collection() -> Result<()> {
    let (runtime, host) = with_type("Host");
    let meeting = Arc::new(Barrier::new(2));
    let other = meeting.clone();
    host.method("Signal")?.bind(move || (0..2).for_each(|_| _ = other.wait()))?;
    host.call::<_, ()>("SignalFromThread", ())?;
    meeting.wait();
    runtime.collect()?;
    meeting.wait();
    assert_eq!(runtime.statistics().collections, 1);
    Ok(())
}
