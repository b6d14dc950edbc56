//! Compares a build with those before it, and refuses the changes that objects and code in use cannot take.
//!
//! A generated class that has changed in such a way is a new one, and the instances of the old keep their code.

use hashbrown::{HashMap, HashSet};

use super::initializers::{self, static_field_in};
use super::pairing::{Pair, Record, Sketch, pair};
use super::prints::{Print, Prints, name_of, print, stem};
use super::shapes::{ASPECTS, Shape};
use crate::loader::{FieldDef, LoadError, LoadErrorKind, MethodDef, Result, TypeDef};
use crate::metadata::cil::OpCode;
use crate::metadata::flags::FieldFlags;
use crate::metadata::{Image, TableId, Token};

/// How many classes may be around a generated one.
const MAX_NESTING: usize = 64;

/// A method, and the definition that has its present body.
#[derive(Clone, Copy)]
pub struct Running {
    pub def: &'static MethodDef,
    pub body: &'static MethodDef,
    pub print: Print,
}

/// All that the builds of an assembly have defined.
#[derive(Default)]
pub struct Records {
    pub builds: u64,
    pub types: Vec<Record<(&'static TypeDef, Shape)>>,
    pub methods: Vec<Record<Running>>,
    /// With the print of its storage.
    pub fields: Vec<Record<(&'static FieldDef, Print)>>,
}

/// The definitions of a build, in the order of their rows, and the print of each that its record will have.
pub struct Comparison {
    pub types: Vec<Pair>,
    pub shapes: Vec<Shape>,
    pub methods: Vec<Pair>,
    pub bodies: Vec<Print>,
    /// No constant is among these.
    pub fields: Vec<Pair>,
    pub storages: Vec<Print>,
}

pub fn refusal(why: String) -> LoadError {
    LoadError::new(LoadErrorKind::NotSupported, why)
}

fn rows(image: &Image<'_>, table: TableId) -> impl Iterator<Item = Token> + use<> {
    (1..=image.row_count(table)).map(move |row| Token::new(table, row))
}

fn is_numbered(image: &Image<'_>, class: Token) -> bool {
    let nesting =
        std::iter::successors(Some(class), |&inner| image.parent_of(inner).ok().filter(|it| !it.is_null()));
    nesting
        .take(MAX_NESTING)
        .any(|class| image.type_def(class.rid()).is_ok_and(|row| stem(row.name) != row.name))
}

/// Whether a compiler keeps a delegate, a call site or a table in a static field with this name.
fn is_cache(name: &str, flags: FieldFlags) -> bool {
    let has_no_origin =
        name.strip_prefix('<').is_some_and(|rest| rest.starts_with(|it| matches!(it, '>' | '0'..='9')));
    has_no_origin && flags.contains(FieldFlags::STATIC) && !flags.contains(FieldFlags::INIT_ONLY)
}

/// What the code of a build stores in its static fields.
#[derive(Default)]
struct Stores {
    /// For each cache, the code that fills it.
    fillings: HashMap<Token, Print>,
    /// The fields that the static constructors of their classes touch.
    initialized: HashSet<Token>,
}

impl Stores {
    fn of(prints: &Prints<'_>) -> Result<Self> {
        let (image, mut stores) = (prints.image, Self::default());
        for method in rows(image, TableId::MethodDef) {
            let (instructions, mut loads) = (prints.instructions(method)?, HashMap::new());
            for (index, instruction) in instructions.iter().enumerate() {
                let Some(field) = static_field_in(image, instruction)? else { continue };
                let row = image.field(field.rid())?;
                if instruction.opcode == OpCode::Ldsfld {
                    loads.insert(field, index + 1);
                } else if is_cache(row.name, row.flags) {
                    let start = loads.remove(&field).unwrap_or(index);
                    stores.fillings.insert(field, prints.run(&instructions[start..index])?);
                } else if name_of(image, method)? == ".cctor"
                    && image.parent_of(method)? == image.parent_of(field)?
                {
                    stores.initialized.insert(field);
                }
            }
        }
        Ok(stores)
    }
}

impl Records {
    pub fn compare(&self, image: &Image<'_>) -> Result<Comparison> {
        let mut prints = Prints::new(image);
        let (types, shapes) = self.compare_types(&mut prints)?;
        let methods = self.compare_methods(&mut prints, &types)?;
        let (fields, storages) = self.compare_fields(&mut prints, &types)?;
        let bodies = methods.iter().map(|method| prints.body(method.sketch.token)).collect::<Result<_>>()?;
        Ok(Comparison { types, shapes, methods, bodies, fields, storages })
    }

    fn identify<T>(&self, prints: &mut Prints<'_>, records: &[Record<T>], pairs: &[Pair]) {
        prints.identify(pairs.iter().map(|pair| (pair.sketch.token, pair.identity(records, self.builds))));
    }

    /// The class of a member, unless that is new.
    pub fn owner(
        &self,
        image: &Image<'_>,
        types: &[Pair],
        member: Token,
    ) -> Result<Option<&'static TypeDef>> {
        let class = types.get((image.parent_of(member)?.rid() as usize).wrapping_sub(1));
        Ok(class.and_then(|class| class.old).map(|old| self.types[old].value.0))
    }

    fn compare_types(&self, prints: &mut Prints<'_>) -> Result<(Vec<Pair>, Vec<Shape>)> {
        let (image, mut sketches) = (prints.image, Vec::new());
        for token in rows(image, TableId::TypeDef) {
            let mut sketch = Sketch { token, key: prints.token(token)?, contents: 0 };
            if is_numbered(image, token) {
                let bodies = prints.methods_of(token)?.map(|method| prints.body(method));
                sketch.contents = print(bodies.collect::<Result<Vec<_>>>()?);
                sketch.key = print((sketch.key, prints.shape(token)?, prints.purpose(token)?));
            }
            sketches.push(sketch);
        }
        let mut pairs = pair(&self.types, sketches);
        loop {
            self.identify(prints, &self.types, &pairs);
            let shapes =
                pairs.iter().map(|pair| prints.shape(pair.sketch.token)).collect::<Result<Vec<_>>>()?;
            let mut is_settled = true;
            for (pair, shape) in pairs.iter_mut().zip(&shapes) {
                let Some((def, old)) = pair.old.map(|old| &self.types[old].value) else { continue };
                let Some(aspect) = old.iter().zip(shape).position(|(old, new)| old != new) else { continue };
                if !is_numbered(image, pair.sketch.token) {
                    return Err(refusal(format!("'{def}' cannot be changed: {}.", ASPECTS[aspect])));
                }
                (pair.old, is_settled) = (None, false);
            }
            if is_settled {
                return Ok((pairs, shapes));
            }
        }
    }

    fn compare_methods(&self, prints: &mut Prints<'_>, types: &[Pair]) -> Result<Vec<Pair>> {
        let (image, mut sketches) = (prints.image, Vec::new());
        for token in rows(image, TableId::MethodDef) {
            let name = name_of(image, token)?;
            let contents = if stem(name) == name { 0 } else { prints.body(token)? };
            sketches.push(Sketch { token, key: prints.declaration(token)?, contents });
        }
        let pairs = pair(&self.methods, sketches);
        for token in pairs.iter().filter(|pair| pair.old.is_none()).map(|pair| pair.sketch.token) {
            if let Some(owner) = self.owner(image, types, token)?
                && prints.is_foreign(token)?
            {
                let name = name_of(image, token)?;
                return Err(refusal(format!(
                    "'{owner}.{name}' is new or declared anew, and is external or for C to call."
                )));
            }
        }
        self.identify(prints, &self.methods, &pairs);
        Ok(pairs)
    }

    fn compare_fields(&self, prints: &mut Prints<'_>, types: &[Pair]) -> Result<(Vec<Pair>, Vec<Print>)> {
        let (image, stores) = (prints.image, Stores::of(prints)?);
        let (mut sketches, mut storages) = (Vec::new(), Vec::new());
        for token in rows(image, TableId::Field) {
            let (row, storage) = (image.field(token.rid())?, prints.storage(token)?);
            let name = match stores.fillings.get(&token) {
                _ if row.flags.contains(FieldFlags::LITERAL) => continue,
                Some(filling) => print((filling, storage)),
                None if row.flags.contains(FieldFlags::HAS_RVA) => print((row.name, storage)),
                None => print(row.name),
            };
            sketches.push(Sketch {
                token,
                key: print((prints.token(image.parent_of(token)?)?, name)),
                contents: 0,
            });
            storages.push(storage);
        }
        let pairs = pair(&self.fields, sketches);
        for (Pair { sketch: Sketch { token, .. }, old }, storage) in pairs.iter().zip(&storages) {
            let Some(owner) = self.owner(image, types, *token)? else { continue };
            let why = match *old {
                Some(old) if self.fields[old].value.1 != *storage => {
                    "has another type, or is stored in another way"
                }
                _ if !stores.initialized.contains(token) => continue,
                Some(old) if self.fields[old].value.0.owner.static_constructor()?.is_none() => {
                    "has gained an initial value, but is in use already"
                }
                None if !initializers::of(image, image.parent_of(*token)?)?
                    .iter()
                    .any(|it| it.field == *token) =>
                {
                    "is new, and gets its value from a static constructor, which does not run again"
                }
                _ => continue,
            };
            return Err(refusal(format!("the static field '{owner}.{}' {why}.", name_of(image, *token)?)));
        }
        self.identify(prints, &self.fields, &pairs);
        Ok((pairs, storages))
    }
}
