//! Prints: hashes of what the tokens and bodies of one build mean, to compare with those of another.
//!
//! A definition stands in a print for its identity, once it has been [given one](Prints::identify). Until then it
//! stands for its name, without the numbers that a compiler gives to what it generates.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::mem::discriminant;

use hashbrown::HashMap;

use crate::loader::{LoadError, Result};
use crate::metadata::cil::{ClauseKind, Instruction, Instructions, Operand};
use crate::metadata::signature::{self, Type as Raw};
use crate::metadata::{Image, TableId, Token};

/// How deeply types and tokens may refer to one another. They are followed recursively.
const MAX_DEPTH: u32 = 400;

pub type Print = u64;

pub fn print(value: impl Hash) -> Print {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(value)
}

/// A name without its numbers, if a compiler has made it up: `<Start>b___` for `<Start>b__4_0`.
pub fn stem(name: &str) -> Cow<'_, str> {
    let Some(mut end) = name.find('>').filter(|_| name.starts_with('<')) else { return name.into() };
    if name[end..].starts_with(">F") {
        // A class that is local to its file has a hash of the path.
        return name.into();
    } else if name[end..].starts_with(">g__") {
        end = name.find('|').unwrap_or(end);
    }
    let rest: String = name[end..].chars().filter(|character| !character.is_ascii_digit()).collect();
    // Mono's compiler counts in hexadecimal.
    [&name[..end], rest.trim_end_matches(['A', 'B', 'C', 'D', 'E', 'F'])].concat().into()
}

/// The row that a member reference means, if that is a member of one of the image's own generic types.
pub fn own_member(image: &Image<'_>, reference: u32) -> Result<Option<Token>> {
    let row = image.member_ref(reference)?;
    let class = match row.parent.table() {
        Some(TableId::TypeSpec) => match signature::type_spec(image.signature(row.parent)?)? {
            Raw::Named { token, .. } => token,
            _ => return Ok(None),
        },
        _ => row.parent,
    };
    let (table, numbers) = match class.table() {
        Some(TableId::TypeDef) if signature::is_field(row.signature) => {
            (TableId::Field, image.fields_of(class)?)
        }
        Some(TableId::TypeDef) => (TableId::MethodDef, image.methods_of(class)?),
        _ => return Ok(None),
    };
    for token in numbers.map(|number| Token::new(table, number)) {
        if name_of(image, token)? == row.name && image.signature(token)? == row.signature {
            return Ok(Some(token));
        }
    }
    Ok(None)
}

/// The name of a field or a method.
pub fn name_of<'a>(image: &Image<'a>, member: Token) -> Result<&'a str> {
    Ok(match member.table() {
        Some(TableId::Field) => image.field(member.rid())?.name,
        _ => image.method_def(member.rid())?.name,
    })
}

pub struct Prints<'a> {
    pub image: &'a Image<'a>,
    identities: HashMap<Token, Print>,
    known: RefCell<HashMap<Token, Print>>,
    depth: Cell<u32>,
}

impl<'a> Prints<'a> {
    pub fn new(image: &'a Image<'a>) -> Self {
        Self { image, identities: HashMap::new(), known: RefCell::default(), depth: Cell::new(0) }
    }

    pub fn identify(&mut self, identities: impl Iterator<Item = (Token, Print)>) {
        self.identities.extend(identities);
        self.known.get_mut().clear();
    }

    fn deeper(&self, work: impl FnOnce() -> Result<Print>) -> Result<Print> {
        if self.depth.get() == MAX_DEPTH {
            return Err(LoadError::bad_image("The metadata has a type that is made of itself."));
        }
        self.depth.update(|depth| depth + 1);
        let result = work();
        self.depth.update(|depth| depth - 1);
        result
    }

    pub fn token(&self, token: Token) -> Result<Print> {
        if let Some(&known) = self.identities.get(&token).or(self.known.borrow().get(&token)) {
            return Ok(known);
        }
        let meaning = self.deeper(|| self.meaning(token))?;
        self.known.borrow_mut().insert(token, meaning);
        Ok(meaning)
    }

    fn meaning(&self, token: Token) -> Result<Print> {
        let (image, row) = (self.image, token.rid());
        let parent = || self.token(image.parent_of(token)?);
        Ok(match token.table() {
            _ if token.is_string() => print(image.user_string(token)?),
            _ if token.is_null() => 0,
            Some(TableId::TypeDef) => {
                let row = image.type_def(row)?;
                print((parent()?, row.namespace, stem(row.name)))
            }
            Some(TableId::TypeRef) => {
                let row = image.type_ref(row)?;
                print((self.token(row.scope)?, row.namespace, row.name))
            }
            Some(TableId::AssemblyRef) => print(image.reference(row)?.name),
            Some(TableId::TypeSpec) => self.ty(&signature::type_spec(image.signature(token)?)?)?,
            Some(TableId::MemberRef) => match own_member(image, row)? {
                Some(member) => print((parent()?, self.token(member)?)),
                None => print((parent()?, image.member_ref(row)?.name, self.signature(token)?)),
            },
            Some(TableId::MethodDef | TableId::Field) => {
                print((parent()?, stem(name_of(image, token)?), self.signature(token)?))
            }
            Some(TableId::MethodSpec) => {
                print((parent()?, self.types(&signature::arguments(image.method_spec(row)?.arguments)?)?))
            }
            Some(TableId::StandAloneSig) => self.signature(token)?,
            table => print(table),
        })
    }

