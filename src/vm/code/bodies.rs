//! Method bodies: compiling each once, and keeping account of them.

use std::fs::File;
use std::io::Write;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::time::Instant;

use hashbrown::HashMap;
use parking_lot::Mutex;

use crate::jit::{Compiler, Continuation, NativeCode};
use crate::loader::{self, Method, restraint};
use crate::sharing::Heat;
use crate::vm::{Result, Thread, loader_events};

/// One runtime's compiled methods.
#[derive(Default)]
pub struct Bodies {
    /// The code of each exact method or shape that has been compiled.
    compiled: Mutex<HashMap<Method, &'static NativeCode>>,
    /// What the entries of refused shapes run.
    forwarders: Mutex<Vec<&'static NativeCode>>,
    /// The quick code that has been hot. Frames of it may still be running, and so may cold instantiations.
    retired: Mutex<HashMap<Method, &'static NativeCode>>,
    continuations: Mutex<HashMap<(Method, Continuation), &'static NativeCode>>,
    perf_map: Option<File>,
    pub jit_nanoseconds: AtomicU64,
    /// The size of all that has been compiled.
    pub(in crate::vm) bytes: AtomicUsize,
}

impl Bodies {
    pub(in crate::vm) fn new(perf_map: Option<File>) -> Self {
        Self { perf_map, ..Self::default() }
    }

