//! `NativeLibrary`, and where the program's own platform invokes find their libraries.
//!
//! A library that the program has loaded by hand is closed when it says so, and otherwise stays.

use std::path::PathBuf;

use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::interop::libraries::{Library, not_found};
use crate::icalls::common::permission::PlatformInvoke;
use crate::icalls::common::pointer::Pointer;
use crate::icalls::common::records::Handle;
use crate::icalls::dotnet::arguments::{Bool, QCall, wide_text};
use crate::icalls::dotnet::reflection::objects::{QCallAssembly, assembly_object};
use crate::loader::{Assembly, MethodDef, dotnet};
use crate::metadata::{TableId, Token};
use crate::vm::{Fault, Object, Result, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "QCall" {
        "NativeLibrary_LoadFromPath" => |thread: &Thread, path: Pointer, is_required: Bool| {
            load(thread, &wide_text(path), is_required, |path| Ok(thread.mutator.blocking(|| Library::open(thread.vm, path))))
        },
        "NativeLibrary_LoadByName" => load_by_name,
        "NativeLibrary_GetSymbol" => symbol,
        "NativeLibrary_FreeLib" => free,
    }
};

/// A library, or why there is none.
type Found = std::result::Result<Library, String>;

/// Whether the host lets the program call C. If not, what is only tried fails, since the library itself tries some.
fn is_allowed(thread: &Thread, what: &str, Bool(is_required): Bool) -> Result<bool> {
    if is_required {
        PlatformInvoke::check(thread, what)?;
    }
    Ok(thread.vm.state::<PlatformInvoke>().is_allowed())
}

fn load(
    thread: &Thread,
    name: &str,
    is_required: Bool,
    find: impl FnOnce(&str) -> Result<Found>,
) -> Result<usize> {
    if !is_allowed(thread, "NativeLibrary.Load", is_required)? {
        return Ok(0);
    }
    match find(name)? {
        Ok(library) => Ok(library.into_handle()),
        Err(why) if is_required.0 => Err(not_found(thread, name, &why)),
        Err(_) => Ok(0),
    }
}

fn load_by_name(
    thread: &Thread,
    name: Pointer,
    QCall(Handle(assembly)): QCallAssembly,
    _has_search_path: Bool,
    _search_path: u32,
    is_required: Bool,
) -> Result<usize> {
    load(thread, &wide_text(name), is_required, |name| search(thread, assembly, name))
}

fn symbol(thread: &Thread, library: Pointer, name: Pointer, is_required: Bool) -> Result<usize> {
    if !is_allowed(thread, "NativeLibrary.GetExport", is_required)? {
        return Ok(0);
    }
    let name = wide_text(name);
    match thread.mutator.blocking(|| Library::of_handle(library).symbol(&name)) {
        None if is_required.0 => {
            let message = format!("Unable to find an entry point named '{name}' in shared library.");
            Err(thread.throw(Fault::EntryPointNotFound, &message))
        }
        found => Ok(found.unwrap_or(0)),
    }
}

fn free(thread: &Thread, library: Pointer) -> Result<()> {
    PlatformInvoke::check(thread, "NativeLibrary.Free")?;
    let closed = thread.mutator.blocking(|| Library::close(library));
    closed.map_err(|why| thread.throw(Fault::InvalidOperation, &why))
}

fn object_of<'t>(thread: &'t Thread, assembly: &'static Assembly) -> Result<Object<'t>> {
    assembly_object(thread, assembly).map_err(|error| error.into_thrown(thread))
}

/// The library of a handle that the program has answered with, unless that is zero.
fn supplied(handle: Option<Pointer>) -> Option<Found> {
    handle.map(|handle| Ok(Library::of_handle(handle)))
}

/// Asks the assembly's load context, looks in the program's folders and where the system does, and raises the event.
fn search(thread: &Thread, assembly: &'static Assembly, name: &str) -> Result<Found> {
    let (object, text) = (object_of(thread, assembly)?, thread.new_string(name)?);
    let context: Object =
        thread.call(thread.known(dotnet::AssemblyLoadContext::GetLoadContext)?, &[&object])?;
    if let Some(found) = supplied(thread.call_virtual(
        thread.known(dotnet::AssemblyLoadContext::LoadUnmanagedDll)?,
        context,
        &[&text],
    )?) {
        return Ok(found);
    }
    let folders = thread.vm.loader.native_folders();
    let folders: Vec<_> = folders.iter().map(PathBuf::as_path).collect();
    let found = thread.mutator.blocking(|| Library::find_in(thread.vm, name, &folders, assembly));
    if found.is_ok() {
        return Ok(found);
    }
    let raise = thread.known(dotnet::AssemblyLoadContext::GetResolvedUnmanagedDll)?;
    Ok(supplied(thread.call_on(raise, context, &[&object, &text])?).unwrap_or(found))
}

/// The value of the `DefaultDllImportSearchPaths` on a method, or else on its assembly.
fn search_path(method: &MethodDef) -> Option<u32> {
    let (namespace, name) = ("System.Runtime.InteropServices", "DefaultDllImportSearchPathsAttribute");
    let on = |token| method.owner.assembly.image.attribute(token, namespace, name).ok().flatten();
    let blob = on(method.token).or_else(|| on(Token::new(TableId::Assembly, 1)))?;
    // The argument follows two bytes of prologue.
    Some(u32::from_le_bytes(*blob.get(2..)?.first_chunk()?))
}

/// The library of a platform invoke. The assembly's `DllImportResolver` has the first say.
pub fn of_import(thread: &Thread, method: &'static MethodDef, name: &str) -> Result<Found> {
    let (assembly, path) = (method.owner.assembly, search_path(method));
    let answer = thread.call(
        thread.known(dotnet::NativeLibrary::LoadLibraryCallbackStub)?,
        &[&thread.new_string(name)?, &object_of(thread, assembly)?, &path.is_some(), &path.unwrap_or(0)],
    )?;
    supplied(answer).map_or_else(|| search(thread, assembly, name), Ok)
}
