//! The host's say in what managed code needs or does unasked: assemblies, and exceptions that end a thread.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use super::link::Call;
use super::{Exception, panics};
use crate::vm::Machine;

pub type Resolver = Box<dyn Fn(&str) -> Option<Vec<u8>> + Send + Sync>;
pub type OnThreadException = Box<dyn Fn(Exception) + Send + Sync>;

pub fn connect_resolver(machine: &Machine, resolver: Resolver) {
    let vm = machine.vm();
    vm.loader.set_supplier(Box::new(move |name| {
        // A panic has been reported by its hook, and supplies nothing.
        vm.outside(|| catch_unwind(AssertUnwindSafe(|| resolver(name)))).ok().flatten()
    }));
}

pub fn connect_thread_exceptions(machine: &Arc<Machine>, notify: OnThreadException) {
    let weak = Arc::downgrade(machine);
    machine.vm().threads.on_exception(Box::new(move |thread, object| {
        let exception = Call { thread, machine: &weak }.exception(object);
        panics::shielded(thread, || notify(exception));
    }));
}
