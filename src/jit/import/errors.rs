//! The errors of invalid CIL.

use crate::loader::{LoadError, LoadErrorKind, Method};
use crate::metadata::cil::Instruction;

/// Whether an error fails the whole method, and not only the instruction that meets it.
pub fn is_fatal(error: &LoadError) -> bool {
    matches!(error.kind(), LoadErrorKind::InvalidProgram | LoadErrorKind::OutOfMemory)
}

pub fn invalid(why: impl Into<String>) -> LoadError {
    LoadError::invalid_program(why)
}

pub fn invalid_in(method: Method, why: &LoadError) -> LoadError {
    invalid(format!("Invalid IL in {method}: {why}."))
}

pub fn invalid_at(instruction: &Instruction, why: &LoadError) -> LoadError {
    let (offset, name) = (instruction.offset, instruction.opcode.name());
    invalid(format!("IL_{offset:04x}: {name}: {why}"))
}
