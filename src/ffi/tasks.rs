//! The scheduler of `async` methods, and tasks.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::time::Duration;

use super::callbacks::{HostData, rgctx_release};
use super::control::rgctx_notify;
use super::handles::rgctx_object;
use super::pointers::{give, required};
use super::runtime::rgctx_runtime;
use super::status::{guard, record, rgctx_status};
use super::value::{Dynamic, rgctx_value};
use crate::Scheduler;
use crate::tasks::task;

/// Resumes `async` methods on your thread, and only when you pump it.
pub struct rgctx_scheduler(Scheduler);

/// The runtime's one scheduler, which becomes the `SynchronizationContext` of this thread. The built-in core has none.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_runtime_scheduler(
    runtime: Option<&rgctx_runtime>,
    scheduler: Option<&mut MaybeUninit<*mut rgctx_scheduler>>,
) -> rgctx_status {
    guard(|| give(scheduler, rgctx_scheduler(required(runtime)?.0.scheduler()?)))
}

/// Frees the handle. The scheduler stays.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_scheduler_free(scheduler: Option<Box<rgctx_scheduler>>) {
    drop(scheduler);
}

/// A task that completes when the next pump begins. Return it from the internal call that a script awaits.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_scheduler_next_pump(
    scheduler: Option<&rgctx_scheduler>,
    task: Option<&mut MaybeUninit<*mut rgctx_object>>,
) -> rgctx_status {
    guard(|| give(task, rgctx_object(required(scheduler)?.0.next_pump()?.object().clone())))
}

/// Resumes each method that is ready to go on, as a call of its own, which may take that long unless it is zero.
/// `on_error`, if not null, is then told of each that has failed. The status is that of the last of those.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rgctx_scheduler_pump(
    scheduler: Option<&rgctx_scheduler>,
    microseconds: u64,
    on_error: rgctx_notify,
    data: *mut c_void,
) -> rgctx_status {
    let mut errors = Vec::new();
    let mut status = guard(|| {
        let scheduler = &required(scheduler)?.0;
        errors = match microseconds {
            0 => scheduler.pump(),
            _ => scheduler.pump_with_timeout(Duration::from_micros(microseconds)),
        };
        Ok(())
    });
    for error in errors {
        status = record(error);
        if let Some(on_error) = on_error {
            // SAFETY: the header asks that of the caller.
            unsafe { on_error(data, status) };
        }
    }
    status
}

/// Says whether a task has completed, and if so gives what `await` would: its result, or its exception as the status.
/// It does not wait. `result` may be null.
#[unsafe(no_mangle)]
pub extern "C" fn rgctx_task_result(
    task: Option<&rgctx_object>,
    has_completed: Option<&mut MaybeUninit<bool>>,
    result: Option<&mut MaybeUninit<rgctx_value>>,
) -> rgctx_status {
    guard(|| {
        let (has_completed, outcome) =
            (required(has_completed)?, task::outcome::<Dynamic>(&required(task)?.0, true)?);
        has_completed.write(outcome.is_some());
        result.map_or(Ok(()), |result| outcome.unwrap_or_default().give(Some(result)))
    })
}

/// Has `notify` called once, on any thread, when the task has completed or no longer can. That includes a failure here.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rgctx_task_notify(
    task: Option<&rgctx_object>,
    notify: rgctx_release,
    data: *mut c_void,
) -> rgctx_status {
    // SAFETY: the header asks that of the caller.
    let data = unsafe { HostData::new(data, notify) };
    guard(|| Ok(task::when_over(&required(task)?.0, || drop(data))?))
}
