//! A method's CIL as text, with its operands named as in C#.

use serde::Serialize;

use super::names::{self, Names};
use crate::loader::{Body, Member, Method, MethodDef, Result};
use crate::metadata::Token;
use crate::metadata::cil::{self, Instructions, Operand};

/// An instruction of some method.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct Instruction {
    /// The method as its source declares it.
    pub method: String,
    /// The offset in its CIL.
    pub offset: u32,
    /// Such as `newarr T`.
    pub text: String,
}

impl Instruction {
    pub(super) fn at(def: &'static MethodDef, offset: u32) -> Option<Self> {
        let (open, body) = (names::open(def)?, def.body().ok()??);
        let instruction = instructions(body).find(|instruction| instruction.offset == offset)?;
        Some(Self { method: names::definition(def), offset, text: text(open, body, &instruction) })
    }
}

/// Such as `IL_0001 of Shelf<T>.Make(): newarr T`.
impl std::fmt::Display for Instruction {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "IL_{:04x} of {}: {}", self.offset, self.method, self.text)
    }
}

/// The instructions of `body`, up to the first that cannot be decoded.
pub(super) fn instructions(body: &Body) -> impl Iterator<Item = cil::Instruction> {
    Instructions::new(body.code).map_while(|instruction| instruction.ok())
}

/// An instruction of `body`, which is that of `open`.
pub(super) fn text(open: Method, body: &Body, instruction: &cil::Instruction) -> String {
    let (prefixes, mut text) = (instruction.prefixes, String::new());
    if let Some(token) = prefixes.constrained {
        text += &format!("constrained. {} ", operand(open, body, &Operand::Member(token)));
    }
    let flags =
        [(prefixes.volatile, "volatile. "), (prefixes.readonly, "readonly. "), (prefixes.tail, "tail. ")];
    text.extend(flags.into_iter().filter(|&(is_set, _)| is_set).map(|(_, name)| name));
    text += instruction.opcode.name();
    // A short form such as `ldarg.0` has its operand in its name.
    if instruction.opcode.has_operand() {
        text += &format!(" {}", operand(open, body, &instruction.operand));
    }
    text
}

fn operand(open: Method, body: &Body, operand: &Operand) -> String {
    let label = |offset: &u32| format!("IL_{offset:04x}");
    let text = match *operand {
        Operand::I32(value) => Ok(value.to_string()),
        Operand::I64(value) => Ok(value.to_string()),
        Operand::R32(value) => Ok(format!("{value:?}")),
        Operand::R64(value) => Ok(format!("{value:?}")),
        Operand::Var(index) => Ok(index.to_string()),
        Operand::String(token) => {
            body.scope.string(token).map(|text| format!("{:?}", String::from_utf16_lossy(&text)))
        }
        Operand::Signature(token) => signature(open, body, token),
        _ => match operand.token() {
            Some(token) => member(open, body, token),
            None => Ok(operand.branch_targets().iter().map(label).collect::<Vec<_>>().join(", ")),
        },
    };
    text.unwrap_or_else(|error| format!("({})", error.to_string().trim_end()))
}

fn signature(open: Method, body: &Body, token: Token) -> Result<String> {
    let (names, signature) = (Names::default(), body.scope.signature(token)?.substitute(open.generics())?);
    let params: Vec<_> = signature.params.iter().map(|&param| names.ty(param)).collect();
    Ok(format!("{}({})", names.ty(signature.ret), params.join(", ")))
}

fn member(open: Method, body: &Body, token: Token) -> Result<String> {
    let (names, generics) = (Names::default(), open.generics());
    Ok(match body.scope.member(token)? {
        Member::Type(ty) => names.ty(ty.substitute(generics)?),
        Member::Method(method) | Member::VarArgCall(method, _) => {
            names.short_method(method.substitute(generics)?)
        }
        Member::ArrayMethod(ty, method) => format!("{}.{method:?}", names.ty(ty.substitute(generics)?)),
        Member::Field(field) => names.field(field.substitute(generics)?),
    })
}
