//! Values under `DisableRuntimeMarshalling`: C gets the managed bytes, and no attribute counts.

use super::converter::{Converter, Position};
use super::scalars::Same;
use crate::arch::CType;
use crate::icalls::common::interop::refusal::{Planned, unsupported};
use crate::loader::{Field, Storage, Type};
use crate::metadata::flags::TypeFlags;

pub fn verbatim(ty: Type) -> Planned<Box<dyn Converter>> {
    Ok(Box::new(Same(c_type(ty, Position::Argument)?)))
}

fn c_type(ty: Type, position: Position) -> Planned<CType> {
    let def = match (ty.storage, ty.def()) {
        (Storage::Void, _) => return Ok(CType::Void),
        (Storage::Primitive(primitive), _) => return Ok(Same::number(primitive).0),
        (Storage::Struct, Some(def)) if def.flags.intersects(TypeFlags::SEQUENTIAL | TypeFlags::EXPLICIT) => {
            def
        }
        (Storage::Struct, _) => return unsupported(ty, "it has neither sequential nor explicit layout"),
        _ => return unsupported(ty, "its assembly has disabled run-time marshalling"),
    };
    let mut fields = Vec::new();
    for field in def.fields()?.iter().filter(|field| !field.is_static()).map(|def| Field { owner: ty, def }) {
        fields.push((field.offset()? as usize, c_type(field.ty()?, position.inside(ty)?)?));
    }
    let layout = ty.layout()?;
    Ok(CType::of_fields(layout.size as usize, layout.align as usize, fields))
}
