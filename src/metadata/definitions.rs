//! The rows that define types and members, or refer to them (ECMA-335 II.22).
//!
//! A record is read from its row at each call. Where one column is often wanted alone, it has a method of its own.

use std::ops::Range;

use cildec::ErrorKind;

use super::error::Result;
use super::flags::{FieldFlags, ImplFlags, MethodFlags, ParamFlags, TypeFlags};
use super::{Image, TableId, Token};

pub struct TypeDefRow<'a> {
    pub namespace: &'a str,
    pub name: &'a str,
    pub flags: TypeFlags,
    /// Null if it has no base.
    pub extends: Token,
}

pub struct TypeRefRow<'a> {
    pub namespace: &'a str,
    pub name: &'a str,
    /// The assembly, the module or the enclosing type in which to look.
    pub scope: Token,
}

pub struct MethodRow<'a> {
    pub name: &'a str,
    pub flags: MethodFlags,
    pub impl_flags: ImplFlags,
    pub signature: &'a [u8],
}

pub struct FieldRow<'a> {
    pub name: &'a str,
    pub flags: FieldFlags,
}

pub struct MemberRefRow<'a> {
    pub parent: Token,
    pub name: &'a str,
    pub signature: &'a [u8],
}

pub struct MethodSpecRow<'a> {
    pub generic: Token,
    /// A signature that lists them.
    pub arguments: &'a [u8],
}

pub struct GenericParamRow<'a> {
    pub token: Token,
    pub name: &'a str,
    pub flags: ParamFlags,
}

/// A parameter, or a result. One that has nothing to say need not have a row.
#[derive(Clone, Copy)]
pub struct ParamRow {
    pub token: Token,
    /// 0 for the result, and 1 for the first parameter.
    pub sequence: u16,
    pub flags: u16,
}

/// An explicit override.
pub struct MethodImplRow {
    pub declaration: Token,
    pub body: Token,
}

/// The `.pack` and `.size` of a class. Zero stands for none.
#[derive(Clone, Copy, Default)]
pub struct ClassLayoutRow {
    pub packing: u16,
    pub size: u32,
}

