//! `AssemblyDependencyResolver`, which on .NET asks the native host what a plug-in's `.deps.json` means.

use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::io::current_directory;
use crate::loader::LoadError;
use crate::loader::dotnet::hosting;
use crate::vm::{Fault, Object, Result, Str, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "Interop+HostPolicy" {
        "corehost_resolve_component_dependencies(string, corehost_resolve_component_dependencies_result_fn)" => resolve,
    }
    "libhostpolicy" {
        // A failure is thrown, so there is nothing to write.
        "corehost_set_error_writer" => |_: &Thread| 0usize,
        "corehost_resolve_component_dependencies" => |thread: &Thread| Result::<i32>::Err(thread.fault(Fault::NotSupported)),
    }
};

/// Calls `answer` with the lists of assemblies, of native folders and of resource folders.
fn resolve(thread: &Thread, component: Str, answer: Object) -> Result<i32> {
    let path = current_directory::resolve(thread.vm, component.to_string());
    let path = std::fs::canonicalize(&path).map_err(|error| LoadError::unreadable(&path, &error));
    let assets = path.and_then(|path| hosting::assets_of(&path, &[])).map_err(|error| {
        thread.throw(
            Fault::InvalidOperation,
            &format!("Dependency resolution failed for component {component}: {error}"),
        )
    })?;
    let assemblies: Vec<_> = assets.assemblies.into_values().map(|listed| listed.path).collect();
    let text = |paths: &Vec<PathBuf>| {
        let parts: Vec<_> = paths.iter().map(|path| path.as_os_str().as_bytes()).collect();
        [parts.join(&b':'), vec![0]].concat()
    };
    let lists = [&assemblies, &assets.native_folders, &assets.resource_folders].map(text);
    let [assemblies, native, resources] = lists.each_ref().map(|list| list.as_ptr().expose_provenance());
    thread.call_delegate::<()>(answer, &[&assemblies, &native, &resources])?;
    Ok(0)
}