    pub fn all(&self) -> Vec<&'static NativeCode> {
        self.compiled.lock().values().chain(self.forwarders.lock().iter()).copied().collect()
    }

    pub fn continuations(&self) -> Vec<&'static NativeCode> {
        self.continuations.lock().values().copied().collect()
    }

    pub fn retired(&self) -> Vec<&'static NativeCode> {
        self.retired.lock().values().copied().collect()
    }

    /// Makes room for optimised code in the place of quick code.
    pub(super) fn retire(&self, method: Method, quick: &'static NativeCode) {
        let mut compiled = self.compiled.lock();
        if compiled.get(&method).is_some_and(|&code| std::ptr::eq(code, quick)) {
            compiled.remove(&method);
            self.retired.lock().entry(method).or_insert(quick);
        }
    }

    pub(in crate::vm) fn forget_dead_methods(&self) {
        let is_kept = |code: &NativeCode| {
            let is_dead = code.method.is_some_and(|method| method.def.is_dead());
            if is_dead {
                self.bytes.fetch_sub(code.size, Relaxed);
            }
            !is_dead
        };
        self.compiled.lock().retain(|_, code| is_kept(code));
        self.forwarders.lock().retain(|code| is_kept(code));
        self.retired.lock().retain(|_, code| is_kept(code));
        self.continuations.lock().retain(|_, code| is_kept(code));
    }

    /// The code of the most general shape of `method` that the compiler takes.
    pub(in crate::vm) fn code_for(&self, thread: &Thread, method: Method) -> Result<&'static NativeCode> {
        let contexts = thread.vm.contexts;
        while let Some(shape) = thread.load(contexts.plan(method, Heat::Cold))?.code {
            if let Some(code) = self.find(shape) {
                return Ok(code);
            }
            let retired = self.retired.lock().get(&shape).copied();
            if let Some(quick) = retired {
                // The instantiation that was hot may have gone on to a shape that this one does not have.
                let hot = thread.load(contexts.plan(method, Heat::Hot))?.code;
                return Ok(hot.and_then(|shape| self.find(shape)).unwrap_or(quick));
            }
            let ahead = &thread.vm.ahead;
            let code = match ahead.take(thread, shape) {
                Some(code) => {
                    self.account_for(thread, code);
                    Some(code)
                }
                None => self.compile(thread, |compiler| compiler.compile(thread, shape, true))?,
            };
            if let Some(code) = code {
                ahead.note(thread.vm, method, shape, code);
                return Ok(self.keep(shape, code));
            }
        }
        self.forwarder(thread, method)
    }

    /// The same, for a method whose quick code has just been retired.
    pub(super) fn hot_code_for(&self, thread: &Thread, method: Method) -> Result<&'static NativeCode> {
        while let Some(shape) = thread.load(thread.vm.contexts.plan(method, Heat::Hot))?.code {
            if let Some(code) = self.optimized_body_of(thread, shape)? {
                return Ok(code);
            }
        }
        self.forwarder(thread, method)
    }

    fn forwarder(&self, thread: &Thread, shape: Method) -> Result<&'static NativeCode> {
        let code = self.compile(thread, |compiler| compiler.compile_forwarder(thread, shape))?;
        self.forwarders.lock().push(code);
        Ok(code)
    }

    fn find(&self, method: Method) -> Option<&'static NativeCode> {
        self.compiled.lock().get(&method).copied()
    }

    /// Another thread may have been first.
    fn keep(&self, method: Method, code: &'static NativeCode) -> &'static NativeCode {
        self.compiled.lock().entry(method).or_insert(code)
    }

    /// The code of an exact method or a shape that is known to be hot. A shape may be refused.
    pub(super) fn optimized_body_of(
        &self,
        thread: &Thread,
        method: Method,
    ) -> Result<Option<&'static NativeCode>> {
        if let Some(code) = self.find(method) {
            return Ok(Some(code));
        }
        let code = self.compile(thread, |compiler| compiler.compile(thread, method, false))?;
        Ok(code.map(|code| self.keep(method, code)))
    }

    /// The continuation of a call of `method` that is in the code of `quick`, at the shape that it has when it is hot.
    pub(super) fn continuation(
        &self,
        thread: &Thread,
        quick: Method,
        method: Method,
        from: Continuation,
    ) -> Result<&'static NativeCode> {
        loop {
            let (shape, heat) = match thread.load(thread.vm.contexts.plan(method, Heat::Hot))?.code {
                // Exact code has no context to pass on.
                _ if !quick.has_holes() => (quick, Heat::Hot),
                Some(shape) => (shape, Heat::Hot),
                // A call whose `this` is null has no instantiation.
                None => (quick, Heat::Cold),
            };
            if let Some(code) = self.continuations.lock().get(&(shape, from)) {
                return Ok(code);
            }
            let compile = |compiler: &Compiler| compiler.compile_continuation(thread, shape, heat, from);
            if let Some(code) = self.compile(thread, compile)? {
                return Ok(self.continuations.lock().entry((shape, from)).or_insert(code));
            }
        }
    }

    /// Runs the compiler, and accounts for what it makes.
    pub(in crate::vm) fn compile<C: Copy + Into<Option<&'static NativeCode>>>(
        &self,
        thread: &Thread,
        compile: impl Fn(&Compiler) -> loader::Result<C>,
    ) -> Result<C> {
        let made = thread.insisting(|| self.run_compiler(thread, &compile))?;
        // The refusal of a shape is on record, and stands.
        let is_refused = made.as_ref().is_ok_and(|&made| made.into().is_none());
        if loader_events::ask_for_assemblies(thread)? && !is_refused {
            return self.compile(thread, compile);
        }
        let made = thread.load(made)?;
        if let Some(code) = made.into() {
            self.account_for(thread, code);
        }
        Ok(made)
    }

    /// No collection waits for the compiler, which uses the heap only through its [`Host`](crate::jit::Host).
    pub(super) fn run_compiler<C>(
        &self,
        thread: &Thread,
        compile: impl FnOnce(&Compiler) -> loader::Result<C>,
    ) -> loader::Result<C> {
        let start = Instant::now();
        let made = thread.mutator.blocking(|| compile(&thread.vm.compiler));
        self.jit_nanoseconds.fetch_add(start.elapsed().as_nanos() as u64, Relaxed);
        restraint::check().and(made)
    }

    fn account_for(&self, thread: &Thread, code: &NativeCode) {
        self.bytes.fetch_add(code.size, Relaxed);
        if let Some(unit) = code.method.and_then(|method| method.def.unit) {
            thread.vm.anchor(unit, code.start..code.end() + 1);
        }
        if thread.vm.heap.collects_always() {
            // So that a collection meets each change of tier.
            thread.mutator.collect_unasked();
        }
        if let Some(mut file) = self.perf_map.as_ref() {
            let name = code.method.map_or("stub".into(), |method| method.to_string());
            // One write keeps the line whole. A profiler can do without a line that is lost.
            let _ =
                file.write_all(format!("{:x} {:x} {name}\n", code.start, code.end() - code.start).as_bytes());
        }
    }
}
