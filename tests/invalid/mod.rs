//! Invalid and damaged assemblies: each gives an exception or an error with the cause, and the host carries on.

mod cil;
mod damage;
mod expansion;
mod types;

use std::path::Path;

use rgctx::{Assembly, ClassLibrary, Config, Error, Policy, Runtime, Specialization};

fn builtin() -> Config {
    Config::new().class_library(ClassLibrary::Builtin)
}

/// Does `work` with the assembly, in runtimes that share and optimise in different ways.
fn in_each_runtime(path: &Path, work: impl Fn(&Assembly)) {
    for (policy, specialization) in [
        (Policy::Partial, Specialization::WhenHot),
        (Policy::Layout, Specialization::Never),
        (Policy::Off, Specialization::Never),
    ] {
        let runtime = Runtime::new(builtin().sharing(policy).specialization(specialization)).unwrap();
        work(&runtime.load(path).unwrap());
    }
}

/// Runs each piece of CIL as a method of its own, and expects an exception that says this, or for "" none.
fn assert_outcomes(declarations: &str, cases: &[(&str, &str, &str)]) {
    let methods = cases.iter().enumerate().map(|(index, (code, ..))| {
        format!(".method public static void Case{index}() {{ .maxstack 8\n{code}\n}}\n")
    });
    let source = format!("{declarations}\n.class Cases {{\n{}}}", methods.collect::<String>());
    let scratch = crate::support::scratch::Scratch::new();
    in_each_runtime(&scratch.cil_library("cases.dll", &source), |assembly| {
        let class = assembly.find_type("Cases").unwrap();
        let mut failures = Vec::new();
        // The second call shows that the failure left nothing half made.
        for (index, &(code, exception, cause)) in cases.iter().enumerate().cycle().take(2 * cases.len()) {
            let outcome = class.call::<_, ()>(&format!("Case{index}"), ());
            let is_expected = match &outcome {
                Err(Error::Exception(thrown)) => {
                    thrown.type_name() == format!("System.{exception}Exception")
                        && thrown.message().contains(cause)
                }
                other => other.is_ok() && exception.is_empty(),
            };
            if !is_expected {
                failures.push(format!("{code}\n    gave {outcome:?}"));
            }
        }
        assert!(failures.is_empty(), "{}", failures.join("\n"));
    });
}
