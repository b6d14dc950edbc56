//! Copies a body out of its edition, so that the two do not have to last equally long.

use hashbrown::HashMap;

use crate::abi::Arena;
use crate::loader::{Assembly, Body, LoadError, Member, Operand, Operands, Result, Scope, Signature};
use crate::metadata::Token;
use crate::metadata::cil::{self, ClauseKind, Instructions};

/// The meaning of each token that one body has.
#[derive(Default)]
struct Resolved {
    positions: HashMap<Token, Token>,
    operands: Operands,
}

impl Resolved {
    fn position(&self, token: Token) -> Token {
        self.positions.get(&token).copied().unwrap_or_default()
    }

    fn add(&mut self, token: Token, resolve: impl FnOnce() -> Result<Operand>) -> Result<()> {
        if !self.positions.contains_key(&token) {
            self.positions.insert(token, self.operands.add(resolve()?));
        }
        Ok(())
    }

    fn of(edition: &'static Assembly, body: &cil::RawBody<'_>) -> Result<Self> {
        let (mut resolved, mut members) = (Self::default(), Vec::new());
        for instruction in Instructions::new(body.code) {
            let instruction = instruction?;
            members.extend(instruction.prefixes.constrained);
            match instruction.operand {
                cil::Operand::Member(token) => members.push(token),
                cil::Operand::String(token) => {
                    resolved.add(token, || edition.string(token).map(Operand::String))?
                }
                cil::Operand::Signature(token) => {
                    resolved.add(token, || edition.signature(token).map(Operand::Signature))?;
                }
                _ => {}
            }
        }
        for clause in &body.clauses {
            if let ClauseKind::Catch(class) = clause.kind {
                members.push(class);
            }
        }
        for token in members {
            resolved.add(token, || edition.member(token).map(Operand::Member))?;
        }
        Ok(resolved)
    }
}

impl Scope for Resolved {
    fn member(&'static self, token: Token) -> Result<Member> {
        self.operands.member(self.position(token))
    }

    fn string(&'static self, token: Token) -> Result<Vec<u16>> {
        self.operands.string(self.position(token))
    }

    fn signature(&'static self, token: Token) -> Result<Signature> {
        self.operands.signature(self.position(token))
    }
}

/// The body of a method, in `arena`, and whether it still needs the edition. It does if it names an assembly that has
/// not been found, which the program may yet supply.
pub fn copy(edition: &'static Assembly, method: Token, arena: &Arena) -> Result<(Body, bool)> {
    let raw = edition.image.body(method)?.ok_or_else(|| LoadError::bad_image("The method has no body."))?;
    let locals = raw.locals.map(|token| edition.locals(token)).transpose()?.unwrap_or_default();
    let (scope, needs_edition): (&'static dyn Scope, _) = match Resolved::of(edition, &raw) {
        Ok(resolved) => (arena.alloc(resolved), false),
        Err(error) if error.missing_assembly().is_some() => (edition, true),
        Err(error) => return Err(error),
    };
    Ok((Body { code: arena.slice(raw.code), locals, clauses: raw.clauses, scope }, needs_edition))
}
