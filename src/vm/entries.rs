//! Entries: making them, and making them callable.
//!
//! A method's own entry has no `target`. The others are made here: one that unboxes has the method's entry as
//! its target, and one that is resolved at its first call has a [`Lazy`].

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::time::Instant;

use hashbrown::HashMap;
use parking_lot::Mutex;

use super::{Fault, Object, Result, Thread, Vm};
use crate::abi::Entry;
use crate::arch;
use crate::jit::{Code, Prototype, Stub, types};
use crate::loader::{self, Method};
use crate::sharing::{ContextSource, Owner};

/// What an entry stands for until its first call.
enum Lazy {
    /// Whatever method the receiver has in this virtual slot.
    Slot(u32),
    Stub(Stub, Prototype),
}

/// One runtime's entries and bodies.
#[derive(Default)]
pub struct Entries {
    /// The code of each exact method or shape that has been compiled.
    bodies: Mutex<HashMap<Method, &'static Code>>,
    /// Each exact method that has been called through its own entry, with the code that it runs.
    called: Mutex<Vec<(Method, &'static Code)>>,
    slot_resolvers: Mutex<Vec<&'static Entry>>,
    stubs: Mutex<HashMap<(Stub, Prototype), &'static Entry>>,
    unboxing: Mutex<HashMap<Method, &'static Entry>>,
    /// Ways into methods whose own entries are not published yet.
    provisional: Mutex<HashMap<Method, &'static Entry>>,
    pointers: Mutex<FunctionPointers>,
    pub jit_nanoseconds: AtomicU64,
}

#[derive(Default)]
struct FunctionPointers {
    by_entry: HashMap<usize, usize>,
    by_code: HashMap<usize, &'static Entry>,
}

impl Entries {
    pub fn bodies(&self) -> Vec<&'static Code> {
        self.bodies.lock().values().copied().collect()
    }

    pub fn called(&self) -> Vec<(Method, &'static Code)> {
        self.called.lock().clone()
    }
}

impl Vm {
    fn new_entry(&self, code: usize, target: usize) -> &'static Entry {
        self.loader.arena.alloc(Entry { code: AtomicUsize::new(code), target, ..Entry::default() })
    }

    fn lazy_entry(&self, lazy: Lazy) -> &'static Entry {
        let lazy = std::ptr::from_ref(self.loader.arena.alloc(lazy));
        self.new_entry(self.compiler.trampolines.lazy_compile, lazy.expose_provenance())
    }

    pub(super) fn slot_resolvers(&self, count: usize) -> Vec<&'static Entry> {
        let mut resolvers = self.entries.slot_resolvers.lock();
        for slot in resolvers.len()..count {
            resolvers.push(self.lazy_entry(Lazy::Slot(slot as u32)));
        }
        resolvers[..count].to_vec()
    }

    pub fn stub(&self, stub: Stub, prototype: Prototype) -> &'static Entry {
        let mut stubs = self.entries.stubs.lock();
        stubs
            .entry((stub, prototype))
            .or_insert_with_key(|(_, key)| self.lazy_entry(Lazy::Stub(stub, key.clone())))
    }

    /// The entry through which an instance method is called on an object, which may be a box.
    pub fn entry_for_objects(&self, method: Method) -> &'static Entry {
        if method.def.is_static() || !method.owner.is_value_type() {
            return &method.data().entry;
        }
        let mut unboxing = self.entries.unboxing.lock();
        unboxing
            .entry(method)
            .or_insert_with(|| self.new_entry(self.compiler.trampolines.unbox, method.address()))
    }

    /// The method behind its own entry, or behind one from [`Vm::entry_for_objects`].
    pub(super) fn method_of(&self, entry: &'static Entry) -> Method {
        let own = if entry.target == 0 { std::ptr::from_ref(entry) as usize } else { entry.target };
        // SAFETY: a method's record starts with its entry.
        unsafe { Method::from_address(own) }
    }

    /// Code that calls `entry`, and needs no hidden argument.
    pub fn function_pointer(&self, entry: &'static Entry) -> loader::Result<usize> {
        let (mut pointers, key) = (self.entries.pointers.lock(), std::ptr::from_ref(entry) as usize);
        if let Some(&code) = pointers.by_entry.get(&key) {
            return Ok(code);
        }
        let code = self.compiler.install(&arch::context_binding_stub(entry))?;
        pointers.by_entry.insert(key, code);
        pointers.by_code.insert(code, entry);
        Ok(code)
    }

    pub(super) fn entry_of_pointer(&self, code: usize) -> Option<&'static Entry> {
        self.entries.pointers.lock().by_code.get(&code).copied()
    }
}

impl Thread {
    /// The entry to go on through, for a call that has reached the lazy-compile trampoline.
    pub(super) fn prepare(&self, entry: &'static Entry, first_argument: usize) -> Result<&'static Entry> {
        if entry.target == 0 {
            return self.prepare_method(self.vm.method_of(entry));
        }
        // SAFETY: an entry with a target leads to that trampoline only if the target is a `Lazy`.
        match unsafe { &*std::ptr::with_exposed_provenance::<Lazy>(entry.target) } {
            // SAFETY: the caller found this entry in the vtable of its first argument.
            Lazy::Slot(slot) => self.resolve_slot(unsafe { Object::from_address(first_argument) }, *slot),
            Lazy::Stub(stub, prototype) => {
                let code = self.timed(|| self.vm.compiler.compile_stub(self, *stub, prototype))?;
                entry.code.store(code.start, Release);
                Ok(entry)
            }
        }
    }

    fn prepare_method(&self, method: Method) -> Result<&'static Entry> {
        let (vm, entry, is_shape) = (self.vm, &method.data().entry, method.has_holes());
        if !is_shape && !method.is_closed() {
            return Err(self.throw(Fault::InvalidOperation, &format!("'{method}' has no type arguments.")));
        }
        let must_initialize = !is_shape && self.load(types::triggers_initialization(method))?;
        let is_initialized = !must_initialize || self.initialize_class(method.owner)?;
        let code = self.body_of(self.load(vm.contexts.policy.code_of(method))?)?;
        if code.context == Some(ContextSource::Hidden)
            && let Some(context) = self.load(vm.contexts.context(Owner::of(method)))?
        {
            entry.table.store(context.table_address(), Relaxed);
        }
        if !is_initialized {
            // Other threads must go on waiting for the static constructor, so the entry stays as it is.
            let mut provisional = vm.entries.provisional.lock();
            let provisional =
                *provisional.entry(method).or_insert_with(|| vm.new_entry(code.start, method.address()));
            provisional.table.store(entry.table.load(Relaxed), Release);
            return Ok(provisional);
        }
        let lazy = vm.compiler.trampolines.lazy_compile;
        if entry.code.compare_exchange(lazy, code.start, Release, Acquire).is_ok() && !is_shape {
            vm.entries.called.lock().push((method, code));
        }
        Ok(entry)
    }

    /// The code of an exact method or a shape, which is compiled if it has none.
    fn body_of(&self, method: Method) -> Result<&'static Code> {
        if let Some(code) = self.vm.entries.bodies.lock().get(&method) {
            return Ok(code);
        }
        let code = self.timed(|| self.vm.compiler.compile(self, method))?;
        Ok(self.vm.entries.bodies.lock().entry(method).or_insert(code))
    }

    fn timed(&self, compile: impl FnOnce() -> loader::Result<&'static Code>) -> Result<&'static Code> {
        let start = Instant::now();
        let code = compile();
        self.vm.entries.jit_nanoseconds.fetch_add(start.elapsed().as_nanos() as u64, Relaxed);
        self.load(code)
    }
}
