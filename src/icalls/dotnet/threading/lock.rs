//! `System.Threading.Lock`, as a monitor, so that a call which is stopped gives it up.
//!
//! It is not the monitor of the `Lock` itself, which a program can enter separately, but that of a stand-in.

use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::atomics;
use crate::loader::dotnet;
use crate::vm::{Object, Result, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "System.Threading.Lock" {
        "TryEnter_Inlined(int32)" => try_enter,
        "Exit()" => exit,
        "Exit(ThreadId)" => exit,
        "get_IsHeldByCurrentThread()" => |thread: &Thread, this: Object| {
            stand_in(thread, this).map(|object| thread.vm.monitors.is_owned(thread, object))
        },
    }
};

/// It is kept in the field for an event that the library no longer needs.
fn stand_in<'t>(thread: &'t Thread, this: Object<'t>) -> Result<Object<'t>> {
    let field = thread.load(this.field::<Option<Object>>(dotnet::Lock::_waitEvent))?;
    if let Some(object) = field.get() {
        return Ok(object);
    }
    let new = thread.new_object(thread.known(dotnet::AutoResetEvent)?)?;
    Ok(atomics::compare_exchange(thread, field, Some(new), None).unwrap_or(new))
}

/// The thread's id if it has the lock now, and otherwise zero.
fn try_enter(thread: &Thread, this: Object, timeout: i32) -> Result<u32> {
    let has_entered = super::monitor::enter_counting(thread, stand_in(thread, this)?, timeout)?;
    Ok(if has_entered { thread.record.id } else { 0 })
}

fn exit(thread: &Thread, this: Object) -> Result<()> {
    thread.vm.monitors.exit(thread, stand_in(thread, this)?)
}
