//! Generic types and methods: their arguments, their parameters, and instantiating them within constraints.

use super::members::{method_object, method_of, reflected_type};
use super::objects::{Info, array_of, type_array};
use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::reflection::caches::record;
use crate::icalls::common::reflection::error::{Result, raise};
use crate::icalls::common::reflection::generics::{check, instantiate, is_definition, types_in};
use crate::loader::{Generics, Method, Type, TypeDef, known, mono};
use crate::vm::{Array, Fault, Object, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "System.RuntimeType" {
        "get_DeclaringMethod()" => declaring_method,
        "GetCorrespondingInflatedConstructor(ConstructorInfo)" => corresponding_method,
        "GetCorrespondingInflatedMethod(MethodInfo)" => corresponding_method,
        "GetGenericArgumentsInternal(bool)" => type_arguments,
        "GetGenericParameterPosition()" =>
            |_: &Thread, Info(ty): Info<Type>| ty.as_param().map_or(-1, |param| param.index as i32),
        "MakeGenericType(Type, Type[])" => make_type,
    }
    "System.RuntimeTypeHandle" {
        "GetGenericParameterInfo(RuntimeType)" => parameter_info,
        "GetGenericTypeDefinition_impl(RuntimeType)" => type_definition,
        "HasInstantiation(RuntimeType)" => |_: &Thread, Info(ty): Info<Type>| !ty.args().is_empty(),
        "IsGenericTypeDefinition(RuntimeType)" => |_: &Thread, Info(ty): Info<Type>| is_definition(ty),
        "IsGenericVariable(RuntimeType)" => |_: &Thread, Info(ty): Info<Type>| ty.as_param().is_some(),
    }
    "System.Reflection.RuntimeMethodInfo" {
        "get_IsGenericMethod()" => |_: &Thread, Info(method): Info<Method>| !method.args.is_empty(),
        "get_IsGenericMethodDefinition()" => is_method_definition,
        "GetGenericArguments()" => |thread: &'t Thread, Info(method): Info<Method>| type_array(thread, method.args),
        "GetGenericMethodDefinition_impl()" => method_definition,
        "MakeGenericMethod_impl(Type[])" => make_method,
    }
};

fn declaring_method(_: &Thread, Info(ty): Info<Type>) -> Result<Info<Option<Method>>> {
    let message = "DeclaringMethod can only be used on generic arguments";
    Ok(Info(ty.as_param().ok_or_else(|| raise(Fault::InvalidOperation, message))?.declaring_method()?))
}

/// The library reads this record by pointer.
#[repr(C)]
struct GenericParamInfo {
    class: Type,
    name: usize,
    flags: u16,
    token: u32,
    /// The address of a list that ends in null.
    constraints: usize,
}

fn parameter_info(thread: &Thread, Info(ty): Info<Type>) -> Result<usize> {
    let param =
        ty.as_param().ok_or_else(|| raise(Fault::InvalidOperation, "The type is no generic parameter."))?;
    let info = record(thread, ty.address(), || {
        let list: Vec<_> = param.bounds()?.into_iter().map(Some).chain([None]).collect();
        let constraints = ty.loader.arena.slice(&list).as_ptr().expose_provenance();
        Ok(GenericParamInfo {
            class: ty,
            name: 0,
            flags: param.flags.bits(),
            token: param.token.0,
            constraints,
        })
    })?;
    Ok(std::ptr::from_ref(info).expose_provenance())
}

fn type_arguments(
    thread: &Thread,
    Info(ty): Info<Type>,
    as_runtime_types: bool,
) -> Result<Option<Array<'_>>> {
    let class = if as_runtime_types { mono::RuntimeType } else { known::Type };
    (!ty.args().is_empty()).then(|| array_of(thread, class, ty.args().iter().copied())).transpose()
}

fn type_definition(_: &Thread, Info(ty): Info<Type>) -> Result<Info<Option<Type>>> {
    Ok(Info(ty.def().filter(|def| def.arity > 0).map(TypeDef::as_type).transpose()?))
}

fn corresponding_method(
    _: &Thread,
    Info(ty): Info<Type>,
    Info(method): Info<Method>,
) -> Result<Info<Option<Method>>> {
    Ok(Info((ty.def() == Some(method.def.owner)).then(|| method.def.on(ty)).transpose()?))
}

fn is_method_definition(_: &Thread, Info(method): Info<Method>) -> Result<bool> {
    Ok(!method.args.is_empty() && method.def.on(method.owner)? == method)
}

fn method_definition(_: &Thread, Info(method): Info<Method>) -> Result<Info<Option<Method>>> {
    Ok(Info((!method.args.is_empty()).then(|| method.def.on(method.owner)).transpose()?))
}

fn make_type(thread: &Thread, Info(generic): Info<Type>, args: Array) -> Result<Info<Option<Type>>> {
    let args = types_in(thread, args)?;
    generic.def().map(|def| instantiate(def, &args)).transpose().map(Info)
}

fn make_method<'t>(thread: &'t Thread, this: Object<'t>, args: Array<'t>) -> Result<Object<'t>> {
    let (method, args) = (method_of(this)?, types_in(thread, args)?);
    check(method.def.params()?, &args, Generics { class: method.owner.args(), method: Some(&args) })?;
    method_object(thread, method.def.instantiate(method.owner, &args)?, reflected_type(thread, this)?)
}
