//! Generic types and methods: their arguments, their parameters, and instantiating them within constraints.

use super::objects::{array_of, method_object, type_array};
use super::{Info, Result, raise};
use crate::icalls::{Class, bindings};
use crate::loader::{GenericParam, Generics, Method, Storage, Type, TypeDef, TypeKind, Types};
use crate::metadata::flags::ParamFlags;
use crate::vm::{Array, Fault, Object, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "System.RuntimeType" {
        "get_DeclaringMethod()" => declaring_method,
        "GetCorrespondingInflatedConstructor(ConstructorInfo)" => corresponding_method,
        "GetCorrespondingInflatedMethod(MethodInfo)" => corresponding_method,
        "GetGenericArgumentsInternal(bool)" => type_arguments,
        "GetGenericParameterPosition()" =>
            |_: &Thread, Info(ty): Info<Type>| parameter(ty).map_or(-1, |param| param.index as i32),
        "MakeGenericType(Type, Type[])" => make_type,
    }
    "System.RuntimeTypeHandle" {
        "GetGenericParameterInfo(RuntimeType)" => parameter_info,
        "GetGenericTypeDefinition_impl(RuntimeType)" => type_definition,
        "HasInstantiation(RuntimeType)" => |_: &Thread, Info(ty): Info<Type>| !ty.args().is_empty(),
        "IsGenericTypeDefinition(RuntimeType)" => |_: &Thread, Info(ty): Info<Type>| is_definition(ty),
        "IsGenericVariable(RuntimeType)" => |_: &Thread, Info(ty): Info<Type>| parameter(ty).is_some(),
    }
    "System.Reflection.RuntimeMethodInfo" {
        "get_IsGenericMethod()" => |_: &Thread, Info(method): Info<Method>| !method.args.is_empty(),
        "get_IsGenericMethodDefinition()" => is_method_definition,
        "GetGenericArguments()" => |thread: &Thread, Info(method): Info<Method>| type_array(thread, method.args),
        "GetGenericMethodDefinition_impl()" => method_definition,
        "MakeGenericMethod_impl(Type[])" => make_method,
    }
};

fn parameter(ty: Type) -> Option<&'static GenericParam> {
    if let TypeKind::Param(param) = ty.kind { Some(param) } else { None }
}

pub fn is_definition(ty: Type) -> bool {
    !ty.args().is_empty() && ty.def().is_some_and(|def| def.as_type().is_ok_and(|own| own == ty))
}

fn method_of(param: &GenericParam) -> Result<Option<Method>> {
    Ok(param.method.map(|method| method.on(param.class.as_type()?)).transpose()?)
}

/// A parameter's constraints, in terms of its owner's parameters.
fn bounds(param: &GenericParam) -> Result<Types> {
    let generics = method_of(param)?.map_or(param.class.as_type()?.generics(), Method::generics);
    param.constraints()?.iter().map(|bound| Ok(bound.substitute(generics)?)).collect()
}

/// If `ty` is a generic parameter: its constraints, and those of the parameters among them.
pub fn all_bounds(ty: Type) -> Result<Types> {
    let (mut all, mut next) = (Types::from_slice(&[ty]), 0);
    while let Some(&ty) = all.get(next) {
        for bound in parameter(ty).map(bounds).transpose()?.unwrap_or_default() {
            if !all.contains(&bound) {
                all.push(bound);
            }
        }
        next += 1;
    }
    all.remove(0);
    Ok(all)
}

