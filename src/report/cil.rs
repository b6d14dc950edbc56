//! A method's CIL as text, with its operands named as in C#.

use serde::Serialize;

use super::names::Names;
use crate::loader::{Body, Member, Method, Result};
use crate::metadata::Token;
use crate::metadata::cil::{Instruction, Instructions, Operand};

/// A line of a listing.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Line {
    /// The instruction or the slot.
    pub text: String,
    /// What it has to do with sharing.
    pub note: Option<String>,
}

/// The instructions of `body`, which is that of `open`, up to the first that cannot be decoded.
pub(super) fn list(open: Method, body: &Body) -> Vec<Line> {
    let line = |instruction: Instruction| {
        let prefixes = instruction.prefixes;
        let mut text = format!("IL_{:04x}  ", instruction.offset);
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
        Line { text, note: None }
    };
    Instructions::new(body.code).map_while(|instruction| instruction.ok()).map(line).collect()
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
    text.unwrap_or_else(|error| format!("({error})"))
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
