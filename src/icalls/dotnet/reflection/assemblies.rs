//! What an assembly that is loaded says of itself: its name, its place, its types and its resources.

use std::borrow::Cow;

use super::callers;
use super::generics::give_method;
use super::objects::{
    QCallAssembly, assembly_object, assembly_of, byte_array, give_type, name_object, narrow_text, refusal,
    string_array,
};
use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::pointer::Pointer;
use crate::icalls::common::program::Program;
use crate::icalls::common::records::Handle;
use crate::icalls::common::reflection::error::{Result, vector};
use crate::icalls::common::reflection::{modules, types};
use crate::icalls::dotnet::arguments::{Bool, OnStack, QCall, RuntimeType, wide_text};
use crate::loader::{Assembly, Origin, dotnet, known};
use crate::metadata::{TableId, Token};
use crate::vm::{ByRef, Fault, Object, Thread};

type This = QCallAssembly;

pub const BINDINGS: &[Class] = bindings! {
    "System.RuntimeTypeHandle" {
        "GetAssemblyIfExists(RuntimeType)" =>
            |thread: &'t Thread, RuntimeType(ty): RuntimeType| assembly_object(thread, types::assembly(ty)),
    }
    "System.Reflection.RuntimeAssembly" {
        "GetIsDynamic(nint)" => |_: &Thread, Handle(this): Handle<Assembly>| this.origin == Origin::Dynamic,
        "GetTokenInternal(RuntimeAssembly)" => |_: &Thread| Token::MANIFEST.0,
    }
    "QCall" {
        "AssemblyNative_GetAssemblyCount" => |thread: &Thread| thread.vm.loader.assemblies().len() as u32,
        "AssemblyNative_GetCodeBase" => |thread: &'t Thread, QCall(Handle(this)): This, result: OnStack<'t>| {
            let url = location(this).map(|path| format!("file://{path}"));
            result.set_text(thread, &url.unwrap_or_default()).map(|()| Bool(true))
        },
        "AssemblyNative_GetEntryAssembly" => |thread: &'t Thread, result: OnStack<'t>| {
            let entry = thread.vm.state::<Program>().command.lock().as_ref().map(|&(assembly, _)| assembly);
            give(thread, result, entry)
        },
        "AssemblyNative_GetEntryPoint" => |thread: &'t Thread, QCall(Handle(this)): This, result: OnStack<'t>| {
            this.entry_point()?.map_or(Ok(()), |method| give_method(thread, result, method))
        },
        "AssemblyNative_GetExecutingAssembly" => |thread: &'t Thread, mark: Pointer, result: OnStack<'t>| {
            give(thread, result, callers::marked(thread, mark).map(|method| method.def.owner.assembly))
        },
        "AssemblyNative_GetExportedTypes" => |thread: &'t Thread, QCall(Handle(this)): This, result: OnStack<'t>| {
            let classes = [known::Type, dotnet::ReflectionTypeLoadException];
            modules::types(thread, this, true, classes).map(|types| result.set(thread, *types))
        },
        "AssemblyNative_GetFlags" => |_: &Thread, QCall(Handle(this)): This| this.name.flags,
        "AssemblyNative_GetForwardedType" => forwarded_type,
        "AssemblyNative_GetFullName" => |thread: &'t Thread, QCall(Handle(this)): This, result: OnStack<'t>| {
            result.set_text(thread, &this.name.to_string())
        },
        "AssemblyNative_GetHashAlgorithm" => |_: &Thread, QCall(Handle(this)): This| Result::Ok(this.image.hash_algorithm()?),
        "AssemblyNative_GetImageRuntimeVersion" => |thread: &'t Thread, QCall(Handle(this)): This, result: OnStack<'t>| {
            result.set_text(thread, &this.image.runtime_version())
        },
        "AssemblyNative_GetIsCollectible" => |_: &Thread| Bool(false),
        "AssemblyNative_GetLocale" => |thread: &'t Thread, QCall(Handle(this)): This, result: OnStack<'t>| {
            result.set_text(thread, this.name.culture)
        },
        "AssemblyNative_GetLocation" => |thread: &'t Thread, QCall(Handle(this)): This, result: OnStack<'t>| {
            result.set_text(thread, &location(this).unwrap_or_default())
        },
        "AssemblyNative_GetManifestResourceInfo" => resource_info,
        "AssemblyNative_GetManifestResourceNames" => |thread: &'t Thread, QCall(Handle(this)): This, result: OnStack<'t>| {
            let names: Vec<_> = this.image.resources()?.iter().map(|resource| resource.name).collect();
            string_array(thread, &names).map(|names| result.set(thread, *names))
        },
        "AssemblyNative_GetPublicKey" => |thread: &'t Thread, QCall(Handle(this)): This, result: OnStack<'t>| {
            byte_array(thread, this.name.key).map(|key| result.set(thread, *key))
        },
        "AssemblyNative_GetReferencedAssemblies" => references,
        "AssemblyNative_GetResource" => resource,
        "AssemblyNative_GetSimpleName" => |thread: &'t Thread, QCall(Handle(this)): This, result: OnStack<'t>| {
            result.set_text(thread, this.name.name)
        },
        "AssemblyNative_GetTypeCore" =>
            |thread: &'t Thread, this: This, name: Pointer, nested: Option<Pointer>, count: u32, result: OnStack<'t>| {
                find_type(thread, this, &path(name, nested, count, narrow_text), false, result)
            },
        "AssemblyNative_GetTypeCoreIgnoreCase" =>
            |thread: &'t Thread, this: This, name: Pointer, nested: Option<Pointer>, count: u32, result: OnStack<'t>| {
                find_type(thread, this, &path(name, nested, count, wide_text), true, result)
            },
        "AssemblyNative_GetVersion" => version,
        "AssemblyNative_InternalTryGetRawMetadata" => raw_metadata,
        // These make the message of a `FileNotFoundException` or its kin, if it was given none.
        "FileLoadException_GetMessageForHR" => |thread: &'t Thread, code: u32, result: OnStack<'t>| {
            result.set_text(thread, &reason(code))
        },
        "GetFileLoadExceptionMessage" => |thread: &'t Thread, _: u32, result: OnStack<'t>| {
            result.set_text(thread, "Could not load file or assembly '{0}'. {1}")
        },
        "RuntimeTypeHandle_GetAssemblySlow" => |thread: &'t Thread, ty: OnStack<'t>, result: OnStack<'t>| {
            give(thread, result, Some(types::assembly(thread.type_of(ty.object(thread)?)?)))
        },
    }
};

