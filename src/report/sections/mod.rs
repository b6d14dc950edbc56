//! What a report says to people, in whichever format.

mod assembly;
mod run;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::document::Cell::{self, Name, Words};
use super::document::{Chart, Document, Row, Section, Table};
use super::{Reason, Report};

/// How many bars a chart has, and how many rows a ranking.
const TOP: usize = 15;

pub fn document(report: &Report) -> Document {
    let policy = format!("{:?}", report.policy).to_lowercase();
    let title =
        format!("Generic sharing in {}, under the policy {policy} on {}", report.assembly, report.target);
    let run = report.run.as_ref();
    // What there is to change comes before the long lists.
    let findings = run.into_iter().flat_map(|it| [run::hottest(it), run::specialized(it), run::unshared(it)]);
    let lists = run.into_iter().flat_map(|it| [run::bodies(it), run::tables(it)]);
    let listings = findings
        .chain([assembly::failures(report), assembly::opcodes(report), assembly::methods(report)])
        .chain(lists)
        .filter(|section| !section.table.rows.is_empty());
    Document {
        title,
        sections: [assembly::summary(report)]
            .into_iter()
            .chain(run.map(run::savings))
            .chain(listings)
            .collect(),
    }
}

/// A reason after the words that lead up to it, and then its instruction.
fn reason_lines(lead: &str, reason: &Reason) -> impl Iterator<Item = Cell> + use<> {
    let instruction = reason.instruction.as_ref().map(|instruction| Name(format!("at {instruction}")));
    [Words(format!("{lead}{}", reason.text))].into_iter().chain(instruction)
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
