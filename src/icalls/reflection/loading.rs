//! Loading assemblies for the program, and the events that ask it for one or tell it of one.

use std::sync::atomic::Ordering::Relaxed;

use super::assemblies::{self, assembly_of};
use super::identity::Parsed;
use super::{Info, Reflect, Result, domain, raise};
use crate::icalls::io::current_directory;
use crate::icalls::{Class, bindings};
use crate::loader::{self, Assembly, KnownField, KnownMethod, Notice, Origin, mono};
use crate::metadata::Bytes;
use crate::vm::domain_events::Listener;
use crate::vm::glue::IntoCell;
use crate::vm::{self, Array, Fault, Object, Str, Thread, Thrown};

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

type Found = Option<&'static Assembly>;

pub static LISTENER: Listener =
    Listener { notice: hear, process_exit: raise_process_exit, unhandled_exception: raise_unhandled };

fn raise_process_exit(thread: &Thread) -> vm::Result<()> {
    call_handlers(thread, mono::AppDomain::ProcessExit, || thread.new_object(thread.known(mono::EventArgs)?))
}

fn raise_unhandled(thread: &Thread, exception: Object) -> vm::Result<()> {
    call_handlers(thread, mono::AppDomain::UnhandledException, || {
        let is_terminating = true;
        thread
            .construct(thread.known(mono::UnhandledExceptionEventArgs::new)?, &[&exception, &is_terminating])
    })
}

fn call_handlers(
    thread: &Thread,
    event: KnownField,
    arguments: impl FnOnce() -> vm::Result<Object>,
) -> vm::Result<()> {
    let Some(domain) = domain::existing(thread)? else { return Ok(()) };
    let handlers: Option<Object> = domain.get(thread, event)?;
    handlers.map_or(Ok(()), |handlers| thread.call_delegate(handlers, &[&domain, &arguments()?]))
}

/// Raises one of the events that ask for an assembly, through this method of the domain.
pub fn ask(thread: &Thread, method: KnownMethod, args: &[&dyn IntoCell]) -> Result<Found> {
    let Some(domain) = domain::existing(thread)? else { return Ok(None) };
    let answer: Option<Object> = thread.call_on(thread.known(method)?, domain, args)?;
    answer.map(assembly_of).transpose()
}

fn has_handler(thread: &Thread, event: KnownField) -> Result<bool> {
    let Some(domain) = domain::existing(thread)? else { return Ok(false) };
    Ok(domain.get::<Option<Object>>(thread, event)?.is_some())
}

/// Raises `AssemblyResolve`.
fn resolve(thread: &Thread, name: &str, requester: Found) -> Result<Found> {
    if !has_handler(thread, mono::AppDomain::AssemblyResolve)? {
        return Ok(None);
    }
    let answer = ask(
        thread,
        mono::AppDomain::DoAssemblyResolve,
        &[&thread.new_string(name)?, &requester.reflect(thread)?, &false],
    )?;
    if let Some(assembly) = answer {
        assembly.was_supplied.store(true, Relaxed);
    }
    Ok(answer)
}

/// Raises the event for one of the loader's notices, and says whether a missing assembly is there now. As on
/// Mono, what a handler throws is dropped: the code that needed the assembly did not call it.
fn hear(thread: &Thread, notice: Notice) -> vm::Result<bool> {
    let heard = match notice {
        Notice::Loaded(assembly) => announce(thread, assembly).map(|()| false),
        Notice::Missing(requester, row) => link(thread, requester, row),
    };
    heard.or_else(|_| if thread.is_halted() { Err(Thrown::Halt) } else { Ok(false) })
}

fn announce(thread: &Thread, assembly: &'static Assembly) -> Result<()> {
    if let Some(domain) = domain::existing(thread)?
        && has_handler(thread, mono::AppDomain::AssemblyLoad)?
    {
        thread.call_on::<()>(
            thread.known(mono::AppDomain::DoAssemblyLoad)?,
            domain,
            &[&assembly.reflect(thread)?],
        )?;
    }
    Ok(())
}

fn link(thread: &Thread, requester: &'static Assembly, row: u32) -> Result<bool> {
    domain::apply_private_paths(thread)?;
    if requester.referenced(row)?.is_none() && has_handler(thread, mono::AppDomain::AssemblyResolve)? {
        let answer = resolve(thread, &requester.image.reference(row)?.to_string(), Some(requester));
        // A handler that was cut short has not refused.
        let answer = if thread.is_halted() { answer? } else { answer.unwrap_or(None) };
        requester.supply(row, answer)?;
    }
    Ok(requester.referenced(row)?.is_some())
}

/// The assembly with this display name, from the loader or else from a handler of `AssemblyResolve`.
pub fn load_by_name(thread: &Thread, name: &str) -> Result<Found> {
    let (loader, parsed) = (thread.vm.loader, Parsed::new(name));
    let Some(wanted) = parsed.as_ref().map(Parsed::wanted) else { return resolve(thread, name, None) };
    if let Some(loaded) = loader.find_loaded(wanted) {
        return Ok(Some(loaded));
    }
    domain::apply_private_paths(thread)?;
    let requester = assemblies::callers(thread).find(|caller| !caller.is_library);
    if let Some(found) = loader.search(wanted, requester)? {
        return Ok(Some(found));
    }
    match resolve(thread, name, None)? {
        None => Ok(loader.search_further(wanted)?),
        supplied => Ok(supplied),
    }
}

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
    _symbols: Option<Array>,
    _evidence: Option<Object>,
    only_reflects: bool,
) -> Result<Info<&'static Assembly>> {
    let bytes = Bytes::Owned(image.with_bytes(|bytes| Box::from(&*bytes)).unwrap_or_default());
    let origin = if only_reflects { Origin::Inspection } else { Origin::Separate };
    Ok(Info(thread.vm.loader.load_bytes_as(bytes, origin)?))
}
