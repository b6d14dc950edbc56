//! A host takes reports from a runtime that has no `Main` to run.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::thread;

use rgctx::report::{Format, Report};
use rgctx::{Error, Result, Runtime};

use super::guest::{self, assert_fails, builtin};

fn calls_of(report: &Report, body: &str) -> u64 {
    let run = report.run.as_ref().unwrap();
    let shared = run.hottest.iter().filter(|heat| heat.definition.starts_with(body)).map(|heat| heat.calls);
    let copied = run.specialized.iter().filter(|copy| copy.name.starts_with(body)).map(|copy| copy.calls);
    shared.chain(copied).sum()
}

#[test]
fn a_report_counts_each_call_while_other_threads_run() -> Result<()> {
    const THREADS: u64 = 2;
    let runtime = Runtime::new(builtin().record_instantiations(true))?;
    let assembly = runtime.load(guest::path())?;
    let method =
        runtime.find_type("Echo")?.method("NameOf")?.instantiate(&[&runtime.type_of::<String>()?])?;
    let is_over = AtomicBool::new(false);
    let call_until_over = || {
        let mut calls = 0;
        while calls < 5000 || !is_over.load(SeqCst) {
            method.invoke(&[]).unwrap();
            calls += 1;
        }
        calls
    };
    let (early, made) = thread::scope(|scope| {
        let callers: Vec<_> = (0..THREADS).map(|_| scope.spawn(call_until_over)).collect();
        let early: Result<Vec<_>> = (0..3).map(|_| runtime.report_on(&assembly)).collect();
        is_over.store(true, SeqCst);
        (early, callers.into_iter().map(|caller| caller.join().unwrap()).sum::<u64>())
    });
    let report = runtime.report_on(&assembly)?;
    assert!(early?.iter().all(|early| calls_of(early, "Echo.NameOf") <= made));
    assert_eq!(calls_of(&report, "Echo.NameOf"), made);
    assert!(report.render(Format::Markdown)?.contains("| `Echo.NameOf<string>()` | it was hot"));
    Ok(())
}

#[test]
fn a_runtime_that_has_ended_still_gives_its_report() -> Result<()> {
    let runtime = Runtime::new(builtin().record_instantiations(true))?;
    let assembly = runtime.load(guest::path())?;
    runtime.find_type("Echo")?.method("NameOf")?.instantiate(&[&runtime.type_of::<String>()?])?.invoke(&[])?;
    assert_fails!(runtime.find_type("Misdeeds")?.call::<_, ()>("Exit", ()), Error::Exited(_));
    let report = runtime.report_on(&assembly)?;
    assert_eq!(calls_of(&report, "Echo.NameOf"), 1);
    assert!(!report.methods.is_empty() && report.methods.iter().all(|method| method.shared), "{report:?}");
    Ok(())
}

#[test]
fn a_runtime_that_does_not_record_reports_only_on_its_own_assemblies() -> Result<()> {
    let (runtime, other) = (Runtime::new(builtin())?, Runtime::new(builtin())?);
    let assembly = runtime.load(guest::path())?;
    let report = runtime.report_on(&assembly)?;
    assert!(report.run.is_none() && report.render(Format::Text)?.contains("Cell<T>.Get()"));
    assert_fails!(runtime.report(), Error::Mismatch(_));
    assert_fails!(other.report_on(&assembly), Error::WrongRuntime);
    Ok(())
}
