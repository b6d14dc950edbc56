//! Writes the short bodies that the runtime gives to a library's methods.

use crate::loader::{Body, Local, Member, MethodDef, Operand, Operands, Type};
use crate::metadata::cil::OpCode;

/// Straight-line CIL, and what its tokens mean.
#[derive(Default)]
pub struct Assembler {
    code: Vec<u8>,
    operands: Operands,
    locals: Vec<Local>,
}

impl Assembler {
    /// Adds instructions that have no operand.
    pub fn ops(&mut self, opcodes: &[OpCode]) -> &mut Self {
        self.code.extend(opcodes.iter().flat_map(|opcode| opcode.encoding()));
        self
    }

    /// Adds an instruction with the bytes of its operand.
    pub fn with(&mut self, opcode: OpCode, operand: &[u8]) -> &mut Self {
        self.ops(&[opcode]).code.extend(operand);
        self
    }

    pub fn member(&mut self, opcode: OpCode, member: Member) -> &mut Self {
        let token = self.operands.add(Operand::Member(member));
        self.with(opcode, &token.0.to_le_bytes())
    }

    /// Declares the next local.
    pub fn local(&mut self, ty: Type) -> &mut Self {
        self.locals.push(Local { ty, pinned: false });
        self
    }

    /// The body, which ends with a `ret`.
    pub fn finish(mut self, method: &MethodDef) -> Body {
        let arena = method.arena();
        self.ops(&[OpCode::Ret]);
        Body {
            code: arena.slice(&self.code),
            locals: self.locals,
            clauses: Vec::new(),
            scope: arena.alloc(self.operands),
        }
    }
}
