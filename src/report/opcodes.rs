//! The sharing table of one assembly: how often each opcode meets each kind of generic operand.

use serde::Serialize;

use super::names;
use crate::loader::{Body, Member, Method, MethodDef, Type, TypeKind};
use crate::metadata::cil::{Instruction, Instructions, OpCode};

/// One row of the sharing table. It counts the instructions whose operand mentions a type parameter.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct OpcodeRow {
    /// Such as `newobj` or `static-field`.
    pub row: &'static str,
    /// The operand is the method's own class.
    pub class: Uses,
    /// The operand is a type parameter. This includes `new T()`, a static field of type `T`, and a pointer to
    /// a generic method at `T`.
    pub type_argument: Uses,
    /// The operand is another type that is built on a type parameter.
    pub other: Uses,
}

impl OpcodeRow {
    /// The heading of the row with this name.
    pub fn title(row: &str) -> &str {
        match row {
            "boxing" => "boxing (box, unbox, unbox.any)",
            "static-field" => "static field access",
            "ldftn" => "ld(virt)ftn",
            "static-call" => "constrained static call",
            opcode => opcode,
        }
    }
}

/// A number of instructions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Uses {
    /// All of them.
    pub total: usize,
    /// Those in methods that are shared.
    pub shared: usize,
}

const ROWS: [(&str, &[OpCode]); 12] = {
    use OpCode::*;
    [
        ("newobj", &[Newobj]),
        ("isinst", &[Isinst]),
        ("boxing", &[Box, Unbox, UnboxAny]),
        ("castclass", &[Castclass]),
        ("static-field", &[Ldsfld, Ldsflda, Stsfld]),
        ("newarr", &[Newarr]),
        ("mkrefany", &[Mkrefany]),
        ("ldtoken", &[Ldtoken]),
        ("ldftn", &[Ldftn, Ldvirtftn]),
        ("initobj", &[Initobj]),
        ("sizeof", &[Sizeof]),
        ("static-call", &[Call]),
    ]
};

pub(super) fn empty_table() -> Vec<OpcodeRow> {
    let none = Uses::default();
    ROWS.iter().map(|&(row, _)| OpcodeRow { row, class: none, type_argument: none, other: none }).collect()
}

/// Adds the instructions of a method. One whose operand cannot be loaded is left out.
pub(super) fn count(table: &mut [OpcodeRow], def: &'static MethodDef, is_shared: bool) {
    let (Some(open), Ok(Some(body))) = (names::open(def), def.body()) else { return };
    for instruction in Instructions::new(body.code).map_while(Result::ok) {
        let Some((row, operand)) = classify(open, body, &instruction) else { continue };
        let uses = match operand.kind {
            TypeKind::Param(_) => &mut table[row].type_argument,
            _ if operand == open.owner => &mut table[row].class,
            _ => &mut table[row].other,
        };
        uses.total += 1;
        uses.shared += usize::from(is_shared);
    }
}

/// The row of an instruction, and the type that decides its column.
fn classify(open: Method, body: &Body, instruction: &Instruction) -> Option<(usize, Type)> {
    let (opcode, token) = (instruction.opcode, instruction.operand.token()?);
    let constraint = instruction.prefixes.constrained.filter(|_| opcode != OpCode::Callvirt);
    let (counts_as, token) = match constraint {
        Some(constraint) => (OpCode::Call, constraint),
        None if opcode == OpCode::Call => (OpCode::Newobj, token),
        None => (opcode, token),
    };
    let row = ROWS.iter().position(|(_, opcodes)| opcodes.contains(&counts_as))?;
    let member = body.scope.member(token).ok()?;
    let is_new_t = |def: &MethodDef| def.name == "CreateInstance" && def.owner.is("System", "Activator");
    let candidates = match member {
        Member::Method(method) if is_new_t(method.def) => method.args.to_vec(),
        _ if opcode == OpCode::Call && constraint.is_none() => return None,
        Member::Type(ty) | Member::ArrayMethod(ty, _) => vec![ty],
        Member::Method(method) | Member::VarArgCall(method, _) => [&[method.owner], method.args].concat(),
        Member::Field(field) if field.ty().ok()?.kind.parts().is_empty() => {
            vec![field.ty().ok()?, field.owner]
        }
        Member::Field(field) => vec![field.owner],
    };
    let operand = candidates.into_iter().find(|ty| !ty.is_closed())?;
    Some((row, operand.substitute(open.generics()).ok()?))
}
