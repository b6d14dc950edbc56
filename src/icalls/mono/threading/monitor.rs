//! `Monitor`, and what the compiler does not expand of `Interlocked`.

use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::atomics;
use crate::vm::glue::Waiting;
use crate::vm::{ByRef, Deadline, Fault, Object, Result, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "System.Threading.Monitor" {
        "Enter(object)" => |thread: &Thread, object| thread.vm.monitors.enter(thread, required(thread, object)?),
        "Exit(object)" => |thread: &Thread, object| thread.vm.monitors.exit(thread, required(thread, object)?),
        "try_enter_with_atomic_var(object, int32, bool&)" => try_enter,
        "Monitor_test_owner(object)" => |thread: &Thread, object: Object| thread.vm.monitors.is_owned(thread, object),
        "Monitor_test_synchronised(object)" => |thread: &Thread, object: Object| thread.vm.monitors.is_locked(object),
        "Monitor_wait(object, int32)" => Waiting(wait),
        "Monitor_pulse(object)" => |thread: &Thread, object: Object| thread.vm.monitors.pulse(thread, object, 1),
        "Monitor_pulse_all(object)" => |thread: &Thread, object: Object| thread.vm.monitors.pulse(thread, object, usize::MAX),
    }
    "System.Threading.Interlocked" {
        "Exchange(object&, object&, object&)" => exchange,
        "CompareExchange(object&, object&, object&, object&)" => compare_exchange,
        "MemoryBarrierProcessWide()" => |thread: &Thread| thread.mutator.synchronize(),
    }
};

fn required<'t>(thread: &'t Thread, object: Option<Object<'t>>) -> Result<Object<'t>> {
    object.ok_or_else(|| thread.throw(Fault::ArgumentNull, "obj"))
}

fn try_enter(thread: &Thread, object: Option<Object>, timeout: i32, taken: ByRef<u8>) -> Result<()> {
    taken.set(thread, thread.vm.monitors.try_enter(thread, required(thread, object)?, timeout)?.into());
    Ok(())
}

fn wait(thread: &Thread, object: Object, timeout: i32) -> Result<bool> {
    thread.vm.monitors.wait(thread, object, Deadline::after_milliseconds(timeout))
}

type Variable<'t> = ByRef<'t, Option<Object<'t>>>;

fn exchange<'t>(thread: &'t Thread, variable: Variable<'t>, value: Variable, old: Variable<'t>) {
    old.set(thread, atomics::exchange(thread, variable, value.get()));
}

fn compare_exchange<'t>(
    thread: &'t Thread,
    variable: Variable<'t>,
    value: Variable,
    expected: Variable,
    old: Variable<'t>,
) {
    old.set(thread, atomics::compare_exchange(thread, variable, value.get(), expected.get()));
}
