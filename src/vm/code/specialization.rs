//! Specialisation: a hot instantiation of shared code is compiled again, with its types known, within a budget.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use hashbrown::HashMap;
use parking_lot::Mutex;

use crate::jit::NativeCode;
use crate::loader::Method;
use crate::vm::{Thread, Vm};

/// Copies may take this many bytes, and a quarter as much again as all the code there is.
const BUDGET: usize = 128 << 10;

/// When an instantiation gets a copy of shared code for itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Specialization {
    /// When it has been called often and would gain from one, while the copies stay within a budget.
    #[default]
    WhenHot,
    /// Never.
    Never,
    /// At its first call, when it is also optimised. This is for testing.
    Always,
}

pub struct Specializer {
    pub mode: Specialization,
    copies: Mutex<HashMap<Method, &'static NativeCode>>,
    bytes: AtomicUsize,
}

impl Specializer {
    pub(in crate::vm) fn new(mode: Specialization) -> Self {
        Self { mode, copies: Mutex::default(), bytes: AtomicUsize::new(0) }
    }

    pub(in crate::vm) fn forget_dead_methods(&self) {
        for (_, copy) in self.copies.lock().extract_if(|method, _| method.def.is_dead()) {
            self.bytes.fetch_sub(copy.size, Relaxed);
        }
    }

    pub fn copies(&self) -> Vec<&'static NativeCode> {
        self.copies.lock().values().copied().collect()
    }

    /// Whether the instantiations that run `shared` are to get copies once they are hot.
    pub(super) fn would_copy(&self, vm: &Vm, shared: &NativeCode) -> bool {
        match self.mode {
            Specialization::WhenHot => {
                shared.would_gain_from_types
                    && self.bytes.load(Relaxed) < BUDGET + vm.bodies.bytes.load(Relaxed) / 4
            }
            Specialization::Never => false,
            Specialization::Always => true,
        }
    }

    /// Whether they get them at once.
    pub(super) fn is_eager(&self) -> bool {
        self.mode == Specialization::Always
    }

    /// The code for `method` alone. Without it the shared code serves, which meets whatever stopped the compiler only
    /// if it needs to.
    pub(super) fn copy(&self, thread: &Thread, method: Method) -> Option<&'static NativeCode> {
        let copy = thread.vm.bodies.optimized_body_of(thread, method).ok()??;
        if self.copies.lock().insert(method, copy).is_none() {
            self.bytes.fetch_add(copy.size, Relaxed);
        }
        Some(copy)
    }
}
