//! The bytes of a method body, and the table that its tokens index. Nothing is checked here.

use crate::abi::Arena;
use crate::loader::{Body, Local, Member, Operand, Operands, Type};
use crate::metadata::Token;
use crate::metadata::cil::{Clause, OpCode};

/// A branch in the code, by the offset of its opcode.
#[derive(Clone, Copy)]
pub struct Jump(usize);

/// The size of a branch in its long form.
const JUMP_SIZE: usize = 5;

#[derive(Default)]
pub struct Encoder {
    code: Vec<u8>,
    /// In these, generic parameters are positions, as in any definition.
    operands: Operands,
    /// Inner clauses come first.
    pub clauses: Vec<Clause>,
}

impl Encoder {
    pub fn offset(&self) -> u32 {
        self.code.len() as u32
    }

    pub fn op(&mut self, opcode: OpCode) -> &mut Self {
        self.bytes(opcode.encoding())
    }

    pub fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.code.extend(bytes);
        self
    }

    pub fn token(&mut self, operand: Operand) -> Token {
        self.operands.add(operand)
    }

    pub fn with(&mut self, opcode: OpCode, operand: Operand) -> &mut Self {
        let token = self.token(operand);
        self.op(opcode).bytes(&token.0.to_le_bytes())
    }

    pub fn member(&mut self, opcode: OpCode, member: Member) -> &mut Self {
        self.with(opcode, Operand::Member(member))
    }

    /// Short forms matter here and below: the inliner judges a body by its size.
    pub fn int32(&mut self, value: i32) -> &mut Self {
        match i8::try_from(value) {
            Ok(small) => self.op(OpCode::LdcI4S).bytes(&small.to_le_bytes()),
            Err(_) => self.op(OpCode::LdcI4).bytes(&value.to_le_bytes()),
        }
    }

    /// An instruction on an argument or a local, given in its long form.
    pub fn variable(&mut self, opcode: OpCode, index: u16) -> &mut Self {
        use OpCode::*;
        let short =
            [LdargS, LdargaS, StargS, LdlocS, LdlocaS, StlocS].into_iter().find(|s| s.canonical() == opcode);
        match (short, u8::try_from(index)) {
            (Some(short), Ok(index)) => self.op(short).bytes(&[index]),
            _ => self.op(opcode).bytes(&index.to_le_bytes()),
        }
    }

    /// A branch that is still to be aimed.
    pub fn jump(&mut self, opcode: OpCode) -> Jump {
        let jump = Jump(self.code.len());
        self.op(opcode).bytes(&[0; JUMP_SIZE - 1]);
        jump
    }

    pub fn aim(&mut self, Jump(at): Jump, target: u32) {
        let distance = target.wrapping_sub((at + JUMP_SIZE) as u32);
        self.code[at + 1..at + JUMP_SIZE].copy_from_slice(&distance.to_le_bytes());
    }

    /// Aims a branch at the next instruction.
    pub fn land(&mut self, jump: Jump) {
        self.aim(jump, self.offset());
    }

    /// Turns a `br` into a `leave`.
    pub fn make_leave(&mut self, Jump(at): Jump) {
        self.code[at] = OpCode::Leave.encoding()[0];
    }

    pub fn finish(self, arena: &Arena, locals: impl IntoIterator<Item = Type>) -> Body {
        Body {
            code: arena.slice(&self.code),
            locals: locals.into_iter().map(|ty| Local { ty, pinned: false }).collect(),
            clauses: self.clauses,
            scope: arena.alloc(self.operands),
        }
    }
}
