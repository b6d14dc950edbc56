//! Why a file, or a part of it, cannot be read.

pub(super) type Result<T> = std::result::Result<T, DecodeError>;

/// Damage in the metadata or in CIL. Its text says what was being read, and where.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("{0}")]
pub struct DecodeError(cildec::Error);

impl From<cildec::Error> for DecodeError {
    fn from(error: cildec::Error) -> Self {
        Self(error)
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
