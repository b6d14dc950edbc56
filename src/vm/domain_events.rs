//! The events of `AppDomain` that announce the end of a program.

use super::{Object, Result, Thread};

/// Raises `AppDomain.ProcessExit`.
pub fn raise_process_exit(thread: &Thread) -> Result<()> {
    raise(thread, "ProcessExit", || thread.new_object(thread.core_type("System.EventArgs")?))
}

/// Raises `AppDomain.UnhandledException`.
pub(super) fn raise_unhandled(thread: &Thread, exception: Object) -> Result<()> {
    raise(thread, "UnhandledException", || {
        let class = thread.core_type("System.UnhandledExceptionEventArgs")?;
        let is_terminating = true;
        thread.construct(thread.load(class.method(".ctor", 2))?, &[&exception, &is_terminating])
    })
}

fn raise(thread: &Thread, event: &str, arguments: impl FnOnce() -> Result<Object>) -> Result<()> {
    // A class without a vtable has no instance, so most programs end without running any more code.
    let class = thread.vm.loader.core_type("System.AppDomain").ok();
    let Some(class) = class.filter(|class| class.vtable.get().is_some()) else { return Ok(()) };
    let domain: Object = thread.call(thread.load(class.method("get_CurrentDomain", 0))?, &[])?;
    let handlers: Option<Object> = domain.get(thread, event)?;
    handlers.map_or(Ok(()), |handlers| thread.call_delegate(handlers, &[&domain, &arguments()?]))
}
