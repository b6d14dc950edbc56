//! The sections about an assembly's methods.

use super::{chart, reason_lines, row, section};
use crate::report::document::Cell::{Name, Words};
use crate::report::document::{Row, Section, grouped};
use crate::report::{GenericMethod, Kinship, OpcodeRow, Report, Uses};
use crate::sharing::Policy;

pub fn summary(report: &Report) -> Section {
    let (methods, total) = (&report.methods, report.methods.len());
    let count = |test: &dyn Fn(&GenericMethod) -> bool| methods.iter().filter(|method| test(method)).count();
    let between = |kinship| count(&|method| method.shared_between.contains(&kinship));
    let (shared, failing) = (count(&|method| method.shared), count(&GenericMethod::fails));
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
        (total - shared - failing, "not shared"),
        (failing, "cannot be loaded or compiled"),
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

pub fn opcodes(report: &Report) -> Section {
    let cell = |uses: Uses| match uses.total {
        0 => Words("-".into()),
        total => Words(format!("{} of {total}", uses.shared)),
    };
    let rows = report.opcodes.iter().filter(|_| !report.methods.is_empty()).map(|opcodes| {
        row([
            Words(OpcodeRow::title(opcodes.row).into()),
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

pub fn failures(report: &Report) -> Section {
    let rows = report.methods.iter().filter(|method| method.fails()).map(|method| Row {
        details: method.reason.iter().flat_map(|reason| reason_lines("", reason)).collect(),
        ..row([Name(method.name.clone())])
    });
    let mut section = section("Methods that cannot be loaded or compiled", &["Method"], rows);
    section.table.details = Some("Reason");
    section
}

pub fn methods(report: &Report) -> Section {
    let rows = report.methods.iter().filter(|method| !method.fails()).map(|method| {
        let reasons =
            [("not shared: ", &method.reason), ("not between value types: ", &method.value_type_reason)];
        let reasons = reasons.into_iter().filter_map(|(lead, why)| Some(reason_lines(lead, why.as_ref()?)));
        let details =
            reasons.flatten().chain(method.slots.iter().map(|slot| Name(slot.to_string()))).collect();
        let shared = Words(if method.shared { "yes" } else { "no" }.into());
        let context = Words(method.context.map_or("none".into(), |context| context.to_string()));
        Row { details, ..row([shared, context, method.slots.len().into(), Name(method.name.clone())]) }
    });
    let mut section = section("Methods", &["Shared", "Context", "Slots", "Method"], rows);
    section.table.details = Some("Reasons and slots");
    section
}
