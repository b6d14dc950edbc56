//! CIL: opcodes, instructions, and method bodies with their exception clauses. Nothing here depends on a PE file.

mod body;
mod instruction;
mod opcode;

pub use body::{Clause, ClauseKind, RawBody};
pub use instruction::{Instruction, Instructions, Operand, Prefixes, without_unknown_opcodes};
pub use opcode::OpCode;
