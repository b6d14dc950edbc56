//! Generic types and methods: their arguments, their parameters, and instantiating them within constraints.

use super::objects::{give_type, give_types, handle_or_null, method_of, types_at};
use super::types::formatted;
use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::pointer::Pointer;
use crate::icalls::common::reflection::error::{Result, raise};
use crate::icalls::common::reflection::generics::{is_definition, types_in};
use crate::icalls::dotnet::arguments::{
    Bool, OnStack, QCall, QCallType, RuntimeType, TypeHandle, method_stub,
};
use crate::loader::{GenericParam, Generics, Method, Type, TypeDef, check_constraints, dotnet};
use crate::vm::{Fault, Object, Thread, Thrown};

pub const BINDINGS: &[Class] = bindings! {
    "System.RuntimeTypeHandle" {
        "ContainsGenericVariables(RuntimeType)" => |_: &Thread, RuntimeType(ty): RuntimeType| !ty.is_closed(),
        "GetGenericVariableIndex(RuntimeType)" =>
            |_: &Thread, RuntimeType(ty): RuntimeType| param_of(ty).map(|param| param.index as u32),
        "IsGenericVariable(RuntimeType)" => |_: &Thread, RuntimeType(ty): RuntimeType| ty.as_param().is_some(),
    }
    "System.RuntimeMethodHandle" {
        "GetGenericParameterCount(RuntimeMethodHandleInternal)" => |_: &Thread, method: Method| method.args.len() as u32,
        "GetMethodFromCanonical(RuntimeMethodHandleInternal, RuntimeType)" =>
            |_: &Thread, method: Method, RuntimeType(ty): RuntimeType| Result::Ok(method.def.on(owner_in(ty, method)?)?),
        "GetStubIfNeededInternal(RuntimeMethodHandleInternal, RuntimeType)" => |_: &Thread, method: Method| method,
        "HasMethodInstantiation(RuntimeMethodHandleInternal)" => |_: &Thread, method: Method| !method.args.is_empty(),
        "IsGenericMethodDefinition(RuntimeMethodHandleInternal)" => |_: &Thread, method: Method| {
            Result::Ok(!method.args.is_empty() && method.def.on(method.owner)? == method)
        },
        "IsTypicalMethodDefinition(IRuntimeMethodInfo)" => |thread: &Thread, info: Object| {
            let method = method_of(thread, info)?;
            Result::Ok(typical(method)? == method)
        },
    }
    "QCall" {
        "RuntimeTypeHandle_CreateInstanceForAnotherGenericParameter" => construct_sibling,
        "RuntimeTypeHandle_GetConstraints" => |thread: &'t Thread, QCall(TypeHandle(ty)): QCallType, result: OnStack<'t>| {
            give_types(thread, result, &param_of(ty)?.bounds()?, false)
        },
        "RuntimeTypeHandle_GetDeclaringMethodForGenericParameter" => declaring_method,
        "RuntimeTypeHandle_GetDeclaringTypeHandleForGenericVariable" =>
            |thread: &Thread, TypeHandle(ty): TypeHandle| handle_or_null(thread, Some(param_of(ty)?.class.as_type()?)),
        "RuntimeTypeHandle_GetGenericTypeDefinition" =>
            |thread: &'t Thread, QCall(TypeHandle(ty)): QCallType, result: OnStack<'t>| {
                give_type(thread, result, definition_of(ty)?.as_type()?)
            },
        "RuntimeTypeHandle_GetInstantiation" =>
            |thread: &'t Thread, QCall(TypeHandle(ty)): QCallType, result: OnStack<'t>, Bool(as_runtime_types): Bool| {
                give_types(thread, result, ty.args(), as_runtime_types)
            },
        "RuntimeTypeHandle_Instantiate" => instantiate_type,
        "RuntimeTypeHandle_SatisfiesConstraints" => satisfies,
        "RuntimeMethodHandle_ConstructInstantiation" => spell_arguments,
        "RuntimeMethodHandle_GetMethodInstantiation" =>
            |thread: &'t Thread, method: Method, result: OnStack<'t>, Bool(as_runtime_types): Bool| {
                give_types(thread, result, method.args, as_runtime_types)
            },
        "RuntimeMethodHandle_GetStubIfNeededSlow" => instantiate_method,
        "RuntimeMethodHandle_GetTypicalMethodDefinition" =>
            |thread: &'t Thread, method: Method, result: OnStack<'t>| give_method(thread, result, typical(method)?),
        "RuntimeMethodHandle_StripMethodInstantiation" => |thread: &'t Thread, method: Method, result: OnStack<'t>| {
            give_method(thread, result, method.def.on(method.owner)?)
        },
        "UnsafeAccessors_ResolveGenericParamToTypeHandle" => |thread: &Thread, method: Method, Bool(is_own): Bool, index: u32| {
            let args = if is_own { method.args } else { method.owner.args() };
            handle_or_null(thread, args.get(index as usize).copied())
        },
    }
};

