//! The members of an enum.

use super::objects::string_array;
use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::reflection::constants::Constant;
use crate::icalls::common::reflection::error::{Result, raise};
use crate::icalls::dotnet::arguments::{Bool, OnStack, QCall, QCallType, TypeHandle};
use crate::loader::{Primitive, Storage};
use crate::vm::{Fault, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "QCall" {
        "Enum_GetValuesAndNames" => members,
    }
};

/// What the library keeps the values of an enum as.
fn unsigned(primitive: Primitive) -> Primitive {
    match primitive {
        Primitive::Bool | Primitive::I1 => Primitive::U1,
        Primitive::I2 => Primitive::U2,
        Primitive::I4 => Primitive::U4,
        Primitive::I8 => Primitive::U8,
        Primitive::I => Primitive::U,
        other => other,
    }
}

/// In the order of their declaration. The library sorts them.
fn members<'t>(
    thread: &'t Thread,
    QCall(TypeHandle(ty)): QCallType,
    values_out: OnStack<'t>,
    names_out: OnStack<'t>,
    Bool(wants_names): Bool,
) -> Result<()> {
    let (Some(def), Storage::Primitive(primitive)) = (ty.def(), ty.storage) else {
        return Err(raise(Fault::Argument, format!("'{ty}' is no enum.")));
    };
    let (mut names, mut values) = (Vec::new(), Vec::new());
    for field in def.fields()? {
        if let Some(Constant::Primitive(_, bits)) = Constant::of(def.assembly, field.token)? {
            names.push(field.name);
            values.push(bits);
        }
    }
    let array = thread.new_vector(ty.loader.basics().primitive(unsigned(primitive)), values.len())?;
    for (variable, bits) in (0..).map_while(|index| array.variable(index)).zip(values) {
        variable.set_bits(bits);
    }
    values_out.set(thread, *array);
    if wants_names {
        names_out.set(thread, *string_array(thread, &names)?);
    }
    Ok(())
}
