//! The virtual machine: objects, threads, class initialisation, dispatch and exceptions.
//!
//! No managed code runs under a lock of this module, and no managed exception unwinds a Rust frame: whatever
//! can throw returns a [`Result`], and [`glue`] turns that into a jump once Rust is off the stack.

mod classes;
mod code;
pub mod debugging;
pub mod domain_events;
mod exceptions;
pub mod glue;
mod host;
mod invoke;
mod lifecycle;
pub mod loader_events;
mod memo;
mod objects;
mod services;
#[cfg(test)]
mod tests;
mod threading;

use std::any::{Any, TypeId};
use std::sync::Arc;
use std::time::Duration;

use hashbrown::{HashMap, HashSet};
use parking_lot::{Mutex, RwLock};

pub use classes::handles;
use classes::{dispatch, initializers, slots, statics, vtables};
pub use code::ahead::Store;
pub use code::entries::MethodEntry;
pub use code::specialization::Specialization;
use code::{ahead, bodies, entries, reloading, tiers, units};
pub use exceptions::faults::{Fault, Result, Thrown};
pub use exceptions::report::Report;
pub use exceptions::trace::TraceFrame;
use exceptions::{faults, unwind};
pub use exceptions::{report, trace};
pub use lifecycle::{Halt, Machine};
pub use objects::arrays::Array;
pub use objects::by_ref::{ByRef, Storable};
pub use objects::object::{Object, Root};
pub use objects::strings::Str;
pub use objects::values::Variable;
pub use objects::{constructions, delegates, values};
use objects::{finalizer, monitors, scarcity, strings};
pub use threading::c_calls::Failure;
pub use threading::live_words::holding_nothing;
pub use threading::thread::Thread;
pub use threading::threads::{ThreadRecord, panic_message};
pub use threading::waiting::{Deadline, WaitQueue};
use threading::{attachment, threads};
pub use threading::{host_calls, last_error};

use crate::gc::{Heap, HeapConfig};
use crate::jit::{self, Compiler, Native};
use crate::loader::{self, Library, Loader, Method, Signature, Type};
use crate::sharing::{Contexts, Policy};

/// How a virtual machine is set up.
pub struct Settings {
    pub library: Library,
    pub policy: Policy,
    pub minimal_tables: bool,
    pub specialization: Specialization,
    /// Where to list compiled code for a profiler.
    pub perf_map: Option<std::fs::File>,
    pub heap: HeapConfig,
    pub jit: jit::Options,
    /// Whether hot code may be optimised on a thread of its own.
    pub has_optimizer_thread: bool,
    /// Where the list of methods to compile ahead is kept.
    pub method_list: Option<Store>,
    pub natives: Box<dyn Natives>,
    /// The time that each call from the host may take.
    pub timeout: Option<Duration>,
    pub editing: loader::Editing,
}

/// Supplies the methods that are implemented outside managed code.
pub trait Natives: Send + Sync {
    /// What implements an internal call or a platform invoke.
    fn find(&self, vm: &'static Vm, method: Method) -> loader::Result<Native>;
    /// What calls an unmanaged function pointer, which it gets after the other arguments.
    fn unmanaged_call(
        &self,
        vm: &'static Vm,
        caller: Method,
        signature: &Signature,
    ) -> loader::Result<Native>;
    /// The address of a C function that calls a static method.
    fn unmanaged_entry(&self, vm: &'static Vm, method: Method) -> loader::Result<usize>;
    /// A new [record](handles) for a type. Only a library that reads such records is asked.
    fn type_record(&self, vm: &Vm, ty: Type) -> loader::Result<usize>;
    /// What the library's own runtime says of a cast that fails, if it names the types.
    fn failed_cast_message(&self, class: Type, target: Type) -> Option<String>;
}

/// One runtime's state.
pub struct Vm {
    pub loader: &'static Loader,
    pub contexts: &'static Contexts,
    pub compiler: Compiler,
    pub heap: Arc<Heap>,
    pub bodies: bodies::Bodies,
    pub ahead: ahead::Ahead,
    pub tiers: tiers::Tiers,
    pub entries: entries::Entries,
    pub threads: threads::Threads,
    pub units: units::Units,
    pub debugging: debugging::Debugging,
    pub reloading: reloading::Reloading,
    natives: Box<dyn Natives>,
    guests: Arc<attachment::Guests>,
    watchdog: threading::watchdog::Watchdog,
    /// What runs for each class and instance method that the host has called.
    receivers: memo::Memo,
    vtables: vtables::VTables,
    dispatch: dispatch::DispatchTables,
    pub statics: statics::Statics,
    pub initializers: initializers::Initializers,
    pub strings: strings::Interned,
    /// The addresses of the objects that last as long as the runtime.
    immortals: Mutex<HashSet<usize>>,
    pub monitors: monitors::Monitors,
    pub finalizer: finalizer::Finalizer,
    reserved: faults::Reserved,
    states: RwLock<HashMap<TypeId, &'static (dyn Any + Send + Sync)>>,
}

impl Vm {
    /// This runtime's one value of type `T`, which lets a later layer keep state of its own here.
    pub fn state<T: Default + Send + Sync + 'static>(&self) -> &'static T {
        let known = self.states.read().get(&TypeId::of::<T>()).copied();
        known.and_then(|state| state.downcast_ref()).unwrap_or_else(|| {
            let fresh = self.loader.arena.alloc(T::default());
            let first = *self.states.write().entry(TypeId::of::<T>()).or_insert(fresh);
            first.downcast_ref().unwrap_or(fresh)
        })
    }
}
