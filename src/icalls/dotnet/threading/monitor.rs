//! `Monitor`, and what the compiler does not expand of `Interlocked`.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::atomics;
use crate::icalls::dotnet::arguments::{Bool, OnStack};
use crate::vm::glue::Waiting;
use crate::vm::{Deadline, Object, Result, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "System.Threading.Monitor" {
        "TryEnter_FastPath(object)" => |thread: &Thread, object: Object| thread.vm.monitors.try_enter(thread, object, 0),
        "TryEnter_FastPath_WithTimeout(object, int32)" => try_enter_at_once,
        // Zero says that nothing is left to do.
        "Exit_FastPath(object)" => |thread: &Thread, object: Object| thread.vm.monitors.exit(thread, object).map(|()| 0i32),
        "IsEnteredNative(object)" => |thread: &Thread, object: Object| thread.vm.monitors.is_owned(thread, object),
    }
    "System.Threading.Interlocked" {
        "ExchangeObject(object&, object)" => atomics::exchange,
        "CompareExchangeObject(object&, object, object)" => atomics::compare_exchange,
    }
    "QCall" {
        "Monitor_Enter_Slowpath" => |thread: &Thread, object: OnStack| contend(thread, object, -1).map(drop),
        "Monitor_TryEnter_Slowpath" => contend,
        "Monitor_Exit_Slowpath" => |thread: &Thread, object: OnStack| thread.vm.monitors.exit(thread, object.object(thread)?),
        "Monitor_Wait" => Waiting(wait),
        "Monitor_Pulse" => |thread: &Thread, object: OnStack| thread.vm.monitors.pulse(thread, object.object(thread)?, 1),
        "Monitor_PulseAll" => |thread: &Thread, object: OnStack| {
            thread.vm.monitors.pulse(thread, object.object(thread)?, usize::MAX)
        },
        "Monitor_GetLockContentionCount" => |thread: &Thread| thread.vm.state::<Contentions>().0.load(Relaxed),
        "Interlocked_MemoryBarrierProcessWide" => |thread: &Thread| thread.mutator.synchronize(),
    }
};

/// How often a thread has found a monitor taken, and waited.
#[derive(Default)]
struct Contentions(AtomicU64);

fn try_enter_at_once(thread: &Thread, object: Object, timeout: i32) -> Result<i32> {
    const TAKEN_BY_ANOTHER: i32 = 0;
    const ENTERED: i32 = 1;
    const MUST_WAIT: i32 = 2;
    Ok(match thread.vm.monitors.try_enter(thread, object, 0)? {
        true => ENTERED,
        false if timeout == 0 => TAKEN_BY_ANOTHER,
        false => MUST_WAIT,
    })
}

fn contend(thread: &Thread, object: OnStack, timeout: i32) -> Result<Bool> {
    enter_counting(thread, object.object(thread)?, timeout).map(Bool)
}

pub fn enter_counting(thread: &Thread, object: Object, timeout: i32) -> Result<bool> {
    let has_entered = thread.vm.monitors.try_enter(thread, object, 0)?;
    if has_entered || timeout == 0 {
        return Ok(has_entered);
    }
    thread.vm.state::<Contentions>().0.fetch_add(1, Relaxed);
    thread.vm.monitors.try_enter(thread, object, timeout)
}

fn wait(thread: &Thread, object: OnStack, timeout: i32) -> Result<Bool> {
    thread.vm.monitors.wait(thread, object.object(thread)?, Deadline::after_milliseconds(timeout)).map(Bool)
}
