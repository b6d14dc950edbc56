//! Why something cannot cross to C.

use crate::loader::LoadError;
use crate::metadata::DecodeError;
use crate::vm::{Fault, Thread, Thrown};

/// Why a type or a signature cannot cross to C.
pub enum Refusal {
    Load(LoadError),
    Unsupported(String),
}

pub type Planned<T> = Result<T, Refusal>;

impl Refusal {
    /// The exception for this: `fault`, unless something could not be loaded.
    pub fn thrown(self, thread: &Thread, fault: Fault) -> Thrown {
        match self {
            Refusal::Load(error) => thread.load_failure(&error),
            Refusal::Unsupported(message) => thread.throw(fault, &message),
        }
    }
}

impl From<LoadError> for Refusal {
    fn from(error: LoadError) -> Self {
        Refusal::Load(error)
    }
}

impl From<DecodeError> for Refusal {
    fn from(error: DecodeError) -> Self {
        Refusal::Load(error.into())
    }
}

pub fn unsupported<T>(what: impl std::fmt::Display, why: &str) -> Planned<T> {
    Err(Refusal::Unsupported(format!("Cannot marshal '{what}': {why}.")))
}
