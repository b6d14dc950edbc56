//! `AssemblyLoadContext`, and the methods of `Assembly` that are built on it.
//!
//! The library's word for a context is the address of its record, or zero for the default one.

use std::path::Path;

use super::events;
use super::names::Request;
use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::pointer::Pointer;
use crate::icalls::common::records::{Handle, handle_of};
use crate::icalls::common::reflection::error::{Error, Result, raise, vector};
use crate::icalls::dotnet::arguments::{Bool, OnStack, QCall, wide_text};
use crate::icalls::dotnet::gc_handles;
use crate::icalls::dotnet::reflection::objects::{assembly_object, assembly_of};
use crate::loader::{Assembly, Known, LoadContext, LoadError, dotnet, known};
use crate::metadata::Bytes;
use crate::vm::glue::FromCell;
use crate::vm::{Fault, Object, Thread, Thrown};

pub const BINDINGS: &[Class] = bindings! {
    "System.Runtime.Loader.AssemblyLoadContext" {
        "IsTracingEnabled()" => |_: &Thread| false,
    }
    "QCall" {
        "AssemblyNative_GetLoadContextForAssembly" => |_: &Thread, QCall(Handle(assembly)): QCall<Handle<Assembly>>| {
            assembly.context.and_then(|context| context.handle.get().copied()).unwrap_or(0)
        },
        "AssemblyNative_GetLoadedAssemblies" => loaded,
        "AssemblyNative_InitializeAssemblyLoadContext" => create,
        "AssemblyNative_InternalLoad" => load_by_name,
        "AssemblyNative_LoadFromPath" => load_file,
        "AssemblyNative_LoadFromStream" => load_bytes,
        "AssemblyNative_PrepareForAssemblyLoadContextRelease" => |_: &Thread| Result::<()>::Err(collectible()),
        // The runtime does not trace, as it has said.
        "AssemblyNative_TraceAssemblyLoadFromResolveHandlerInvoked" => |_: &Thread| Bool(false),
        "AssemblyNative_TraceAssemblyResolveHandlerInvoked" => |_: &Thread| Bool(false),
        "AssemblyNative_TraceResolvingHandlerInvoked" => |_: &Thread| Bool(false),
        "AssemblyNative_TraceSatelliteSubdirectoryPathProbed" => |_: &Thread| Bool(false),
        // A profile only says what to compile ahead of its use.
        "MultiCoreJIT_InternalSetProfileRoot" => |_: &Thread| (),
        "MultiCoreJIT_InternalStartProfile" => |_: &Thread| (),
    }
};

/// `None` for the default one.
pub type Context = Option<&'static LoadContext>;

/// The context of an `AssemblyLoadContext`.
pub fn context_in(object: Object) -> Result<Context> {
    let word = object.field::<usize>(dotnet::AssemblyLoadContext::_nativeAssemblyLoadContext)?.get();
    // SAFETY: the library fills that field with what `create` has returned.
    Ok(unsafe { Handle::from_cell(word as _) }.map(|Handle(context)| context))
}

fn collectible() -> Error {
    raise(Fault::PlatformNotSupported, "rgctx does not support a collectible AssemblyLoadContext.")
}

fn create(thread: &Thread, handle: usize, is_default: Bool, is_collectible: Bool) -> Result<usize> {
    let loader = thread.vm.loader;
    let object = gc_handles::target(thread, handle).ok_or_else(|| thread.fault(Fault::NullReference))?;
    if is_collectible.0 {
        // Its finaliser would unload it.
        thread.vm.heap.suppress_finalizer(object.0);
        gc_handles::free(thread, handle);
        return Err(collectible());
    } else if is_default.0 {
        loader.default_context.handle.get_or_init(|| handle);
        return Ok(0);
    }
    let declared = thread.known(dotnet::AssemblyLoadContext::Load)?;
    let intercepts = thread.resolve_virtual(object.ty(), declared)? != declared;
    Ok(handle_of(loader.arena.alloc(LoadContext::new(handle, intercepts))))
}

fn loaded<'t>(thread: &'t Thread, result: OnStack<'t>) -> Result<()> {
    let (class, all) = (thread.known(dotnet::Assembly)?, thread.vm.loader.assemblies());
    result.set(thread, *vector(thread, class, all, |assembly| Ok(Some(assembly_object(thread, assembly)?)))?);
    Ok(())
}

