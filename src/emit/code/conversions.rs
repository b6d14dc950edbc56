//! Conversions: between numbers, to and from boxes, and between classes.

use super::arithmetic::Number;
use super::{Code, Item, is_class, is_parameter};
use crate::api::convert::can_be_object;
use crate::api::link::Step;
use crate::emit::{invalid, require};
use crate::loader::{Primitive, Type};
use crate::metadata::cil::OpCode::{self, *};

impl Code {
    pub fn convert(&mut self, to: Type) -> Step<()> {
        let item = self.pop()?;
        let from = self.type_of(item);
        self.definition.positional_type(to)?;
        let numbers = item.primitive().zip(Item::Of(to).primitive());
        if item.fits(to)? {
            // The value stays as it is.
        } else if let Some((from, to)) =
            numbers.filter(|&(from, to)| from != Primitive::Bool && to != Primitive::Bool)
        {
            self.convert_number(from, to);
        } else if !item.is_reference() && is_class(to) && boxes_as(from, to)? {
            self.emit_type(Box, from)?;
            if is_parameter(from) && to != self.basics.object {
                // A constraint is not checked when the method is instantiated.
                self.emit_type(Castclass, to)?;
            }
        } else if item.is_reference() && !is_class(to) && boxes_as(to, from)? {
            self.emit_type(UnboxAny, to)?;
        } else if item.is_reference() && is_class(to) && may_be_both(from, to)? {
            self.emit_type(Castclass, to)?;
        } else {
            return Err(invalid(format!("there is no conversion from {item} to '{to}'")));
        }
        self.push(to)
    }

    pub fn is_instance(&mut self, ty: Type) -> Step<()> {
        self.pop_as(self.basics.object, "the value")?;
        require!(can_be_object(ty), "no object is a '{ty}'");
        self.emit_type(Isinst, ty)?;
        self.out.op(Ldnull).op(CgtUn);
        self.push(self.primitive(Primitive::Bool))
    }

    fn convert_number(&mut self, from: Primitive, to: Primitive) {
        if (Number::of(from), Number::of(to)) == (Number::Unsigned, Number::Float) {
            self.out.op(ConvRUn);
        }
        self.out.op(conversion(from, to));
    }
}

fn conversion(from: Primitive, to: Primitive) -> OpCode {
    // An integer is widened by its own sign.
    let is_signed = Number::of(if Number::of(from) == Number::Float { to } else { from }) == Number::Signed;
    match to {
        Primitive::I1 => ConvI1,
        Primitive::U1 | Primitive::Bool => ConvU1,
        Primitive::I2 => ConvI2,
        Primitive::U2 | Primitive::Char => ConvU2,
        Primitive::I4 => ConvI4,
        Primitive::U4 => ConvU4,
        Primitive::I8 | Primitive::U8 if is_signed => ConvI8,
        Primitive::I8 | Primitive::U8 => ConvU8,
        Primitive::I | Primitive::U if is_signed => ConvI,
        Primitive::I | Primitive::U => ConvU,
        Primitive::R4 => ConvR4,
        Primitive::R8 => ConvR8,
    }
}

/// Whether the box of a value is a `class`.
fn boxes_as(value: Type, class: Type) -> Step<bool> {
    Ok(can_be_object(value) && value.nullable_value().unwrap_or(value).is_subtype_of(class)?)
}

/// Whether a cast between two classes can succeed.
fn may_be_both(from: Type, to: Type) -> Step<bool> {
    let is_open = !from.is_closed() || !to.is_closed();
    let may_implement = |class: Type, interface: Type| interface.is_interface() && !class.is_sealed();
    Ok(is_open || to.is_subtype_of(from)? || may_implement(from, to) || may_implement(to, from))
}
