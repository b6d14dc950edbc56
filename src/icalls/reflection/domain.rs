//! The runtime's one `AppDomain`: its data, its events, and loading assemblies into it.

use std::path::Path;

use hashbrown::HashMap;
use parking_lot::Mutex;

use super::assemblies::{self, assembly_of};
use super::identity::Parsed;
use super::objects::{Fields, array_of, unique};
use super::{Info, Reflect, Result, raise};
use crate::icalls::{Class, bindings};
use crate::loader::{self, Assembly, Loader};
use crate::metadata::Bytes;
use crate::vm::glue::IntoCell;
use crate::vm::{Array, Fault, Object, Root, Str, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "System.AppDomain" {
        "GetAssemblies(bool)" => loaded,
        "getCurDomain()" => domain,
        "GetData(string)" => get_data,
        "getFriendlyName()" => |thread: &Thread| Info(friendly_name(thread)),
        "getRootDomain()" => domain,
        "getSetup()" => setup,
        "InternalGetContext()" => context,
        "InternalGetDefaultContext()" => context,
        "InternalIsFinalizingForUnload(int32)" => |_: &Thread| false,
        "LoadAssembly(string, Evidence, bool, StackCrawlMark&)" =>
            |thread: &Thread, _: Object, name: Str| load_by_name(thread, &name.to_string()).map(Info),
        "LoadAssemblyRaw(uint8[], uint8[], Evidence, bool)" => load_bytes,
        "SetData(string, object)" => set_data,
    }
    "System.Reflection.Assembly" {
        "load_with_partial_name(string, Evidence)" =>
            |thread: &Thread, name: Str| load_by_name(thread, &name.to_string()).map(Info),
        "LoadFile_internal(string, StackCrawlMark&)" => load_file,
        "LoadFrom(string, bool, StackCrawlMark&)" => load_file,
    }
    "System.Runtime.Remoting.RemotingServices" {
        "IsTransparentProxy(object)" => |_: &Thread| false,
    }
};

#[derive(Default)]
struct Domain {
    /// Until a program asks for the object, it cannot have subscribed to an event.
    object: once_cell::sync::OnceCell<Root>,
    data: Mutex<HashMap<String, Root>>,
}

fn domain(thread: &Thread) -> Result<Object> {
    if let Some(known) = existing(thread)? {
        return Ok(known);
    }
    let fresh = Root::new(thread, thread.new_object(thread.core_type("System.AppDomain")?)?);
    Ok(thread.vm.state::<Domain>().object.get_or_init(|| fresh).get(thread)?)
}

fn existing(thread: &Thread) -> Result<Option<Object>> {
    Ok(thread.vm.state::<Domain>().object.get().map(|root| root.get(thread)).transpose()?)
}

fn program(thread: &Thread) -> Option<&'static Path> {
    assemblies::entry(thread)?.path.as_deref()
}

fn friendly_name(thread: &Thread) -> String {
    program(thread)
        .and_then(Path::file_name)
        .map_or("rgctx".into(), |name| name.to_string_lossy().into_owned())
}

fn setup(thread: &Thread) -> Result<Object> {
    static CLASS: &str = "System.AppDomainSetup";
    unique(thread, &CLASS, 0, None, |object| {
        let (fields, program) = (Fields::of_object(thread, object), program(thread));
        let base = program.and_then(Path::parent).unwrap_or(Path::new(".")).join("");
        fields.reflect("application_base", &*base.to_string_lossy())?;
        fields.reflect("configuration_file", program.map(|path| format!("{}.config", path.display())))
    })
}

/// The default context, which is the only one. A wait for several handles asks for it.
fn context(thread: &Thread) -> Result<Object> {
    static CLASS: &str = "System.Runtime.Remoting.Contexts.Context";
    unique(thread, &CLASS, 0, None, |object| {
        thread.vm.heap.suppress_finalizer(object.0);
        Ok(())
    })
}

fn get_data(thread: &Thread, _: Object, name: Option<Str>) -> Result<Option<Object>> {
    let name = name.ok_or_else(|| raise(Fault::ArgumentNull, "name"))?.to_string();
    Ok(match name.as_str() {
        "APPBASE" => setup(thread)?.get(thread, "application_base")?,
        "APP_CONFIG_FILE" => setup(thread)?.get(thread, "configuration_file")?,
        _ => thread.vm.state::<Domain>().data.lock().get(&name).map(|root| root.get(thread)).transpose()?,
    })
}

fn set_data(thread: &Thread, _: Object, name: Option<Str>, value: Option<Object>) -> Result<()> {
    let name = name.ok_or_else(|| raise(Fault::ArgumentNull, "name"))?.to_string();
    let mut data = thread.vm.state::<Domain>().data.lock();
    match value {
        Some(value) => data.insert(name, Root::new(thread, value)),
        None => data.remove(&name),
    };
    Ok(())
}

fn loaded(thread: &Thread, _: Object, reflection_only: bool) -> Result<Array> {
    let all = if reflection_only { Vec::new() } else { thread.vm.loader.assemblies() };
    array_of(thread, "System.Reflection.Assembly", all)
}

/// Raises one of the events that ask for an assembly, through the domain's method of this name.
pub fn ask(thread: &Thread, method: &str, args: &[&dyn IntoCell]) -> Result<Option<&'static Assembly>> {
    let Some(domain) = existing(thread)? else { return Ok(None) };
    let answer: Option<Object> = thread.call_on(domain.ty().method(method, args.len())?, domain, args)?;
    answer.map(assembly_of).transpose()
}

/// Runs `load`, and raises `AssemblyLoad` if what it gives is new.
fn announcing(
    thread: &Thread,
    load: impl FnOnce(&'static Loader) -> loader::Result<Option<&'static Assembly>>,
) -> Result<Option<&'static Assembly>> {
    let before = thread.vm.loader.assemblies();
    let assembly = load(thread.vm.loader)?;
    if let Some((domain, new)) = existing(thread)?.zip(assembly.filter(|assembly| !before.contains(assembly)))
    {
        thread.call_on::<()>(domain.ty().method("DoAssemblyLoad", 1)?, domain, &[&new.reflect(thread)?])?;
    }
    Ok(assembly)
}

/// The assembly with this display name, from the loader or else from a handler of `AssemblyResolve`.
pub fn load_by_name(thread: &Thread, name: &str) -> Result<Option<&'static Assembly>> {
    let simple = Parsed::new(name).map(|parsed| parsed.name).filter(|simple| !simple.contains('/'));
    match announcing(thread, |loader| simple.map_or(Ok(None), |simple| loader.find_assembly(simple)))? {
        None => ask(thread, "DoAssemblyResolve", &[&thread.new_string(name)?, &None::<Object>, &false]),
        found => Ok(found),
    }
}

fn load_file(thread: &Thread, path: Option<Str>) -> Result<Info<Option<&'static Assembly>>> {
    let path = path.ok_or_else(|| raise(Fault::ArgumentNull, "assemblyFile"))?.to_string();
    let path = Path::new(path.strip_prefix("file://").unwrap_or(&path));
    announcing(thread, |loader| loader.load_file(path).map(Some)).map(Info)
}

fn load_bytes(thread: &Thread, _: Object, image: Array) -> Result<Info<Option<&'static Assembly>>> {
    let bytes = Bytes::Owned(image.with_bytes(|bytes| Box::from(&*bytes)).unwrap_or_default());
    announcing(thread, |loader| loader.load_bytes(bytes).map(Some)).map(Info)
}
