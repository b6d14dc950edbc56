//! What a PDB says of one method.

use std::ops::Range;
use std::sync::Arc;

use super::tables::{PARENT_TAG_BITS, Table};
use super::{Document, Pdb};
use crate::metadata::blob::Reader;
use crate::metadata::{Image, Token};

/// The kind of custom debug information that has the scopes of a state machine's locals.
const HOISTED_SCOPES: [u8; 16] = *b"\x1e\xa6\xa9\x6d\xc7\xf8\x74\x48\xbe\x62\x68\xbc\x56\x30\xdf\x71";

/// The flag of a local that only the compiler uses.
const HIDDEN: u32 = 1;

/// A statement in a source file. Lines and columns count from 1, and the end is just after it.
#[derive(Clone, PartialEq, Eq)]
pub struct Span {
    pub document: Arc<Document>,
    pub line: u32,
    pub column: u32,
    pub end_line: u32,
    pub end_column: u32,
}

/// Where the CIL of a statement starts.
pub struct SequencePoint {
    pub offset: u32,
    /// `None` for code that the compiler has added.
    pub span: Option<Span>,
}

pub struct LocalName {
    pub name: String,
    pub index: u16,
    /// The offsets at which the name is valid.
    pub scope: Range<u32>,
}

/// A method's place in its source.
pub struct MethodSymbols {
    /// By ascending offset.
    pub points: Vec<SequencePoint>,
    /// The name of each parameter that has one, with its position from 1.
    pub parameters: Vec<(u16, String)>,
    /// Outer scopes come first.
    pub locals: Vec<LocalName>,
    /// In a state machine, the scope of each local that has become a field, by its number less one.
    pub hoisted_scopes: Vec<Range<u32>>,
}

impl MethodSymbols {
    /// The statement of the instruction at `offset`. Code that the compiler has added counts for the one before it.
    pub fn span_at(&self, offset: u32) -> Option<&Span> {
        let reached = self.points.partition_point(|point| point.offset <= offset);
        self.points[..reached].iter().rev().find_map(|point| point.span.as_ref())
    }

    pub fn statement_starting_at(&self, offset: u32) -> Option<&Span> {
        self.points[self.points.binary_search_by_key(&offset, |point| point.offset).ok()?].span.as_ref()
    }

    /// Whether the instruction at `offset` is the source's, and not the compiler's.
    pub fn is_in_statement(&self, offset: u32) -> bool {
        self.points.iter().rfind(|point| point.offset <= offset).is_some_and(|point| point.span.is_some())
    }

    pub fn statements(&self) -> impl Iterator<Item = &Span> {
        self.points.iter().filter_map(|point| point.span.as_ref())
    }
}

impl Pdb {
    /// `None` if the method has no source, or if what is said of it does not fit its body.
    pub fn method(&self, image: &Image<'_>, method: Token) -> Option<MethodSymbols> {
        let [document, points] = self.tables.row(Table::MethodDebugInformation, method.rid())?;
        let mut points = Reader(self.tables.blob(points)?);
        let (signature, body) = (points.number()?, image.body(method).ok()??);
        let points = self.sequence_points(document, points)?;
        if signature != body.locals.map_or(0, Token::rid) || points.last()?.offset as usize >= body.code.len()
        {
            return None;
        }
        let named = |param: crate::metadata::ParamRow| {
            Some((param.sequence, image.param_name(param.token).ok()?.to_owned()))
        };
        Some(MethodSymbols {
            points,
            parameters: image.params_of(method).ok()?.flatten().filter_map(named).collect(),
            locals: self.locals(method)?,
            hoisted_scopes: self.hoisted_scopes(method).unwrap_or_default(),
        })
    }

    fn sequence_points(&self, mut document: u32, mut blob: Reader<'_>) -> Option<Vec<SequencePoint>> {
        if document == 0 {
            document = blob.number()?;
        }
        let (mut points, mut previous) = (Vec::<SequencePoint>::new(), None::<(u32, u32)>);
        while !blob.0.is_empty() {
            let offset = match (blob.number()?, points.last()) {
                (offset, None) => offset,
                (0, Some(_)) => {
                    document = blob.number()?;
                    continue;
                }
                (distance, Some(last)) => last.offset.checked_add(distance)?,
            };
            let lines = blob.number()?;
            let columns = if lines == 0 { blob.number()?.cast_signed() } else { blob.signed_number()? };
            if (lines, columns) == (0, 0) {
                points.push(SequencePoint { offset, span: None });
                continue;
            }
            let (line, column) = match previous {
                None => (blob.number()?, blob.number()?),
                Some((line, column)) => (
                    line.checked_add_signed(blob.signed_number()?)?,
                    column.checked_add_signed(blob.signed_number()?)?,
                ),
            };
            previous = Some((line, column));
            let span = Span {
                document: self.documents.get(document.checked_sub(1)? as usize)?.clone(),
                line,
                column,
                end_line: line.checked_add(lines)?,
                end_column: column.checked_add_signed(columns)?,
            };
            points.push(SequencePoint { offset, span: Some(span) });
        }
        Some(points)
    }

    fn locals(&self, method: Token) -> Option<Vec<LocalName>> {
        let (tables, mut locals, mut taken) = (&self.tables, Vec::new(), 0);
        for row in tables.rows_with(Table::LocalScope, method.rid()) {
            let [_, _, first, _, start, length] = tables.row(Table::LocalScope, row)?;
            let end = match tables.row(Table::LocalScope, row + 1) {
                Some([_, _, next]) => next,
                None => tables.row_count(Table::LocalVariable) + 1,
            };
            for variable in first.max(taken)..end {
                let [flags, index, name] = tables.row(Table::LocalVariable, variable)?;
                if flags & HIDDEN == 0 {
                    let (name, scope) = (tables.string(name)?.to_owned(), start..start.checked_add(length)?);
                    locals.push(LocalName { name, index: index as u16, scope });
                }
            }
            taken = taken.max(end);
        }
        Some(locals)
    }

    fn hoisted_scopes(&self, method: Token) -> Option<Vec<Range<u32>>> {
        let (tables, table) = (&self.tables, Table::CustomDebugInformation);
        let rows = tables.rows_with(table, method.rid() << PARENT_TAG_BITS);
        let mut rows = rows.filter_map(|row| tables.row(table, row));
        let [.., value] = rows.find(|&[_, kind, _]| tables.guid(kind) == Some(HOISTED_SCOPES))?;
        let (mut blob, mut scopes) = (Reader(tables.blob(value)?), Vec::new());
        while !blob.0.is_empty() {
            let (start, length) = (u32::from_le_bytes(blob.array()?), u32::from_le_bytes(blob.array()?));
            scopes.push(start..start.checked_add(length)?);
        }
        Some(scopes)
    }
}
