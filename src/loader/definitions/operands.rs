//! The meaning of the tokens in a method that was made at run time.

use once_cell::sync::OnceCell;

use crate::loader::{LoadError, Member, Method, Result, Scope, Signature};
use crate::metadata::Token;

/// What a token stands for.
pub enum Operand {
    /// No token has this position.
    Unused,
    Member(Member),
    /// A dynamic method, which may be this one, or one that is waiting for this one to be created.
    Dynamic(&'static OnceCell<Method>),
    String(Vec<u16>),
    Signature(Signature),
}

/// A token is one more than its position.
#[derive(Default)]
pub struct Operands(pub Vec<Operand>);

impl Operands {
    fn get<T>(&self, token: Token, pick: impl FnOnce(&Operand) -> Option<T>) -> Result<T> {
        let found = self.0.get((token.0 as usize).wrapping_sub(1)).and_then(pick);
        found.ok_or_else(|| {
            LoadError::invalid_program(format!("operand {} does not suit its instruction", token.0))
        })
    }

    pub fn add(&mut self, operand: Operand) -> Token {
        self.0.push(operand);
        Token(self.0.len() as u32)
    }
}

impl Scope for Operands {
    fn member(&'static self, token: Token) -> Result<Member> {
        self.get(token, |operand| match operand {
            Operand::Member(member) => Some(*member),
            Operand::Dynamic(method) => method.get().copied().map(Member::Method),
            _ => None,
        })
    }

    fn string(&'static self, token: Token) -> Result<Vec<u16>> {
        self.get(
            token,
            |operand| if let Operand::String(chars) = operand { Some(chars.clone()) } else { None },
        )
    }

    fn signature(&'static self, token: Token) -> Result<Signature> {
        self.get(
            token,
            |operand| if let Operand::Signature(found) = operand { Some(found.clone()) } else { None },
        )
    }
}
