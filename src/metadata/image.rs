//! One assembly file, with its headers parsed.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Deref;
use std::path::Path;

use cildec::tables::{MethodDefRow, Tables};
use cildec::{BlobIndex, DiagnosticCode, ErrorKind, Metadata, PeImage, StringIndex, UserStringToken};
use memmap2::Mmap;

use super::cil::RawBody;
use super::{AssemblyName, DecodeError, TableId, Token};

/// The contents of an assembly file.
pub enum Bytes {
    Mapped(Mmap),
    Embedded(&'static [u8]),
    Owned(Box<[u8]>),
}

impl Bytes {
    /// Copies a file, so that nothing depends on it afterwards.
    pub fn read(path: &Path) -> io::Result<Self> {
        // Opening a pipe would wait for a writer, and a device may never end.
        let metadata = std::fs::metadata(path)?;
        if metadata.is_dir() {
            return Err(io::ErrorKind::IsADirectory.into());
        } else if !metadata.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        // Every offset in an assembly has 32 bits.
        let length = u32::try_from(metadata.len()).map_err(|_| io::ErrorKind::FileTooLarge)?;
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(length as usize)?;
        File::open(path)?.take(length.into()).read_to_end(&mut bytes)?;
        Ok(Bytes::Owned(bytes.into()))
    }

    /// Maps a file of the operating system's, which reads only the pages that are used.
    pub fn map(path: &Path) -> io::Result<Self> {
        // SAFETY: like the system's shared libraries, such a file is replaced, and never rewritten in place.
        unsafe { Mmap::map(&File::open(path)?) }.map(Bytes::Mapped)
    }
}

impl Deref for Bytes {
    type Target = [u8];
    fn deref(&self) -> &[u8] {
        match self {
            Bytes::Mapped(map) => map,
            Bytes::Embedded(bytes) => bytes,
            Bytes::Owned(bytes) => bytes,
        }
    }
}

/// Why a file is not an assembly.
#[derive(Clone, Debug, thiserror::Error)]
pub enum ImageError {
    #[error("the file is empty")]
    Empty,
    #[error("it is not a .NET assembly: it has no PE header")]
    NotPe,
    /// A program or a library of this system.
    #[error("it is not a .NET assembly: it has no PE header")]
    Elf,
    #[error("it is not a .NET assembly: it is a native Windows binary, with no CLI header")]
    Native,
    #[error("the file is truncated: it has {actual} of {expected} bytes")]
    Truncated { actual: usize, expected: u64 },
    #[error("the file is truncated: it ends inside its headers")]
    TruncatedHeaders,
    #[error("its metadata is damaged: {0}")]
    Damaged(DecodeError),
}

impl From<DecodeError> for ImageError {
    fn from(error: DecodeError) -> Self {
        ImageError::Damaged(error)
    }
}

/// A parsed assembly file.
pub struct Image<'a> {
    pub pe: PeImage<'a>,
    pub metadata: Metadata<'a>,
}

impl<'a> Image<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self, ImageError> {
        if bytes.is_empty() {
            return Err(ImageError::Empty);
        }
        if !bytes.starts_with(b"MZ") {
            return Err(if bytes.starts_with(b"\x7fELF") { ImageError::Elf } else { ImageError::NotPe });
        }
        let pe = PeImage::parse(bytes).map_err(|error| match error.kind {
            ErrorKind::Truncated | ErrorKind::OutOfRange => ImageError::TruncatedHeaders,
            _ => ImageError::Damaged(error),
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
        let metadata = pe.metadata()?;
        Ok(Self { pe, metadata })
    }

    pub fn tables(&self) -> &Tables<'a> {
        self.metadata.tables()
    }

    pub fn row_count(&self, table: TableId) -> u32 {
        self.tables().row_count(table)
    }

    pub fn string(&self, index: StringIndex) -> Result<&'a str, DecodeError> {
        self.metadata.strings().str(index)
    }

    pub fn blob(&self, index: BlobIndex) -> Result<&'a [u8], DecodeError> {
        // A satellite assembly may have no heap of blobs, not even for the empty one.
        if index.0 == 0 { Ok(&[]) } else { self.metadata.blobs().get(index) }
    }

    /// The operand of `ldstr`.
    pub fn user_string(&self, token: Token) -> Result<Vec<u16>, DecodeError> {
        Ok(self.metadata.user_strings().get(UserStringToken(token.0))?.code_units().collect())
    }

    /// The assembly's own name; `None` for a module without a manifest.
    pub fn name(&self) -> Result<Option<AssemblyName<'a>>, DecodeError> {
        if self.row_count(TableId::Assembly) == 0 {
            return Ok(None);
        }
        let row = self.tables().assembly(1)?;
        Ok(Some(AssemblyName {
            name: self.string(row.name)?,
            version: [row.major_version, row.minor_version, row.build_number, row.revision_number],
            culture: self.string(row.culture)?,
            key: self.blob(row.public_key)?,
            flags: row.flags,
        }))
    }

    /// The name in a row of the assembly reference table.
    pub fn reference(&self, row: u32) -> Result<AssemblyName<'a>, DecodeError> {
        let row = self.tables().assembly_ref(row)?;
        Ok(AssemblyName {
            name: self.string(row.name)?,
            version: [row.major_version, row.minor_version, row.build_number, row.revision_number],
            culture: self.string(row.culture)?,
            key: self.blob(row.public_key_or_token)?,
            flags: row.flags,
        })
    }

    /// The namespace and name of a type definition or reference; `None` for any other token.
    pub fn type_name(&self, token: Token) -> Result<Option<(&'a str, &'a str)>, DecodeError> {
        let (namespace, name) = match token.table() {
            _ if token.is_null() => return Ok(None),
            Some(TableId::TypeDef) => {
                self.tables().type_def(token.rid()).map(|r| (r.type_namespace, r.type_name))?
            }
            Some(TableId::TypeRef) => {
                self.tables().type_ref(token.rid()).map(|r| (r.type_namespace, r.type_name))?
            }
            _ => return Ok(None),
        };
        Ok(Some((self.string(namespace)?, self.string(name)?)))
    }

    /// The value of the custom attribute on `parent` whose class has this name. Nothing is loaded to tell.
    pub fn attribute(
        &self,
        parent: Token,
        namespace: &str,
        name: &str,
    ) -> Result<Option<&'a [u8]>, DecodeError> {
        let tables = self.tables();
        for row in tables.custom_attributes(parent)? {
            let row = tables.custom_attribute(row)?;
            let class = match row.constructor.as_rid() {
                Some(method) => tables.type_of_method(method)?.map_or(Token(0), Token::from),
                None => tables.member_ref(row.constructor.rid())?.class,
            };
            if self.type_name(class)? == Some((namespace, name)) {
                return self.blob(row.value).map(Some);
            }
        }
        Ok(None)
    }

    /// A method's CIL, if it has any.
    pub fn body(&self, method: &MethodDefRow) -> Result<Option<RawBody<'a>>, DecodeError> {
        Ok(cildec::MethodBody::from_image(&self.pe, method)?.map(|body| RawBody {
            code: body.code,
            locals: body.local_var_sig.filter(|token| !token.is_null()),
            zeroes_locals: body.flags.init_locals(),
            max_stack: body.max_stack,
            clauses: body.exception_handlers,
        }))
    }
}
