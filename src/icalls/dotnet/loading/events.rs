//! The steps of binding a name that run the program's code, and the events for the loader's notices.
//!
//! A context is asked through its `Load`, then the default context, then for a satellite assembly beside its parent,
//! and then through `Resolving`. `AppDomain.AssemblyResolve` comes last.

use super::contexts::Context;
use super::names::Request;
use crate::icalls::common::reflection::callers::calling_assemblies;
use crate::icalls::common::reflection::error::Result;
use crate::icalls::common::reflection::search::Found;
use crate::icalls::dotnet::emit::dynamic_methods;
use crate::icalls::dotnet::reflection::objects::{assembly_object, assembly_of};
use crate::loader::dotnet::AssemblyLoadContext;
use crate::loader::{Assembly, KnownMethod, Notice};
use crate::vm::{self, Object, Thread};

/// The assembly on whose behalf the core is at work.
pub fn caller(thread: &Thread) -> Found {
    calling_assemblies(thread).find(|assembly| !assembly.is_core)
}

/// The assembly that a name means in a context, by every step.
pub fn resolve(thread: &Thread, context: Context, request: &Request, requester: Found) -> Result<Found> {
    let loader = thread.vm.loader;
    if let Some(known) = loader.bind(context, request.wanted())? {
        return Ok(Some(known));
    }
    // The core needs its resources for the message of any exception, so no handler may get in between.
    if request.wanted().name.strip_suffix(".resources") == Some(loader.core().name.name) {
        return Ok(None);
    }
    let answer = match ask_context(thread, context, request)? {
        None => ask_domain(thread, request, requester)?,
        answer => answer,
    };
    if let Some(answer) = answer {
        context.unwrap_or(&loader.default_context).remember(request.wanted(), answer);
    }
    Ok(answer)
}

fn ask_context(thread: &Thread, context: Context, request: &Request) -> Result<Found> {
    let (loader, wanted) = (thread.vm.loader, request.wanted());
    let is_satellite = !wanted.culture.is_empty();
    if is_satellite && context.is_none() {
        thread.call::<()>(thread.known(AssemblyLoadContext::InitializeDefaultContext)?, &[])?;
    }
    let Some(handle) = context.unwrap_or(&loader.default_context).handle.get() else { return Ok(None) };
    let name = request.to_object(thread)?;
    let ask = |step: KnownMethod| -> Result<Found> {
        let answer: Option<Object> = thread.call(thread.known(step)?, &[handle, &name])?;
        answer.map(assembly_of).transpose()
    };
    if context.is_some() {
        if let Some(found) = ask(AssemblyLoadContext::Resolve)? {
            return Ok(Some(found));
        }
        // A satellite assembly belongs in the context of its parent.
        if !is_satellite {
            if let Some(found) = loader.bind(None, wanted)? {
                return Ok(Some(found));
            } else if let Some(found) = ask_context(thread, None, request)? {
                return Ok(Some(found));
            }
        }
    }
    if is_satellite && let Some(found) = ask(AssemblyLoadContext::ResolveSatelliteAssembly)? {
        return Ok(Some(found));
    }
    ask(AssemblyLoadContext::ResolveUsingResolvingEvent)
}

/// Raises `AppDomain.AssemblyResolve`.
fn ask_domain(thread: &Thread, request: &Request, requester: Found) -> Result<Found> {
    let requester = requester.map(|assembly| assembly_object(thread, assembly)).transpose()?;
    let (event, name) = (thread.known(AssemblyLoadContext::OnAssemblyResolve)?, request.display_name());
    let answer: Option<Object> = thread.call(event, &[&requester, &thread.new_string(&name)?])?;
    answer.map(assembly_of).transpose()
}

/// Acts on one of the loader's notices, and says whether what was missing is there now. What a handler throws is
/// dropped: the code that needed the assembly did not call it, and fails for lack of it.
pub fn hear(thread: &Thread, notice: Notice) -> vm::Result<bool> {
    let heard = match notice {
        Notice::Loaded(assembly) => announce(thread, assembly).map(|()| false),
        Notice::Missing(requester, row) => link(thread, requester, row),
        Notice::Unmade(caller, token, place) => {
            return dynamic_methods::make_callee(thread, caller, token, place).map(|()| true);
        }
    };
    match heard.map_err(|error| error.into_thrown(thread)) {
        Err(thrown) if thread.cuts_short(thrown) => Err(thrown),
        heard => Ok(heard.unwrap_or(false)),
    }
}

fn announce(thread: &Thread, assembly: &'static Assembly) -> Result<()> {
    let handlers = thread.vm.statics.field(thread, thread.known(AssemblyLoadContext::AssemblyLoad)?)?;
    if handlers.boxed(thread)?.is_some() {
        let object = assembly_object(thread, assembly)?;
        thread.call::<()>(thread.known(AssemblyLoadContext::OnAssemblyLoad)?, &[&object])?;
    }
    Ok(())
}

fn link(thread: &Thread, requester: &'static Assembly, row: u32) -> Result<bool> {
    if requester.referenced(row)?.is_none() {
        let request = requester.image.reference(row)?.into();
        let answer = resolve(thread, requester.context, &request, Some(requester));
        let answer = match answer.map_err(|error| error.into_thrown(thread)) {
            // A handler that was cut short has not refused.
            Err(thrown) if thread.cuts_short(thrown) => return Err(thrown.into()),
            answer => answer.unwrap_or(None),
        };
        requester.supply(row, answer)?;
    }
    Ok(requester.referenced(row)?.is_some())
}
