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
    let markdown = match cell {
        Cell::Number(_) => text,
        Cell::Name(_) if !text.is_empty() && !text.contains(['`', '\\']) => code(&text),
        _ => escape(&text),
    };
    // A table takes this escape off again, even in a code span.
    markdown.replace('|', "\\|")
}

/// A code span, in which nothing is markup. Its fence is longer than any run of backticks inside.
fn code(text: &str) -> String {
    let fence = "`".repeat(text.split(|c| c != '`').map(str::len).max().unwrap_or(0) + 1);
    let padding = if text.starts_with(['`', ' ']) || text.ends_with(['`', ' ']) { " " } else { "" };
    // Readers disagree on whether a bar after a backslash ends a cell.
    format!("{fence}{padding}{}{padding}{fence}", text.replace("\\|", "\\\\u{7c}"))
}

/// Whether a word could become a link, a mention, a reference to an issue or an emoji. These are found after the
/// escapes have been taken off, so only a code span prevents them.
fn could_be_linked(word: &str) -> bool {
    let lower = word.to_ascii_lowercase();
    word.contains(['@', '#'])
        || word.matches(':').count() > 1
        || ["://", "www.", "gh-"].iter().any(|part| lower.contains(part))
}

/// Text that is shown as it is. A bar is markup only in a table, and is left to [`cell`].
fn escape(text: &str) -> String {
    let word = |word: &str| {
        if could_be_linked(word) {
            return code(word);
        }
        let mut escaped = String::new();
        for c in word.chars() {
            if c.is_ascii_punctuation() && !".,;%'-|".contains(c) {
                escaped.push('\\');
            }
            escaped.push(c);
        }
        escaped
    };
    visible(text).split(' ').map(word).collect::<Vec<_>>().join(" ")
}
