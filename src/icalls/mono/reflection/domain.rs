//! The runtime's one `AppDomain`: its name, its data and its assemblies.

use std::path::Path;

use hashbrown::HashMap;
use parking_lot::Mutex;

use super::events::domain;
use super::objects::{Info, array_of, unique};
use super::setup::{program, setup};
use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::reflection::error::{Result, raise};
use crate::loader::mono;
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
        "SetData(string, object)" => set_data,
    }
    "System.Runtime.Remoting.RemotingServices" {
        "IsTransparentProxy(object)" => |_: &Thread| false,
    }
};

#[derive(Default)]
struct Data(Mutex<HashMap<String, Root>>);

fn friendly_name(thread: &Thread) -> String {
    program(thread)
        .and_then(Path::file_name)
        .map_or("rgctx".into(), |name| name.to_string_lossy().into_owned())
}

/// The default context, which is the only one. A wait for several handles asks for it.
fn context(thread: &Thread) -> Result<Object<'_>> {
    unique(thread, mono::Context, 0, None, |object| {
        thread.vm.heap.suppress_finalizer(object.0);
        Ok(())
    })
}

fn get_data<'t>(thread: &'t Thread, _: Object<'t>, name: Option<Str<'t>>) -> Result<Option<Object<'t>>> {
    let name = name.ok_or_else(|| raise(Fault::ArgumentNull, "name"))?.to_string();
    Ok(match name.as_str() {
        "APPBASE" => setup(thread)?.get(thread, mono::AppDomainSetup::application_base)?,
        "APP_CONFIG_FILE" => setup(thread)?.get(thread, mono::AppDomainSetup::configuration_file)?,
        "PRIVATE_BINPATH" => setup(thread)?.get(thread, mono::AppDomainSetup::private_bin_path)?,
        _ => thread.vm.state::<Data>().0.lock().get(&name).map(|root| root.get(thread)).transpose()?,
    })
}

fn set_data(thread: &Thread, _: Object, name: Option<Str>, value: Option<Object>) -> Result<()> {
    let name = name.ok_or_else(|| raise(Fault::ArgumentNull, "name"))?.to_string();
    let mut data = thread.vm.state::<Data>().0.lock();
    match value {
        Some(value) => data.insert(name, Root::new(thread, value)),
        None => data.remove(&name),
    };
    Ok(())
}

fn loaded<'t>(thread: &'t Thread, _: Object<'t>, reflection_only: bool) -> Result<Array<'t>> {
    let all =
        if reflection_only { thread.vm.loader.inspected_assemblies() } else { thread.vm.loader.assemblies() };
    array_of(thread, mono::Assembly, all)
}