fn give<'t>(thread: &'t Thread, result: OnStack<'t>, assembly: Option<&'static Assembly>) -> Result<()> {
    result.set(thread, assembly.map(|assembly| assembly_object(thread, assembly)).transpose()?);
    Ok(())
}

/// The file, unless it was loaded from memory. For a program, that is the one behind any link.
pub fn location(assembly: &Assembly) -> Option<Cow<'_, str>> {
    let path = if assembly.origin == Origin::Host { assembly.path.as_deref() } else { assembly.given_path() };
    path.map(|path| path.to_string_lossy())
}

/// What an `HRESULT` says about a file.
fn reason(code: u32) -> String {
    match code {
        0x8007_0002 => "The system cannot find the file specified.\n".into(),
        0x8007_000b => "The file is not a valid assembly.".into(),
        _ => format!("The error's code is 0x{code:08X}."),
    }
}

fn version(
    thread: &Thread,
    QCall(Handle(this)): This,
    major: ByRef<u32>,
    minor: ByRef<u32>,
    build: ByRef<u32>,
    revision: ByRef<u32>,
) {
    for (variable, number) in [major, minor, build, revision].into_iter().zip(this.name.version) {
        variable.set(thread, number.into());
    }
}

fn raw_metadata(
    thread: &Thread,
    QCall(Handle(this)): This,
    start: ByRef<usize>,
    length: ByRef<u32>,
) -> Result<Bool> {
    let bytes = this.image.raw_metadata()?;
    start.set(thread, bytes.as_ptr().expose_provenance());
    length.set(thread, bytes.len() as u32);
    Ok(Bool(true))
}

