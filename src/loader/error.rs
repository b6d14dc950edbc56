//! Why something cannot be loaded or compiled. An error is data, so the compiler can turn it into a throw.

use std::fmt;
use std::path::PathBuf;

use crate::metadata::{DecodeError, ImageError};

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
    NotSupported,
    PlatformNotSupported,
    EntryPointNotFound,
    AmbiguousImplementation,
    InvalidProgram,
    OutOfMemory,
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("{}", .0.message)]
pub struct LoadError(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    kind: LoadErrorKind,
    message: String,
    missing_assembly: Option<String>,
    refusal: Option<Refusal>,
    unknown_hole: Option<u32>,
}

/// A file, or some bytes, that cannot be loaded as an assembly.
#[derive(Clone, Debug)]
pub struct Refusal {
    pub path: Option<PathBuf>,
    pub reason: Unfit,
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum Unfit {
    #[error("{0}")]
    Unparsed(ImageError),
    /// Its manifest cannot be read.
    #[error("{0}")]
    Unnamed(DecodeError),
    #[error("it is a module, with no assembly manifest")]
    Module,
    /// With its simple name.
    #[error("it is a reference assembly, which has no code")]
    ReferenceOnly(String),
    #[error("it is built for .NET, and this runtime has another class library")]
    NeedsDotnet,
    /// With the major version, and what to do.
    #[error("it is built for .NET {0}, but {1}")]
    TooNew(u16, String),
}

impl Refusal {
    /// The message that gives `reason` for it.
    pub fn because(&self, reason: &dyn fmt::Display) -> String {
        match &self.path {
            Some(path) => format!("Could not load '{}': {reason}.", path.display()),
            None => format!("Could not load the assembly: {reason}."),
        }
    }
}

impl LoadError {
    #[cold]
    pub fn new(kind: LoadErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            kind,
            message: message.into(),
            missing_assembly: None,
            refusal: None,
            unknown_hole: None,
        }))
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

    /// With the message that .NET has for a display name or a path.
    pub fn no_such_assembly(name: &str) -> Self {
        let message =
            format!("Could not load file or assembly '{name}'. The system cannot find the file specified.\n");
        Self::new(LoadErrorKind::FileNotFound, message).for_lack_of(name.to_owned())
    }

    pub fn out_of_memory() -> Self {
        Self::new(LoadErrorKind::OutOfMemory, "There is no memory left for types and code.")
    }

    /// For shared code that asks for the layout of the hole with this number, which any type may fill.
    pub fn for_unknown_layout(hole: u32) -> Self {
        let mut error = Self::type_load("The layout of a type argument is not known.");
        error.0.unknown_hole = Some(hole);
        error
    }

    pub fn unknown_hole(&self) -> Option<u32> {
        self.0.unknown_hole
    }

    /// Says which assembly was not found, by its display name or its path.
    pub fn for_lack_of(mut self, assembly: String) -> Self {
        self.0.missing_assembly = Some(assembly);
        self
    }

    pub fn missing_assembly(&self) -> Option<&str> {
        self.0.missing_assembly.as_deref()
    }

    pub fn refusal(&self) -> Option<&Refusal> {
        self.0.refusal.as_ref()
    }

    pub fn kind(&self) -> LoadErrorKind {
        self.0.kind
    }
}

impl From<DecodeError> for LoadError {
    fn from(error: DecodeError) -> Self {
        Self::bad_image(format!("The metadata is damaged: {error}."))
    }
}

impl From<Refusal> for LoadError {
    fn from(refusal: Refusal) -> Self {
        let mut error = Self::bad_image(refusal.because(&refusal.reason));
        error.0.refusal = Some(refusal);
        error
    }
}
