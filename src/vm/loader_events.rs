//! Passes the loader's notices on to the program, and has what failed for lack of an assembly tried again.
//!
//! Neither the loader nor the compiler runs managed code, so this happens after them: a method is compiled
//! anew, and a helper is called anew. A helper loads what it needs before it changes anything.

use super::{Result, Thread, Thrown, domain_events};
use crate::loader::Notice;

/// Raises `AssemblyLoad` for what this thread has loaded.
#[inline]
pub fn announce_loads(thread: &Thread) -> Result<()> {
    if thread.vm.loader.notices.may_have_any() {
        pass_on(thread, |notice| matches!(notice, Notice::Loaded(_)))?;
    }
    Ok(())
}

/// The same, and asks the program for what this thread has not found. Says whether it has supplied any.
pub fn ask_for_assemblies(thread: &Thread) -> Result<bool> {
    Ok(thread.vm.loader.notices.may_have_any() && pass_on(thread, |_| true)?)
}

#[cold]
fn pass_on(thread: &Thread, is_due: fn(Notice) -> bool) -> Result<bool> {
    let Some(listener) = domain_events::listener(thread.vm) else { return Ok(false) };
    let mut has_supplied = false;
    for notice in thread.vm.loader.notices.take(is_due) {
        has_supplied |= (listener.notice)(thread, notice)?;
    }
    Ok(has_supplied)
}

/// Whether a helper has failed for lack of an assembly that is there now.
#[cold]
pub(super) fn is_worth_retrying(thread: &Thread, thrown: Thrown) -> bool {
    let outdated = thread.outdated_failure.take();
    thrown.exception(thread).is_some_and(|exception| exception.address() == outdated)
}
