//! Properties and events. The loader has no use for them, so their records are kept here.

use super::caches::record;
use super::error::Result;
use crate::loader::{Assembly, Method, Type, TypeDef, Types};
use crate::metadata::{TableId, Token};
use crate::vm::Thread;

/// What a method does for a property or an event (ECMA-335 II.23.1.12).
pub const SETTER: u16 = 0x1;
pub const GETTER: u16 = 0x2;
pub const OTHER: u16 = 0x4;
pub const ADDER: u16 = 0x8;
pub const REMOVER: u16 = 0x10;
pub const RAISER: u16 = 0x20;

/// A property or an event of one instantiation of its class.
pub struct Accessors {
    pub owner: Type,
    pub assembly: &'static Assembly,
    pub token: Token,
    pub name: &'static str,
    pub flags: u16,
    /// Each with its role.
    pub methods: Vec<(u16, Method)>,
}

struct Declared {
    properties: Vec<Accessors>,
    events: Vec<Accessors>,
}

/// The properties or the events that `owner` itself declares.
pub fn declared_by(thread: &Thread, owner: Type, table: TableId) -> Result<&'static [Accessors]> {
    let Some(def) = owner.def() else { return Ok(&[]) };
    let declared = record(thread, owner.address(), || {
        let image = &def.assembly.image;
        let (properties, events) = (image.properties_of(def.token)?, image.events_of(def.token)?);
        let read = |table, rows: std::ops::Range<u32>| {
            rows.map(|row| Accessors::read(owner, def, Token::new(table, row))).collect::<Result<_>>()
        };
        Ok(Declared {
            properties: read(TableId::Property, properties)?,
            events: read(TableId::Event, events)?,
        })
    })?;
    Ok(if table == TableId::Property { &declared.properties } else { &declared.events })
}

impl Accessors {
    fn read(owner: Type, class: &TypeDef, token: Token) -> Result<Self> {
        let assembly = class.assembly;
        let (association, mut methods) = (assembly.image.association(token)?, Vec::new());
        for row in assembly.image.accessors_of(token)? {
            let row = row?;
            let def = assembly.method_def(row.method)?;
            if let Some(owner) = owner.as_instance_of(def.owner)? {
                methods.push((row.semantics, def.on(owner)?));
            }
        }
        Ok(Self { owner, assembly, token, name: association.name, flags: association.flags, methods })
    }

    pub fn method(&self, role: u16) -> Option<Method> {
        self.methods.iter().find(|&&(own, _)| own == role).map(|&(_, method)| method)
    }

    /// The type of a property's value, after those of its indexes.
    pub fn types(&self) -> Option<Types> {
        let getter = self.method(GETTER);
        let signature = getter.or(self.method(SETTER))?.signature().ok()?;
        Some(signature.params.iter().copied().chain(getter.map(|_| signature.ret)).collect())
    }

    /// Whether this property hides one of an ancestor.
    pub fn hides(&self, other: &Self) -> bool {
        self.name == other.name && self.owner != other.owner && self.types() == other.types()
    }
}
