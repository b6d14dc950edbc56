//! The virtual machine: objects, threads, class initialisation, dispatch and exceptions.
//!
//! No managed code runs under a lock of this module, and no managed exception unwinds a Rust frame: whatever
//! can throw returns a [`Result`], and [`glue`] turns that into a jump once Rust is off the stack.

mod ambient;
mod arrays;
mod attachment;
mod bodies;
mod census;
mod constructions;
mod delegates;
mod dispatch;
mod domain_events;
mod entries;
mod exceptions;
mod finalizer;
pub mod glue;
mod host;
mod host_calls;
mod initializers;
mod invoke;
mod lifecycle;
mod loader_events;
mod monitors;
mod native_stack;
mod object;
mod report;
mod scarcity;
mod services;
mod slots;
mod specialization;
mod stack;
mod statics;
mod stopping;
mod strings;
#[cfg(test)]
mod tests;
mod thread;
mod threads;
mod tiers;
mod trace;
mod units;
mod unwind;
mod values;
mod vtables;
mod waiting;

use std::any::{Any, TypeId};
use std::sync::Arc;
use std::time::Duration;

pub use arrays::Array;
pub use exceptions::{Fault, Result, Thrown};
use hashbrown::{HashMap, HashSet};
pub use lifecycle::{Halt, Machine};
pub use object::{ByRef, Object, Root, Storable};
use parking_lot::{Mutex, RwLock};
pub use report::Report;
pub use specialization::Specialization;
pub use strings::Str;
pub use thread::Thread;
pub use threads::{ThreadRecord, panic_message};
pub use trace::TraceFrame;
pub use waiting::{Deadline, WaitQueue};

use crate::gc::{Heap, HeapConfig};
use crate::jit::{self, Compiler, Native};
use crate::loader::{self, Library, Loader, Method, Signature};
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
    pub natives: Box<dyn Natives>,
    /// The time that each call from the host may take.
    pub timeout: Option<Duration>,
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
}

/// One runtime's state.
pub struct Vm {
    pub loader: &'static Loader,
    pub contexts: &'static Contexts,
    pub compiler: Compiler,
    pub heap: Arc<Heap>,
    pub bodies: bodies::Bodies,
    pub specializer: specialization::Specializer,
    entries: entries::Entries,
    pub threads: threads::Threads,
    pub units: units::Units,
    natives: Box<dyn Natives>,
    guests: Arc<attachment::Guests>,
    time_limit: Option<host_calls::TimeLimit>,
    vtables: vtables::VTables,
    dispatch: dispatch::DispatchTables,
    statics: statics::Statics,
    initializers: initializers::Initializers,
    strings: strings::Interned,
    /// The addresses of the objects that last as long as the runtime.
    immortals: Mutex<HashSet<usize>>,
    monitors: monitors::Monitors,
    finalizer: finalizer::Finalizer,
    reserved: exceptions::Reserved,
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
