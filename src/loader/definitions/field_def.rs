//! Definitions of fields.

use once_cell::race::OnceRef;

use crate::loader::{Result, Type, TypeData, TypeDef, by_address};
use crate::metadata::flags::FieldFlags;
use crate::metadata::{TableId, Token, signature};

/// A row of the field table.
pub struct FieldDef {
    pub owner: &'static TypeDef,
    pub token: Token,
    /// Its position among the owner's fields.
    pub index: usize,
    pub name: &'static str,
    pub flags: FieldFlags,
    ty: OnceRef<'static, TypeData>,
    layout_ty: OnceRef<'static, TypeData>,
}

by_address!(FieldDef, |this| this);

impl FieldDef {
    pub(super) fn read(owner: &'static TypeDef, index: usize, number: u32) -> Result<Self> {
        let row = owner.assembly.image.field(number)?;
        Ok(Self {
            owner,
            token: Token::new(TableId::Field, number),
            index,
            name: row.name,
            flags: row.flags,
            ty: OnceRef::new(),
            layout_ty: OnceRef::new(),
        })
    }

    pub fn is_static(&self) -> bool {
        self.flags.contains(FieldFlags::STATIC)
    }

    /// The signature as the assembly has it.
    pub fn signature_blob(&self) -> Result<&'static [u8]> {
        Ok(self.owner.assembly.image.signature(self.token)?)
    }

    pub fn ty(&self) -> Result<Type> {
        let read = || self.owner.assembly.signature_type(&signature::field(self.signature_blob()?)?);
        self.ty.get_or_try_init(|| read().map(Type::data)).map(Type::from)
    }

    /// The field's type, or `object` for any class. Laying out a field so loads no assembly for its class.
    pub(in crate::loader) fn ty_for_layout(&self) -> Result<Type> {
        use signature::Type as Raw;
        let find = || match signature::field(self.signature_blob()?)?.split_modifiers().1 {
            Raw::Named { is_value_type: false, .. } | Raw::Vector(_) | Raw::Array(..) => {
                Ok(self.owner.loader().basics().object)
            }
            _ => self.ty(),
        };
        self.layout_ty.get_or_try_init(|| find().map(Type::data)).map(Type::from)
    }
}
