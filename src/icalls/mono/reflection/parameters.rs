//! Parameters and return values.

use super::members::{accessors_of, method_of, reflected_type};
use super::modifiers;
use super::objects::{Fields, Reflect};
use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::reflection::accessors::{GETTER, SETTER};
use crate::icalls::common::reflection::caches::cached;
use crate::icalls::common::reflection::constants::Constant;
use crate::icalls::common::reflection::error::{Result, raise, vector};
use crate::loader::{KnownField, Method, MethodDef, Type, mono};
use crate::metadata::{ParamRow, TableId, Token, signature};
use crate::vm::{Array, Fault, Object, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "System.Reflection.MonoMethodInfo" {
        "get_parameter_info(nint, MemberInfo)" => parameters,
        "get_retval_marshal(nint)" => |thread: &'t Thread, method: Method| marshal_as(thread, method.def, RETURN_VALUE),
    }
    "System.Reflection.RuntimeParameterInfo" {
        "GetMetadataToken()" => |thread: &Thread, this: Object| declaration(thread, this).map(|(_, token)| token.0),
        "GetTypeModifiers(Type, MemberInfo, int32, bool)" => type_modifiers,
    }
};

const RETURN_VALUE: i32 = -1;

/// What the metadata says about the parameter at `position`, if anything.
fn row(def: &MethodDef, position: i32) -> Result<Option<ParamRow>> {
    if def.token.is_null() {
        return Ok(None);
    }
    for row in def.owner.assembly.image.params_of(def.token)? {
        let row = row?;
        if i32::from(row.sequence) == position + 1 {
            return Ok(Some(row));
        }
    }
    Ok(None)
}

/// The method that declares a member's parameters: the member itself, or a property's accessor.
fn declaring_method(member: Object) -> Result<Method> {
    if !mono::RuntimePropertyInfo.is(member.ty()) {
        return method_of(member);
    }
    let property = accessors_of(member)?;
    property
        .method(GETTER)
        .or(property.method(SETTER))
        .ok_or_else(|| raise(Fault::Argument, "The property has no accessor."))
}

/// The method of a `ParameterInfo`, and its token, which is null if it has no row.
pub fn declaration(thread: &Thread, parameter: Object) -> Result<(&'static MethodDef, Token)> {
    let member: Option<Object> = parameter.get(thread, mono::ParameterInfo::MemberImpl)?;
    let def = declaring_method(member.ok_or_else(|| thread.fault(Fault::NullReference))?)?.def;
    let row = row(def, parameter.get(thread, mono::ParameterInfo::PositionImpl)?)?;
    Ok((def, row.map_or(Token::new(TableId::Param, 0), |row| row.token)))
}

/// The library copies the array before it hands it out.
fn parameters<'t>(thread: &'t Thread, method: Method, member: Object<'t>) -> Result<Option<Array<'t>>> {
    let make = || {
        let class = thread.known(mono::ParameterInfo)?;
        let types = method.signature()?.params.iter().enumerate();
        Ok(*vector(thread, class, types, |(position, &ty)| {
            parameter(thread, method.def, member, position as i32, ty).map(Some)
        })?)
    };
    if method.def.unit.is_some() {
        // A cache would keep the method for good.
        return Ok(make()?.as_array());
    }
    Ok(cached(thread, [0, method.address(), reflected_type(thread, member)?.address()], make)?.as_array())
}

fn parameter<'t>(
    thread: &'t Thread,
    def: &MethodDef,
    member: Object<'t>,
    position: i32,
    ty: Type,
) -> Result<Object<'t>> {
    const OPTIONAL: u16 = 0x10;
    let (assembly, row) = (def.owner.assembly, row(def, position)?);
    let flags = row.map_or(0, |row| row.flags);
    let default = match row.map(|row| Constant::of(assembly, row.token)).transpose()?.flatten() {
        Some(constant) => constant.boxed(thread, Some(ty).filter(|ty| ty.is_closed()))?,
        None if flags & OPTIONAL != 0 => singleton(thread, mono::Missing::Value)?,
        None => singleton(thread, mono::DBNull::Value)?,
    };
    let object = thread.new_object(thread.known(mono::RuntimeParameterInfo)?)?;
    let fields = Fields::of_object(thread, object);
    fields.reflect(
        mono::ParameterInfo::NameImpl,
        row.map(|row| assembly.image.param_name(row.token)).transpose()?,
    )?;
    fields.set(mono::ParameterInfo::ClassImpl, ty.reflect(thread)?)?;
    fields.set(mono::ParameterInfo::PositionImpl, position)?;
    fields.set(mono::ParameterInfo::AttrsImpl, u32::from(flags))?;
    fields.set(mono::ParameterInfo::DefaultValueImpl, default)?;
    fields.set(mono::ParameterInfo::MemberImpl, Some(member))?;
    fields.set(mono::RuntimeParameterInfo::marshalAs, marshal_as(thread, def, position)?)?;
    Ok(object)
}

fn singleton(thread: &Thread, field: KnownField) -> Result<Option<Object<'_>>> {
    let field = thread.known(field)?;
    Ok(thread.vm.statics.field(thread, field)?.boxed(thread)?)
}

fn marshal_as<'t>(thread: &'t Thread, def: &MethodDef, position: i32) -> Result<Option<Object<'t>>> {
    row(def, position)?.map_or(Ok(None), |row| modifiers::marshal_as(thread, def.owner.assembly, row.token))
}

fn type_modifiers<'t>(
    thread: &'t Thread,
    _: Option<Object<'t>>,
    member: Object<'t>,
    position: i32,
    optional: bool,
) -> Result<Option<Array<'t>>> {
    let def = declaring_method(member)?.def;
    if def.token.is_null() {
        return Ok(None);
    }
    let signature = signature::method(def.signature_blob()?)?;
    let param = signature.params.get(position as usize).unwrap_or(&signature.ret);
    modifiers::array(thread, def.owner.assembly, param, optional)
}