impl<'a> Image<'a> {
    pub fn type_def(&self, row: u32) -> Result<TypeDefRow<'a>> {
        let row = self.tables().type_def(row)?;
        Ok(TypeDefRow {
            namespace: self.string(row.type_namespace)?,
            name: self.string(row.type_name)?,
            flags: TypeFlags::from_bits_retain(row.flags),
            extends: Token(row.extends.0),
        })
    }

    pub fn type_ref(&self, row: u32) -> Result<TypeRefRow<'a>> {
        let row = self.tables().type_ref(row)?;
        let (namespace, name) = (self.string(row.type_namespace)?, self.string(row.type_name)?);
        Ok(TypeRefRow { namespace, name, scope: Token(row.resolution_scope.0) })
    }

    /// The namespace and name of a type definition or reference; `None` for any other token.
    pub fn type_name(&self, token: Token) -> Result<Option<(&'a str, &'a str)>> {
        Ok(match token.table() {
            _ if token.is_null() => None,
            Some(TableId::TypeDef) => Some(self.type_def(token.rid()).map(|row| (row.namespace, row.name))?),
            Some(TableId::TypeRef) => Some(self.type_ref(token.rid()).map(|row| (row.namespace, row.name))?),
            _ => None,
        })
    }

    pub fn method_def(&self, row: u32) -> Result<MethodRow<'a>> {
        let row = self.tables().method_def(row)?;
        Ok(MethodRow {
            signature: self.blob(row.signature)?,
            name: self.string(row.name)?,
            flags: MethodFlags::from_bits_retain(row.flags),
            impl_flags: ImplFlags::from_bits_retain(row.impl_flags),
        })
    }

    pub fn field(&self, row: u32) -> Result<FieldRow<'a>> {
        let row = self.tables().field(row)?;
        Ok(FieldRow { name: self.string(row.name)?, flags: FieldFlags::from_bits_retain(row.flags) })
    }

    pub fn member_ref(&self, row: u32) -> Result<MemberRefRow<'a>> {
        let row = self.tables().member_ref(row)?;
        let (name, signature) = (self.string(row.name)?, self.blob(row.signature)?);
        Ok(MemberRefRow { parent: Token(row.class.0), name, signature })
    }

    pub fn method_spec(&self, row: u32) -> Result<MethodSpecRow<'a>> {
        let row = self.tables().method_spec(row)?;
        Ok(MethodSpecRow { generic: Token(row.method.0), arguments: self.blob(row.instantiation)? })
    }

    /// The [signature](super::signature) in a row of any table that has one.
    pub fn signature(&self, token: Token) -> Result<&'a [u8]> {
        let (tables, row) = (self.tables(), token.rid());
        self.blob(match token.table() {
            Some(TableId::MethodDef) => tables.method_def(row)?.signature,
            Some(TableId::Field) => tables.field(row)?.signature,
            Some(TableId::MemberRef) => tables.member_ref(row)?.signature,
            Some(TableId::TypeSpec) => tables.type_spec(row)?.signature,
            Some(TableId::StandAloneSig) => tables.stand_alone_sig(row)?.signature,
            Some(TableId::Property) => tables.property(row)?.type_signature,
            _ => return Err(cildec::Error::detached(ErrorKind::OutOfRange, "signature").into()),
        })
    }

    /// The rows of a class's methods.
    pub fn methods_of(&self, class: Token) -> Result<Range<u32>> {
        Ok(self.tables().method_range(class.raw_row())?)
    }

    /// The rows of a class's fields.
    pub fn fields_of(&self, class: Token) -> Result<Range<u32>> {
        Ok(self.tables().field_range(class.raw_row())?)
    }

    /// The row of the class that has the method in this row.
    pub fn owner_of_method(&self, row: u32) -> Result<Option<u32>> {
        Ok(self.tables().type_of_method(cildec::Rid::new(row))?.map(|class| class.get()))
    }

    /// The row of the class that has the field in this row.
    pub fn owner_of_field(&self, row: u32) -> Result<Option<u32>> {
        Ok(self.tables().type_of_field(cildec::Rid::new(row))?.map(|class| class.get()))
    }

    /// The row of the class that a nested one is in.
    pub fn enclosing_type(&self, class: Token) -> Result<Option<u32>> {
        Ok(self.tables().enclosing_type(class.raw_row())?.map(|outer| outer.get()))
    }

    /// The rows of the classes that are directly in one.
    pub fn nested_types(&self, class: Token) -> Result<Vec<u32>> {
        Ok(self.tables().nested_types(class.raw_row())?)
    }

    pub fn interfaces_of(&self, class: Token) -> Result<impl Iterator<Item = Result<Token>>> {
        let rows = self.tables().interface_impls(class.raw_row())?;
        Ok(rows.into_iter().map(|row| Ok(Token(self.tables().interface_impl(row)?.interface.0))))
    }

    pub fn overrides_of(&self, class: Token) -> Result<impl Iterator<Item = Result<MethodImplRow>>> {
        Ok(self.tables().method_impls(class.raw_row())?.into_iter().map(|row| {
            let row = self.tables().method_impl(row)?;
            Ok(MethodImplRow { declaration: Token(row.method_declaration.0), body: Token(row.method_body.0) })
        }))
    }

    pub fn class_layout(&self, class: Token) -> Result<ClassLayoutRow> {
        let row = self.tables().class_layout_of(class.raw_row())?.unwrap_or_default();
        Ok(ClassLayoutRow { packing: row.packing_size, size: row.class_size })
    }

    /// The offset that a field of a class with explicit layout is given.
    pub fn field_offset(&self, field: Token) -> Result<Option<u32>> {
        Ok(self.tables().field_layout_of(field.raw_row())?)
    }

    /// The generic parameters of a class or a method, in order.
    pub fn generic_params(
        &self,
        owner: Token,
    ) -> Result<impl ExactSizeIterator<Item = Result<GenericParamRow<'a>>>> {
        Ok(self.tables().generic_params(owner.raw())?.into_iter().map(|number| self.generic_param(number)))
    }

    pub fn generic_param(&self, number: u32) -> Result<GenericParamRow<'a>> {
        let row = self.tables().generic_param(number)?;
        Ok(GenericParamRow {
            token: Token::new(TableId::GenericParam, number),
            name: self.string(row.name)?,
            flags: ParamFlags::from_bits_retain(row.flags),
        })
    }

    pub fn constraints_of(&self, param: Token) -> Result<impl Iterator<Item = Result<Token>>> {
        let rows = self.tables().generic_param_constraints(param.raw_row())?;
        Ok(rows.into_iter().map(|row| Ok(Token(self.tables().generic_param_constraint(row)?.constraint.0))))
    }

    pub fn params_of(&self, method: Token) -> Result<impl Iterator<Item = Result<ParamRow>>> {
        Ok(self.tables().param_range(method.raw_row())?.map(|number| self.param(number)))
    }

    pub fn param(&self, number: u32) -> Result<ParamRow> {
        let row = self.tables().param(number)?;
        Ok(ParamRow { token: Token::new(TableId::Param, number), sequence: row.sequence, flags: row.flags })
    }

    pub fn param_name(&self, param: Token) -> Result<&'a str> {
        self.string(self.tables().param(param.rid())?.name)
    }
}