fn param_of(ty: Type) -> Result<&'static GenericParam> {
    ty.as_param().ok_or_else(|| raise(Fault::InvalidOperation, format!("'{ty}' is no generic parameter.")))
}

fn definition_of(ty: Type) -> Result<&'static TypeDef> {
    ty.def().ok_or_else(|| raise(Fault::InvalidOperation, format!("'{ty}' is no generic type.")))
}

/// The instantiation of a method's class that `ty` is or extends.
fn owner_in(ty: Type, method: Method) -> Result<Type> {
    if method.owner.args().is_empty() {
        return Ok(method.owner);
    }
    Ok(ty.as_instance_of(method.def.owner)?.unwrap_or(method.owner))
}

/// The method as its assembly defines it, with no type arguments but its own parameters.
pub fn typical(method: Method) -> Result<Method> {
    let is_typical = method.owner.args().is_empty() || is_definition(method.owner);
    Ok(method.def.on(if is_typical { method.owner } else { method.def.owner.as_type()? })?)
}

pub fn give_method<'t>(thread: &'t Thread, result: OnStack<'t>, method: Method) -> Result<()> {
    result.set(thread, method_stub(thread, method)?);
    Ok(())
}

fn declaring_method<'t>(
    thread: &'t Thread,
    QCall(TypeHandle(ty)): QCallType,
    result: OnStack<'t>,
) -> Result<()> {
    param_of(ty)?.declaring_method()?.map_or(Ok(()), |method| give_method(thread, result, method))
}

fn instantiate_type<'t>(
    thread: &'t Thread,
    QCall(TypeHandle(generic)): QCallType,
    args: Option<Pointer>,
    count: u32,
    result: OnStack<'t>,
) -> Result<()> {
    give_type(
        thread,
        result,
        definition_of(generic)?.instantiate(&types_at(thread, args, count)?)?.validate()?,
    )
}

/// A new object of another instantiation of a class. This is how the library makes its default comparers.
fn construct_sibling<'t>(
    thread: &'t Thread,
    QCall(TypeHandle(like)): QCallType,
    args: Option<Pointer>,
    count: u32,
    result: OnStack<'t>,
) -> Result<()> {
    let class = definition_of(like)?.instantiate(&types_at(thread, args, count)?)?;
    result.set(thread, thread.construct(class.constructor(&[])?, &[])?);
    Ok(())
}

fn instantiate_method(
    thread: &Thread,
    method: Method,
    QCall(TypeHandle(ty)): QCallType,
    args: OnStack,
) -> Result<Method> {
    let Some(args) = args.get().and_then(Object::as_array) else { return Ok(method) };
    let exact = method.def.instantiate(owner_in(ty, method)?, &types_in(thread, args)?)?;
    if let Err(error) = check_constraints(exact.def.params()?, exact.args, exact.generics()) {
        // The library catches this class, to say which argument is at fault.
        let constructor = thread.known(dotnet::VerificationException::new)?;
        return Err(
            Thrown::of(thread.construct(constructor, &[&thread.new_string(&error.to_string())?])?).into()
        );
    }
    Ok(exact)
}

fn satisfies(
    _: &Thread,
    QCall(TypeHandle(param)): QCallType,
    class: Option<QCallType>,
    method: Option<Method>,
    QCall(TypeHandle(argument)): QCallType,
) -> Result<Bool> {
    let class = class.map_or(&[][..], |QCall(TypeHandle(class))| class.args());
    let generics = Generics { class, method: method.map(|method| method.args) };
    Ok(Bool(check_constraints(std::slice::from_ref(param_of(param)?), &[argument], generics).is_ok()))
}

fn spell_arguments<'t>(thread: &'t Thread, method: Method, flags: u32, result: OnStack<'t>) -> Result<()> {
    let names = method.args.iter().map(|&arg| formatted(arg, flags)).collect::<Result<Vec<_>>>()?;
    Ok(result.set_text(thread, &format!("[{}]", names.join(",")))?)
}
