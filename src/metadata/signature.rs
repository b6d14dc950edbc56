//! Reads signatures (ECMA-335 II.23.2, with the .NET augments, which let a custom modifier precede any type).
//!
//! Only the form is checked here. Whether `void` or a managed pointer may stand somewhere is for the loader.

use cildec::{ErrorKind, read_compressed_i32, read_compressed_u32};

use super::element::*;
use super::error::Result;
use super::{DecodeError, TableId, Token};

/// How deeply the types in a signature may nest. They are read recursively.
const MAX_DEPTH: u32 = 256;

/// A type, as a signature spells it.
pub enum Type {
    Void,
    String,
    Object,
    TypedReference,
    /// With its element type.
    Primitive(u8),
    /// A class or a value type, with its type arguments if it is given any.
    Named {
        token: Token,
        is_value_type: bool,
        args: Vec<Type>,
    },
    Var(u32),
    MethodVar(u32),
    Vector(Box<Type>),
    Array(Box<Type>, Box<Shape>),
    Pointer(Box<Type>),
    ByRef(Box<Type>),
    Function(Box<Method>),
    Modified(Modifier, Box<Type>),
    Pinned(Box<Type>),
}

/// A `modreq` or a `modopt`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Modifier {
    pub is_required: bool,
    pub token: Token,
}

/// The dimensions of an array. Any number of the first ones have a size or a lower bound.
#[derive(PartialEq, Eq)]
pub struct Shape {
    pub rank: u32,
    sizes: Vec<u32>,
    lower_bounds: Vec<i32>,
}

/// The signature of a method, a call site, a function pointer or a property.
pub struct Method {
    /// The calling convention and the flags.
    pub header: u8,
    pub ret: Type,
    pub params: Vec<Type>,
    /// How many of the parameters come before the further arguments of a vararg call.
    pub fixed: usize,
}

impl Type {
    /// The custom modifiers that precede it, and what follows those.
    pub fn split_modifiers(&self) -> (Vec<Modifier>, &Type) {
        let (mut modifiers, mut ty) = (Vec::new(), self);
        while let Type::Modified(modifier, inner) = ty {
            modifiers.push(*modifier);
            ty = inner;
        }
        (modifiers, ty)
    }

    pub fn is_pinned(&self) -> bool {
        matches!(self.split_modifiers().1, Type::Pinned(_))
    }
}

impl Method {
    pub fn is_var_arg(&self) -> bool {
        self.header & KIND == VAR_ARG
    }

    pub fn is_unmanaged(&self) -> bool {
        ![MANAGED, VAR_ARG].contains(&(self.header & KIND))
    }

    /// Whether it takes a `this` that is not among its parameters.
    pub fn has_implicit_this(&self) -> bool {
        self.header & (HAS_THIS | EXPLICIT_THIS) == HAS_THIS
    }

    /// The result, then the parameters that the method itself declares.
    pub fn declared_types(&self) -> impl Iterator<Item = &Type> {
        std::iter::once(&self.ret).chain(&self.params[..self.fixed])
    }
}

pub fn is_field(blob: &[u8]) -> bool {
    blob.first() == Some(&FIELD)
}

pub fn is_locals(blob: &[u8]) -> bool {
    blob.first() == Some(&LOCALS)
}

pub fn is_var_arg(blob: &[u8]) -> bool {
    blob.first().is_some_and(|header| header & KIND == VAR_ARG)
}

/// The number of a method's generic parameters, for which the rest need not be read.
pub fn arity(blob: &[u8]) -> Result<usize> {
    match blob {
        [header, rest @ ..] if header & GENERIC != 0 => Ok(read_compressed_u32(rest)?.0 as usize),
        _ => Ok(0),
    }
}

/// Whether a member's signature may have a custom modifier, a function pointer or the shape of an array.
pub fn may_be_qualified(blob: &[u8]) -> bool {
    blob.iter().skip(1).any(|byte| [REQUIRED, OPTIONAL, FUNCTION, ARRAY].contains(byte))
}

