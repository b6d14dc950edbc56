//! The host's control of what runs: scopes, time limits, and the hooks for assemblies and for exceptions on threads.

use std::ffi::{CString, c_void};
use std::time::Duration;

use super::callbacks::{HostData, rgctx_release};
use super::pointers::{required, rgctx_text, slice};
use super::runtime::{change, rgctx_config, rgctx_runtime};
use super::status::{OK, guard, record, rgctx_status};
use crate::{Error, Result};

/// Makes calls on behalf of a scope. What it returns is the scope's status, unless the scope has been stopped.
pub type rgctx_work = Option<unsafe extern "C" fn(data: *mut c_void) -> rgctx_status>;

/// Is told of an error, which the `rgctx_error_` functions describe meanwhile.
pub type rgctx_notify = Option<unsafe extern "C" fn(data: *mut c_void, status: rgctx_status)>;

/// Where a resolver puts an assembly, with `rgctx_answer_set`.
pub struct rgctx_answer(Option<Vec<u8>>);

/// Is asked, on any thread, for an assembly that is in no file: by its simple name, or for a satellite by
/// "CULTURE/NAME". It must not call into that runtime.
pub type rgctx_resolver =
    Option<unsafe extern "C" fn(data: *mut c_void, name: rgctx_text, answer: *mut rgctx_answer)>;

/// # Safety
/// The function takes that data.
unsafe fn in_scope(
    work: rgctx_work,
    data: *mut c_void,
    scope: impl FnOnce(&mut dyn FnMut() -> Result<()>) -> Result<()>,
) -> rgctx_status {
    let mut own = OK;
    let status = guard(|| {
        let work = required(work)?;
        Ok(scope(&mut || {
            // SAFETY: the caller's promise.
            own = unsafe { work(data) };
            Ok(())
        })?)
    });
    if status == OK { own } else { status }
}

/// Runs `work` as one call into the runtime, so that the calls which it makes there are cheaper. Between those it may do
/// anything. The runtime's timeout is for all of it: after that or an interrupt, each further call in it fails.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rgctx_runtime_scope(
    runtime: Option<&rgctx_runtime>,
    work: rgctx_work,
    data: *mut c_void,
) -> rgctx_status {
    let Some(runtime) = runtime else { return guard(|| required(None)) };
    // SAFETY: the header asks that of the caller.
    unsafe { in_scope(work, data, |work| runtime.0.clone().scope(work)) }
}

/// A scope that fails with `RGCTX_STATUS_TIMED_OUT` if it takes longer than this, whatever the runtime's timeout is.
/// Inside another scope or a callback it ends no later than that, which goes on when only this limit has run out.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rgctx_runtime_with_timeout(
    runtime: Option<&rgctx_runtime>,
    microseconds: u64,
    work: rgctx_work,
    data: *mut c_void,
) -> rgctx_status {
    let Some(runtime) = runtime else { return guard(|| required(None)) };
    // SAFETY: the header asks that of the caller.
    unsafe {
        in_scope(work, data, |work| runtime.0.clone().with_timeout(Duration::from_micros(microseconds), work))
    }
}

/// Lets the runtime go on when an exception is not caught on a thread of its own. That then ends only the thread, the
/// work item or the finaliser, and `notify` is told on that thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rgctx_config_on_thread_exception(
    config: Option<&mut rgctx_config>,
    notify: rgctx_notify,
    data: *mut c_void,
    release: rgctx_release,
) -> rgctx_status {
    // SAFETY: the header asks that of the caller.
    let data = unsafe { HostData::new(data, release) };
    guard(|| {
        let notify = required(notify)?;
        // SAFETY: as above.
        let tell = move |exception| unsafe { notify(data.pointer(), record(Error::Exception(exception))) };
        change(config, |config| config.on_thread_exception(tell))
    })
}

/// Has `resolver` asked for each assembly that is needed and is in no file, as for those in an archive of yours.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rgctx_config_resolver(
    config: Option<&mut rgctx_config>,
    resolver: rgctx_resolver,
    data: *mut c_void,
    release: rgctx_release,
) -> rgctx_status {
    // SAFETY: the header asks that of the caller.
    let data = unsafe { HostData::new(data, release) };
    guard(|| {
        let resolver = required(resolver)?;
        let find = move |name: &str| {
            let (name, mut answer) = (CString::new(name).ok()?, rgctx_answer(None));
            // SAFETY: as above. The name and the answer outlast the call.
            unsafe { resolver(data.pointer(), rgctx_text::new(name.as_ptr()), &raw mut answer) };
            answer.0
        };
        change(config, |config| config.resolver(find))
    })
}

/// Makes a copy of these bytes the resolver's answer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rgctx_answer_set(
    answer: Option<&mut rgctx_answer>,
    bytes: *const c_void,
    length: usize,
) -> rgctx_status {
    guard(|| {
        // SAFETY: the caller passes that many.
        required(answer)?.0 = Some(unsafe { slice(bytes.cast::<u8>(), length) }?.to_vec());
        Ok(())
    })
}
