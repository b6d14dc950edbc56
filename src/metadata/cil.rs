//! CIL instructions and exception clauses. Nothing here depends on a PE file.

pub use cildec::{
    ExceptionHandler as Clause, FlowControl, FoldedInstruction as Instruction, FoldedIter as Instructions,
    HandlerKind as ClauseKind, OpCode, Operand, Prefixes, il::decode_at,
};

use super::Token;

/// A method body as an assembly stores it.
pub struct RawBody<'a> {
    pub code: &'a [u8],
    /// A stand-alone signature that lists the locals.
    pub locals: Option<Token>,
    pub zeroes_locals: bool,
    pub max_stack: u16,
    /// Inner clauses come before those that enclose them.
    pub clauses: Vec<Clause>,
}
