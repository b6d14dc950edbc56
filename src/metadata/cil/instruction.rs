//! Decoded instructions. Prefixes count as part of the instruction that they precede.

use std::borrow::Cow;

use cildec::ErrorKind;

use super::OpCode;
use crate::metadata::{DecodeError, Token};

#[derive(Clone, Debug)]
pub struct Instruction {
    /// Where it starts: at its first prefix, if it has one.
    pub offset: u32,
    /// Where the next one starts.
    pub end: u32,
    pub prefixes: Prefixes,
    pub opcode: OpCode,
    pub operand: Operand,
}

/// The prefixes that matter. `no.` only allows checks to be left out, and none is.
#[derive(Clone, Copy, Debug, Default)]
pub struct Prefixes {
    pub constrained: Option<Token>,
    pub unaligned: Option<u8>,
    pub volatile: bool,
    pub tail: bool,
    pub readonly: bool,
}

/// What follows an opcode, or what a short form such as `ldarg.0` implies.
#[derive(Clone, Debug)]
pub enum Operand {
    None,
    I32(i32),
    I64(i64),
    R32(f32),
    R64(f64),
    /// The number of an argument or a local.
    Var(u16),
    /// An offset from the start of the code, as in the next.
    BranchTarget(u32),
    Switch(Vec<u32>),
    /// A type, a method or a field.
    Member(Token),
    Signature(Token),
    String(Token),
}

/// The instructions of some code. The first error is the last item.
pub struct Instructions<'a>(cildec::FoldedIter<'a>);

impl<'a> Instructions<'a> {
    pub fn new(code: &'a [u8]) -> Self {
        Self(cildec::FoldedIter::new(code))
    }
}

impl Iterator for Instructions<'_> {
    type Item = Result<Instruction, DecodeError>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        Some(self.0.next()?.and_then(Instruction::new).map_err(DecodeError::from))
    }
}

impl Instruction {
    #[inline]
    fn new(folded: cildec::FoldedInstruction) -> Result<Self, cildec::Error> {
        let (offset, end) = (folded.first_offset, folded.end_offset());
        let cildec::Prefixes { constrained, unaligned, volatile, tail, readonly, .. } = folded.prefixes;
        let constrained = constrained.map(|token| Token(token.0));
        let unknown = || cildec::Error::new(ErrorKind::UnknownOpcode, offset as usize, "CIL");
        Ok(Self {
            offset,
            end,
            prefixes: Prefixes { constrained, unaligned, volatile, tail, readonly },
            opcode: OpCode::from_raw(folded.instruction.opcode).ok_or_else(unknown)?,
            operand: Operand::new(folded.instruction.operand),
        })
    }
}

impl Operand {
    #[inline]
    fn new(raw: cildec::Operand) -> Self {
        use cildec::Operand as Raw;
        match raw {
            Raw::I32(value) => Self::I32(value),
            Raw::I64(value) => Self::I64(value),
            Raw::R32(value) => Self::R32(value),
            Raw::R64(value) => Self::R64(value),
            Raw::Var(index) => Self::Var(index),
            Raw::BranchTarget(target) => Self::BranchTarget(target),
            Raw::Switch(targets) => Self::Switch(targets),
            Raw::Method(token) | Raw::Field(token) | Raw::Type(token) | Raw::Tok(token) => {
                Self::Member(Token(token.0))
            }
            Raw::Sig(token) => Self::Signature(Token(token.0)),
            Raw::String(token) => Self::String(Token(token.0)),
            _ => Self::None,
        }
    }

    /// The token of a member or a signature.
    pub fn token(&self) -> Option<Token> {
        match *self {
            Self::Member(token) | Self::Signature(token) => Some(token),
            _ => None,
        }
    }

    pub fn branch_targets(&self) -> &[u32] {
        match self {
            Self::BranchTarget(target) => std::slice::from_ref(target),
            Self::Switch(targets) => targets,
            _ => &[],
        }
    }
}

/// The code with a `nop` for each byte that starts no instruction, and the offsets of those.
pub fn without_unknown_opcodes(code: &[u8]) -> (Cow<'_, [u8]>, Vec<u32>) {
    let (mut code, mut junk, mut offset) = (Cow::Borrowed(code), Vec::new(), 0);
    while let Some(rest @ [_, ..]) = code.get(offset as usize..) {
        if cildec::OpCode::from_bytes(rest).is_err() {
            code.to_mut()[offset as usize] = 0;
            junk.push(offset);
        }
        let Ok(instruction) = cildec::il::decode_at(&code, offset) else { break };
        offset = instruction.next_offset();
    }
    (code, junk)
}
