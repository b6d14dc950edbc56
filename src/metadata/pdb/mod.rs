//! Reads portable PDBs: the source lines of a method's CIL, and the names of its variables.
//!
//! A [`Pdb`] exists only for the very build of an assembly that it was made with, and only if it is whole. What is
//! read from one is a copy, which outlasts both files.

mod directory;
mod methods;
mod tables;

use std::sync::Arc;

use directory::Directory;
pub use methods::{MethodSymbols, Span, tuple_names};
use sha2::{Digest, Sha256};
use tables::{Table, Tables};

use super::Image;
use super::blob::Reader;

/// The longest name of a source file, in bytes.
const MAX_PATH: usize = 4096;

/// A source file, as the compiler saw it.
#[derive(PartialEq, Eq)]
pub struct Document {
    pub path: String,
    /// The SHA-256 or SHA-1 of its contents.
    hash: Box<[u8]>,
}

/// The symbols of one assembly.
pub struct Pdb {
    tables: Tables,
    documents: Vec<Arc<Document>>,
}

impl Document {
    /// Whether a file with these bytes is the one that was compiled.
    pub fn has_contents(&self, bytes: &[u8]) -> bool {
        *self.hash == Sha256::digest(bytes)[..] || *self.hash == sha1_smol::Sha1::from(bytes).digest().bytes()
    }
}

impl Pdb {
    /// `None` unless the bytes are the PDB that `image` was built with.
    pub fn new(image: &Image<'_>, bytes: Box<[u8]>) -> Option<Self> {
        let tables = Tables::parse(bytes)?;
        if !Directory::of(image).vouches_for(&tables) {
            return None;
        }
        let documents = (1..=tables.row_count(Table::Document)).map(|row| read_document(&tables, row));
        Some(Self { documents: documents.collect::<Option<_>>()?, tables })
    }

    /// The PDB that is inside the assembly.
    pub fn embedded_in(image: &Image<'_>) -> Option<Self> {
        Self::new(image, Directory::of(image).embedded_pdb()?)
    }

    pub fn documents(&self) -> &[Arc<Document>] {
        &self.documents
    }

    /// The name, without a folder, of the file that the compiler wrote for `image`.
    pub fn file_name_for<'a>(image: &Image<'a>) -> Option<&'a str> {
        Directory::of(image).pdb_path()?.rsplit(['/', '\\']).next()
    }
}

fn read_document(tables: &Tables, row: u32) -> Option<Arc<Document>> {
    let [name, _, hash, _] = tables.row(Table::Document, row)?;
    let mut parts = Reader(tables.blob(name)?);
    let ([separator], mut path, mut is_first) = (parts.array()?, Vec::new(), true);
    while !parts.0.is_empty() {
        if !is_first && separator != 0 {
            path.push(separator);
        }
        is_first = false;
        path.extend(tables.blob(parts.number()?)?);
        if path.len() > MAX_PATH {
            return None;
        }
    }
    Some(Arc::new(Document { path: String::from_utf8(path).ok()?, hash: tables.blob(hash)?.into() }))
}
