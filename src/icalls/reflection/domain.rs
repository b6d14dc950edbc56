//! The runtime's one `AppDomain`: its settings and its data.

use std::path::Path;

use hashbrown::HashMap;
use parking_lot::Mutex;

use super::objects::{Fields, array_of, unique};
use super::{Info, Result, assemblies, loading, raise};
use crate::icalls::{Class, bindings};
use crate::loader::mono;
use crate::vm::{self, Array, Fault, Object, Root, Str, Thread, domain_events};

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
        "SetData(string, object)" => set_data,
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
    let fresh = Root::new(thread, thread.new_object(thread.known(mono::AppDomain)?)?);
    domain_events::listen(thread.vm, &loading::LISTENER);
    Ok(thread.vm.state::<Domain>().object.get_or_init(|| fresh).get(thread)?)
}

pub fn existing(thread: &Thread) -> vm::Result<Option<Object>> {
    thread.vm.state::<Domain>().object.get().map(|root| root.get(thread)).transpose()
}

/// As on Mono, a link gives the domain its name and its base, and the file behind it its settings.
fn program(thread: &Thread) -> Option<&'static Path> {
    assemblies::entry(thread)?.given_path()
}

fn friendly_name(thread: &Thread) -> String {
    program(thread)
        .and_then(Path::file_name)
        .map_or("rgctx".into(), |name| name.to_string_lossy().into_owned())
}

fn setup(thread: &Thread) -> Result<Object> {
    unique(thread, mono::AppDomainSetup, 0, None, |object| {
        let (fields, program) = (Fields::of_object(thread, object), program(thread));
        let base = program.and_then(Path::parent).unwrap_or(Path::new(".")).join("");
        fields.reflect(mono::AppDomainSetup::application_base, &*base.to_string_lossy())?;
        let private_path =
            assemblies::entry(thread).and_then(|it| it.configuration().private_path.as_deref());
        fields.reflect(mono::AppDomainSetup::private_bin_path, private_path)?;
        fields.reflect(mono::AppDomainSetup::configuration_file, configuration_file(thread))
    })
}

/// The library refuses to read any setting, even those of `Debug`, without a name for this file. It need not exist.
fn configuration_file(thread: &Thread) -> String {
    let library = thread.vm.loader.installation.folder.as_deref().unwrap_or(Path::new("/"));
    match assemblies::entry(thread).and_then(|it| it.path.as_deref()) {
        Some(program) => format!("{}.config", program.display()),
        None => library.join("rgctx.config").display().to_string(),
    }
}

/// Tells the loader of the folders that the program has added with `AppendPrivatePath`.
pub fn apply_private_paths(thread: &Thread) -> Result<()> {
    if existing(thread)?.is_some()
        && let Some(base) = program(thread).and_then(Path::parent)
        && let Some(list) =
            setup(thread)?.get::<Option<Str>>(thread, mono::AppDomainSetup::private_bin_path)?
    {
        thread.vm.loader.add_private_paths(base, &list.to_string());
    }
    Ok(())
}

/// The default context, which is the only one. A wait for several handles asks for it.
fn context(thread: &Thread) -> Result<Object> {
    unique(thread, mono::Context, 0, None, |object| {
        thread.vm.heap.suppress_finalizer(object.0);
        Ok(())
    })
}

fn get_data(thread: &Thread, _: Object, name: Option<Str>) -> Result<Option<Object>> {
    let name = name.ok_or_else(|| raise(Fault::ArgumentNull, "name"))?.to_string();
    Ok(match name.as_str() {
        "APPBASE" => setup(thread)?.get(thread, mono::AppDomainSetup::application_base)?,
        "APP_CONFIG_FILE" => setup(thread)?.get(thread, mono::AppDomainSetup::configuration_file)?,
        "PRIVATE_BINPATH" => setup(thread)?.get(thread, mono::AppDomainSetup::private_bin_path)?,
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
    let all =
        if reflection_only { thread.vm.loader.inspected_assemblies() } else { thread.vm.loader.assemblies() };
    array_of(thread, mono::Assembly, all)
}
