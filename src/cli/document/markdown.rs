//! A document in GitHub's Markdown.

use std::fmt::{Display, Formatter, Result};

use super::{Cell, Document, Table, visible};

pub struct Markdown<'a>(pub &'a Document);

impl Display for Markdown<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        writeln!(f, "# {}", escape(&self.0.title))?;
        for section in &self.0.sections {
            writeln!(f, "\n## {}", section.heading)?;
            section.sentences.iter().try_for_each(|sentence| writeln!(f, "\n{}", escape(sentence)))?;
            if !section.table.rows.is_empty() {
                write_table(f, &section.table)?;
            }
        }
        Ok(())
    }
}

fn write_table(f: &mut Formatter<'_>, table: &Table) -> Result {
    let columns: Vec<_> = table.columns.iter().copied().chain(table.details).collect();
    let rules: Vec<_> =
        (0..columns.len()).map(|at| if table.is_numeric(at) { "--:" } else { "---" }).collect();
    writeln!(f, "\n| {} |\n| {} |", columns.join(" | "), rules.join(" | "))?;
    for row in &table.rows {
        let details = table.details.map(|_| row.details.iter().map(cell).collect::<Vec<_>>().join("<br>"));
        writeln!(f, "| {} |", row.cells.iter().map(cell).chain(details).collect::<Vec<_>>().join(" | "))?;
    }
    Ok(())
}

fn cell(cell: &Cell) -> String {
    let text = cell.to_string();
    match cell {
        Cell::Number(_) => text,
        // These two could end the code span, or the cell.
        Cell::Name(_) if !text.contains(['`', '\\']) => format!("`{}`", text.replace('|', "\\|")),
        _ => escape(&text),
    }
}

fn escape(text: &str) -> String {
    let is_markup = |c: char| c.is_ascii_punctuation() && !".,;%'-".contains(c);
    visible(text).chars().flat_map(|c| is_markup(c).then_some('\\').into_iter().chain([c])).collect()
}
