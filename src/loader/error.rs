//! Why something cannot be loaded or compiled. An error is data, so the compiler can turn it into a throw.

use crate::metadata::DecodeError;

pub type Result<T, E = LoadError> = std::result::Result<T, E>;

/// The exception that an error becomes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoadErrorKind {
    FileNotFound,
    BadImage,
    TypeLoad,
    MissingMethod,
    MissingField,
    FieldAccess,
    InvalidOperation,
    EntryPointNotFound,
    AmbiguousImplementation,
    InvalidProgram,
    OutOfMemory,
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("{}", .0.1)]
pub struct LoadError(Box<(LoadErrorKind, String, Option<String>)>);

impl LoadError {
    #[cold]
    pub fn new(kind: LoadErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new((kind, message.into(), None)))
    }

    pub fn type_load(message: impl Into<String>) -> Self {
        Self::new(LoadErrorKind::TypeLoad, message)
    }

    pub fn bad_image(message: impl Into<String>) -> Self {
        Self::new(LoadErrorKind::BadImage, message)
    }

    pub fn invalid_program(message: impl Into<String>) -> Self {
        Self::new(LoadErrorKind::InvalidProgram, message)
    }

    pub fn unreadable(path: &std::path::Path, error: &std::io::Error) -> Self {
        let message = format!("Could not read '{}': {error}.", path.display());
        Self::new(LoadErrorKind::FileNotFound, message).for_lack_of(path.display().to_string())
    }

    pub fn out_of_memory() -> Self {
        Self::new(LoadErrorKind::OutOfMemory, "There is no memory left for types and code.")
    }

    /// Says which assembly was not found, by its display name or its path.
    pub fn for_lack_of(mut self, assembly: String) -> Self {
        self.0.2 = Some(assembly);
        self
    }

    pub fn missing_assembly(&self) -> Option<&str> {
        self.0.2.as_deref()
    }

    pub fn kind(&self) -> LoadErrorKind {
        self.0.0
    }
}

impl From<DecodeError> for LoadError {
    fn from(error: DecodeError) -> Self {
        Self::bad_image(format!("The metadata is damaged: {error}."))
    }
}