fn declaring_method(_: &Thread, Info(ty): Info<Type>) -> Result<Info<Option<Method>>> {
    let message = "DeclaringMethod can only be used on generic arguments";
    method_of(parameter(ty).ok_or_else(|| raise(Fault::InvalidOperation, message))?).map(Info)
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
        parameter(ty).ok_or_else(|| raise(Fault::InvalidOperation, "The type is no generic parameter."))?;
    let info = super::objects::record(thread, ty.address(), || {
        let list: Vec<_> = bounds(param)?.into_iter().map(Some).chain([None]).collect();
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

fn type_arguments(thread: &Thread, Info(ty): Info<Type>, as_runtime_types: bool) -> Result<Option<Array>> {
    let class = if as_runtime_types { "System.RuntimeType" } else { "System.Type" };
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

/// The types in a `Type[]`.
pub fn types_in(thread: &Thread, array: Array) -> Result<Types> {
    let ty = |object: Option<Object>| {
        Ok(thread.type_of(object.ok_or_else(|| thread.fault(Fault::ArgumentNull))?)?)
    };
    array.iter().map(ty).collect()
}

fn make_type(thread: &Thread, Info(generic): Info<Type>, args: Array) -> Result<Info<Option<Type>>> {
    let args = types_in(thread, args)?;
    generic.def().map(|def| instantiate(def, &args)).transpose().map(Info)
}

pub fn instantiate(def: &'static TypeDef, args: &[Type]) -> Result<Type> {
    check(def.params()?, args, Generics { class: args, method: None })?;
    Ok(def.instantiate(args)?)
}

fn make_method(thread: &Thread, this: Object, args: Array) -> Result<Object> {
    let (method, args) = (super::methods::method_of(thread, this)?, types_in(thread, args)?);
    check(method.def.params()?, &args, Generics { class: method.owner.args(), method: Some(&args) })?;
    method_object(
        thread,
        method.def.instantiate(method.owner, &args)?,
        super::methods::reflected_type(thread, this)?,
    )
}

fn check(params: &[GenericParam], args: &[Type], generics: Generics<'_>) -> Result<()> {
    if params.len() != args.len() {
        return Err(raise(
            Fault::Argument,
            "The number of type arguments is not that of the generic parameters.",
        ));
    }
    for (param, &arg) in params.iter().zip(args) {
        if !satisfies(arg, param, generics)? {
            return Err(raise(
                Fault::Argument,
                format!("'{arg}' violates the constraints of '{}'.", param.name),
            ));
        }
    }
    Ok(())
}

/// ECMA-335 II.9.4 and II.10.1.7.
fn satisfies(arg: Type, param: &GenericParam, generics: Generics<'_>) -> Result<bool> {
    let is_pointer = matches!(arg.kind, TypeKind::Pointer(_) | TypeKind::ByRef(_));
    if is_pointer || arg.storage == Storage::Void || arg.is_by_ref_like()? {
        return Ok(false);
    }
    let special = ParamFlags::REFERENCE_TYPE | ParamFlags::VALUE_TYPE | ParamFlags::DEFAULT_CONSTRUCTOR;
    if param.flags.intersects(special) && !guarantees(arg)?.contains(param.flags & special) {
        return Ok(false);
    }
    for bound in param.constraints()? {
        if !arg.is_subtype_of(bound.substitute(generics)?)? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// The special constraints that a type meets.
fn guarantees(ty: Type) -> Result<ParamFlags> {
    let mut flags = ParamFlags::empty();
    if let Some(param) = parameter(ty) {
        let basics = ty.loader.basics();
        let is_class = |bound: &Type| {
            bound.def().is_some_and(|_| bound.is_reference() && !bound.is_interface())
                && ![basics.object, basics.value_type, basics.enum_type].contains(bound)
        };
        flags.set(ParamFlags::REFERENCE_TYPE, all_bounds(ty)?.iter().any(is_class));
        flags.set(ParamFlags::DEFAULT_CONSTRUCTOR, param.flags.contains(ParamFlags::VALUE_TYPE));
        return Ok(flags | param.flags);
    }
    let is_constructible =
        || !ty.is_abstract() && ty.constructor(&[]).is_ok_and(|found| found.def.flags.is_public());
    flags.set(ParamFlags::REFERENCE_TYPE, ty.is_reference());
    flags.set(ParamFlags::VALUE_TYPE, ty.is_value_type() && ty.nullable_value().is_none());
    flags.set(ParamFlags::DEFAULT_CONSTRUCTOR, ty.is_value_type() || is_constructible());
    Ok(flags)
}
