//! A panic in the runtime's own code ends that runtime.

use crate::api::{ClassLibrary, Config, Error, Runtime};
use crate::jit::Native;
use crate::loader::{Method, Result, Signature};
use crate::vm::glue::helper;
use crate::vm::{Halt, Machine, Natives, Settings, Thread, Thrown, Vm};

/// Supplies internal calls that panic.
struct Faulty;

impl Natives for Faulty {
    fn failed_cast_message(&self, _: crate::loader::Type, _: crate::loader::Type) -> Option<String> {
        None
    }

    fn type_record(&self, _: &Vm, _: crate::loader::Type) -> crate::loader::Result<usize> {
        unreachable!("the built-in core has no records")
    }

    fn find(&self, _: &'static Vm, _: Method) -> Result<Native> {
        Ok(Native::Direct(helper!(|_: &Thread| -> () { panic!("a fault") })))
    }

    fn unmanaged_call(&self, _: &'static Vm, _: Method, _: &Signature) -> Result<Native> {
        unreachable!("nothing here calls C")
    }

    fn unmanaged_entry(&self, _: &'static Vm, _: Method) -> Result<usize> {
        unreachable!("nothing here calls C")
    }
}

#[test]
fn a_panic_in_a_helper_ends_the_runtime_and_is_no_exception() {
    let settings = Config::new().class_library(ClassLibrary::Builtin).settings().unwrap();
    let machine = Machine::new(Settings { natives: Box::new(Faulty), ..settings }).unwrap();
    let collect = machine
        .vm()
        .loader
        .core()
        .require_type("System", "GC")
        .unwrap()
        .as_type()
        .unwrap()
        .method("Collect", 0)
        .unwrap();
    assert!(machine.vm().attach(|thread| matches!(thread.call::<()>(collect, &[]), Err(Thrown::Halt))));
    assert!(
        matches!(machine.vm().threads.halted(), Some(Halt::Unhandled(why)) if why.text.contains("a fault"))
    );
}

#[test]
fn a_panic_in_a_call_from_the_host_ends_the_runtime() {
    let runtime = Runtime::new(Config::new().class_library(ClassLibrary::Builtin)).unwrap();
    for result in [runtime.enter(|_| panic!("a fault")), runtime.collect()] {
        assert!(
            matches!(&result, Err(Error::Unhandled(why)) if why.message().contains("a fault")),
            "{result:?}"
        );
    }
}
