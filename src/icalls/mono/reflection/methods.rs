//! Methods and constructors.

use super::members::{method_object, method_of};
use super::objects::{Fields, Info};
use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::pointer::Referent;
use crate::icalls::common::reflection::error::{Result, raise, vector};
use crate::icalls::common::reflection::types;
use crate::loader::{Body, Convention, Local, Method, Type, TypeDef, mono};
use crate::metadata::cil::{Clause, ClauseKind};
use crate::metadata::{TableId, Token};
use crate::vm::{Array, ByRef, Fault, MethodEntry, Object, Str, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "System.Reflection.MonoMethodInfo" {
        "get_method_attributes(nint)" => |_: &Thread, method: Method| u32::from(method.def.flags.bits()),
        "get_method_info(nint, MonoMethodInfo&)" => method_info,
    }
    "System.Reflection.RuntimeMethodInfo" {
        "get_base_method(RuntimeMethodInfo, bool)" => base_method,
        "get_metadata_token(RuntimeMethodInfo)" => token,
        "get_name(MethodBase)" => |_: &Thread, Info(method): Info<Method>| Info(method.def.name),
        "GetMethodBodyInternal(nint)" => body,
        "GetMethodFromHandleInternalType_native(nint, nint, bool)" => from_handle,
        "GetPInvoke(PInvokeAttributes&, string&, string&)" => import,
    }
    "System.Reflection.RuntimeConstructorInfo" {
        "get_metadata_token(RuntimeConstructorInfo)" => token,
    }
    "System.RuntimeMethodHandle" {
        "GetFunctionPointer(nint)" => function_pointer,
    }
    "System.RuntimeType" {
        "GetInterfaceMapData(Type, Type, MethodInfo[]&, MethodInfo[]&)" => interface_map,
    }
};

/// A method without a row, such as an array's, has row zero.
fn token(_: &Thread, Info(method): Info<Method>) -> u32 {
    Token::new(TableId::MethodDef, method.def.token.rid()).0
}

/// With `check`, `reflected` must instantiate the method's class, and the method is taken from there.
fn from_handle(
    thread: &Thread,
    method: Method,
    reflected: Option<Type>,
    check: bool,
) -> Result<Option<Object<'_>>> {
    let reflected = reflected.unwrap_or(method.owner);
    if check && reflected != method.owner && reflected.def() != Some(method.def.owner) {
        return Ok(None);
    }
    let method = if check { method.def.instantiate(reflected, method.args)? } else { method };
    method_object(thread, method, reflected).map(Some)
}

fn method_info(thread: &Thread, method: Method, info: Referent) -> Result<()> {
    const STANDARD: u32 = 0x1;
    const VAR_ARGS: u32 = 0x2;
    const HAS_THIS: u32 = 0x20;
    let signature = method.signature()?;
    let convention =
        if matches!(signature.convention, Convention::VarArg { .. }) { VAR_ARGS } else { STANDARD };
    let info = Fields::of_struct(thread, mono::MonoMethodInfo, info)?;
    info.reflect(mono::MonoMethodInfo::parent, method.owner)?;
    info.reflect(mono::MonoMethodInfo::ret, signature.ret)?;
    info.set(mono::MonoMethodInfo::attrs, u32::from(method.def.flags.bits()))?;
    info.set(mono::MonoMethodInfo::iattrs, u32::from(method.def.impl_flags.bits()))?;
    info.set(mono::MonoMethodInfo::callconv, convention | if signature.has_this { HAS_THIS } else { 0 })
}

/// The method that this one overrides or, with `first`, the one that introduced its slot. Failing that, itself.
fn base_method<'t>(thread: &'t Thread, this: Object<'t>, first: bool) -> Result<Object<'t>> {
    let method = method_of(this)?;
    let Some(slot) = types::slot(method.def)? else { return Ok(this) };
    let mut base = None;
    for &ancestor in method.owner.ancestors()?.iter().rev().take(if first { usize::MAX } else { 1 }) {
        base = ancestor.method_in_slot(slot, method.args).ok().flatten().or(base);
    }
    base.map_or(Ok(this), |base| method_object(thread, base.def.on(base.owner)?, base.owner))
}

