//! A report as headings, sentences and tables, which each format then writes in its own way.
//!
//! Any string in a document may come from an assembly. A format writes it so that it stays text.

mod html;
mod markdown;
mod text;

use std::fmt::{self, Display, Formatter};

pub use html::Html;
pub use markdown::Markdown;
pub use text::Text;

/// How a [`Report`](super::Report) is written. In each, a name from an assembly stays text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// For a terminal.
    #[default]
    Text,
    /// GitHub's Markdown.
    Markdown,
    /// All the data, with the names of the fields as keys.
    Json,
    /// One page that loads nothing.
    Html,
}

pub struct Document {
    pub title: String,
    pub sections: Vec<Section>,
}

#[derive(Default)]
pub struct Section {
    pub heading: &'static str,
    pub sentences: Vec<String>,
    /// Only HTML draws it.
    pub chart: Option<Chart>,
    pub table: Table,
}

#[derive(Default)]
pub struct Table {
    pub columns: Vec<&'static str>,
    /// The heading of the rows' details, if they have any.
    pub details: Option<&'static str>,
    pub rows: Vec<Row>,
}

pub struct Row {
    pub cells: Vec<Cell>,
    pub details: Vec<Cell>,
}

pub enum Cell {
    Words(String),
    /// A name from the assembly.
    Name(String),
    Number(i64),
}

/// Bars of two parts each.
pub struct Chart {
    pub caption: &'static str,
    pub parts: [&'static str; 2],
    pub bars: Vec<(String, [usize; 2])>,
}

impl Table {
    fn is_numeric(&self, column: usize) -> bool {
        matches!(self.rows.first().and_then(|row| row.cells.get(column)), Some(Cell::Number(_)))
    }
}

impl From<usize> for Cell {
    fn from(number: usize) -> Self {
        Cell::Number(number as i64)
    }
}

impl From<u64> for Cell {
    fn from(number: u64) -> Self {
        Cell::Number(number as i64)
    }
}

impl Display for Cell {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Cell::Words(text) | Cell::Name(text) => f.pad(&visible(text)),
            Cell::Number(number) => f.pad(&grouped(*number)),
        }
    }
}

/// Whether a character would steer a terminal, break or reorder a line, or hide in a name.
fn is_hidden(c: char) -> bool {
    let reorders =
        matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let has_no_width =
        matches!(c, '\u{200b}' | '\u{2060}'..='\u{2064}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}');
    c.is_control() || matches!(c, '\u{2028}' | '\u{2029}') || reorders || has_no_width
}

/// The text with escapes in place of the characters that would steer a terminal, or hide in a name.
pub fn visible(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for c in text.chars() {
        if is_hidden(c) {
            out.extend(c.escape_unicode());
        } else {
            out.push(c);
        }
    }
    out
}

/// A value as JSON in which every hidden character is an escape.
pub fn json(value: &impl serde::Serialize) -> serde_json::Result<String> {
    let mut out = String::new();
    for c in serde_json::to_string_pretty(value)?.chars() {
        // A line break that is left is one of the layout. Any other such character is inside a string.
        if is_hidden(c) && c != '\n' {
            out.extend(c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
        } else {
            out.push(c);
        }
    }
    Ok(out + "\n")
}

/// A number with commas between its thousands.
pub fn grouped(number: impl Display) -> String {
    let mut text = number.to_string();
    let sign = usize::from(text.starts_with('-'));
    for at in (sign + 1..text.len()).rev().skip(2).step_by(3) {
        text.insert(at, ',');
    }
    text
}
