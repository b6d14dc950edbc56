//! One assembly file, with its headers parsed: its heaps, its sections and its method bodies.

use std::borrow::Cow;

use cildec::tables::Tables;
use cildec::{BlobIndex, DiagnosticCode, ErrorKind, Metadata, PeImage, StringIndex, UserStringToken};

use super::cil::RawBody;
use super::error::Result;
use super::{ImageError, TableId, Token};

/// A parsed assembly file.
pub struct Image<'a> {
    pub(super) pe: PeImage<'a>,
    pub(super) metadata: Metadata<'a>,
}

/// Where a section is once the file is in memory. A *label* is an address in those terms (ECMA-335 II.16.3).
pub struct Section {
    pub start: u32,
    pub size: u32,
}

/// What the file was built for.
pub struct Platform {
    /// The processor, as the COFF header numbers it.
    pub machine: u16,
    pub is_pe32_plus: bool,
    /// The flags of the CLI header (ECMA-335 II.25.3.3.1).
    pub flags: u32,
}

impl<'a> Image<'a> {
    pub fn parse(bytes: &'a [u8]) -> std::result::Result<Self, ImageError> {
        if bytes.is_empty() {
            return Err(ImageError::Empty);
        }
        if !bytes.starts_with(b"MZ") {
            return Err(if bytes.starts_with(b"\x7fELF") { ImageError::Elf } else { ImageError::NotPe });
        }
        let pe = PeImage::parse(bytes).map_err(|error| match error.kind {
            ErrorKind::Truncated | ErrorKind::OutOfRange => ImageError::TruncatedHeaders,
            _ => ImageError::Damaged(error.into()),
        })?;
        // The parser cuts each section to fit the file, and notes where it should have ended.
        let cuts = pe.diagnostics().iter().filter(|note| note.code == DiagnosticCode::SectionRangeClamped);
        if bytes.len() < pe.size_of_headers() as usize {
            return Err(ImageError::TruncatedHeaders);
        } else if let Some(expected) = cuts.map(|note| note.detail).max() {
            return Err(ImageError::Truncated { actual: bytes.len(), expected });
        }
        if pe.data_directory(cildec::pe::CLI_HEADER_DIRECTORY).is_empty() {
            return Err(ImageError::Native);
        }
        let metadata = pe.metadata().map_err(|error| ImageError::Damaged(error.into()))?;
        Ok(Self { pe, metadata })
    }

    pub(super) fn tables(&self) -> &Tables<'a> {
        self.metadata.tables()
    }

    pub(super) fn string(&self, index: StringIndex) -> Result<&'a str> {
        Ok(self.metadata.strings().str(index)?)
    }

    pub(super) fn blob(&self, index: BlobIndex) -> Result<&'a [u8]> {
        // A satellite assembly may have no heap of blobs, not even for the empty one.
        if index.0 == 0 { Ok(&[]) } else { Ok(self.metadata.blobs().get(index)?) }
    }

    pub fn row_count(&self, table: TableId) -> u32 {
        self.tables().row_count(table.raw())
    }

    /// The operand of `ldstr`.
    pub fn user_string(&self, token: Token) -> Result<Vec<u16>> {
        Ok(self.metadata.user_strings().get(UserStringToken(token.0))?.code_units().collect())
    }

    /// A method's CIL, if it has any.
    pub fn body(&self, method: Token) -> Result<Option<RawBody<'a>>> {
        let row = self.tables().method_def(method.rid())?;
        Ok(cildec::MethodBody::from_image(&self.pe, &row)?.map(RawBody::new))
    }

    /// The method that starts the program, if this is one.
    pub fn entry_point(&self) -> Option<Token> {
        self.pe.entry_point_token().map(|token| Token(token.0)).filter(|token| !token.is_null())
    }

    pub fn platform(&self) -> Result<Platform> {
        let flags = self.pe.cli_header()?.flags.bits();
        Ok(Platform { machine: self.pe.machine(), is_pe32_plus: self.pe.is_pe32_plus(), flags })
    }

    /// The runtime that it was built for, such as `v4.0.30319`.
    pub fn runtime_version(&self) -> Cow<'a, str> {
        self.metadata.version_string()
    }

    /// The major and minor version of the tables' format.
    pub fn format_version(&self) -> (u8, u8) {
        (self.tables().major_version(), self.tables().minor_version())
    }

    /// Where a field's initial data is, if it has any.
    pub fn label_of(&self, field: Token) -> Result<Option<u32>> {
        Ok(self.tables().field_rva_of(field.raw_row())?)
    }

    /// The label of each field that has one, and that field.
    pub fn labels(&self) -> impl Iterator<Item = Result<(u32, Token)>> {
        (1..=self.row_count(TableId::FieldRva)).map(|row| {
            let row = self.tables().field_rva(row)?;
            Ok((row.rva, Token::new(TableId::Field, row.field.get())))
        })
    }

    /// Whether it also has machine code for .NET's own runtime.
    pub fn is_precompiled(&self) -> Result<bool> {
        const IL_LIBRARY: u32 = 4;
        Ok(self.platform()?.flags & IL_LIBRARY != 0)
    }

    pub fn section_at(&self, label: u32) -> Option<Section> {
        let section = self.pe.sections().iter().find(|section| section.contains_rva(label))?;
        Some(Section { start: section.virtual_address, size: section.mapped_size() })
    }

    pub fn data_at(&self, label: u32, size: usize) -> Result<&'a [u8]> {
        Ok(self.pe.rva_slice(label, size)?)
    }

    /// What the file holds of a section, from a label on.
    pub fn data_from(&self, label: u32) -> &'a [u8] {
        self.pe.rva_rest(label).unwrap_or_default()
    }
}