fn load_by_name<'t>(
    thread: &'t Thread,
    name: Pointer,
    requester: OnStack<'t>,
    _mark: usize,
    is_required: Bool,
    chosen: OnStack<'t>,
    result: OnStack<'t>,
) -> Result<()> {
    let request = Request::from_parts(name);
    if request.wanted().name.is_empty() {
        return Err(raise(Fault::Argument, "String cannot have zero length."));
    }
    let requester = requester.get().map(assembly_of).transpose()?;
    let (context, requester) = match chosen.get() {
        Some(chosen) => (context_in(chosen)?, requester),
        None => {
            let requester = requester.or_else(|| events::caller(thread));
            (requester.and_then(|it| it.context), requester)
        }
    };
    let found = match events::resolve(thread, context, &request, requester) {
        Err(Error::Thrown(thrown)) => after_handler(thread, thrown, &request, is_required.0).map(|()| None),
        found => found,
    };
    match found? {
        Some(assembly) => result.set(thread, assembly_object(thread, assembly)?),
        None if is_required.0 => return Err(LoadError::no_such_assembly(&request.display_name()).into()),
        None => {}
    }
    Ok(())
}

/// What a handler throws reaches the caller inside a `FileLoadException`, unless it is about a file itself.
fn after_handler(thread: &Thread, thrown: Thrown, request: &Request, is_required: bool) -> Result<()> {
    let Some(cause) = thrown.exception(thread).filter(|_| !thread.cuts_short(thrown)) else {
        return Err(thrown.into());
    };
    let is_missing = known::FileNotFoundException.is(cause.ty());
    if is_missing && !is_required {
        return Ok(());
    } else if is_missing
        || known::BadImageFormatException.is(cause.ty())
        || dotnet::FileLoadException.is(cause.ty())
    {
        return Err(thrown.into());
    }
    Err(file_load_error(thread, &request.display_name(), "A handler has thrown an exception.", Some(cause))?)
}

fn file_load_error(thread: &Thread, name: &str, reason: &str, cause: Option<Object>) -> Result<Error> {
    let message = thread.new_string(&format!("Could not load file or assembly '{name}'. {reason}"))?;
    let cause = cause.map(|cause| thread.as_exception(cause)).transpose()?;
    let constructor = dotnet::FileLoadException::new.resolve(thread.vm.loader)?;
    let exception = thread.construct(constructor, &[&message, &thread.new_string(name)?, &cause])?;
    Ok(thread.throw_anew(exception).into())
}

fn give<'t>(
    thread: &'t Thread,
    outcome: std::result::Result<&'static Assembly, &'static Assembly>,
    result: OnStack<'t>,
) -> Result<()> {
    match outcome {
        Ok(assembly) => result.set(thread, assembly_object(thread, assembly)?),
        Err(other) => {
            let reason = "Assembly with same name is already loaded";
            return Err(file_load_error(thread, &other.name.to_string(), reason, None)?);
        }
    }
    Ok(())
}

fn load_file<'t>(
    thread: &'t Thread,
    context: Option<Handle<LoadContext>>,
    path: Option<Pointer>,
    precompiled: Option<Pointer>,
    result: OnStack<'t>,
) -> Result<()> {
    let path = path.or(precompiled).map(wide_text).unwrap_or_default();
    give(thread, thread.vm.loader.load_file_into(context.map(|it| it.0), Path::new(&path))?, result)
}

fn load_bytes<'t>(
    thread: &'t Thread,
    context: Option<Handle<LoadContext>>,
    image: Pointer,
    length: u32,
    symbols: Option<Pointer>,
    symbols_length: u32,
    result: OnStack<'t>,
) -> Result<()> {
    let bytes = Bytes::Owned(image.bytes(length as usize).into());
    let outcome = thread.vm.loader.load_bytes_into(context.map(|it| it.0), bytes)?;
    if let (Ok(assembly), Some(symbols)) = (outcome, symbols) {
        assembly.give_pdb(symbols.bytes(symbols_length as usize).into());
    }
    give(thread, outcome, result)
}
