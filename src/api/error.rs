//! What can go wrong.

use crate::loader::LoadError;
use crate::vm::Halt;

/// Why a call into a runtime failed.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An assembly, a type or a method could not be loaded.
    #[error("{0}")]
    Load(String),
    /// An exception ended a managed thread. This is its type, message and stack trace.
    #[error("Unhandled exception: {0}")]
    Unhandled(String),
    /// Managed code called `Environment.Exit` with this code.
    #[error("The program exited with code {0}.")]
    Exited(i32),
    /// The call was interrupted.
    #[error("The call was interrupted.")]
    Interrupted,
    /// The call took longer than [`Config::timeout`](super::Config::timeout) allows.
    #[error("The time limit was exceeded.")]
    TimedOut,
}

impl Error {
    pub(super) fn from_load(error: LoadError) -> Self {
        Error::Load(error.to_string())
    }

    pub(super) fn from_halt(halt: Option<&Halt>) -> Self {
        match halt {
            Some(Halt::Exit(code)) => Error::Exited(*code),
            Some(Halt::Unhandled(description)) => Error::Unhandled(description.clone()),
            Some(Halt::Interrupted) => Error::Interrupted,
            Some(Halt::TimedOut) => Error::TimedOut,
            Some(Halt::Shutdown) | None => Error::from_load(LoadError::out_of_memory()),
        }
    }
}
