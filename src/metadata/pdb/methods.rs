//! What a PDB says of one method.

use std::ops::Range;
use std::sync::Arc;

use super::tables::{LOCAL_VARIABLE_TAG, PARENT_TAG_BITS, Table};
use super::{Document, Pdb};
use crate::metadata::blob::Reader;
use crate::metadata::{Image, Token};

/// The kind of custom debug information that has the scopes of a state machine's locals.
const HOISTED_SCOPES: [u8; 16] = *b"\x1e\xa6\xa9\x6d\xc7\xf8\x74\x48\xbe\x62\x68\xbc\x56\x30\xdf\x71";

/// The kind that has the names of the elements of the tuples in a local's type.
const TUPLE_NAMES: [u8; 16] = *b"\x71\xdf\x9f\xed\x79\x88\x47\x47\x8e\xd3\xfe\x5e\xde\x3c\xe7\x10";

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
    /// As [`tuple_names`] gives them.
    pub tuple_names: Vec<String>,
}

pub struct Parameter {
    pub name: String,
    /// From 1.
    pub position: u16,
    pub tuple_names: Vec<String>,
}

pub struct LocalConstant {
    pub name: String,
    pub scope: Range<u32>,
    /// The code of its type, and then its value.
    pub signature: Box<[u8]>,
}

/// The names of the elements of each tuple in the type of a field or a parameter. One that has none is empty.
pub fn tuple_names(image: &Image<'_>, parent: Token) -> Vec<String> {
    let read = || {
        let value = image.attribute(parent, "System.Runtime.CompilerServices", "TupleElementNamesAttribute");
        let mut blob = Reader(value.ok()??);
        let (_prolog, count) = (blob.bytes(2)?, u32::from_le_bytes(blob.array()?));
        (0..count).map(|_| Some(blob.text()?.unwrap_or_default().to_owned())).collect::<Option<_>>()
    };
    read().unwrap_or_default()
}

/// A method's place in its source.
pub struct MethodSymbols {
    /// By ascending offset.
    pub points: Vec<SequencePoint>,
    /// Those that have names.
    pub parameters: Vec<Parameter>,
    /// Outer scopes come first.
    pub locals: Vec<LocalName>,
    pub constants: Vec<LocalConstant>,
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
            let name = image.param_name(param.token).ok()?.to_owned();
            Some(Parameter { name, position: param.sequence, tuple_names: tuple_names(image, param.token) })
        };
        Some(MethodSymbols {
            points,
            parameters: image.params_of(method).ok()?.flatten().filter_map(named).collect(),
            locals: self.locals(method)?,
            constants: self.constants(method)?,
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

    /// The rows of the variables or the constants that a method declares, each with its scope.
    fn declared(&self, method: Token, table: Table) -> Option<Vec<(u32, Range<u32>)>> {
        let (tables, mut found, mut taken) = (&self.tables, Vec::new(), 0);
        let column = if let Table::LocalVariable = table { 2 } else { 3 };
        for row in tables.rows_with(Table::LocalScope, method.rid()) {
            let own @ [.., start, length] = tables.row::<6>(Table::LocalScope, row)?;
            let (scope, limit) = (start..start.checked_add(length)?, tables.row_count(table) + 1);
            let end =
                tables.row::<4>(Table::LocalScope, row + 1).map_or(limit, |next| next[column].min(limit));
            found.extend((own[column].max(taken)..end).map(|row| (row, scope.clone())));
            taken = taken.max(end);
        }
        Some(found)
    }

    fn locals(&self, method: Token) -> Option<Vec<LocalName>> {
        let mut locals = Vec::new();
        for (row, scope) in self.declared(method, Table::LocalVariable)? {
            let [flags, index, name] = self.tables.row(Table::LocalVariable, row)?;
            if flags & HIDDEN == 0 {
                let names = self.information(row << PARENT_TAG_BITS | LOCAL_VARIABLE_TAG, TUPLE_NAMES);
                let names = String::from_utf8_lossy(names.unwrap_or_default());
                let (name, tuple_names) = (
                    self.tables.string(name)?.to_owned(),
                    names.split_terminator('\0').map(Into::into).collect(),
                );
                locals.push(LocalName { name, index: index as u16, scope, tuple_names });
            }
        }
        Some(locals)
    }

    fn constants(&self, method: Token) -> Option<Vec<LocalConstant>> {
        let read = |(row, scope)| {
            let [name, signature] = self.tables.row(Table::LocalConstant, row)?;
            let (name, signature) = (self.tables.string(name)?.into(), self.tables.blob(signature)?.into());
            Some(LocalConstant { name, scope, signature })
        };
        self.declared(method, Table::LocalConstant)?.into_iter().map(read).collect()
    }

    /// The custom debug information of this kind.
    fn information(&self, parent: u32, kind: [u8; 16]) -> Option<&[u8]> {
        let (tables, table) = (&self.tables, Table::CustomDebugInformation);
        let mut rows = tables.rows_with(table, parent).filter_map(|row| tables.row(table, row));
        let [.., value] = rows.find(|&[_, own, _]| tables.guid(own) == Some(kind))?;
        tables.blob(value)
    }

    fn hoisted_scopes(&self, method: Token) -> Option<Vec<Range<u32>>> {
        let blob = self.information(method.rid() << PARENT_TAG_BITS, HOISTED_SCOPES)?;
        let (mut blob, mut scopes) = (Reader(blob), Vec::new());
        while !blob.0.is_empty() {
            let (start, length) = (u32::from_le_bytes(blob.array()?), u32::from_le_bytes(blob.array()?));
            scopes.push(start..start.checked_add(length)?);
        }
        Some(scopes)
    }
}