pub fn method(blob: &[u8]) -> Result<Method> {
    Parser::new(blob).method()
}

pub fn property(blob: &[u8]) -> Result<Method> {
    let mut parser = Parser::new(blob);
    let header = parser.header(PROPERTY)?;
    parser.method_after(header)
}

pub fn field(blob: &[u8]) -> Result<Type> {
    let mut parser = Parser::new(blob);
    parser.header(FIELD)?;
    parser.ty()
}

pub fn locals(blob: &[u8]) -> Result<Vec<Type>> {
    let mut parser = Parser::new(blob);
    parser.header(LOCALS)?;
    parser.list(Parser::ty)
}

/// The type arguments of a generic method.
pub fn arguments(blob: &[u8]) -> Result<Vec<Type>> {
    let mut parser = Parser::new(blob);
    parser.header(ARGUMENTS)?;
    parser.list(Parser::ty)
}

pub fn type_spec(blob: &[u8]) -> Result<Type> {
    Parser::new(blob).ty()
}

/// Signatures that a running program has made. Each may have an address in place of a class's token, and comes with
/// the list of those. The token of such a class is its position there.
pub mod embedding {
    use super::{LOCALS, Method, Parser, Result, Type};

    pub fn method(blob: &[u8]) -> Result<(Method, Vec<usize>)> {
        let mut parser = Parser { addresses: Some(Vec::new()), ..Parser::new(blob) };
        Ok((parser.method()?, parser.addresses.unwrap_or_default()))
    }

    pub fn locals(blob: &[u8]) -> Result<(Vec<Type>, Vec<usize>)> {
        let mut parser = Parser { addresses: Some(Vec::new()), ..Parser::new(blob) };
        parser.header(LOCALS)?;
        Ok((parser.list(Parser::ty)?, parser.addresses.unwrap_or_default()))
    }
}

pub(super) struct Parser<'a> {
    /// `None` if the signature cannot have any.
    addresses: Option<Vec<usize>>,
    rest: &'a [u8],
    length: usize,
    depth: u32,
}

impl<'a> Parser<'a> {
    pub(super) fn new(blob: &'a [u8]) -> Self {
        Self { addresses: None, rest: blob, length: blob.len(), depth: 0 }
    }

    pub(super) fn at(blob: &'a [u8], offset: usize) -> Self {
        Self { rest: blob.get(offset..).unwrap_or_default(), ..Self::new(blob) }
    }

    pub(super) fn offset(&self) -> usize {
        self.length - self.rest.len()
    }

    fn error(&self, kind: ErrorKind) -> DecodeError {
        cildec::Error::new(kind, self.offset(), "signature").into()
    }

    pub(super) fn byte(&mut self) -> Result<u8> {
        self.rest.split_off_first().copied().ok_or_else(|| self.error(ErrorKind::Truncated))
    }

    fn compressed<T>(&mut self, read: impl Fn(&[u8]) -> cildec::Result<(T, usize)>) -> Result<T> {
        let (number, size) = read(self.rest)?;
        self.rest = &self.rest[size..];
        Ok(number)
    }

    pub(super) fn number(&mut self) -> Result<u32> {
        self.compressed(read_compressed_u32)
    }

    /// The number of items that follow. Each takes a byte at least.
    fn count(&mut self) -> Result<usize> {
        let count = self.number()? as usize;
        if count > self.rest.len() { Err(self.error(ErrorKind::Truncated)) } else { Ok(count) }
    }

    fn list<T>(&mut self, item: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        (0..self.count()?).map(|_| item(self)).collect()
    }

    fn header(&mut self, kind: u8) -> Result<u8> {
        let header = self.byte()?;
        if header & KIND == kind { Ok(header) } else { Err(self.error(ErrorKind::Malformed)) }
    }

    pub(super) fn token(&mut self) -> Result<Token> {
        let coded = self.number()?;
        let table = [TableId::TypeDef, TableId::TypeRef, TableId::TypeSpec].get(coded as usize & 3);
        Ok(Token::new(*table.ok_or_else(|| self.error(ErrorKind::Malformed))?, coded >> 2))
    }

