//! Entries: making them, and resolving them at their first call.
//!
//! A method's own entry has no `target`. The others are made here: one that unboxes has the method's entry as
//! its target, and one that is resolved at its first call has a [`Lazy`].

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Release;

use hashbrown::HashMap;
use parking_lot::Mutex;

use super::{Object, Result, Thread, Vm};
use crate::abi::Entry;
use crate::arch;
use crate::jit::{Prototype, Stub};
use crate::loader::{self, Method};

/// What an entry stands for until its first call.
enum Lazy {
    /// Whatever method the receiver has in this virtual slot.
    Slot(u32),
    Stub(Stub, Prototype),
}

/// One runtime's entries, other than those of methods.
#[derive(Default)]
pub struct Entries {
    slot_resolvers: Mutex<Vec<&'static Entry>>,
    stubs: Mutex<HashMap<(Stub, Prototype), &'static Entry>>,
    unboxing: Mutex<HashMap<Method, &'static Entry>>,
    pointers: Mutex<FunctionPointers>,
}

#[derive(Default)]
struct FunctionPointers {
    by_entry: HashMap<usize, usize>,
    by_code: HashMap<usize, &'static Entry>,
}

impl Vm {
    pub(super) fn new_entry(&self, code: usize, target: usize) -> &'static Entry {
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
                let code = self.compile(|compiler| compiler.compile_stub(self, *stub, prototype))?;
                entry.code.store(code.start, Release);
                Ok(entry)
            }
        }
    }
}
