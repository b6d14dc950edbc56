//! Entries: making them, and resolving them at their first call.
//!
//! A method's own entry has no `target`. The others are made here: one that unboxes has the method's entry as
//! its target, and one that is resolved at its first call has a [`Lazy`].

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Release;

use hashbrown::HashMap;
use parking_lot::Mutex;

use crate::abi::{Arena, Cell, Entry};
use crate::arch;
use crate::jit::{Prototype, Stub};
use crate::loader::{self, Method};
use crate::vm::glue::{FromCell, Kind};
use crate::vm::memo::Memo;
use crate::vm::{Object, Result, Thread, Vm};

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
    /// For each type of delegate, its `Invoke` and its stubs.
    pub(in crate::vm) of_delegates: Memo,
    unboxing: Mutex<HashMap<Method, &'static Entry>>,
    pointers: Mutex<FunctionPointers>,
}

#[derive(Default)]
struct FunctionPointers {
    by_entry: HashMap<usize, usize>,
    by_code: HashMap<usize, MethodEntry>,
}

pub fn new_entry(arena: &Arena, code: usize, target: usize) -> &'static Entry {
    arena.alloc(Entry { code: AtomicUsize::new(code), target, ..Entry::default() })
}

impl Entries {
    pub(in crate::vm) fn forget_dead_methods(&self) {
        let FunctionPointers { by_entry, by_code } = &mut *self.pointers.lock();
        for (_, entry) in by_code.extract_if(|_, entry| entry.method().def.is_dead()) {
            by_entry.remove(&entry.address());
        }
    }
}

/// A method's own entry, or one from [`Vm::entry_for_objects`].
#[derive(Clone, Copy)]
pub struct MethodEntry(&'static Entry);

impl MethodEntry {
    pub fn of(method: Method) -> Self {
        Self(&method.data().entry)
    }

    /// The entry through which `method` is called on an object, which may be a box.
    pub fn for_objects(vm: &Vm, method: Method) -> Self {
        Self(vm.entry_for_objects(method))
    }

    pub fn address(self) -> usize {
        std::ptr::from_ref(self.0).expose_provenance()
    }

    pub fn method(self) -> Method {
        // SAFETY: a method's record starts with its own entry, which is the target of the other kind.
        unsafe { Method::from_address(if self.0.target == 0 { self.address() } else { self.0.target }) }
    }
}

impl FromCell<'_> for MethodEntry {
    const KIND: Kind = Kind::Word;
    unsafe fn from_cell(cell: Cell) -> Option<Self> {
        // SAFETY: the caller's promise.
        unsafe { FromCell::from_cell(cell) }.map(Self)
    }
}

impl Vm {
    fn lazy_entry(&self, lazy: Lazy) -> &'static Entry {
        let lazy = std::ptr::from_ref(self.loader.arena.alloc(lazy));
        new_entry(self.loader.arena, self.compiler.trampolines.lazy_compile, lazy.expose_provenance())
    }

    pub(in crate::vm) fn slot_resolvers(&self, count: usize) -> Vec<&'static Entry> {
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
        unboxing.entry(method).or_insert_with(|| {
            new_entry(self.loader.arena, self.compiler.trampolines.unbox, method.address())
        })
    }

    /// Code that calls the entry of a method, needs no hidden argument, and lasts as long as that method.
    pub fn binding_stub(&self, entry: MethodEntry) -> loader::Result<usize> {
        let (mut pointers, key) = (self.entries.pointers.lock(), entry.address());
        if let Some(&code) = pointers.by_entry.get(&key) {
            return Ok(code);
        }
        let (method, stub) = (entry.method(), arch::context_binding_stub(entry.0));
        let code = match method.def.unit {
            Some(unit) => {
                let span = self.compiler.install_in(unit, &stub)?;
                self.anchor(unit, span.clone());
                self.anchor_method(method);
                span.start
            }
            None => self.compiler.install(&stub)?,
        };
        pointers.by_entry.insert(key, code);
        pointers.by_code.insert(code, entry);
        Ok(code)
    }

    pub(in crate::vm) fn entry_of_pointer(&self, code: usize) -> Option<MethodEntry> {
        self.entries.pointers.lock().by_code.get(&code).copied()
    }
}

impl Entries {
    /// A function pointer for the program. Nothing tells when that is done with it, so its method stays for good.
    pub fn function_pointer(&self, thread: &Thread, entry: MethodEntry) -> loader::Result<usize> {
        if let Some(keeper) = entry.method().def.unit.and_then(|unit| thread.vm.units.keeper(thread, unit)) {
            thread.make_immortal(keeper);
        }
        thread.vm.binding_stub(entry)
    }

    /// The entry to go on through, for a call that has reached the lazy-compile trampoline.
    pub(in crate::vm) fn prepare(
        &self,
        thread: &Thread,
        entry: &'static Entry,
        first_argument: usize,
    ) -> Result<&'static Entry> {
        if entry.target == 0 {
            return thread.vm.tiers.advance(thread, MethodEntry(entry).method());
        }
        // SAFETY: an entry with a target leads to that trampoline only if the target is a `Lazy`.
        match unsafe { &*std::ptr::with_exposed_provenance::<Lazy>(entry.target) } {
            // SAFETY: the caller found this entry in the vtable of its first argument.
            Lazy::Slot(slot) => thread.vm.dispatch.resolve_slot(
                thread,
                unsafe { Object::from_address(first_argument) },
                *slot,
            ),
            Lazy::Stub(stub, prototype) => {
                let code = thread
                    .vm
                    .bodies
                    .compile(thread, |compiler| compiler.compile_stub(thread, *stub, prototype))?;
                entry.code.store(code.start, Release);
                Ok(entry)
            }
        }
    }
}
