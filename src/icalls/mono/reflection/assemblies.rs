//! Assemblies, and their resources.

use super::members::location;
use super::objects::{Fields, Info, Reflect, array_of};
use super::setup::entry;
use super::{events, members};
use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::reflection::callers::{calling_assemblies, calling_frames};
use crate::icalls::common::reflection::error::Result;
use crate::icalls::common::reflection::modules;
use crate::icalls::common::reflection::types::assembly;
use crate::loader::{Assembly, Method, Origin, Type, known, mono};
use crate::vm::{Array, ByRef, Object, Str, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "System.Reflection.Assembly" {
        "GetCallingAssembly()" => calling,
        "GetEntryAssembly()" => |thread: &Thread| Info(entry(thread)),
        "GetExecutingAssembly()" => |thread: &Thread| Info(calling_assemblies(thread).next()),
        "GetTypes(bool)" => |thread: &'t Thread, Info(assembly): This, exported: bool| types(thread, assembly, exported),
    }
    "System.Reflection.RuntimeAssembly" {
        "get_code_base(Assembly, bool)" =>
            |_: &Thread, Info(assembly): This, escaped: bool| Info(code_base(assembly, escaped)),
        "get_EntryPoint()" => entry_point,
        "get_fullname(Assembly)" => |_: &Thread, Info(assembly): This| Info(assembly.name.to_string()),
        "get_global_assembly_cache()" => |_: &Thread, Info(assembly): This| is_in_cache(assembly),
        "get_location()" => |_: &Thread, Info(assembly): This| Info(location(assembly)),
        "get_ReflectionOnly()" => |_: &Thread, Info(assembly): This| assembly.origin == Origin::Inspection,
        "GetAotIdInternal(uint8[])" => |_: &Thread| false,
        "GetFilesInternal(string, bool)" => files,
        "GetManifestModuleInternal()" => |_: &Thread, Info(assembly): This| Info(members::Module(assembly)),
        "GetManifestResourceInfoInternal(string, ManifestResourceInfo)" => resource_info,
        "GetManifestResourceInternal(string, int32&, Module&)" => resource,
        "GetManifestResourceNames()" => resource_names,
        "GetModulesInternal()" => modules,
        "InternalImageRuntimeVersion(Assembly)" =>
            |_: &Thread, Info(assembly): This| Info(assembly.image.runtime_version().into_owned()),
    }
    "System.RuntimeTypeHandle" {
        "GetAssembly(RuntimeType)" => |_: &Thread, Info(ty): Info<Type>| Info(assembly(ty)),
    }
};

type This = Info<&'static Assembly>;

/// The frames of reflection's `Invoke` do not count as a caller.
fn calling(thread: &Thread) -> Info<Option<&'static Assembly>> {
    let classes = calling_frames(thread).skip(1).map(|frame| frame.method.def.owner);
    let mut classes =
        classes.filter(|class| !class.assembly.is_core || class.namespace != "System.Reflection");
    Info(classes.next().map(|class| class.assembly).or_else(|| calling_assemblies(thread).next()))
}

fn modules(thread: &Thread, Info(assembly): This) -> Result<Array<'_>> {
    array_of(thread, mono::Module, [members::Module(assembly)])
}

fn entry_point(_: &Thread, Info(assembly): This) -> Result<Info<Option<Method>>> {
    Ok(Info(assembly.entry_point()?))
}

fn is_in_cache(assembly: &Assembly) -> bool {
    assembly
        .path
        .as_ref()
        .is_some_and(|path| assembly.is_core || assembly.loader.installation.is_in_cache(path))
}

pub fn file_uri(path: &str, escaped: bool) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"/-_.~!$&'()*+,=:@".contains(&byte);
    let escape = |byte: u8| if is_plain(byte) { char::from(byte).into() } else { format!("%{byte:02X}") };
    format!("file://{}", if escaped { path.bytes().map(escape).collect() } else { path.to_owned() })
}

fn code_base(assembly: &'static Assembly, escaped: bool) -> String {
    file_uri(&location(if assembly.path.is_some() { assembly } else { assembly.loader.core() }), escaped)
}

pub fn types<'t>(thread: &'t Thread, assembly: &'static Assembly, only_exported: bool) -> Result<Array<'t>> {
    modules::types(thread, assembly, only_exported, [known::Type, mono::ReflectionTypeLoadException])
}

/// The paths of the other files that the manifest lists: all of them in an array, or the one with this name.
fn files<'t>(thread: &'t Thread, Info(assembly): This, name: Option<Str<'t>>) -> Result<Option<Object<'t>>> {
    let (names, own) = (assembly.image.files()?, assembly.path.clone().unwrap_or_default());
    let path = |file: &str| own.with_file_name(file).to_string_lossy().into_owned();
    match name.map(|name| name.to_string()) {
        Some(name) => names.into_iter().find(|&file| file == name).map(path).reflect(thread),
        None => Ok(Some(*array_of(thread, known::String, names.into_iter().map(path))?)),
    }
}

fn resource_names(thread: &Thread, Info(assembly): This) -> Result<Array<'_>> {
    array_of(thread, known::String, assembly.image.resources()?.into_iter().map(|resource| resource.name))
}

fn resource_info(thread: &Thread, Info(assembly): This, name: Str, info: Object) -> Result<bool> {
    const EMBEDDED_IN_MANIFEST_FILE: u32 = 0x5;
    Fields::of_object(thread, info).set(mono::ManifestResourceInfo::location, EMBEDDED_IN_MANIFEST_FILE)?;
    Ok(modules::resource(assembly, &name.to_string())?.is_some())
}

/// The address of a resource's bytes, or null.
fn resource(
    thread: &Thread,
    Info(own): This,
    name: Str,
    size: ByRef<u32>,
    module: ByRef<Option<Object>>,
) -> Result<usize> {
    let text = name.to_string();
    let assembly = match modules::resource(own, &text)? {
        Some(_) => own,
        None => events::ask(thread, mono::AppDomain::DoResourceResolve, &[&name, &own.reflect(thread)?])?
            .unwrap_or(own),
    };
    let Some(bytes) = modules::resource(assembly, &text)? else { return Ok(0) };
    size.set(thread, bytes.len() as u32);
    module.set(thread, members::Module(assembly).reflect(thread)?);
    Ok(bytes.as_ptr().expose_provenance())
}
