//! A document as one HTML file that loads nothing. It is complete without its script, which sorts and filters.

use std::fmt::{Display, Formatter, Result};

use super::{Cell, Chart, Document, Table, grouped, visible};

/// Longer lists of details start out folded.
const MAX_OPEN_DETAILS: usize = 4;

pub struct Html<'a>(pub &'a Document);

impl Display for Html<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let (title, style, script) =
            (escape(&self.0.title), include_str!("page.css"), include_str!("page.js"));
        writeln!(
            f,
            r#"<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>{style}</style>
<header><h1>{title}</h1><input type="search" placeholder="Filter by name" aria-label="Filter by name"></header>"#
        )?;
        for section in &self.0.sections {
            writeln!(f, "<section><h2>{}</h2>", section.heading)?;
            section.sentences.iter().try_for_each(|sentence| writeln!(f, "<p>{}</p>", escape(sentence)))?;
            section
                .chart
                .iter()
                .filter(|chart| !chart.bars.is_empty())
                .try_for_each(|chart| write_chart(f, chart))?;
            if !section.table.rows.is_empty() {
                write_table(f, &section.table)?;
            }
            writeln!(f, "</section>")?;
        }
        writeln!(f, "<script>{script}</script>\n</html>")
    }
}

fn write_chart(f: &mut Formatter<'_>, chart: &Chart) -> Result {
    let (Chart { caption, parts: [first, second], bars }, total) =
        (chart, |parts: &[usize; 2]| parts[0] + parts[1]);
    let longest = bars.iter().map(|(_, parts)| total(parts)).max().unwrap_or(0).max(1);
    writeln!(
        f,
        r#"<figure><figcaption>{caption} <i class="a"></i> {first} <i class="b"></i> {second}</figcaption>"#
    )?;
    for (name, parts) in bars {
        let (name, [a, b]) = (escape(name), parts.map(|part| 75.0 * part as f64 / longest as f64));
        let figures: Vec<_> = parts.iter().enumerate().filter(|&(at, &part)| at == 0 || part > 0).collect();
        let figures: Vec<_> = figures.into_iter().map(|(_, part)| grouped(part)).collect();
        write!(f, r#"<code title="{name}">{name}</code><div><i class="a" style="width:{a:.1}%"></i>"#)?;
        writeln!(f, r#"<i class="b" style="width:{b:.1}%"></i><span>{}</span></div>"#, figures.join(" + "))?;
    }
    writeln!(f, "</figure>")
}

fn write_table(f: &mut Formatter<'_>, table: &Table) -> Result {
    let has_names = table.rows.iter().flat_map(|row| &row.cells).any(|cell| matches!(cell, Cell::Name(_)));
    write!(f, r#"<div class="rows"><table{}><thead><tr>"#, if has_names { r#" class="names""# } else { "" })?;
    for (at, column) in table.columns.iter().chain(&table.details).enumerate() {
        write!(
            f,
            "<th{}><button>{column}</button></th>",
            if table.is_numeric(at) { r#" class="n""# } else { "" }
        )?;
    }
    writeln!(f, "</tr></thead><tbody>")?;
    for row in &table.rows {
        f.write_str("<tr>")?;
        for cell in &row.cells {
            write!(
                f,
                "<td{}>{}</td>",
                if matches!(cell, Cell::Number(_)) { r#" class="n""# } else { "" },
                markup(cell)
            )?;
        }
        let (details, count) =
            (row.details.iter().map(markup).collect::<Vec<_>>().join("<br>"), row.details.len());
        match table.details {
            Some(_) if count <= MAX_OPEN_DETAILS => write!(f, "<td>{details}</td>")?,
            Some(_) => write!(f, "<td><details><summary>{count} lines</summary>{details}</details></td>")?,
            None => {}
        }
        writeln!(f, "</tr>")?;
    }
    writeln!(f, "</tbody></table></div>{}", if has_names { "<output></output>" } else { "" })
}

fn markup(cell: &Cell) -> String {
    match cell {
        Cell::Name(name) => format!("<code>{}</code>", escape(name)),
        _ => escape(&cell.to_string()),
    }
}

fn escape(text: &str) -> String {
    visible(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
