//! Loading assemblies for the program.

use super::objects::Info;
use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::io::current_directory;
use crate::icalls::common::reflection::display_names::Parsed;
use crate::icalls::common::reflection::error::{Result, raise};
use crate::icalls::common::reflection::search::{Found, load_by_name};
use crate::loader::{self, Assembly, Origin};
use crate::metadata::Bytes;
use crate::vm::{Array, Fault, Object, Str, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "System.AppDomain" {
        "LoadAssembly(string, Evidence, bool, StackCrawlMark&)" =>
            |thread: &Thread, _: Object, name: Str| load_by_name(thread, &name.to_string()).map(Info),
        "LoadAssemblyRaw(uint8[], uint8[], Evidence, bool)" => load_bytes,
    }
    "System.Reflection.Assembly" {
        "load_with_partial_name(string, Evidence)" => load_by_partial_name,
        "LoadFile_internal(string, StackCrawlMark&)" =>
            |thread: &Thread, path: Option<Str>| load_file(thread, path, Origin::Separate),
        "LoadFrom(string, bool, StackCrawlMark&)" => |thread: &Thread, path: Option<Str>, only_reflects: bool| {
            load_file(thread, path, if only_reflects { Origin::Inspection } else { Origin::Path })
        },
    }
};

fn load_by_partial_name(thread: &Thread, name: Str) -> Result<Info<Found>> {
    let (loader, name) = (thread.vm.loader, name.to_string());
    if let Some(parsed) = Parsed::new(&name)
        && loader.search(parsed.wanted(), None)?.is_none()
        && let Some(cached) = loader.search_cache(parsed.wanted())?
    {
        return Ok(Info(Some(cached)));
    }
    load_by_name(thread, &name).map(Info)
}

fn load_file(thread: &Thread, path: Option<Str>, origin: Origin) -> Result<Info<&'static Assembly>> {
    let path = path.ok_or_else(|| raise(Fault::ArgumentNull, "assemblyFile"))?.to_string();
    let path = current_directory::resolve(thread.vm, loader::path_of_url(&path));
    Ok(Info(thread.vm.loader.load_file_as(&path, origin)?))
}

fn load_bytes(
    thread: &Thread,
    _: Object,
    image: Array,
    symbols: Option<Array>,
    _evidence: Option<Object>,
    only_reflects: bool,
) -> Result<Info<&'static Assembly>> {
    let bytes = Bytes::Owned(image.with_bytes(|bytes| Box::from(&*bytes)).unwrap_or_default());
    let origin = if only_reflects { Origin::Inspection } else { Origin::Separate };
    let assembly = thread.vm.loader.load_bytes_as(bytes, origin)?;
    if let Some(symbols) = symbols {
        symbols.with_bytes(|bytes| assembly.give_pdb(Box::from(&*bytes)));
    }
    Ok(Info(assembly))
}
