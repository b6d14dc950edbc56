//! Fields, array elements, and variables that are reached by address.

use super::{Code, Item};
use crate::api::convert::can_be_object;
use crate::api::link::Step;
use crate::api::members;
use crate::emit::{invalid, require};
use crate::loader::{Field, Known, Member, Primitive, Type, TypeKind, known};
use crate::metadata::cil::OpCode::{self, *};
use crate::metadata::flags::FieldFlags;

impl Code {
    /// `ldfld`, `stfld` or `ldflda`, or its counterpart if the field is static.
    pub fn access_field(&mut self, opcode: OpCode, owner: Type, name: &str) -> Step<()> {
        let field = members::field(owner, name)?;
        let (flags, ty) = (field.def.flags, field.ty()?);
        require!(!flags.contains(FieldFlags::LITERAL), "'{field}' is a constant, and has no storage");
        require!(opcode == Ldfld || !flags.contains(FieldFlags::INIT_ONLY), "'{field}' is read-only");
        if opcode == Stfld {
            self.pop_as(ty, format_args!("the value of '{field}'"))?;
        }
        if !field.def.is_static() {
            self.pop_holder(field, opcode == Ldfld)?;
        }
        let emitted = match (opcode, field.def.is_static()) {
            (_, false) => opcode,
            (Ldfld, true) => Ldsfld,
            (Stfld, true) => Stsfld,
            (_, true) => Ldsflda,
        };
        self.emit(emitted, Member::Field(field))?;
        match opcode {
            Ldfld => self.push(ty),
            Ldflda => self.push(ty.by_ref()?),
            _ => Ok(()),
        }
    }

    /// Pops what has an instance field. A struct is changed only through its address.
    fn pop_holder(&mut self, field: Field, only_reads: bool) -> Step<()> {
        let owner = field.owner;
        let is_value = only_reads && self.stack.last() == Some(&Item::Of(owner));
        let wanted = if owner.is_value_type() && !is_value { owner.by_ref()? } else { owner };
        self.pop_as(wanted, format_args!("the holder of '{field}'")).map(drop)
    }

    pub fn new_array(&mut self, element: Type) -> Step<()> {
        require!(can_be_object(element), "there are no arrays of '{element}'");
        self.pop_as(self.primitive(Primitive::I4), "the length")?;
        self.emit_type(Newarr, element)?;
        self.push(element.vector()?)
    }

    pub fn array_length(&mut self) -> Step<()> {
        self.pop_array()?;
        self.out.op(Ldlen).op(ConvI4);
        self.push(self.primitive(Primitive::I4))
    }

    /// `ldelem`, `stelem` or `ldelema`.
    pub fn access_element(&mut self, opcode: OpCode) -> Step<()> {
        let value = (opcode == Stelem).then(|| self.pop()).transpose()?;
        self.pop_as(self.primitive(Primitive::I4), "the index")?;
        let element = self.pop_array()?;
        self.emit_type(opcode, element)?;
        match value {
            Some(value) => check_stored(value, element),
            None => self.push(if opcode == Ldelem { element } else { element.by_ref()? }),
        }
    }

    /// Returns the type of its elements.
    fn pop_array(&mut self) -> Step<Type> {
        let array = self.pop()?;
        match self.type_of(array).kind {
            TypeKind::Vector(element) => Ok(element),
            _ => Err(invalid(format!("{array} is no one-dimensional array"))),
        }
    }

    /// `ldobj` or `stobj`.
    pub fn access_indirect(&mut self, opcode: OpCode) -> Step<()> {
        let (value, address) = ((opcode == Stobj).then(|| self.pop()).transpose()?, self.pop()?);
        let ty = address.pointee().ok_or_else(|| invalid(format!("{address} is no address")))?;
        self.emit_type(opcode, ty)?;
        value.map_or_else(|| self.push(ty), |value| check_stored(value, ty))
    }

    pub fn type_object(&mut self, ty: Type) -> Step<()> {
        let class = known::Type.resolve(ty.loader)?;
        self.emit_type(Ldtoken, ty)?;
        self.emit(Call, Member::Method(known::Type::GetTypeFromHandle.resolve(ty.loader)?))?;
        self.push(class)
    }
}

fn check_stored(value: Item, variable: Type) -> Step<()> {
    require!(value.fits(variable)?, "the value must be '{variable}', not {value}");
    Ok(())
}