fn interface_map(
    thread: &Thread,
    Info(class): Info<Type>,
    Info(interface): Info<Type>,
    targets_out: ByRef<Option<Array>>,
    methods_out: ByRef<Option<Array>>,
) -> Result<()> {
    if !class.is_subtype_of(interface)? {
        return Ok(());
    }
    let all = interface.def().map(TypeDef::methods).transpose()?.unwrap_or_default();
    let declared = all.iter().filter(|def| def.is_virtual()).map(|def| Ok(def.on(interface)?));
    let declared = declared.collect::<Result<Vec<_>>>()?;
    let element = thread.known(mono::MethodInfo)?;
    let target = |&method: &Method| {
        class
            .resolve_virtual(method)?
            .map(|found| method_object(thread, found.def.on(found.owner)?, class))
            .transpose()
    };
    targets_out.set(thread, Some(vector(thread, element, &declared, target)?));
    let own = |&method: &Method| method_object(thread, method, interface).map(Some);
    methods_out.set(thread, Some(vector(thread, element, &declared, own)?));
    Ok(())
}

fn function_pointer(thread: &Thread, method: Method) -> Result<usize> {
    if !method.is_closed() {
        return Err(raise(Fault::InvalidOperation, format!("'{method}' has generic parameters.")));
    }
    Ok(thread.vm.entries.function_pointer(thread, MethodEntry::of(method))?)
}

fn import(
    thread: &Thread,
    Info(method): Info<Method>,
    flags: ByRef<u32>,
    entry_point: ByRef<Option<Str>>,
    library: ByRef<Option<Str>>,
) -> Result<()> {
    let image = &method.def.owner.assembly.image;
    let Some(row) = image.import_of(method.def.token)? else { return Ok(()) };
    flags.set(thread, row.flags.into());
    entry_point.set(thread, Some(thread.new_string(row.entry_point)?));
    library.set(thread, Some(thread.new_string(row.library)?));
    Ok(())
}

fn body(thread: &Thread, method: Method) -> Result<Option<Object<'_>>> {
    let (def, image) = (method.def, &method.def.owner.assembly.image);
    if def.token.is_null() {
        return Err(raise(Fault::InvalidOperation, "A dynamic method does not show its body."));
    }
    let (Some(body), Some(raw)) = (def.body()?, image.body(def.token)?) else {
        return Ok(None);
    };
    let object = thread.new_object(thread.known(mono::MethodBody)?)?;
    let fields = Fields::of_object(thread, object);
    fields.reflect(mono::MethodBody::il, body.code)?;
    fields.set(mono::MethodBody::init_locals, u8::from(raw.zeroes_locals))?;
    fields.set(mono::MethodBody::sig_token, raw.locals.map_or(0, |token| token.0))?;
    fields.set(mono::MethodBody::max_stack, u32::from(raw.max_stack))?;
    let class = thread.known(mono::LocalVariableInfo)?;
    let local = |(position, &local)| local_object(thread, class, method, position, local).map(Some);
    fields
        .set(mono::MethodBody::locals, Some(vector(thread, class, body.locals.iter().enumerate(), local)?))?;
    let class = thread.known(mono::ExceptionHandlingClause)?;
    let clause = |clause| clause_object(thread, class, method, body, clause).map(Some);
    fields.set(mono::MethodBody::clauses, Some(vector(thread, class, &body.clauses, clause)?))?;
    Ok(Some(object))
}

fn local_object(
    thread: &Thread,
    class: Type,
    method: Method,
    position: usize,
    local: Local,
) -> Result<Object<'_>> {
    let object = thread.new_object(class)?;
    let fields = Fields::of_object(thread, object);
    fields.reflect(mono::LocalVariableInfo::ty, local.ty.substitute(method.generics())?)?;
    fields.set(mono::LocalVariableInfo::is_pinned, u8::from(local.pinned))?;
    fields.set(mono::LocalVariableInfo::position, position as u16)?;
    Ok(object)
}

fn clause_object<'t>(
    thread: &'t Thread,
    class: Type,
    method: Method,
    body: &Body,
    clause: &Clause,
) -> Result<Object<'t>> {
    let object = thread.new_object(class)?;
    let fields = Fields::of_object(thread, object);
    fields.set(mono::ExceptionHandlingClause::flags, clause.raw_flags)?;
    fields.set(mono::ExceptionHandlingClause::try_offset, clause.try_offset)?;
    fields.set(mono::ExceptionHandlingClause::try_length, clause.try_length)?;
    fields.set(mono::ExceptionHandlingClause::handler_offset, clause.handler_offset)?;
    fields.set(mono::ExceptionHandlingClause::handler_length, clause.handler_length)?;
    match clause.kind {
        ClauseKind::Catch(token) => fields.reflect(
            mono::ExceptionHandlingClause::catch_type,
            body.scope.ty(token)?.substitute(method.generics())?,
        )?,
        ClauseKind::Filter { filter_offset } => {
            fields.set(mono::ExceptionHandlingClause::filter_offset, filter_offset)?
        }
        _ => {}
    }
    Ok(object)
}
