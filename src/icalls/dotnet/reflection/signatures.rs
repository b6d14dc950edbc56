//! `System.Signature`: the types of a method, a field or a property, and their custom modifiers.

use super::objects::type_array;
use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::pointer::Pointer;
use crate::icalls::common::reflection::error::Result;
use crate::icalls::common::reflection::types::assembly;
use crate::icalls::dotnet::arguments::{Bool, OnStack, QCall, QCallType, TypeHandle};
use crate::loader::dotnet::{self, Signature as Own};
use crate::loader::{Convention, Field, Method, Scope, Signature, Type, Types, known};
use crate::metadata::{positions, signature};
use crate::vm::{Fault, Object, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "System.Signature" {
        "GetCallingConventionFromFunctionPointerAtOffsetInternal(void*, int32, int32)" =>
            |_: &Thread, blob: Pointer, length: u32, offset: u32| {
                Result::Ok(positions::convention_at(blob.bytes(length as usize), offset as usize)?.map_or(0, u32::from))
            },
        // A method that is in no assembly has no blob, and no modifiers.
        "GetParameterOffsetInternal(void*, int32, int32)" => |_: &Thread, blob: Option<Pointer>, length: u32, index: u32| {
            Result::Ok(blob.map_or(Ok(0), |blob| positions::of_parameter(blob.bytes(length as usize), index))? as u32)
        },
        "GetTypeParameterOffsetInternal(void*, int32, int32, int32)" => part_offset,
    }
    "QCall" {
        "Signature_AreEqual" => are_equal,
        "Signature_GetCustomModifiersAtOffset" => modifiers,
        "Signature_Init" => fill,
    }
};

fn declaring_type(thread: &Thread, this: Object) -> Result<Type> {
    let object: Option<Object> = this.get(thread, Own::_declaringType)?;
    Ok(thread.type_of(object.ok_or_else(|| thread.fault(Fault::NullReference))?)?)
}

/// In terms of the parameters of its class.
fn of_property(class: Type, blob: &[u8]) -> Result<Signature> {
    Ok(assembly(class).load_signature(&signature::property(blob)?)?)
}

/// From a method, from a field, or else from the blob of a property.
fn fill<'t>(
    thread: &'t Thread,
    this: OnStack<'t>,
    given: Option<Pointer>,
    length: u32,
    field: Option<&'static Field>,
    method: Option<Method>,
) -> Result<()> {
    let this = this.object(thread)?;
    let blob = match (method, field, &given) {
        (Some(method), ..) if method.def.token.is_null() => &[],
        (Some(method), ..) => method.def.signature_blob()?,
        (_, Some(field), _) => field.def.signature_blob()?,
        (.., given) => given.as_ref().map_or(&[][..], |given| given.bytes(length as usize)),
    };
    this.set(thread, Own::_pMethod, method)?;
    this.set(thread, Own::_sig, if blob.is_empty() { 0 } else { blob.as_ptr().expose_provenance() })?;
    this.set(thread, Own::_csig, blob.len() as u32)?;
    // A dynamic method has brought its types.
    if this.get::<Option<Object>>(thread, Own::_returnTypeORfieldType)?.is_some() {
        return Ok(());
    }
    let ty = match (method, field) {
        (Some(method), _) => fill_call(thread, this, method.signature()?)?,
        (_, Some(field)) => field.ty()?,
        _ => {
            let class = declaring_type(thread, this)?;
            match signature::field(blob) {
                // A literal field has no handle.
                Ok(raw) => assembly(class).signature_type(&raw)?.substitute(class.generics())?,
                Err(_) => fill_call(thread, this, &of_property(class, blob)?.substitute(class.generics())?)?,
            }
        }
    };
    Ok(this.set(thread, Own::_returnTypeORfieldType, Some(thread.type_object(ty)?))?)
}

/// Sets the parameters and the calling convention, and gives the type of the result.
fn fill_call<'t>(thread: &'t Thread, this: Object<'t>, signature: &Signature) -> Result<Type> {
    const STANDARD: u32 = 0x1;
    const VAR_ARGS: u32 = 0x2;
    const HAS_THIS: u32 = 0x20;
    let kind = if matches!(signature.convention, Convention::VarArg { .. }) { VAR_ARGS } else { STANDARD };
    this.set(thread, Own::convention, if signature.has_this { kind | HAS_THIS } else { kind })?;
    this.set(
        thread,
        Own::_arguments,
        Some(type_array(thread, dotnet::RuntimeType, signature.fixed_params())?),
    )?;
    Ok(signature.ret)
}

/// Of two properties.
fn are_equal(
    _: &Thread,
    first: Pointer,
    first_length: u32,
    QCall(TypeHandle(first_class)): QCallType,
    second: Pointer,
    second_length: u32,
    QCall(TypeHandle(second_class)): QCallType,
) -> Result<Bool> {
    let first = of_property(first_class, first.bytes(first_length as usize))?;
    Ok(Bool(first == of_property(second_class, second.bytes(second_length as usize))?))
}

fn part_offset(_: &Thread, blob: Option<Pointer>, length: u32, offset: u32, index: u32) -> Result<i32> {
    let Some(blob) = blob else { return Ok(-1) };
    Ok(positions::of_part(blob.bytes(length as usize), offset as usize, index)?
        .map_or(-1, |offset| offset as i32))
}

/// Those nearest to the type come first.
fn modifiers<'t>(
    thread: &'t Thread,
    this: OnStack<'t>,
    offset: i32,
    Bool(required): Bool,
    result: OnStack<'t>,
) -> Result<()> {
    let (this, mut types) = (this.object(thread)?, Types::new());
    // SAFETY: `fill` has set both fields, to a blob in an image.
    let blob = unsafe { Pointer::new(this.get(thread, Own::_sig)?) };
    if let (Some(blob), Ok(offset)) = (blob, usize::try_from(offset)) {
        let (class, length) = (declaring_type(thread, this)?, this.get::<u32>(thread, Own::_csig)?);
        let method: Option<Method> = this.get(thread, Own::_pMethod)?;
        let generics = method.map_or(class.generics(), Method::generics);
        for modifier in positions::modifiers_at(blob.bytes(length as usize), offset)?.into_iter().rev() {
            if modifier.is_required == required {
                types.push(assembly(class).ty(modifier.token)?.substitute(generics)?);
            }
        }
    }
    result.set(thread, *type_array(thread, known::Type, &types)?);
    Ok(())
}
