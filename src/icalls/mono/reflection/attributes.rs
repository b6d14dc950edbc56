//! Custom attributes, as objects and as `CustomAttributeData`.

use super::members::{accessors_object, accessors_of};
use super::objects::{Info, Reflect};
use super::{members, parameters};
use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::reflection::attribute_values::Target;
use crate::icalls::common::reflection::attributes::{Attribute, instantiate};
use crate::icalls::common::reflection::error::{Result, vector};
use crate::icalls::common::reflection::types;
use crate::loader::{Assembly, KnownMethod, Method, Type, known, mono};
use crate::metadata::{TableId, Token};
use crate::vm::{Array, ByRef, Object, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "System.MonoCustomAttrs" {
        "GetCustomAttributesDataInternal(ICustomAttributeProvider)" => descriptions,
        "GetCustomAttributesInternal(ICustomAttributeProvider, Type, bool)" => instances,
        "IsDefinedInternal(ICustomAttributeProvider, Type)" => is_defined,
    }
    "System.Reflection.CustomAttributeData" {
        "ResolveArgumentsInternal(ConstructorInfo, Assembly, nint, uint32, object[]&, object[]&)" => describe_arguments,
    }
};

/// Where the metadata of an `ICustomAttributeProvider` is. What a program has built has none.
fn locate(thread: &Thread, provider: Object) -> Result<Option<(&'static Assembly, Token)>> {
    let class = provider.ty().def().filter(|def| def.assembly.is_core).map_or("", |def| def.name);
    Ok(Some(match class {
        "RuntimeType" => thread.type_of(provider).map(|ty| (types::assembly(ty), types::token(ty)))?,
        "RuntimeMethodInfo" | "RuntimeConstructorInfo" => {
            members::method_of(provider).map(|method| (method.def.owner.assembly, method.def.token))?
        }
        "RuntimeFieldInfo" => {
            members::field_of(provider).map(|field| (field.def.owner.assembly, field.def.token))?
        }
        "RuntimePropertyInfo" | "RuntimeEventInfo" => {
            accessors_of(provider).map(|member| (member.assembly, member.token))?
        }
        "RuntimeParameterInfo" => {
            parameters::declaration(thread, provider).map(|(def, token)| (def.owner.assembly, token))?
        }
        "RuntimeAssembly" => (members::assembly_of(provider)?, Token::new(TableId::Assembly, 1)),
        "RuntimeModule" => (members::assembly_of_module(provider)?, members::TOKEN),
        _ => return Ok(None),
    }))
}

fn attributes_of(thread: &Thread, provider: Object) -> Result<Vec<Attribute>> {
    let Some((assembly, token)) = locate(thread, provider)?.filter(|(_, token)| !token.is_null()) else {
        return Ok(Vec::new());
    };
    Ok(assembly.image.attributes_of(token)?.into_iter().map(|row| Attribute { assembly, row }).collect())
}

fn is_defined(thread: &Thread, provider: Object, Info(class): Info<Type>) -> Result<bool> {
    for attribute in attributes_of(thread, provider)? {
        if attribute.is(thread, class)? {
            return Ok(true);
        }
    }
    Ok(false)
}

fn instances<'t>(thread: &'t Thread, provider: Object<'t>, class: Option<Info<Type>>) -> Result<Array<'t>> {
    let (mut chosen, base) = (Vec::new(), thread.known(known::Attribute)?);
    for attribute in attributes_of(thread, provider)? {
        if class.map_or(Ok(true), |Info(class)| attribute.is(thread, class))? {
            chosen.push(attribute);
        }
    }
    vector(thread, base, chosen, |attribute| instantiate(thread, attribute, base))
}

/// The library decodes the arguments later. What it holds as their address is the attribute's row.
fn descriptions<'t>(thread: &'t Thread, provider: Object<'t>) -> Result<Array<'t>> {
    let class = thread.known(mono::CustomAttributeData)?;
    let describe = thread.known(mono::CustomAttributeData::new)?;
    vector(thread, class, attributes_of(thread, provider)?, |attribute| {
        let (constructor, assembly) =
            (attribute.constructor()?.reflect(thread)?, attribute.assembly.reflect(thread)?);
        Ok(Some(thread.construct(describe, &[&constructor, &assembly, &(attribute.row as usize), &0u32])?))
    })
}

fn describe_arguments(
    thread: &Thread,
    Info(constructor): Info<Method>,
    Info(assembly): Info<&'static Assembly>,
    row: usize,
    _length: u32,
    fixed_out: ByRef<Option<Array>>,
    named_out: ByRef<Option<Array>>,
) -> Result<()> {
    let (any, mut decoder) =
        (thread.vm.loader.basics().object, Attribute { assembly, row: row as u32 }.decoder(thread)?);
    let pair = |constructor: KnownMethod, args: [Option<Object>; 2]| {
        Ok(Some(thread.construct(thread.known(constructor)?, &[&args[0], &args[1]])?))
    };
    let typed = |declared: Type, value: Option<Object>| -> Result<_> {
        let ty = value.filter(|_| declared == any).map_or(declared, Object::ty);
        let ty = if mono::RuntimeType.is(ty) { thread.known(known::Type)? } else { ty };
        pair(mono::CustomAttributeTypedArgument::new, [ty.reflect(thread)?, value])
    };
    let fixed = vector(thread, any, &constructor.signature()?.params, |&ty| typed(ty, decoder.value(ty)?))?;
    fixed_out.set(thread, Some(fixed));
    let named = vector(thread, any, 0..decoder.named_count()?, |_| {
        let (target, value) = decoder.named(constructor.owner)?;
        let member = match target {
            Target::Field(field) => members::field_object(thread, field, field.owner)?,
            Target::Property(property) => accessors_object(thread, property, property.owner)?,
        };
        let args = [Some(member), typed(target.ty()?, value)?];
        pair(mono::CustomAttributeNamedArgument::new, args)
    })?;
    named_out.set(thread, Some(named));
    Ok(())
}
