//! What a report says to people, in whichever format.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rgctx::Policy;
use rgctx::report::{Basis, Context, GenericMethod, Kinship, Report, Run, Uses};

use crate::document::Cell::{self, Name, Number, Words};
use crate::document::{Chart, Document, Row, Section, Table, grouped};
use crate::table::row_title;

/// How many bars a chart has, and how many of the methods with most copies are listed.
const TOP: usize = 15;

pub fn document(report: &Report) -> Document {
    let policy = format!("{:?}", report.policy).to_lowercase();
    let title =
        format!("Generic sharing in {}, under the policy {policy} on {}", report.assembly, report.target);
    let run = report.run.as_ref();
    let of_run = run.into_iter().flat_map(|run| [unshared(run), bodies(run), tables(run), specialized(run)]);
    let listings = [opcodes(report), methods(report)].into_iter().chain(of_run);
    let listings = listings.filter(|section| !section.table.rows.is_empty());
    Document {
        title,
        sections: [summary(report)].into_iter().chain(run.map(savings)).chain(listings).collect(),
    }
}

pub fn context_words(context: Option<Context>) -> &'static str {
    match context {
        None => "none",
        Some(Context::This) => "this",
        Some(Context::HiddenClass) => "hidden (class)",
        Some(Context::HiddenMethod) => "hidden (method)",
        Some(_) => "other",
    }
}

fn section(heading: &'static str, columns: &[&'static str], rows: impl Iterator<Item = Row>) -> Section {
    let table = Table { columns: columns.to_vec(), details: None, rows: rows.collect() };
    Section { heading, table, ..Section::default() }
}

fn row<const N: usize>(cells: [Cell; N]) -> Row {
    Row { cells: cells.into(), details: Vec::new() }
}

