//! `rgctx table`: the sharing table, from a run of the conformance cases.

use std::collections::BTreeMap;
use std::env::consts::ARCH;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, ValueEnum};
use rgctx::report::OpcodeRow;

use crate::conformance::{self, Kin, Outcome, Probe};
use crate::options::{Sharing, class_library};
use crate::{Result, print};

/// The rows, as the cases name them.
const ROWS: [&str; 12] = [
    "newobj",
    "isinst",
    "boxing",
    "castclass",
    "static-field",
    "newarr",
    "mkrefany",
    "ldtoken",
    "ldftn",
    "initobj",
    "sizeof",
    "static-call",
];
const COLUMNS: [(&str, &str); 3] =
    [("class", "Class"), ("type-argument", "Type argument"), ("other", "Other")];

const LEGEND: &str = "\
A cell has an X if, in this run, every case for it gave the right answer for each instantiation, and the
reference instantiations ran one and the same native body. The run has tiers and specialisation off. With
them, as by default, an instantiation that gets hot may be given a copy.

The column is the type of the operand. Class is the method's own, `GenA<T>`, or a generic struct where the opcode
wants a value type. Type argument is `T`. Other is another generic type, `Other<T>`.

CIL has no direct form for three Type argument cells. For newobj it stands for `new T()`, for static field access
a static field of type `T`, and for ld(virt)ftn a pointer to a generic method at `T` or to a virtual method of a `T`.
";

const VALUES_LEGEND: &str = "\
A cell has an X if, in this run, every case for it gave the right answer for each instantiation, and `int` and a
struct that wraps an `int` ran one and the same native body. The run has tiers and specialisation off, so all code is
shared as cold code is.
";

const KINS: [(Kin, &str); 3] =
    [(Kin::Reference, "reference"), (Kin::Mixed, "mixed"), (Kin::SameLayout, "same layout")];

/// The kinds of method, each with what the names of its probes contain.
const METHODS: [(&str, &str); 6] = [
    ("All", ""),
    ("Instance", "GenA<T>.ProbeInstance"),
    ("Struct", "GenS<T>.ProbeInstance"),
    ("Static", ".ProbeStatic"),
    ("Generic", ".ProbeGeneric<"),
    ("Generic virtual", ".ProbeGenericVirtual"),
];

const POLICIES_LEGEND: &str = "\
A figure counts the cells of the sharing table, out of 36, whose cases all gave the right answers and ran one native
body for the instantiations that its row compares. The column is the kind of method that holds the opcode.

Reference arguments are such as `string` and a class. Mixed ones are one struct at two references, `Pair<Apple>` and
`Pair<Pear>`. Those of the same layout are `int` and a struct that wraps an `int`.
";

#[derive(Args)]
pub struct Arguments {
    /// Which instantiations share native code.
    #[arg(long, value_enum, default_value_t, value_name = "POLICY")]
    sharing: Sharing,
    /// Instead, compare all the policies, by kind of type argument and kind of method.
    #[arg(long, conflicts_with = "sharing")]
    policies: bool,
    /// Mark the cells in which value types of one layout share, not references.
    #[arg(long, conflicts_with = "policies")]
    values: bool,
    /// `dotnet`, `builtin`, or the folder of .NET's or Mono's class library.
    #[arg(long, default_value = "builtin", value_name = "dotnet|builtin|DIR")]
    class_library: PathBuf,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let policies = if arguments.policies { Sharing::value_variants() } else { &[arguments.sharing] };
    let outcomes = policies
        .iter()
        .map(|&policy| conformance::run(policy.into(), class_library(&arguments.class_library)))
        .collect::<Result<Vec<_>>>()?;
    print(match &outcomes[..] {
        [outcome] if arguments.values => {
            format!("{}\n{VALUES_LEGEND}", opcode_table(outcome, Kin::SameLayout))
        }
        [outcome] => format!("{}\n{LEGEND}", opcode_table(outcome, Kin::Reference)),
        _ => format!("{}\n{POLICIES_LEGEND}", policy_table(policies, &outcomes)),
    })?;
    Ok(if outcomes.iter().all(|outcome| outcome.wrong.is_empty()) {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

/// For each cell that has such probes, whether they were all right and shared.
fn verdicts<'a>(outcome: &'a Outcome, kin: Kin, method: &str) -> BTreeMap<&'a str, bool> {
    let mut cells = BTreeMap::new();
    for Probe { cell, is_shared, .. } in
        outcome.probes.iter().filter(|probe| probe.kin == kin && probe.definition.contains(method))
    {
        *cells.entry(&**cell).or_insert(true) &= *is_shared && !outcome.wrong.contains(cell);
    }
    cells
}

fn opcode_table(outcome: &Outcome, kin: Kin) -> String {
    let shared = verdicts(outcome, kin, "");
    let mark = |cell: String| match shared.get(&*cell) {
        Some(true) => "X".into(),
        _ if outcome.wrong.contains(&cell) => "wrong".into(),
        _ => "-".into(),
    };
    let rows = ROWS.map(|row| {
        (OpcodeRow::title(row).into(), COLUMNS.map(|(column, _)| mark(format!("{row}/{column}"))))
    });
    markdown(COLUMNS.map(|(_, title)| title), &rows)
}

fn policy_table(policies: &[Sharing], outcomes: &[Outcome]) -> String {
    let mut rows = Vec::new();
    for (policy, outcome) in policies.iter().filter_map(ValueEnum::to_possible_value).zip(outcomes) {
        rows.extend(KINS.map(|(kin, arguments)| {
            let count =
                |(_, method)| verdicts(outcome, kin, method).into_values().filter(|&shared| shared).count();
            (
                format!("`{}`: {arguments}", policy.get_name()),
                METHODS.map(count).map(|count| count.to_string()),
            )
        }));
    }
    markdown(METHODS.map(|(title, _)| title), &rows)
}

/// A table whose corner names the target.
fn markdown<const N: usize>(columns: [&str; N], rows: &[(String, [String; N])]) -> String {
    let width = rows.iter().map(|(title, _)| title.len()).max().unwrap_or(0);
    let rules = columns.map(|title| format!(":{}:", "-".repeat(title.len() - 2)));
    let head = [(ARCH.into(), columns.map(String::from)), ("-".repeat(width), rules)];
    let line = |(title, cells): &(String, [String; N])| {
        let cells: Vec<_> =
            cells.iter().zip(columns).map(|(cell, column)| format!("{cell:^0$}", column.len())).collect();
        format!("| {title:width$} | {} |\n", cells.join(" | "))
    };
    head.iter().chain(rows).map(line).collect()
}
