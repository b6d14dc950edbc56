//! What is attached to a definition: attributes, constants, marshalling, imports, properties and events.

use std::ops::Range;

use super::error::Result;
use super::{Image, TableId, Token};

pub struct AttributeRow<'a> {
    pub constructor: Token,
    /// Its arguments (ECMA-335 II.23.3).
    pub value: &'a [u8],
}

pub struct ConstantRow<'a> {
    pub element_type: u8,
    pub value: &'a [u8],
}

/// What a platform invoke calls.
pub struct ImportRow<'a> {
    pub library: &'a str,
    /// Empty if that is the method's own name.
    pub entry_point: &'a str,
    pub flags: u16,
}

/// A property or an event.
pub struct AssociationRow<'a> {
    pub name: &'a str,
    pub flags: u16,
}

pub struct AccessorRow {
    /// Whether it gets, sets, adds and so on (ECMA-335 II.23.1.12).
    pub semantics: u16,
    /// The row of the method.
    pub method: u32,
}

impl<'a> Image<'a> {
    /// The rows of the custom attributes on `parent`.
    pub fn attributes_of(&self, parent: Token) -> Result<Vec<u32>> {
        Ok(self.tables().custom_attributes(parent.raw())?)
    }

    pub fn attribute_at(&self, row: u32) -> Result<AttributeRow<'a>> {
        let row = self.tables().custom_attribute(row)?;
        Ok(AttributeRow { constructor: Token(row.constructor.0), value: self.blob(row.value)? })
    }

    /// The value of the first custom attribute on `parent` whose class has this name. Nothing is loaded to tell.
    pub fn attribute(&self, parent: Token, namespace: &str, name: &str) -> Result<Option<&'a [u8]>> {
        self.attribute_where(parent, namespace, name, |_| true)
    }

    /// The same, among those with a value that is wanted.
    pub fn attribute_where(
        &self,
        parent: Token,
        namespace: &str,
        name: &str,
        is_wanted: impl Fn(&[u8]) -> bool,
    ) -> Result<Option<&'a [u8]>> {
        let tables = self.tables();
        for row in self.attributes_of(parent)? {
            let row = tables.custom_attribute(row)?;
            let class = match row.constructor.as_rid() {
                Some(method) => tables.type_of_method(method)?.map_or(0, |class| class.token().0),
                None => tables.member_ref(row.constructor.rid())?.class.0,
            };
            if self.type_name(Token(class))? == Some((namespace, name)) {
                let value = self.blob(row.value)?;
                if is_wanted(value) {
                    return Ok(Some(value));
                }
            }
        }
        Ok(None)
    }

    /// The constant of a field, a parameter or a property.
    pub fn constant_of(&self, parent: Token) -> Result<Option<ConstantRow<'a>>> {
        let Some(row) = self.tables().constant_of(parent.raw())? else { return Ok(None) };
        Ok(Some(ConstantRow { element_type: row.element_type(), value: self.blob(row.value)? }))
    }

    /// The marshalling descriptor of a field or a parameter (ECMA-335 II.23.4).
    pub fn marshalling_of(&self, parent: Token) -> Result<Option<&'a [u8]>> {
        let index = self.tables().field_marshal_of(parent.raw())?;
        index.map(|index| self.blob(cildec::BlobIndex(index))).transpose()
    }

    pub fn import_of(&self, method: Token) -> Result<Option<ImportRow<'a>>> {
        let Some(row) = self.tables().impl_map_of(method.raw())? else { return Ok(None) };
        let library = self.string(self.tables().module_ref(row.import_scope.get())?.name)?;
        Ok(Some(ImportRow { library, entry_point: self.string(row.import_name)?, flags: row.mapping_flags }))
    }

    /// The rows of a class's properties.
    pub fn properties_of(&self, class: Token) -> Result<Range<u32>> {
        let Some(map) = self.tables().property_map_of(class.raw_row())? else { return Ok(0..0) };
        Ok(self.tables().property_range(map)?)
    }

    /// The rows of a class's events.
    pub fn events_of(&self, class: Token) -> Result<Range<u32>> {
        let Some(map) = self.tables().event_map_of(class.raw_row())? else { return Ok(0..0) };
        Ok(self.tables().event_range(map)?)
    }

    pub fn association(&self, token: Token) -> Result<AssociationRow<'a>> {
        let (name, flags) = match token.table() {
            Some(TableId::Property) => {
                self.tables().property(token.rid()).map(|row| (row.name, row.flags))?
            }
            _ => self.tables().event(token.rid()).map(|row| (row.name, row.event_flags))?,
        };
        Ok(AssociationRow { name: self.string(name)?, flags })
    }

    /// The methods of a property or an event.
    pub fn accessors_of(&self, association: Token) -> Result<impl Iterator<Item = Result<AccessorRow>>> {
        Ok(self.tables().semantics_for(association.raw())?.into_iter().map(|row| {
            let row = self.tables().method_semantics(row)?;
            Ok(AccessorRow { semantics: row.semantics, method: row.method.get() })
        }))
    }
}
