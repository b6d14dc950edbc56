//! What qualifies the type of a field, a property or a parameter: custom modifiers and marshalling descriptors.

use super::objects::{Fields, type_array};
use crate::icalls::common::reflection::error::Result;
use crate::loader::{Assembly, Scope, Types, mono};
use crate::metadata::blob::Reader;
use crate::metadata::{Token, signature};
use crate::vm::{Array, Object, Thread};

/// The optional modifiers or the required ones, unless there are none.
pub fn array<'t>(
    thread: &'t Thread,
    assembly: &'static Assembly,
    ty: &signature::Type,
    optional: bool,
) -> Result<Option<Array<'t>>> {
    let chosen = ty.split_modifiers().0.into_iter().filter(|modifier| modifier.is_required != optional);
    let types = chosen.map(|modifier| Ok(assembly.ty(modifier.token)?)).collect::<Result<Types>>()?;
    (!types.is_empty()).then(|| type_array(thread, &types)).transpose()
}

/// The `MarshalAsAttribute` that a field's or a parameter's descriptor amounts to (ECMA-335 II.23.4).
pub fn marshal_as<'t>(
    thread: &'t Thread,
    assembly: &'static Assembly,
    parent: Token,
) -> Result<Option<Object<'t>>> {
    const FIXED_STRING: u32 = 0x17;
    const FIXED_ARRAY: u32 = 0x1e;
    const ARRAY: u32 = 0x2a;
    const CUSTOM: u32 = 0x2c;
    let Some(blob) = assembly.image.marshalling_of(parent)? else { return Ok(None) };
    let mut blob = Reader(blob);
    let attribute = thread.new_object(thread.known(mono::MarshalAsAttribute)?)?;
    let (fields, kind) = (Fields::of_object(thread, attribute), blob.number().unwrap_or(0));
    fields.set(mono::MarshalAsAttribute::utype, kind)?;
    match kind {
        FIXED_STRING | FIXED_ARRAY => {
            fields.set(mono::MarshalAsAttribute::SizeConst, blob.number().unwrap_or(0))?;
            fields.set(mono::MarshalAsAttribute::ArraySubType, blob.number().unwrap_or(0))?;
        }
        ARRAY => {
            fields.set(mono::MarshalAsAttribute::ArraySubType, blob.number().unwrap_or(0))?;
            fields.set(mono::MarshalAsAttribute::SizeParamIndex, blob.number().unwrap_or(0) as u16)?;
            fields.set(mono::MarshalAsAttribute::SizeConst, blob.number().unwrap_or(0))?;
        }
        CUSTOM => {
            let [_guid, _native_name, marshaler, cookie] = std::array::from_fn(|_| blob.text().flatten());
            fields.reflect(mono::MarshalAsAttribute::MarshalType, marshaler)?;
            fields.reflect(mono::MarshalAsAttribute::MarshalCookie, cookie)?;
        }
        _ => {}
    }
    Ok(Some(attribute))
}
