//! The custom attributes on an assembly, a type or a member.

use std::fmt;

use super::link::{Call, Link, Step};
use super::{Assembly, Error, Field, Method, Object, Property, Result, Type};
use crate::icalls::reflection::attributes;
use crate::loader::{self, LoadError, known};
use crate::metadata::Token;

/// A custom attribute. To list it runs none of its code.
#[derive(Clone)]
pub struct Attribute {
    assembly: Link<&'static loader::Assembly>,
    row: u32,
    class: Type,
}

impl Attribute {
    /// Its class.
    pub fn class(&self) -> &Type {
        &self.class
    }

    /// A new object of that class, made with the attribute's arguments. Its fields and properties have them.
    pub fn instantiate(&self) -> Result<Object> {
        self.assembly.enter(|call, assembly| {
            let (attribute, base) =
                (attributes::Attribute { assembly, row: self.row }, call.thread.known(known::Attribute)?);
            let object = call.reflect(attributes::instantiate(call.thread, attribute, base))?;
            call.root(object.ok_or_else(|| Error::Mismatch(format!("A '{}' is no object.", self.class)))?)
        })
    }
}

impl fmt::Debug for Attribute {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}]", self.class)
    }
}

impl Call<'_> {
    fn attributes(self, assembly: &'static loader::Assembly, parent: Token) -> Step<Vec<Attribute>> {
        let rows = if parent.is_null() {
            Vec::new()
        } else {
            assembly.image.attributes_of(parent).map_err(LoadError::from)?
        };
        let describe = |row| {
            let constructor = attributes::Attribute { assembly, row }.constructor().ok()?;
            Some(Attribute { assembly: self.link(assembly), row, class: Type(self.link(constructor.owner)) })
        };
        Ok(rows.into_iter().filter_map(describe).collect())
    }
}

fn first_of(all: Vec<Attribute>, class: &Type) -> Result<Option<Attribute>> {
    for attribute in all {
        if attribute.class.is_subtype_of(class)? {
            return Ok(Some(attribute));
        }
    }
    Ok(None)
}

macro_rules! attributed {
    ($($name:ty: |$this:ident| $list:expr;)*) => {$(
        impl $name {
            /// The attributes that are written on it, without any whose class cannot be loaded.
            pub fn attributes(&self) -> Result<Vec<Attribute>> {
                let $this = self;
                $list
            }

            /// The first of those that is of this class, or of one that extends it.
            pub fn attribute(&self, class: &Type) -> Result<Option<Attribute>> {
                first_of(self.attributes()?, class)
            }
        }
    )*};
}

attributed! {
    Assembly: |this| this.link.enter(|call, assembly| call.attributes(assembly, Token::MANIFEST));
    Type: |this| this.0.enter(|call, ty| ty.def().map_or(Ok(Vec::new()), |def| call.attributes(def.assembly, def.token)));
    Method: |this| this.0.enter(|call, method| call.attributes(method.def.owner.assembly, method.def.token));
    Field: |this| this.enter(|call, field| call.attributes(field.def.owner.assembly, field.def.token));
    Property: |this| this.declaring_type().assembly()?.link.enter(|call, assembly| call.attributes(assembly, this.token));
}
