//! Modules, and what their tokens mean. An assembly has one module.

use super::assemblies::location;
use super::objects::{QCallAssembly, assembly_of, give_type, module_object, types_at};
use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::pointer::Pointer;
use crate::icalls::common::records::Handle;
use crate::icalls::common::reflection::error::{Error, Result, raise};
use crate::icalls::common::reflection::{modules, types};
use crate::icalls::dotnet::arguments::{OnStack, QCall, RuntimeType, wide_text};
use crate::loader::{Member, Method, dotnet};
use crate::metadata::flags::FieldFlags;
use crate::metadata::{TableId, Token};
use crate::vm::{ByRef, Fault, Object, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "System.RuntimeTypeHandle" {
        "GetModuleIfExists(RuntimeType)" =>
            |thread: &'t Thread, RuntimeType(ty): RuntimeType| module_object(thread, types::assembly(ty)),
    }
    "System.Reflection.RuntimeAssembly" {
        "GetManifestModule(RuntimeAssembly)" =>
            |thread: &'t Thread, assembly: Object<'t>| module_object(thread, assembly_of(assembly)?),
    }
    "QCall" {
        "AssemblyHandle_GetManifestModuleSlow" => |thread: &'t Thread, assembly: OnStack<'t>, result: OnStack<'t>| {
            module_object(thread, assembly_of(assembly.object(thread)?)?).map(|module| result.set(thread, module))
        },
        "AssemblyNative_GetModule" => named,
        "AssemblyNative_GetModules" => all,
        "ModuleHandle_GetMDStreamVersion" => |_: &Thread, QCall(Handle(assembly)): QCallAssembly| modules::stream_version(assembly),
        "ModuleHandle_GetModuleType" => |thread: &'t Thread, QCall(Handle(assembly)): QCallAssembly, result: OnStack<'t>| {
            give_type(thread, result, types::globals(assembly)?)
        },
        "ModuleHandle_GetPEKind" => platform,
        "ModuleHandle_GetToken" => |_: &Thread| Token::new(TableId::Module, 1).0,
        "ModuleHandle_ResolveField" => resolve_field,
        "ModuleHandle_ResolveMethod" => resolve_method,
        "ModuleHandle_ResolveType" => resolve_type,
        "ReflectionInvocation_RunModuleConstructor" => |thread: &Thread, QCall(Handle(assembly)): QCallAssembly| {
            Result::Ok(thread.vm.initializers.run(thread, types::globals(assembly)?).map(drop)?)
        },
        "RuntimeModule_GetFullyQualifiedName" => |thread: &'t Thread, QCall(Handle(assembly)): QCallAssembly, result: OnStack<'t>| {
            result.set_text(thread, &location(assembly).unwrap_or("<Unknown>".into()))
        },
        "RuntimeModule_GetScopeName" => |thread: &'t Thread, QCall(Handle(assembly)): QCallAssembly, result: OnStack<'t>| {
            Result::Ok(result.set_text(thread, assembly.image.module_name()?)?)
        },
        "RuntimeModule_GetTypes" => |thread: &'t Thread, QCall(Handle(assembly)): QCallAssembly, result: OnStack<'t>| {
            let classes = [dotnet::RuntimeType, dotnet::ReflectionTypeLoadException];
            modules::types(thread, assembly, false, classes).map(|types| result.set(thread, *types))
        },
        "RuntimeTypeHandle_GetModuleSlow" => |thread: &'t Thread, ty: OnStack<'t>, result: OnStack<'t>| {
            let assembly = types::assembly(thread.type_of(ty.object(thread)?)?);
            module_object(thread, assembly).map(|module| result.set(thread, module))
        },
    }
};

fn named<'t>(
    thread: &'t Thread,
    QCall(Handle(assembly)): QCallAssembly,
    name: Option<Pointer>,
    result: OnStack<'t>,
) -> Result<()> {
    let name = wide_text(name.ok_or_else(|| thread.fault(Fault::ArgumentNull))?);
    if name.is_empty() {
        return Err(raise(Fault::Argument, "A module's name cannot be empty."));
    } else if types::same_ignoring_case(&name, assembly.image.module_name()?) {
        result.set(thread, module_object(thread, assembly)?);
    }
    Ok(())
}

fn all<'t>(
    thread: &'t Thread,
    QCall(Handle(assembly)): QCallAssembly,
    _: u32,
    _: u32,
    result: OnStack<'t>,
) -> Result<()> {
    let module = module_object(thread, assembly)?;
    result.set(thread, *thread.vector_of(module.ty(), [Some(module)], Ok)?);
    Ok(())
}

