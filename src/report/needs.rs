//! What a method names, read from its signature and its CIL. The answers hold for every instantiation.

use super::cil;
use crate::loader::{LoadError, Member, MethodDef, Result};
use crate::metadata::cil::{ClauseKind, Operand};

/// Something that a method needs and cannot have.
pub(super) struct Lack {
    /// The instruction that needs it. A parameter or a local has none.
    pub offset: Option<u32>,
    pub error: LoadError,
}

/// All that the method names and that cannot be loaded, or that `judge` refuses.
pub(super) fn lacks(def: &'static MethodDef, judge: impl Fn(Member) -> Result<()>) -> Vec<Lack> {
    let mut lacks = Vec::new();
    let mut note =
        |offset, outcome: Result<()>| lacks.extend(outcome.err().map(|error| Lack { offset, error }));
    note(None, def.signature().map(drop));
    note(None, def.body().map(drop));
    if let Ok(Some(body)) = def.body() {
        for instruction in cil::instructions(body) {
            let (offset, token) = (Some(instruction.offset), instruction.operand.token());
            if let Some(constraint) = instruction.prefixes.constrained {
                note(offset, body.scope.member(constraint).and_then(&judge));
            }
            match (&instruction.operand, token) {
                (&Operand::Signature(token), _) => note(offset, body.scope.signature(token).map(drop)),
                (Operand::String(_), _) | (_, None) => {}
                (_, Some(token)) => note(offset, body.scope.member(token).and_then(&judge)),
            }
        }
        for clause in &body.clauses {
            if let ClauseKind::Catch(token) = clause.kind {
                note(Some(clause.handler_offset), body.scope.member(token).and_then(&judge));
            }
        }
    }
    lacks
}
