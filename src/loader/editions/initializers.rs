//! The initial values of static fields, as parts of a static constructor.
//!
//! A class in use is never initialised again. So the class that holds its new fields gets a static constructor of its
//! own, which has their initialisers, and the old one has only the others.

use std::ops::Range;

use super::prints::{name_of, own_member};
use crate::abi::Arena;
use crate::loader::{Body, Result};
use crate::metadata::cil::{Instruction, Instructions, OpCode};
use crate::metadata::flags::TypeFlags;
use crate::metadata::{Image, TableId, Token};

const NOP: u8 = 0;

/// The code that gives one field its value.
pub struct Initializer {
    pub field: Token,
    code: Range<u32>,
}

/// The static field that an instruction uses, if it is one of the image's own.
pub fn static_field_in(image: &Image<'_>, instruction: &Instruction) -> Result<Option<Token>> {
    let (OpCode::Ldsfld | OpCode::Ldsflda | OpCode::Stsfld, Some(field)) =
        (instruction.opcode, instruction.operand.token())
    else {
        return Ok(None);
    };
    Ok(match field.table() {
        Some(TableId::MemberRef) => own_member(image, field.rid())?,
        Some(TableId::Field) => Some(field),
        _ => None,
    })
}

pub fn static_constructor(image: &Image<'_>, class: Token) -> Result<Option<Token>> {
    let mut methods = image.methods_of(class)?.map(|row| Token::new(TableId::MethodDef, row));
    Ok(methods.find(|&method| matches!(name_of(image, method), Ok(".cctor"))))
}

/// Whether the source declares a static constructor. Otherwise the compiler makes one of nothing but initialisers.
pub fn declares_constructor(image: &Image<'_>, class: Token) -> Result<bool> {
    let is_lazy = image.type_def(class.rid())?.flags.contains(TypeFlags::BEFORE_FIELD_INIT);
    Ok(!is_lazy && static_constructor(image, class)?.is_some())
}

/// Those of a class, in their order. None are known if it declares a static constructor.
pub fn of(image: &Image<'_>, class: Token) -> Result<Vec<Initializer>> {
    let body = static_constructor(image, class)?.map(|method| image.body(method)).transpose()?.flatten();
    let (Some(body), false) = (body, declares_constructor(image, class)?) else { return Ok(Vec::new()) };
    let instructions = Instructions::new(body.code).collect::<Result<Vec<_>, _>>()?;
    let (mut found, mut start, mut read) = (Vec::new(), 0, Vec::new());
    for (before, instruction) in instructions.iter().zip(instructions.iter().skip(1)) {
        let is_cleared = (before.opcode, instruction.opcode) == (OpCode::Ldsflda, OpCode::Initobj);
        if before.opcode == OpCode::Ldsfld {
            read.extend(static_field_in(image, before)?);
        }
        // In `a = b = 1` and in `a = b++`, the store to `b` is inside an initialiser.
        let is_stored = instruction.opcode == OpCode::Stsfld && before.opcode != OpCode::Dup;
        if (is_stored || is_cleared)
            && let Some(field) = static_field_in(image, if is_cleared { before } else { instruction })?
            && image.parent_of(field)? == class
            && !read.contains(&field)
        {
            found.push(Initializer { field, code: start..instruction.end });
            start = instruction.end;
            read.clear();
        }
    }
    Ok(found)
}

/// Takes some initialisers out of the body that they are from.
pub fn remove(body: &mut Body, unwanted: &[Initializer], arena: &Arena) {
    let mut bytes = body.code.to_vec();
    for Initializer { code, .. } in unwanted {
        bytes[code.start as usize..code.end as usize].fill(NOP);
        body.clauses.retain(|clause| !code.contains(&clause.try_offset));
    }
    body.code = arena.slice(&bytes);
}