    fn address(&mut self) -> Result<Token> {
        let (Some(addresses), Some((bytes, rest))) = (&mut self.addresses, self.rest.split_first_chunk())
        else {
            return Err(self.error(ErrorKind::Malformed));
        };
        self.rest = rest;
        addresses.push(usize::from_ne_bytes(*bytes));
        Ok(Token(addresses.len() as u32 - 1))
    }

    fn method(&mut self) -> Result<Method> {
        let header = self.byte()?;
        match header & KIND {
            MANAGED..=FAST_CALL | VAR_ARG | UNMANAGED | NATIVE_VAR_ARG => self.method_after(header),
            _ => Err(self.error(ErrorKind::Malformed)),
        }
    }

    fn method_after(&mut self, header: u8) -> Result<Method> {
        if header & GENERIC != 0 {
            self.number()?;
        }
        let count = self.count()?;
        let mut method = Method { header, ret: self.ty()?, params: Vec::new(), fixed: count };
        for index in 0..count {
            if method.fixed == count && self.rest.first() == Some(&SENTINEL) {
                self.byte()?;
                method.fixed = index;
            }
            method.params.push(self.ty()?);
        }
        Ok(method)
    }

    pub(super) fn ty(&mut self) -> Result<Type> {
        if self.depth == MAX_DEPTH {
            return Err(self.error(ErrorKind::RecursionLimit));
        }
        let element_type = self.byte()?;
        self.depth += 1;
        let ty = self.type_after(element_type);
        self.depth -= 1;
        ty
    }

    fn part(&mut self) -> Result<Box<Type>> {
        self.ty().map(Box::new)
    }

    fn type_after(&mut self, element_type: u8) -> Result<Type> {
        Ok(match element_type {
            VOID => Type::Void,
            STRING => Type::String,
            OBJECT => Type::Object,
            TYPED_REFERENCE => Type::TypedReference,
            BOOLEAN..=FLOAT64 | NATIVE_INT | NATIVE_UINT => Type::Primitive(element_type),
            CLASS | VALUE_TYPE => {
                Type::Named { token: self.token()?, is_value_type: element_type != CLASS, args: Vec::new() }
            }
            INTERNAL => Type::Named { token: self.address()?, is_value_type: false, args: Vec::new() },
            INSTANCE => self.instance()?,
            VAR => Type::Var(self.number()?),
            METHOD_VAR => Type::MethodVar(self.number()?),
            VECTOR => Type::Vector(self.part()?),
            ARRAY => Type::Array(self.part()?, self.shape()?),
            POINTER => Type::Pointer(self.part()?),
            BY_REF => Type::ByRef(self.part()?),
            FUNCTION => Type::Function(Box::new(self.method()?)),
            REQUIRED | OPTIONAL => {
                let modifier = Modifier { is_required: element_type == REQUIRED, token: self.token()? };
                Type::Modified(modifier, self.part()?)
            }
            PINNED => Type::Pinned(self.part()?),
            _ => return Err(self.error(ErrorKind::Malformed)),
        })
    }

    fn instance(&mut self) -> Result<Type> {
        let kind = self.byte()?;
        let token = if kind == INTERNAL { self.address()? } else { self.token()? };
        let args = self.list(Self::ty)?;
        if ![CLASS, VALUE_TYPE, INTERNAL].contains(&kind) || args.is_empty() {
            return Err(self.error(ErrorKind::Malformed));
        }
        Ok(Type::Named { token, is_value_type: kind == VALUE_TYPE, args })
    }

    fn shape(&mut self) -> Result<Box<Shape>> {
        let (rank, sizes) = (self.number()?, self.list(Self::number)?);
        let lower_bounds = self.list(|parser| parser.compressed(read_compressed_i32))?;
        Ok(Box::new(Shape { rank, sizes, lower_bounds }))
    }
}
