//! What a token can name, and the trait through which a method body asks.

use crate::loader::{Field, LoadError, Method, Result, Signature, Type};
use crate::metadata::Token;

/// The methods that every array type has without metadata (ECMA-335 II.14.2).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArrayMethod {
    /// With its number of parameters.
    New(usize),
    Get,
    Set,
    Address,
}

impl ArrayMethod {
    pub fn named(name: &str, params: usize) -> Option<Self> {
        match name {
            ".ctor" => Some(ArrayMethod::New(params)),
            "Get" => Some(ArrayMethod::Get),
            "Set" => Some(ArrayMethod::Set),
            "Address" => Some(ArrayMethod::Address),
            _ => None,
        }
    }
}

/// What a token names.
#[derive(Clone, Copy)]
pub enum Member {
    Type(Type),
    Method(Method),
    /// A method, with the signature of one vararg call site.
    VarArgCall(Method, &'static Signature),
    ArrayMethod(Type, ArrayMethod),
    Field(Field),
}

/// The meaning of the tokens in a method body.
pub trait Scope: Send + Sync {
    fn member(&'static self, token: Token) -> Result<Member>;
    /// The operand of `ldstr`.
    fn string(&'static self, token: Token) -> Result<Vec<u16>>;
    /// The operand of `calli`.
    fn signature(&'static self, token: Token) -> Result<Signature>;

    fn ty(&'static self, token: Token) -> Result<Type> {
        match self.member(token)? {
            Member::Type(ty) => Ok(ty),
            _ => Err(wrong_token(token, "a type")),
        }
    }

    fn method(&'static self, token: Token) -> Result<Method> {
        match self.member(token)? {
            Member::Method(method) | Member::VarArgCall(method, _) => Ok(method),
            _ => Err(wrong_token(token, "a method")),
        }
    }

    fn field(&'static self, token: Token) -> Result<Field> {
        match self.member(token)? {
            Member::Field(field) => Ok(field),
            _ => Err(wrong_token(token, "a field")),
        }
    }
}

pub(super) fn wrong_token(token: Token, wanted: &str) -> LoadError {
    LoadError::invalid_program(format!("token {token} does not name {wanted}"))
}