    /// That of a field, a method, a call site or some locals.
    pub fn signature(&self, token: Token) -> Result<Print> {
        let blob = self.image.signature(token)?;
        if signature::is_field(blob) {
            self.ty(&signature::field(blob)?)
        } else if signature::is_locals(blob) {
            self.types(&signature::locals(blob)?)
        } else {
            Ok(print((signature::arity(blob)?, self.function(&signature::method(blob)?)?)))
        }
    }

    fn function(&self, raw: &signature::Method) -> Result<Print> {
        Ok(print((raw.header, raw.fixed, self.ty(&raw.ret)?, self.types(&raw.params)?)))
    }

    fn types(&self, types: &[Raw]) -> Result<Print> {
        types.iter().try_fold(0, |before, ty| Ok(print((before, self.ty(ty)?))))
    }

    fn ty(&self, ty: &Raw) -> Result<Print> {
        let parts = || {
            Ok(match ty {
                Raw::Void | Raw::String | Raw::Object | Raw::TypedReference => 0,
                Raw::Primitive(code) => (*code).into(),
                Raw::Var(index) | Raw::MethodVar(index) => (*index).into(),
                Raw::Named { token, is_value_type, args } => {
                    print((self.token(*token)?, is_value_type, self.types(args)?))
                }
                Raw::Vector(part) | Raw::Pointer(part) | Raw::ByRef(part) | Raw::Pinned(part) => {
                    self.ty(part)?
                }
                Raw::Array(part, shape) => print((self.ty(part)?, shape.rank)),
                Raw::Function(raw) => self.function(raw)?,
                Raw::Modified(modifier, part) => print((self.token(modifier.token)?, self.ty(part)?)),
            })
        };
        Ok(print((discriminant(ty), self.deeper(parts)?)))
    }

    /// The instructions of a method. It has none if it has no body.
    pub fn instructions(&self, method: Token) -> Result<Vec<Instruction>> {
        let code = self.image.body(method)?.map_or(&[][..], |body| body.code);
        Ok(Instructions::new(code).collect::<Result<_, _>>()?)
    }

    /// What some instructions do, apart from where they branch to.
    pub fn run(&self, instructions: &[Instruction]) -> Result<Print> {
        instructions.iter().try_fold(0, |before, Instruction { opcode, operand, prefixes, .. }| {
            let operand = match *operand {
                Operand::Member(token) | Operand::Signature(token) | Operand::String(token) => {
                    self.token(token)?
                }
                Operand::I32(number) => number.cast_unsigned().into(),
                Operand::I64(number) => number.cast_unsigned(),
                Operand::R32(number) => number.to_bits().into(),
                Operand::R64(number) => number.to_bits(),
                Operand::Var(index) => index.into(),
                Operand::None | Operand::BranchTarget(_) | Operand::Switch(_) => 0,
            };
            let constraint = self.token(prefixes.constrained.unwrap_or_default())?;
            let flags = (prefixes.unaligned, prefixes.volatile, prefixes.tail, prefixes.readonly);
            Ok(print((before, opcode.canonical(), operand, constraint, flags)))
        })
    }

    /// Two bodies with one print do the same, at the same offsets.
    pub fn body(&self, method: Token) -> Result<Print> {
        let Some(body) = self.image.body(method)? else { return Ok(0) };
        let instructions = self.instructions(method)?;
        let flow: Vec<_> = instructions.iter().map(|it| (it.end, it.operand.branch_targets())).collect();
        let mut clauses = Vec::new();
        for clause in &body.clauses {
            let selector = match clause.kind {
                ClauseKind::Catch(class) => self.token(class)?,
                ClauseKind::Filter { filter_offset } => filter_offset.into(),
                ClauseKind::Finally | ClauseKind::Fault => 0,
            };
            let (guarded, handler) =
                (clause.try_offset..clause.try_end(), clause.handler_offset..clause.handler_end());
            clauses.push((clause.raw_flags, selector, guarded, handler));
        }
        let flags = self.image.method_def(method.rid())?.impl_flags.bits();
        Ok(print((
            self.run(&instructions)?,
            flow,
            clauses,
            self.token(body.locals.unwrap_or_default())?,
            flags,
        )))
    }
}
