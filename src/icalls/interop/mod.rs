//! Calls between managed code and C. docs/interop.md has the rules as a program sees them.
//!
//! A signature is turned once into a [`plan::Plan`], which Rust then runs for each call in either direction.
//! Neither a managed exception nor a panic ever unwinds a frame of C.
//!
//! | file | job |
//! | --- | --- |
//! | `directive` | what metadata says about a parameter or a field |
//! | `crossing` | what a call holds until it has ended |
//! | `convert` | one value, from its managed form to C's and back |
//! | `parameter` | what happens to one argument before and after a call |
//! | `plan` | a whole call |
//! | `imports` | platform invokes, `calli`, and delegates that call C |
//! | `libraries` | finding a library and a function in it |
//! | `callbacks` | C functions that call delegates and static methods |
//! | `marshal`, `last_error` | the class `Marshal` |

mod callbacks;
mod convert;
mod crossing;
mod directive;
mod imports;
pub mod last_error;
mod libraries;
pub mod marshal;
mod parameter;
mod plan;

pub use callbacks::function_of_method;
pub use imports::{PlatformInvoke, indirect_call, platform_invoke};

use crate::loader::LoadError;
use crate::metadata::DecodeError;
use crate::vm::{Fault, Thread, Thrown};

/// Why a type or a signature cannot cross to C.
enum Refusal {
    Load(LoadError),
    Unsupported(String),
}

type Planned<T> = Result<T, Refusal>;

impl Refusal {
    /// The exception for this: `fault`, unless something could not be loaded.
    fn thrown(self, thread: &Thread, fault: Fault) -> Thrown {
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

fn unsupported<T>(what: impl std::fmt::Display, why: &str) -> Planned<T> {
    Err(Refusal::Unsupported(format!("Cannot marshal '{what}': {why}.")))
}
