//! Decodes the arguments of a custom attribute into objects (ECMA-335 II.23.3).

use super::accessors::Accessors;
use super::constants::{bits, box_bits};
use super::error::{Error, Result, raise};
use super::{accessors, type_parser};
use crate::loader::{Assembly, Field, Primitive, Storage, Type, TypeKind, known};
use crate::metadata::TableId;
use crate::metadata::blob::Reader;
use crate::vm::{Fault, Object, Thread};

/// How deeply arrays of objects may nest.
const MAX_DEPTH: u32 = 32;
/// What every blob starts with.
pub const PROLOG: &[u8] = &[1, 0];

/// What a named argument sets.
#[derive(Clone, Copy)]
pub enum Target {
    Field(Field),
    Property(&'static Accessors),
}

impl Target {
    pub fn ty(self) -> Result<Type> {
        match self {
            Target::Field(field) => Ok(field.ty()?),
            Target::Property(property) => match property.types().as_deref() {
                Some(&[ty]) => Ok(ty),
                _ => Err(damaged()),
            },
        }
    }
}

/// Gives the constructor's arguments, then the number of named arguments, then those.
pub struct Decoder<'a> {
    thread: &'a Thread,
    assembly: &'static Assembly,
    blob: Reader<'static>,
    find_type: FindType,
}

/// Gives the type that a name in the metadata of an assembly stands for.
pub type FindType = fn(&Thread, &'static Assembly, &str) -> Result<Type>;

/// A named argument, as it is written.
pub struct Named<'a> {
    pub is_field: bool,
    pub name: &'static str,
    pub ty: Type,
    pub value: Option<Object<'a>>,
}

pub fn damaged() -> Error {
    raise(Fault::CustomAttributeFormat, "Binary format of the specified custom attribute was invalid.")
}

impl<'a> Decoder<'a> {
    pub fn new(thread: &'a Thread, assembly: &'static Assembly, blob: &'static [u8]) -> Self {
        Self::within(thread, assembly, blob.strip_prefix(PROLOG).unwrap_or_default(), type_parser::named)
    }

    /// Goes on from a place after the prolog.
    pub fn within(
        thread: &'a Thread,
        assembly: &'static Assembly,
        rest: &'static [u8],
        find_type: FindType,
    ) -> Self {
        Self { thread, assembly, blob: Reader(rest), find_type }
    }

    /// How many bytes have not been read.
    pub fn remaining(&self) -> usize {
        self.blob.0.len()
    }

    pub fn value(&mut self, ty: Type) -> Result<Option<Object<'a>>> {
        self.value_within(ty, MAX_DEPTH)
    }

    pub fn named_count(&mut self) -> Result<u16> {
        if self.blob.0.is_empty() {
            Ok(0)
        } else {
            self.blob.array().map(u16::from_le_bytes).ok_or_else(damaged)
        }
    }

    pub fn next_named(&mut self) -> Result<Named<'a>> {
        const FIELD: u8 = 0x53;
        let [kind] = self.blob.array().ok_or_else(damaged)?;
        let (ty, name) = (self.ty()?, self.text()?.ok_or_else(damaged)?);
        Ok(Named { is_field: kind == FIELD, name, ty, value: self.value(ty)? })
    }

    /// The next named argument of an attribute of this class. The value has the target's type.
    pub fn named(&mut self, class: Type) -> Result<(Target, Option<Object<'a>>)> {
        let Named { is_field, name, value, .. } = self.next_named()?;
        let target =
            if is_field { class.field(name).ok().map(Target::Field) } else { self.property(class, name)? };
        let target = target.ok_or_else(|| {
            raise(Fault::CustomAttributeFormat, format!("'{class}' has no member '{name}'."))
        })?;
        match (value, target.ty()?) {
            (Some(value), wanted) if !value.is_instance_of(wanted)? && !value.ty().unboxes_as(wanted) => {
                Err(damaged())
            }
            (value, _) => Ok((target, value)),
        }
    }

    fn property(&self, class: Type, name: &str) -> Result<Option<Target>> {
        for owner in class.lineage()? {
            let all = accessors::declared_by(self.thread, owner, TableId::Property)?;
            if let Some(found) =
                all.iter().find(|own| own.name == name && own.method(accessors::SETTER).is_some())
            {
                return Ok(Some(Target::Property(found)));
            }
        }
        Ok(None)
    }

    fn text(&mut self) -> Result<Option<&'static str>> {
        self.blob.text().ok_or_else(damaged)
    }

    fn named_type(&mut self) -> Result<Option<Type>> {
        self.text()?.map(|name| (self.find_type)(self.thread, self.assembly, name)).transpose()
    }

    /// The type that comes before a named argument or an `object`.
    fn ty(&mut self) -> Result<Type> {
        const VECTOR: u8 = 0x1d;
        let is_vector = self.blob.0.first() == Some(&VECTOR) && self.blob.bytes(1).is_some();
        let basics = self.assembly.loader.basics();
        let ty = match self.blob.array().ok_or_else(damaged)? {
            [0x0e] => basics.string,
            [0x50] => self.thread.known(known::Type)?,
            [0x51] => basics.object,
            [0x55] => self.named_type()?.ok_or_else(damaged)?,
            [code] => basics.primitive(Primitive::from_element_type(code).ok_or_else(damaged)?),
        };
        Ok(if is_vector { ty.vector()? } else { ty })
    }

    fn value_within(&mut self, ty: Type, depth: u32) -> Result<Option<Object<'a>>> {
        let (thread, basics) = (self.thread, self.assembly.loader.basics());
        let depth = depth.checked_sub(1).ok_or_else(damaged)?;
        match (ty.storage, ty.kind) {
            (Storage::Primitive(primitive), TypeKind::Class(..)) => {
                let value =
                    self.blob.bytes(primitive.size() as usize).and_then(|bytes| bits(primitive, bytes));
                box_bits(thread, ty, value.ok_or_else(damaged)?).map(Some)
            }
            (_, TypeKind::Vector(element)) => self.vector(element, depth),
            _ if ty == basics.string => {
                Ok(self.text()?.map(|text| thread.new_string(text)).transpose()?.map(|text| *text))
            }
            _ if ty == basics.object => self.ty().and_then(|exact| self.value_within(exact, depth)),
            _ if known::Type.is(ty) => Ok(self.named_type()?.map(|ty| thread.type_object(ty)).transpose()?),
            _ => Err(damaged()),
        }
    }

    fn vector(&mut self, element: Type, depth: u32) -> Result<Option<Object<'a>>> {
        const NULL: u32 = u32::MAX;
        let length = match self.blob.array().map(u32::from_le_bytes) {
            Some(NULL) => return Ok(None),
            Some(length) if length as usize <= self.blob.0.len() => length as usize,
            _ => return Err(damaged()),
        };
        let array = self.thread.new_vector(element, length)?;
        for place in (0..length).filter_map(|index| array.variable(index)) {
            place.unbox(self.thread, self.value_within(element, depth)?)?;
        }
        Ok(Some(*array))
    }
}
