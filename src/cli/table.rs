//! `rgctx table`: the sharing table, from a run of the conformance cases.

use std::collections::BTreeMap;
use std::io::{Read, Write};
use std::process::ExitCode;

use clap::Args;
use rgctx::report::Body;
use rgctx::{ClassLibrary, Config, Policy, Runtime, Specialization};

use crate::Result;
use crate::options::Sharing;

const CASES: &[u8] = include_bytes!("../../tests/conformance/conformance.exe");

/// The rows, as the cases name them and as the table does.
const ROWS: [(&str, &str); 11] = [
    ("newobj", "newobj"),
    ("isinst", "isinst"),
    ("boxing", "boxing (box, unbox, unbox.any)"),
    ("castclass", "castclass"),
    ("static-field", "static field access"),
    ("newarr", "newarr"),
    ("mkrefany", "mkrefany"),
    ("ldtoken", "ldtoken"),
    ("ldftn", "ld(virt)ftn"),
    ("initobj", "initobj"),
    ("sizeof", "sizeof"),
];
const COLUMNS: [(&str, &str); 3] =
    [("class", "Class"), ("type-argument", "Type argument"), ("other", "Other")];

const LEGEND: &str = "\
A cell has an X if, in this run, every case for it gave the right answer for each instantiation, and the
reference instantiations ran one and the same native body.

The column is the type of the operand. Class is the method's own, `GenA<T>`, or a generic struct where the opcode
wants a value type. Type argument is `T`. Other is another generic type, `Other<T>`.

CIL has no direct form for three Type argument cells. For newobj it stands for `new T()`, for static field access
a static field of type `T`, and for ld(virt)ftn a pointer to a generic method at `T` or to a virtual method of a `T`.
";

#[derive(Args)]
pub struct Arguments {
    /// Which instantiations share native code.
    #[arg(long, value_enum, default_value_t, value_name = "POLICY")]
    sharing: Sharing,
}

/// What the cases of a cell have shown. The worst case decides.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Verdict {
    Wrong,
    Unshared,
    Shared,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let policy = arguments.sharing.into();
    let mut cells = BTreeMap::new();
    for case in case_names(policy)?.lines() {
        let (cell, _) = case.rsplit_once('/').ok_or("a conformance case has no cell")?;
        let verdict = judge(policy, case)?;
        let worst = cells.entry(cell.to_owned()).or_insert(verdict);
        *worst = verdict.min(*worst);
    }
    write_table(&mut std::io::stdout().lock(), &cells)?;
    Ok(if cells.values().any(|&verdict| verdict == Verdict::Wrong) {
        ExitCode::FAILURE
    } else {
        ExitCode::SUCCESS
    })
}

fn runtime(policy: Policy, output: impl Write + Send + 'static) -> Result<Runtime> {
    Ok(Runtime::new(
        Config::new()
            .class_library(ClassLibrary::Builtin)
            .sharing(policy)
            .specialization(Specialization::Never)
            .record_instantiations(true)
            .stdout(output),
    )?)
}

fn case_names(policy: Policy) -> Result<String> {
    let (mut reader, writer) = std::io::pipe()?;
    let listing = std::thread::spawn(move || {
        let mut names = String::new();
        reader.read_to_string(&mut names).map(|_| names)
    });
    runtime(policy, writer)?.load_bytes(CASES)?.run_main(&[] as &[&str])?;
    Ok(listing.join().map_err(|_| "the list of cases could not be read")??)
}

/// Runs one case in a runtime of its own.
fn judge(policy: Policy, case: &str) -> Result<Verdict> {
    let runtime = runtime(policy, std::io::sink())?;
    if !matches!(runtime.load_bytes(CASES)?.run_main(&[case]), Ok(0)) {
        writeln!(std::io::stderr(), "rgctx: the case {case} failed")?;
        return Ok(Verdict::Wrong);
    }
    let mut probes = BTreeMap::new();
    for Body { definition, instantiations, .. } in runtime.report()?.bodies {
        if definition.contains(".Probe") {
            *probes.entry(definition).or_insert(false) |= instantiations.len() >= 2;
        }
    }
    let is_shared = !probes.is_empty() && probes.values().all(|&is_shared| is_shared);
    Ok(if is_shared { Verdict::Shared } else { Verdict::Unshared })
}

fn write_table(out: &mut impl Write, cells: &BTreeMap<String, Verdict>) -> std::io::Result<()> {
    let width = ROWS.iter().map(|(_, title)| title.len()).max().unwrap_or(0);
    let mut line = |first: &str, cell: &dyn Fn(&str, &str) -> String| {
        let cells = COLUMNS.map(|(column, title)| format!("{:^1$}", cell(column, title), title.len()));
        writeln!(out, "| {first:width$} | {} |", cells.join(" | "))
    };
    line(std::env::consts::ARCH, &|_, title| title.to_owned())?;
    line(&"-".repeat(width), &|_, title| format!(":{}:", "-".repeat(title.len() - 2)))?;
    for (row, title) in ROWS {
        line(title, &|column, _| match cells.get(&format!("{row}/{column}")) {
            Some(Verdict::Shared) => "X".into(),
            Some(Verdict::Wrong) => "wrong".into(),
            Some(Verdict::Unshared) | None => "-".into(),
        })?;
    }
    write!(out, "\n{LEGEND}")
}