/// A chart of the largest sums of the parts that have one name.
fn chart<'a>(
    caption: &'static str,
    parts: [&'static str; 2],
    items: impl Iterator<Item = (&'a str, [usize; 2])>,
) -> Chart {
    let mut sums = BTreeMap::<_, [usize; 2]>::new();
    for (name, [first, second]) in items {
        let sum = sums.entry(name).or_default();
        *sum = [sum[0] + first, sum[1] + second];
    }
    let mut bars: Vec<_> = sums.into_iter().map(|(name, sum)| (name.to_owned(), sum)).collect();
    bars.sort_by_key(|(_, sum)| Reverse(sum[0] + sum[1]));
    bars.truncate(TOP);
    Chart { caption, parts, bars }
}

fn summary(report: &Report) -> Section {
    let (methods, total) = (&report.methods, report.methods.len());
    let count = |test: &dyn Fn(&GenericMethod) -> bool| methods.iter().filter(|method| test(method)).count();
    let between = |kinship| count(&|method| method.shared_between.contains(&kinship));
    let shared = count(&|method| method.shared);
    // Rounding down keeps 100% for all.
    let percent = (shared * 1000).checked_div(total).map(|tenths| tenths as f64 / 10.0);
    let sentence = percent.map_or("The assembly has no generic methods.".into(), |percent| {
        format!("Shared: {} of {} generic methods, {percent}%.", grouped(shared), grouped(total))
    });
    let counts = [
        (between(Kinship::References), "shared between reference types"),
        (
            between(Kinship::ReferencesInStructs),
            "take only structs; shared between those that differ in references",
        ),
        (between(Kinship::ValueTypes), "also shared between value types of one layout"),
        (count(&|method| method.value_type_reason.is_some()), "have to know a value type"),
        (count(&|method| method.shared && method.slots.is_empty()), "shared with no lookup"),
        (total - shared, "not shared"),
    ];
    let rows = counts
        .into_iter()
        .filter(|&(count, _)| count > 0)
        .map(|(count, what)| row([count.into(), Words(what.into())]));
    let sizes = methods.iter().map(|method| {
        let is_narrow = !method.shared || method.value_type_reason.is_some();
        (&*method.class, if is_narrow { [0, method.cil_bytes] } else { [method.cil_bytes, 0] })
    });
    let second =
        if report.policy == Policy::Layout { "not shared, or not between value types" } else { "not shared" };
    let chart =
        report.run.is_none().then(|| chart("Bytes of generic CIL, by class:", ["shared", second], sizes));
    Section { sentences: vec![sentence], chart, ..section("Summary", &["Methods", "Kind"], rows) }
}

fn opcodes(report: &Report) -> Section {
    let cell = |uses: Uses| match uses.total {
        0 => Words("-".into()),
        total => Words(format!("{} of {total}", uses.shared)),
    };
    let rows = report.opcodes.iter().filter(|_| !report.methods.is_empty()).map(|opcodes| {
        row([
            Words(row_title(opcodes.row).into()),
            cell(opcodes.class),
            cell(opcodes.type_argument),
            cell(opcodes.other),
        ])
    });
    Section {
        sentences: vec![
            "Of the instructions with a generic operand, those that are in shared methods.".into(),
        ],
        ..section("Opcodes", &["Opcode", "Class", "Type argument", "Other"], rows)
    }
}

fn methods(report: &Report) -> Section {
    let rows = report.methods.iter().map(|method| {
        let reasons =
            [("not shared", &method.reason), ("not between value types", &method.value_type_reason)];
        let reasons = reasons
            .into_iter()
            .filter_map(|(what, why)| Some(Words(format!("{what}: {}", why.as_ref()?.text))));
        let details = reasons.chain(method.slots.iter().map(|slot| Name(slot.to_string()))).collect();
        let [shared, context] = [if method.shared { "yes" } else { "no" }, context_words(method.context)]
            .map(|text| Words(text.into()));
        Row { details, ..row([shared, context, method.slots.len().into(), Name(method.name.clone())]) }
    });
    let mut section = section("Methods", &["Shared", "Context", "Slots", "Method"], rows);
    section.table.details = Some("Reasons and slots");
    section
}

fn savings(run: &Run) -> Section {
    let (all, instantiations) =
        (&run.statistics, run.bodies.iter().map(|body| body.instantiations.len()).sum::<usize>());
    let basis = if run.bytes_saved_basis == Basis::Measured { "measured" } else { "estimated" };
    let [instantiations, bodies, generic, total, tables, filled, copies, copied] = [
        instantiations,
        run.bodies.len(),
        run.generic_code_bytes,
        all.native_code_bytes,
        all.rgctx_bytes,
        all.rgctx_slots_filled,
        all.methods_specialized,
        all.specialized_code_bytes,
    ]
    .map(grouped);
    let sentences = vec![
        format!(
            "{instantiations} instantiations ran {bodies} bodies, which are {generic} of {total} native bytes."
        ),
        format!("Bytes saved by sharing: {}, {basis}.", grouped(run.bytes_saved)),
        format!("Slot tables take {tables} bytes. Slots filled: {filled}."),
        format!("Instantiations specialised: {copies}, in {copied} bytes."),
    ];
    let sizes = run
        .bodies
        .iter()
        .map(|body| (&*body.definition, [body.native_bytes, body.bytes_saved.max(0) as usize]));
    let chart = Some(chart("Native bytes, by method:", ["compiled", "saved"], sizes));
    Section { heading: "The run", sentences, chart, ..Section::default() }
}

fn bodies(run: &Run) -> Section {
    let rows = run.bodies.iter().map(|body| {
        let count = body.instantiations.len().into();
        let details = body.instantiations.iter().filter(|_| body.shared).cloned().map(Name).collect();
        Row {
            details,
            ..row([body.native_bytes.into(), Number(body.bytes_saved), count, Name(body.name.clone())])
        }
    });
    let mut section = section("Bodies", &["Bytes", "Saved", "Users", "Body"], rows);
    section
        .sentences
        .push("In a name, $0 is any reference type, and $0:int32 any value type with that layout.".into());
    section.table.details = Some("Instantiations");
    section
}

fn unshared(run: &Run) -> Section {
    let rows = run.unshared.iter().take(TOP).map(|method| Row {
        details: vec![Words(method.reason.text.clone())],
        ..row([method.copies.into(), method.native_bytes.into(), Name(method.definition.clone())])
    });
    let mut section = section("Methods with the most copies", &["Copies", "Bytes", "Method"], rows);
    section.table.details = Some("Reason");
    section
}

fn tables(run: &Run) -> Section {
    let rows = run.tables.iter().map(|all| {
        row([
            all.bytes.into(),
            all.tables.into(),
            all.slots.into(),
            all.slots_filled.into(),
            Name(all.name.clone()),
        ])
    });
    section("Slot tables", &["Bytes", "Tables", "Slots", "Filled", "Shape"], rows)
}

fn specialized(run: &Run) -> Section {
    let rows = run.specialized.iter().map(|copy| row([copy.native_bytes.into(), Name(copy.name.clone())]));
    section("Specialised", &["Bytes", "Instantiation"], rows)
}
