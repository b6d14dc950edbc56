//! The sections about a run.

use super::{TOP, chart, reason_lines, row, section};
use crate::report::document::Cell::{self, Name, Number, Words};
use crate::report::document::{Row, Section, grouped};
use crate::report::{Basis, HotBody, Run};

/// How many lookups or instantiations a row of a ranking names.
const FEW: usize = 3;

pub fn savings(run: &Run) -> Section {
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
    let (calls, lookups) =
        run.hottest.iter().fold((0, 0), |sum, heat| (sum.0 + heat.calls, sum.1 + heat.lookup_count()));
    let sentences = vec![
        format!(
            "{instantiations} instantiations ran {bodies} bodies, which are {generic} of {total} native bytes."
        ),
        format!("Bytes saved by sharing: {}, {basis}.", grouped(run.bytes_saved)),
        format!("Slot tables take {tables} bytes. Slots filled: {filled}."),
        format!("Calls of shared code: {}. Lookups: {}.", grouped(calls), grouped(lookups)),
        format!("Instantiations specialised: {copies}, in {copied} bytes."),
    ];
    let legend =
        "In a name, $0 is any reference type, $0:int32 any value type with that layout, and $0:any any type.";
    let sentences = [sentences, vec![legend.into()]].concat();
    let sizes = run
        .bodies
        .iter()
        .map(|body| (&*body.definition, [body.native_bytes, body.bytes_saved.max(0) as usize]));
    let chart = Some(chart("Native bytes, by method:", ["compiled", "saved"], sizes));
    Section { heading: "The run", sentences, chart, ..Section::default() }
}

pub fn bodies(run: &Run) -> Section {
    let rows = run.bodies.iter().map(|body| {
        let count = body.instantiations.len().into();
        let details = body.instantiations.iter().filter(|_| body.shared).cloned().map(Name).collect();
        Row {
            details,
            ..row([body.native_bytes.into(), Number(body.bytes_saved), count, Name(body.name.clone())])
        }
    });
    let mut section = section("Bodies", &["Bytes", "Saved", "Users", "Body"], rows);
    section.table.details = Some("Instantiations");
    section
}

/// The first few lines, and how many of `what` there are after them.
fn few(lines: impl ExactSizeIterator<Item = Cell>, what: &str) -> Vec<Cell> {
    let more = lines.len().saturating_sub(FEW);
    lines.take(FEW).chain((more > 0).then(|| Words(format!("more {what}: {}", grouped(more))))).collect()
}

pub fn hottest(run: &Run) -> Section {
    let details = |heat: &HotBody| {
        let lookups = heat.lookups.iter().map(|lookup| {
            let place = lookup.instruction.as_ref().map_or(String::new(), |it| format!(", at {it}"));
            Name(format!("{} x {}{place}", grouped(lookup.count), lookup.slot))
        });
        let users =
            heat.instantiations.iter().map(|user| Name(format!("{} x {}", grouped(user.calls), user.name)));
        let verdict = [Words(heat.verdict.text.clone())];
        verdict.into_iter().chain(few(lookups, "lookups")).chain(few(users, "instantiations")).collect()
    };
    let rows = run.hottest.iter().take(TOP).map(|heat| Row {
        details: details(heat),
        ..row([
            heat.calls.into(),
            heat.loop_turns.into(),
            heat.lookup_count().into(),
            Name(heat.name.clone()),
        ])
    });
    let mut section = section("Hottest shared bodies", &["Calls", "Loop turns", "Lookups", "Body"], rows);
    section.table.details = Some("Why shared, lookups and instantiations");
    section
}

pub fn specialized(run: &Run) -> Section {
    let mut copies: Vec<_> = run.specialized.iter().collect();
    copies.sort_by_key(|copy| std::cmp::Reverse(copy.calls));
    let rows = copies.into_iter().map(|copy| Row {
        details: vec![Words(copy.verdict.text.clone())],
        ..row([
            copy.calls.into(),
            copy.shared_calls.into(),
            copy.native_bytes.into(),
            Name(copy.name.clone()),
        ])
    });
    let mut section = section("Specialised", &["Calls", "While shared", "Bytes", "Instantiation"], rows);
    section.table.details = Some("Reason");
    section
}

pub fn unshared(run: &Run) -> Section {
    let rows = run.unshared.iter().take(TOP).map(|method| {
        let mut details = Vec::new();
        for cause in &method.causes {
            let lead =
                format!("{} of them, {} bytes: ", grouped(cause.bodies.len()), grouped(cause.native_bytes));
            details.extend(reason_lines(&lead, &cause.reason));
        }
        Row {
            details,
            ..row([method.native_bytes.into(), method.copies.into(), Name(method.definition.clone())])
        }
    });
    let mut section = section("Largest groups of copies", &["Bytes", "Copies", "Method"], rows);
    section.table.details = Some("Reasons");
    section
}

pub fn tables(run: &Run) -> Section {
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
