//! Writes metadata tables, and the least of a PE file that holds them (ECMA-335 II.24, II.25).

use std::collections::BTreeMap;

use cildec::tables::{CodedIndex, ColumnKind, columns_of};

use super::{TableId, Token};

/// Where the one section is, in the file and in memory.
const SECTION: u32 = 0x200;
const CLI_HEADER_SIZE: u32 = 72;

/// Tables and heaps that are being filled.
pub struct ImageWriter {
    /// The cells of each table, row after row.
    tables: BTreeMap<cildec::TableId, Vec<u32>>,
    strings: Vec<u8>,
    blobs: Vec<u8>,
}

/// Appends a compressed integer (II.23.2).
pub fn compress(out: &mut Vec<u8>, number: usize) {
    match number {
        ..0x80 => out.push(number as u8),
        0x80..0x4000 => out.extend((number as u16 | 0x8000).to_be_bytes()),
        _ => out.extend((number as u32 | 0xc000_0000).to_be_bytes()),
    }
}

/// Appends the token of a type, as a signature has it (II.23.2.8).
pub fn compress_type(out: &mut Vec<u8>, token: Token) {
    compress(out, CodedIndex::TypeDefOrRef.encode(token.raw()).unwrap_or(0) as usize);
}

fn words(out: &mut Vec<u8>, words: &[u32]) {
    out.extend(words.iter().flat_map(|word| word.to_le_bytes()));
}

fn align(out: &mut Vec<u8>) {
    out.resize(out.len().next_multiple_of(4), 0);
}

impl ImageWriter {
    pub fn new() -> Self {
        Self { tables: BTreeMap::new(), strings: vec![0], blobs: vec![0] }
    }

    pub fn string(&mut self, text: &str) -> u32 {
        let index = self.strings.len() as u32;
        self.strings.extend(text.bytes().chain([0]));
        index
    }

    pub fn blob(&mut self, bytes: &[u8]) -> u32 {
        let index = self.blobs.len() as u32;
        compress(&mut self.blobs, bytes.len());
        self.blobs.extend(bytes);
        index
    }

    fn row_count(&self, table: cildec::TableId) -> u32 {
        self.tables.get(&table).map_or(0, |cells| (cells.len() / columns_of(table).len()) as u32)
    }

    /// The number that the table's next row will have.
    pub fn next_row(&self, table: TableId) -> u32 {
        self.row_count(table.raw()) + 1
    }

    /// Adds a row. A coded index is given as its token.
    pub fn row(&mut self, table: TableId, cells: &[u32]) -> Token {
        debug_assert_eq!(cells.len(), columns_of(table.raw()).len());
        self.tables.entry(table.raw()).or_default().extend(cells);
        Token::new(table, self.row_count(table.raw()))
    }

    pub fn finish(self) -> Vec<u8> {
        let metadata = self.metadata();
        let mut file = headers(CLI_HEADER_SIZE + metadata.len() as u32);
        let (version, il_only) = (0x5_0002, 1);
        words(
            &mut file,
            &[CLI_HEADER_SIZE, version, SECTION + CLI_HEADER_SIZE, metadata.len() as u32, il_only],
        );
        file.resize((SECTION + CLI_HEADER_SIZE) as usize, 0);
        file.extend(metadata);
        file
    }

    fn metadata(self) -> Vec<u8> {
        let mut streams = [
            ("#~", self.table_stream()),
            ("#Strings", self.strings),
            ("#Blob", self.blobs),
            ("#GUID", vec![0; 16]),
        ];
        let mut root = b"BSJB\x01\0\x01\0\0\0\0\0\x0c\0\0\0v4.0.30319\0\0".to_vec();
        words(&mut root, &[(streams.len() as u32) << 16]);
        let directory: usize = streams.iter().map(|(name, _)| 8 + (name.len() + 1).next_multiple_of(4)).sum();
        let mut offset = root.len() + directory;
        for (name, stream) in &mut streams {
            align(stream);
            words(&mut root, &[offset as u32, stream.len() as u32]);
            root.extend(name.bytes().chain([0]));
            align(&mut root);
            offset += stream.len();
        }
        root.extend(streams.into_iter().flat_map(|(_, stream)| stream));
        root
    }

    fn table_stream(&self) -> Vec<u8> {
        const WIDE_HEAPS: u8 = 0x7;
        let mut out = vec![0, 0, 0, 0, 2, 0, WIDE_HEAPS, 1];
        let (present, sorted) = (self.tables.keys().map(|table| 1u64 << table.to_u8()).sum::<u64>(), 0u64);
        out.extend([present, sorted].into_iter().flat_map(u64::to_le_bytes));
        words(&mut out, &self.tables.keys().map(|&table| self.row_count(table)).collect::<Vec<_>>());
        for (&table, cells) in &self.tables {
            let columns: Vec<_> = columns_of(table).iter().map(|&kind| (kind, self.width(kind))).collect();
            for (&cell, &(kind, width)) in cells.iter().zip(columns.iter().cycle()) {
                let cell = match kind {
                    ColumnKind::Coded(index) => index.encode(cildec::Token(cell)).unwrap_or(0),
                    _ => cell,
                };
                out.extend(&cell.to_le_bytes()[..width]);
            }
        }
        out
    }

    fn width(&self, column: ColumnKind) -> usize {
        match column {
            ColumnKind::U16 => 2,
            ColumnKind::Rid(table) if self.row_count(table) <= 0xffff => 2,
            ColumnKind::Coded(index) => {
                let counts = index.tables().iter().flatten().map(|&table| self.row_count(table));
                index.column_width(counts.max().unwrap_or(0)).into()
            }
            _ => 4,
        }
    }
}

/// The headers of a file with one section of this size, which starts with the CLI header.
fn headers(size: u32) -> Vec<u8> {
    const COFF: usize = 0x44;
    const OPTIONAL: usize = COFF + 20;
    const OPTIONAL_SIZE: usize = 224;
    const SECTION_HEADER: usize = OPTIONAL + OPTIONAL_SIZE;
    let mut file = vec![0; SECTION as usize];
    let mut put = |at: usize, values: &[u32]| {
        for (place, value) in file[at..].chunks_exact_mut(4).zip(values) {
            place.copy_from_slice(&value.to_le_bytes());
        }
    };
    put(0, &[u32::from_le_bytes(*b"MZ\0\0")]);
    put(0x3c, &[0x40, u32::from_le_bytes(*b"PE\0\0")]);
    // For any processor, with one section; a library.
    put(COFF, &[0x1_014c, 0, 0, 0, 0x2102_0000 | OPTIONAL_SIZE as u32]);
    // PE32; the alignments; the sizes of the image and its headers; 16 directories, and that of the CLI header.
    put(OPTIONAL, &[0x10b]);
    put(OPTIONAL + 32, &[SECTION, SECTION]);
    put(OPTIONAL + 56, &[SECTION + size, SECTION]);
    put(OPTIONAL + 92, &[16]);
    put(OPTIONAL + 208, &[SECTION, CLI_HEADER_SIZE]);
    put(SECTION_HEADER + 8, &[size, SECTION, size, SECTION]);
    file
}
