//! Custom attributes, as objects and as `CustomAttributeData`.

use super::attribute_values::{Decoder, Target};
use super::objects::{record_in, vector};
use super::properties::{Accessors, SETTER};
use super::{Info, Reflect, Result, assemblies, fields, invoke, methods, modules, parameters, raise, types};
use crate::icalls::{Class, bindings};
use crate::loader::{Assembly, KnownMethod, Method, Scope, Type, known, mono};
use crate::metadata::{TableId, Token};
use crate::vm::{Array, ByRef, Fault, Object, Thread, loader_events};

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

/// A row of an assembly's table of attributes.
#[derive(Clone, Copy)]
struct Attribute {
    assembly: &'static Assembly,
    row: u32,
}

impl Attribute {
    fn constructor(self) -> Result<Method> {
        Ok(self.assembly.method(self.assembly.image.attribute_at(self.row)?.constructor)?)
    }

    /// An attribute whose class cannot be loaded is of no class that someone can ask for.
    fn is(self, thread: &Thread, class: Type) -> Result<bool> {
        match self.constructor().and_then(|constructor| Ok(constructor.owner.is_subtype_of(class)?)) {
            Err(_) if loader_events::ask_for_assemblies(thread)? => self.is(thread, class),
            answer => Ok(answer.unwrap_or(false)),
        }
    }

    fn decoder(self, thread: &Thread) -> Result<Decoder<'_>> {
        Ok(Decoder::new(thread, self.assembly, self.assembly.image.attribute_at(self.row)?.value))
    }
}

/// Where the metadata of an `ICustomAttributeProvider` is. What a program has built has none.
fn locate(thread: &Thread, provider: Object) -> Result<Option<(&'static Assembly, Token)>> {
    let class = provider.ty().def().filter(|def| def.assembly.is_core).map_or("", |def| def.name);
    Ok(Some(match class {
        "RuntimeType" => thread.type_of(provider).map(|ty| (types::assembly(ty), types::token(ty)))?,
        "RuntimeMethodInfo" | "RuntimeConstructorInfo" => {
            methods::method_of(provider).map(|method| (method.def.owner.assembly, method.def.token))?
        }
        "RuntimeFieldInfo" => {
            fields::field_of(provider).map(|field| (field.def.owner.assembly, field.def.token))?
        }
        "RuntimePropertyInfo" | "RuntimeEventInfo" => {
            Accessors::of(provider).map(|member| (member.assembly, member.token))?
        }
        "RuntimeParameterInfo" => {
            parameters::declaration(thread, provider).map(|(def, token)| (def.owner.assembly, token))?
        }
        "RuntimeAssembly" => (assemblies::assembly_of(provider)?, Token::new(TableId::Assembly, 1)),
        "RuntimeModule" => (record_in(provider, mono::RuntimeModule::_impl)?, modules::TOKEN),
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

fn instances(thread: &Thread, provider: Object, class: Option<Info<Type>>) -> Result<Array> {
    let (mut chosen, base) = (Vec::new(), thread.known(known::Attribute)?);
    for attribute in attributes_of(thread, provider)? {
        if class.map_or(Ok(true), |Info(class)| attribute.is(thread, class))? {
            chosen.push(attribute);
        }
    }
    vector(thread, base, chosen, |attribute| instantiate(thread, attribute, base))
}

fn instantiate(thread: &Thread, attribute: Attribute, base: Type) -> Result<Option<Object>> {
    let (constructor, mut decoder) = (attribute.constructor()?, attribute.decoder(thread)?);
    if constructor.def.name != ".ctor" || !constructor.owner.is_subtype_of(base)? {
        return Err(raise(
            Fault::CustomAttributeFormat,
            format!("'{constructor}' does not make an attribute."),
        ));
    }
    let any = thread.vm.loader.basics().object;
    let args = vector(thread, any, &constructor.signature()?.params, |&ty| decoder.value(ty))?;
    let object = invoke::construct(thread, constructor, Some(args))?;
    for _ in 0..decoder.named_count()? {
        let (target, value) = decoder.named(constructor.owner)?;
        match target {
            Target::Field(field) => {
                invoke::store(thread, field.ty()?, value, fields::place(thread, field, object)?)?
            }
            Target::Property(property) => {
                let setter = property.method(SETTER).filter(|setter| !setter.def.is_static());
                let setter = setter.ok_or_else(|| {
                    raise(
                        Fault::CustomAttributeFormat,
                        format!("The property '{}' cannot be set.", property.name),
                    )
                })?;
                let args = vector(thread, any, [value], Ok)?;
                invoke::call(
                    thread,
                    thread.resolve_virtual(constructor.owner, setter)?,
                    object.map(Object::start),
                    Some(args),
                )?;
            }
        }
    }
    Ok(object)
}

/// The library decodes the arguments later. What it holds as their address is the attribute's row.
fn descriptions(thread: &Thread, provider: Object) -> Result<Array> {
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
            Target::Field(field) => fields::field_object(thread, field, field.owner)?,
            Target::Property(property) => property.object(thread, property.owner)?,
        };
        let args = [Some(member), typed(target.ty()?, value)?];
        pair(mono::CustomAttributeNamedArgument::new, args)
    })?;
    named_out.set(thread, Some(named));
    Ok(())
}