fn platform(
    thread: &Thread,
    QCall(Handle(assembly)): QCallAssembly,
    kinds: ByRef<u32>,
    machine: ByRef<u32>,
) -> Result<()> {
    // The flags of the CLI header. The first two are also `PortableExecutableKinds`.
    const IL_ONLY: u32 = 0x1;
    const REQUIRES_32_BITS: u32 = 0x2;
    const IS_PRECOMPILED: u32 = 0x4;
    const PREFERS_32_BITS: u32 = 0x2_0000;
    const KIND_PE32_PLUS: u32 = 0x4;
    const KIND_PREFERS_32_BITS: u32 = 0x10;
    const I386: u16 = 0x14c;
    let platform = assembly.image.platform()?;
    let (width, processor) = match platform.flags {
        // It is described as the file that it was compiled from.
        flags if flags & IS_PRECOMPILED != 0 => (IL_ONLY, I386),
        _ if platform.is_pe32_plus => (KIND_PE32_PLUS, platform.machine),
        flags if flags & PREFERS_32_BITS != 0 => (KIND_PREFERS_32_BITS, platform.machine),
        flags => (flags & REQUIRES_32_BITS, platform.machine),
    };
    kinds.set(thread, width | platform.flags & IL_ONLY);
    machine.set(thread, processor.into());
    Ok(())
}

/// The library takes this class of exception for a token that does not suit the call.
fn unsuited(token: u32) -> Error {
    raise(
        Fault::BadImageFormat,
        format!("Token {} names nothing of that kind with these type arguments.", Token(token)),
    )
}

fn resolve(
    thread: &Thread,
    QCall(Handle(assembly)): QCallAssembly,
    token: u32,
    [class, method]: [(Option<Pointer>, u32); 2],
) -> Result<Member> {
    use TableId::{Field, MemberRef, MethodDef, MethodSpec, TypeDef, TypeRef, TypeSpec};
    if !matches!(
        Token(token).table(),
        Some(TypeDef | TypeRef | TypeSpec | MethodDef | Field | MemberRef | MethodSpec)
    ) {
        return Err(unsuited(token));
    }
    let (class, method) = (types_at(thread, class.0, class.1)?, types_at(thread, method.0, method.1)?);
    modules::resolve(thread, assembly, Token(token), [&class, &method])?.ok_or_else(|| unsuited(token))
}

#[allow(clippy::too_many_arguments, reason = "the signature is the library's")]
fn resolve_type<'t>(
    thread: &'t Thread,
    module: QCallAssembly,
    token: u32,
    class: Option<Pointer>,
    class_count: u32,
    method: Option<Pointer>,
    method_count: u32,
    result: OnStack<'t>,
) -> Result<()> {
    match resolve(thread, module, token, [(class, class_count), (method, method_count)])? {
        Member::Type(ty) => give_type(thread, result, ty),
        _ => Err(unsuited(token)),
    }
}

fn resolve_method(
    thread: &Thread,
    module: QCallAssembly,
    token: u32,
    class: Option<Pointer>,
    class_count: u32,
    method: Option<Pointer>,
    method_count: u32,
) -> Result<Method> {
    match resolve(thread, module, token, [(class, class_count), (method, method_count)])? {
        Member::Method(method) => Ok(method),
        _ => Err(unsuited(token)),
    }
}

#[allow(clippy::too_many_arguments, reason = "the signature is the library's")]
fn resolve_field<'t>(
    thread: &'t Thread,
    module: QCallAssembly,
    token: u32,
    class: Option<Pointer>,
    class_count: u32,
    method: Option<Pointer>,
    method_count: u32,
    result: OnStack<'t>,
) -> Result<()> {
    let Member::Field(field) =
        resolve(thread, module, token, [(class, class_count), (method, method_count)])?
    else {
        return Err(unsuited(token));
    };
    // The library then looks for it by name.
    if field.def.flags.contains(FieldFlags::LITERAL) {
        return Err(raise(Fault::MissingField, format!("'{field}' is a constant, and has no handle.")));
    }
    let stub = thread.new_object(thread.known(dotnet::RuntimeFieldInfoStub)?)?;
    stub.set(thread, dotnet::RuntimeFieldInfoStub::m_fieldHandle, Some(thread.vm.field_handle(field)))?;
    result.set(thread, stub);
    Ok(())
}
