//! The rows and heaps of a portable PDB.
//!
//! The decoder finds the streams. It cannot read the tables: the widths of their columns depend on the sizes of the
//! assembly's tables, which are listed in the `#Pdb` stream.

use std::ops::Range;

use cildec::{BlobHeap, BlobIndex, GuidHeap, GuidIndex, Metadata, StringIndex, StringsHeap};

use crate::metadata::TableId;
use crate::metadata::blob::Reader;

/// The tables that are read, by their distance from the first.
#[derive(Clone, Copy)]
pub enum Table {
    Document = 0,
    MethodDebugInformation = 1,
    LocalScope = 2,
    LocalVariable = 3,
    LocalConstant = 4,
    CustomDebugInformation = 7,
}

/// The tables of the assembly or the PDB whose rows can have custom debug information.
const PARENTS: [TableId; 27] = {
    use TableId::*;
    [
        MethodDef,
        Field,
        TypeRef,
        TypeDef,
        Param,
        InterfaceImpl,
        MemberRef,
        Module,
        DeclSecurity,
        Property,
        Event,
        StandAloneSig,
        ModuleRef,
        TypeSpec,
        Assembly,
        AssemblyRef,
        File,
        ExportedType,
        ManifestResource,
        GenericParam,
        GenericParamConstraint,
        MethodSpec,
        Document,
        LocalScope,
        LocalVariable,
        LocalConstant,
        ImportScope,
    ]
};

/// The low bits of such a parent, which name its table. They are zero for a method.
pub const PARENT_TAG_BITS: u32 = 5;
pub const LOCAL_VARIABLE_TAG: u32 = 24;

/// Where a table is in the file.
struct Layout {
    start: usize,
    rows: u32,
    widths: Vec<usize>,
}

pub struct Tables {
    bytes: Box<[u8]>,
    id: usize,
    strings: Range<usize>,
    blobs: Range<usize>,
    guids: Range<usize>,
    layouts: Vec<Layout>,
}

/// Reads the number of rows of each table that has a bit in `present`.
fn read_counts(stream: &mut Reader<'_>, present: u64, counts: &mut [u32; 64]) -> Option<()> {
    for number in (0..64).filter(|number| present >> number & 1 != 0) {
        counts[number] = u32::from_le_bytes(stream.array()?);
    }
    Some(())
}

/// The width of each column of each table, in the order of the file.
fn column_widths(counts: &[u32; 64], heap_sizes: u8) -> [Vec<usize>; 8] {
    use TableId::*;
    let width = |is_wide: bool| if is_wide { 4 } else { 2 };
    let [string, guid, blob] = [1, 2, 4].map(|bit| width(heap_sizes & bit != 0));
    let row = |table: TableId| width(counts[table as usize] >= 1 << 16);
    let parent = width(PARENTS.iter().any(|&table| counts[table as usize] >= 1 << (16 - PARENT_TAG_BITS)));
    [
        vec![blob, guid, blob, guid],
        vec![row(Document), blob],
        vec![row(MethodDef), row(ImportScope), row(LocalVariable), row(LocalConstant), 4, 4],
        vec![2, 2, string],
        vec![string, blob],
        vec![row(ImportScope), blob],
        vec![row(MethodDef), row(MethodDef)],
        vec![parent, guid, blob],
    ]
}

impl Tables {
    pub const ID_SIZE: usize = 20;

    pub fn parse(bytes: Box<[u8]>) -> Option<Self> {
        const FIRST: usize = TableId::Document as usize;
        let metadata = Metadata::parse(&bytes).ok()?;
        if metadata.streams().iter().any(|stream| stream.is_clamped()) {
            return None;
        }
        let stream = |name| {
            let found = metadata.stream(name).filter(|stream| !stream.data.is_empty());
            found.map_or(0..0, |stream| stream.offset as usize..stream.offset as usize + stream.data.len())
        };
        let [header, tables, strings, blobs, guids] =
            ["#Pdb", "#~", "#Strings", "#Blob", "#GUID"].map(stream);
        let (mut counts, mut rest) = ([0; 64], Reader(bytes.get(header.clone())?));
        let (_id, _entry_point) = (rest.bytes(Self::ID_SIZE)?, rest.bytes(4)?);
        let referenced = u64::from_le_bytes(rest.array()?);
        read_counts(&mut rest, referenced, &mut counts)?;

        let mut rest = Reader(bytes.get(tables.clone())?);
        let [.., heap_sizes, _] = rest.array::<8>()?;
        let (present, _sorted) = (u64::from_le_bytes(rest.array()?), rest.bytes(8)?);
        if present & !(0xff << FIRST) != 0 {
            return None;
        }
        read_counts(&mut rest, present, &mut counts)?;
        let mut layouts = Vec::new();
        for (widths, &rows) in column_widths(&counts, heap_sizes).into_iter().zip(&counts[FIRST..]) {
            let start = tables.end - rest.0.len();
            rest.bytes((rows as usize).checked_mul(widths.iter().sum())?)?;
            layouts.push(Layout { start, rows, widths });
        }
        Some(Self { bytes, id: header.start, strings, blobs, guids, layouts })
    }

    /// The file before its id, the id, and the rest.
    pub fn around_id(&self) -> [&[u8]; 3] {
        let (before, rest) = self.bytes.split_at(self.id);
        let (id, after) = rest.split_at(Self::ID_SIZE);
        [before, id, after]
    }

    pub fn row_count(&self, table: Table) -> u32 {
        self.layouts[table as usize].rows
    }

    /// The first columns of a row.
    pub fn row<const N: usize>(&self, table: Table, row: u32) -> Option<[u32; N]> {
        let Layout { start, rows, widths } = &self.layouts[table as usize];
        let index = row.checked_sub(1).filter(|index| index < rows)? as usize;
        let mut cells = Reader(&self.bytes[start + index * widths.iter().sum::<usize>()..]);
        let mut columns = [0; N];
        for (column, &width) in columns.iter_mut().zip(widths) {
            *column = cells.bytes(width)?.iter().rfold(0, |number, &byte| number << 8 | u32::from(byte));
        }
        Some(columns)
    }

    /// The rows that start with `key`, in a table that is sorted by its first column.
    pub fn rows_with(&self, table: Table, key: u32) -> impl Iterator<Item = u32> {
        let mut left = 1..self.row_count(table) + 1;
        while !left.is_empty() {
            let middle = left.start.midpoint(left.end);
            if self.row(table, middle) < Some([key]) {
                left.start = middle + 1;
            } else {
                left.end = middle;
            }
        }
        (left.start..).take_while(move |&row| self.row(table, row) == Some([key]))
    }

    pub fn string(&self, index: u32) -> Option<&str> {
        StringsHeap::new(self.bytes.get(self.strings.clone())?, 0).str_opt(StringIndex(index))
    }

    pub fn blob(&self, index: u32) -> Option<&[u8]> {
        if index == 0 {
            return Some(&[]);
        }
        BlobHeap::new(self.bytes.get(self.blobs.clone())?, 0).get(BlobIndex(index)).ok()
    }

    pub fn guid(&self, index: u32) -> Option<[u8; 16]> {
        GuidHeap::new(self.bytes.get(self.guids.clone())?, 0).get_opt(GuidIndex(index)).map(|guid| guid.0)
    }
}
