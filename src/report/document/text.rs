//! A document for a terminal. A row's details go below it, under its last column.

use std::fmt::{Display, Formatter, Result};

use super::{Document, Table, visible};

pub struct Text<'a>(pub &'a Document);

impl Display for Text<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        writeln!(f, "{}", visible(&self.0.title))?;
        for section in &self.0.sections {
            writeln!(f, "\n{}\n{}", section.heading, "-".repeat(section.heading.len()))?;
            section.sentences.iter().try_for_each(|sentence| writeln!(f, "{}", visible(sentence)))?;
            if !section.table.rows.is_empty() {
                f.write_str(if section.sentences.is_empty() { "" } else { "\n" })?;
                write_table(f, &section.table)?;
            }
        }
        Ok(())
    }
}

fn write_table(f: &mut Formatter<'_>, table: &Table) -> Result {
    let heading = table.columns.iter().map(ToString::to_string).collect();
    let rows =
        table.rows.iter().map(|row| (row.cells.iter().map(ToString::to_string).collect(), &row.details[..]));
    let rows: Vec<(Vec<String>, _)> = [(heading, &[][..])].into_iter().chain(rows).collect();
    let width =
        |column: usize| rows.iter().map(|(cells, _)| cells[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<_> = (0..table.columns.len()).map(width).collect();
    let indent: usize = widths.iter().rev().skip(1).map(|width| width + 2).sum();
    for (cells, details) in &rows {
        let pad = |(column, cell): (usize, &String)| match widths[column] {
            width if table.is_numeric(column) => format!("{cell:>width$}"),
            _ if column + 1 == widths.len() => cell.clone(),
            width => format!("{cell:width$}"),
        };
        writeln!(f, "{}", cells.iter().enumerate().map(pad).collect::<Vec<_>>().join("  "))?;
        details.iter().try_for_each(|detail| writeln!(f, "{:indent$}    {detail}", ""))?;
    }
    Ok(())
}
