//! The object of the one `AppDomain`, and its events.

use std::sync::atomic::Ordering::Relaxed;

use once_cell::sync::OnceCell;

use super::members::assembly_of;
use super::objects::Reflect;
use super::setup;
use crate::icalls::common::reflection::error::Result;
use crate::icalls::common::reflection::search::{Found, Resolver, consult};
use crate::loader::{Assembly, KnownField, KnownMethod, Notice, mono};
use crate::vm::domain_events::Listener;
use crate::vm::glue::IntoCell;
use crate::vm::{self, Object, Root, Thread, Thrown, domain_events};

static LISTENER: Listener = Listener {
    notice: hear,
    process_exit: raise_process_exit,
    unhandled_exception: raise_unhandled,
    first_chance: None,
    is_handled: |_, _| Ok(false),
};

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

fn call_handlers<'t>(
    thread: &'t Thread,
    event: KnownField,
    arguments: impl FnOnce() -> vm::Result<Object<'t>>,
) -> vm::Result<()> {
    let Some(domain) = existing(thread)? else { return Ok(()) };
    let handlers: Option<Object> = domain.get(thread, event)?;
    handlers.map_or(Ok(()), |handlers| thread.call_delegate(handlers, &[&domain, &arguments()?]))
}

/// Raises one of the events that ask for an assembly, through this method of the domain.
pub fn ask(thread: &Thread, method: KnownMethod, args: &[&dyn IntoCell]) -> Result<Found> {
    let Some(domain) = existing(thread)? else { return Ok(None) };
    let answer: Option<Object> = thread.call_on(thread.known(method)?, domain, args)?;
    answer.map(assembly_of).transpose()
}

fn has_handler(thread: &Thread, event: KnownField) -> Result<bool> {
    let Some(domain) = existing(thread)? else { return Ok(false) };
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
        Notice::Unmade(..) => Ok(false),
    };
    heard.or_else(|_| if thread.is_halted() { Err(Thrown::Halt) } else { Ok(false) })
}

fn announce(thread: &Thread, assembly: &'static Assembly) -> Result<()> {
    if let Some(domain) = existing(thread)?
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
    setup::apply_private_paths(thread)?;
    if requester.referenced(row)?.is_none() && has_handler(thread, mono::AppDomain::AssemblyResolve)? {
        let answer = resolve(thread, &requester.image.reference(row)?.to_string(), Some(requester));
        // A handler that was cut short has not refused.
        let answer = if thread.is_halted() { answer? } else { answer.unwrap_or(None) };
        requester.supply(row, answer)?;
    }
    Ok(requester.referenced(row)?.is_some())
}

static RESOLVER: Resolver = Resolver {
    prepare: setup::apply_private_paths,
    assembly: |thread, name| resolve(thread, name, None),
    assembly_of_type: |thread, name| {
        ask(thread, mono::AppDomain::DoTypeResolve, &[&thread.new_string(name)?])
    },
};

/// Until a program asks for the object, it cannot have subscribed to an event.
#[derive(Default)]
struct Domain(OnceCell<Root>);

pub fn domain(thread: &Thread) -> Result<Object<'_>> {
    if let Some(known) = existing(thread)? {
        return Ok(known);
    }
    let fresh = Root::new(thread, thread.new_object(thread.known(mono::AppDomain)?)?);
    domain_events::listen(thread.vm, &LISTENER);
    consult(thread.vm, &RESOLVER);
    Ok(thread.vm.state::<Domain>().0.get_or_init(|| fresh).get(thread)?)
}

pub fn existing(thread: &Thread) -> vm::Result<Option<Object<'_>>> {
    thread.vm.state::<Domain>().0.get().map(|root| root.get(thread)).transpose()
}
