//! Method bodies: compiling each once, and publishing it in the entries that run it.

use std::fs::File;
use std::io::Write;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::time::Instant;

use hashbrown::HashMap;
use parking_lot::Mutex;

use super::entries::new_entry;
use super::{Fault, Result, Thread};
use crate::abi::Entry;
use crate::jit::{Code, Compiler, Continuation};
use crate::loader::queries;
use crate::loader::{self, Method};
use crate::sharing::{ContextSource, Owner};

/// One runtime's compiled methods.
#[derive(Default)]
pub struct Bodies {
    /// The code of each exact method or shape that has been compiled.
    compiled: Mutex<HashMap<Method, &'static Code>>,
    /// What the entries of refused shapes run.
    forwarders: Mutex<Vec<&'static Code>>,
    /// Each exact method that has been called, with the code that it first ran. Kept only on request.
    called: Mutex<HashMap<Method, &'static Code>>,
    /// The quick code that has been replaced. Frames of it may still be running.
    retired: Mutex<Vec<&'static Code>>,
    pub(super) continuations: Mutex<HashMap<(Method, Continuation), &'static Code>>,
    perf_map: Option<File>,
    pub jit_nanoseconds: AtomicU64,
    /// The size of all that has been compiled.
    pub(super) bytes: AtomicUsize,
}

impl Bodies {
    pub(super) fn new(perf_map: Option<File>) -> Self {
        Self { perf_map, ..Self::default() }
    }

    pub fn all(&self) -> Vec<&'static Code> {
        self.compiled.lock().values().chain(self.forwarders.lock().iter()).copied().collect()
    }

    pub fn continuations(&self) -> Vec<&'static Code> {
        self.continuations.lock().values().copied().collect()
    }

    pub fn retired(&self) -> Vec<&'static Code> {
        self.retired.lock().clone()
    }

    /// Has the method of some quick code compiled again, with optimisation, when it is next asked for.
    pub(super) fn retire(&self, quick: &'static Code) {
        if let Some(method) = quick.method.filter(|method| !method.is_hot.swap(true, Relaxed)) {
            self.compiled.lock().remove(&method);
            self.retired.lock().push(quick);
        }
    }

    pub(super) fn forget_dead_methods(&self) {
        let is_kept = |code: &Code| {
            let is_dead = code.method.is_some_and(|method| method.def.is_dead());
            if is_dead {
                self.bytes.fetch_sub(code.size, Relaxed);
            }
            !is_dead
        };
        self.compiled.lock().retain(|_, code| is_kept(code));
        self.forwarders.lock().retain(|code| is_kept(code));
        self.retired.lock().retain(|code| is_kept(code));
        self.continuations.lock().retain(|_, code| is_kept(code));
        self.called.lock().retain(|method, _| !method.def.is_dead());
    }

    pub fn called(&self) -> Vec<(Method, &'static Code)> {
        self.called.lock().iter().map(|(&method, &code)| (method, code)).collect()
    }
}

impl Thread {
    /// The entry to go on through, for a call of a method whose own entry is not published.
    pub(super) fn prepare_method(&self, method: Method) -> Result<&'static Entry> {
        if let Some(entry) = self.count_call(method) {
            return Ok(entry);
        }
        let (vm, entry, is_shape) = (self.vm, &method.data().entry, method.has_holes());
        if !is_shape && !method.is_closed() {
            return Err(self.throw(Fault::InvalidOperation, &format!("'{method}' has no type arguments.")));
        }
        self.load(method.validate())?;
        let must_initialize = !is_shape && self.load(queries::triggers_initialization(method))?;
        let is_initialized = (is_shape || self.initialize_module(method.def.owner.assembly)?)
            & (!must_initialize || self.initialize_class(method.owner)?);
        let code = self.heat(method, self.code_for(method)?)?;
        if code.context == Some(ContextSource::Hidden)
            && let Some(context) = self.load(vm.contexts.context(Owner::of(method)))?
        {
            entry.table.store(context.table_address(), Relaxed);
        }
        if vm.compiler.options.exact_entries && !is_shape {
            vm.bodies.called.lock().insert(method, code);
        }
        Ok(if !is_initialized {
            // Other threads must go on waiting for the static constructor, so the entry stays as it is.
            self.detour(method, code)
        } else if code.is_quick {
            self.run_quickly(method, code)
        } else if !is_shape && code.context.is_some() {
            self.start_sharing(method, code)
        } else {
            self.publish(method, code)
        })
    }

    /// Makes calls of `method` go straight to `code`, unless another thread has chosen already.
    pub(super) fn publish(&self, method: Method, code: &Code) -> &'static Entry {
        let (entry, lazy) = (&method.data().entry, self.vm.compiler.trampolines.lazy_compile);
        let _ = entry.code.compare_exchange(lazy, code.start, Release, Acquire);
        entry
    }

    /// A second entry for `method`, which runs `code`.
    pub(super) fn detour(&self, method: Method, code: &Code) -> &'static Entry {
        method.data().detour.get_or_init(|| {
            let detour = new_entry(method.def.arena(), code.start, method.address());
            detour.table.store(method.entry.table.load(Relaxed), Relaxed);
            detour
        })
    }

    /// The code of the most general shape of `method` that the compiler takes.
    pub(super) fn code_for(&self, method: Method) -> Result<&'static Code> {
        while let Some(shape) = self.load(self.vm.contexts.plan(method))?.code {
            if let Some(code) = self.body_of(shape)? {
                return Ok(code);
            }
        }
        let code = self.compile(|compiler| compiler.compile_forwarder(self, method))?;
        self.vm.bodies.forwarders.lock().push(code);
        Ok(code)
    }

    /// The code of an exact method or a shape, which is compiled if it has none. A shape may be refused.
    pub(super) fn body_of(&self, method: Method) -> Result<Option<&'static Code>> {
        if let Some(code) = self.vm.bodies.compiled.lock().get(&method) {
            return Ok(Some(code));
        }
        let code = self.compile(|compiler| compiler.compile(self, method))?;
        Ok(code.map(|code| *self.vm.bodies.compiled.lock().entry(method).or_insert(code)))
    }

    /// Runs the compiler, and accounts for what it makes.
    pub(super) fn compile<C: Copy + Into<Option<&'static Code>>>(
        &self,
        compile: impl Fn(&Compiler) -> loader::Result<C>,
    ) -> Result<C> {
        let (bodies, start) = (&self.vm.bodies, Instant::now());
        let made = compile(&self.vm.compiler);
        bodies.jit_nanoseconds.fetch_add(start.elapsed().as_nanos() as u64, Relaxed);
        // The refusal of a shape is on record, and stands.
        let is_refused = made.as_ref().is_ok_and(|&made| made.into().is_none());
        if self.ask_for_assemblies()? && !is_refused {
            return self.compile(compile);
        }
        let made = self.load(made)?;
        let Some(code) = made.into() else { return Ok(made) };
        bodies.bytes.fetch_add(code.size, Relaxed);
        if let Some(unit) = code.method.and_then(|method| method.def.unit) {
            self.vm.anchor(unit, code.start..code.start + code.size + 1);
        }
        if self.vm.heap.is_stressed() {
            // So that a collection meets each change of tier.
            self.mutator.collect(false);
        }
        if let Some(mut file) = bodies.perf_map.as_ref() {
            let name = code.method.map_or("stub".into(), |method| method.to_string());
            // One write keeps the line whole. A profiler can do without a line that is lost.
            let _ = file.write_all(format!("{:x} {:x} {name}\n", code.start, code.size).as_bytes());
        }
        Ok(made)
    }
}