fn references<'t>(thread: &'t Thread, QCall(Handle(this)): This, result: OnStack<'t>) -> Result<()> {
    let rows = 1..this.image.row_count(TableId::AssemblyRef) + 1;
    let names = vector(thread, thread.known(dotnet::AssemblyName)?, rows, |row| {
        name_object(thread, &this.image.reference(row)?).map(Some)
    })?;
    result.set(thread, *names);
    Ok(())
}

/// The name of a type that is not nested, and then those in a list.
fn path(outermost: Pointer, nested: Option<Pointer>, count: u32, read: fn(Pointer) -> String) -> Vec<String> {
    let nested = (0..count as usize).filter_map(|index| nested?.plus(index * size_of::<usize>()).target());
    [outermost].into_iter().chain(nested).map(read).collect()
}

fn find_type<'t>(
    thread: &'t Thread,
    QCall(Handle(this)): This,
    path: &[String],
    ignores_case: bool,
    result: OnStack<'t>,
) -> Result<()> {
    let Some(def) = modules::find_type(this, path, ignores_case)? else { return Ok(()) };
    give_type(thread, result, modules::with_bases(def)?)
}

fn forwarded_type<'t>(
    thread: &'t Thread,
    QCall(Handle(this)): This,
    token: u32,
    result: OnStack<'t>,
) -> Result<()> {
    let Some((namespace, name)) = this.image.forwarded_type(Token(token).rid())? else { return Ok(()) };
    give_type(thread, result, this.require_type(namespace, name)?.as_type()?)
}

/// A resource and its assembly, which is another if a handler of `ResourceResolve` says so.
fn find_resource(
    thread: &Thread,
    own: &'static Assembly,
    name: Option<Pointer>,
) -> Result<Option<(&'static Assembly, &'static [u8])>> {
    let name = wide_text(name.ok_or_else(|| thread.fault(Fault::ArgumentNull))?);
    if name.is_empty() {
        return Err(refusal(thread, Fault::Argument, "Format_StringZeroLength"));
    } else if let Some(bytes) = modules::resource(own, &name)? {
        return Ok(Some((own, bytes)));
    }
    let ask = thread.known(dotnet::AssemblyLoadContext::OnResourceResolve)?;
    let answer: Option<Object> =
        thread.call(ask, &[&assembly_object(thread, own)?, &thread.new_string(&name)?])?;
    let Some(other) = answer.map(assembly_of).transpose()? else { return Ok(None) };
    Ok(modules::resource(other, &name)?.map(|bytes| (other, bytes)))
}

/// The address of its bytes, or null.
fn resource(
    thread: &Thread,
    QCall(Handle(this)): This,
    name: Option<Pointer>,
    length: ByRef<u32>,
) -> Result<usize> {
    let Some((_, bytes)) = find_resource(thread, this, name)? else { return Ok(0) };
    length.set(thread, bytes.len() as u32);
    Ok(bytes.as_ptr().expose_provenance())
}

/// Its `ResourceLocation`.
fn resource_info<'t>(
    thread: &'t Thread,
    QCall(Handle(this)): This,
    name: Option<Pointer>,
    other: OnStack<'t>,
) -> Result<i32> {
    const MISSING: i32 = -1;
    const IN_ANOTHER_ASSEMBLY: i32 = 0x2;
    const EMBEDDED_IN_MANIFEST_FILE: i32 = 0x5;
    match find_resource(thread, this, name)? {
        None => Ok(MISSING),
        Some((home, _)) if home == this => Ok(EMBEDDED_IN_MANIFEST_FILE),
        Some((home, _)) => {
            give(thread, other, Some(home)).map(|()| EMBEDDED_IN_MANIFEST_FILE | IN_ANOTHER_ASSEMBLY)
        }
    }
}
