//! Units: the memory of a method that may go before its runtime does.
//!
//! A dynamic method, and each body of a replaceable or reloaded one, is a unit. Whatever is made for its definition is
//! allocated there: its instantiations, their contexts, entries and code. Nothing that outlasts the unit points
//! into it, except the tables that forget it once it [is dead](Unit::is_dead). The virtual machine decides when
//! that is.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use hashbrown::HashSet;
use once_cell::race::OnceRef;

use crate::abi::Arena;
use crate::loader::{Loader, Method, MethodDef, Result, by_address};

pub struct Unit {
    pub arena: Arena,
    /// The method that it has a body for, unless it is a dynamic method.
    pub(in crate::loader) original: OnceRef<'static, MethodDef>,
    is_dead: AtomicBool,
}

by_address!(Unit, |this| this);

impl Unit {
    pub fn new(arena: Arena) -> Self {
        Self { arena, original: OnceRef::new(), is_dead: AtomicBool::new(false) }
    }

    /// Notes that nothing can reach it any more.
    pub fn condemn(&self) {
        self.is_dead.store(true, Relaxed);
    }

    pub fn is_dead(&self) -> bool {
        self.is_dead.load(Relaxed)
    }
}

impl MethodDef {
    /// Where to put what must last as long as this method, and no longer.
    pub fn arena(&self) -> &'static Arena {
        self.unit.map_or(self.owner.loader().arena, |unit| &unit.arena)
    }

    pub fn is_dead(&self) -> bool {
        self.unit.is_some_and(Unit::is_dead)
    }

    /// Whether a debugger may stop in it, or a reload replace it. Its callers then assume nothing about its body.
    pub fn is_editable(&self) -> bool {
        self.owner.loader().editing().is_on() && !self.owner.assembly.is_library
    }

    /// Whether its code is the class library's. A dynamic method is a member of the core, and the program's code.
    pub fn is_of_library(&self) -> bool {
        self.owner.assembly.is_library && self.unit.is_none()
    }
}

impl Method {
    /// The method that this is a later body of, or else itself.
    pub fn original(self) -> Result<Method> {
        match self.def.unit.and_then(|unit| unit.original.get()) {
            Some(original) => original.instantiate(self.owner, self.args),
            None => Ok(self),
        }
    }
}

impl Loader {
    /// The instantiations of these definitions that have been made, and can be called.
    pub fn instantiations_of(&self, defs: &HashSet<&'static MethodDef>) -> Vec<Method> {
        let plain = defs.iter().filter_map(|def| def.plain.get().map(Method::from));
        let all = self.methods.lock();
        all.iter()
            .copied()
            .filter(|method| defs.contains(method.def) && method.is_closed())
            .chain(plain)
            .collect()
    }

    pub fn forget_dead_methods(&self) {
        self.methods.lock().retain(|method| !method.def.is_dead());
        self.symbols.forget_dead_methods();
    }
}
