//! Specialisation: a hot instantiation of shared code is compiled again, with its types known.
//!
//! Shared code counts nothing. Instead the instantiation's entry stays on the lazy-compile trampoline, which
//! counts each call and sends it on to the shared code. When the count runs out the entry is published, once
//! and for all: with a copy, or with the shared code if the budget is spent. So a thread that is running the
//! shared code just carries on, and a cold instantiation costs no code.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use hashbrown::HashMap;
use parking_lot::Mutex;

use super::Thread;
use super::tiers::STRESS_CALLS;
use crate::abi::Entry;
use crate::jit::Code;
use crate::loader::Method;

/// The calls that make a method hot. Counting them costs about a third as much as compiling it.
const HOT_CALLS: u16 = 2000;
/// The same for a method with a loop, whose calls do more.
const HOT_CALLS_WITH_LOOP: u16 = 100;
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
    mode: Specialization,
    copies: Mutex<HashMap<Method, &'static Code>>,
    bytes: AtomicUsize,
}

impl Specializer {
    pub(super) fn new(mode: Specialization) -> Self {
        Self { mode, copies: Mutex::default(), bytes: AtomicUsize::new(0) }
    }

    pub(super) fn forget_dead_methods(&self) {
        for (_, copy) in self.copies.lock().extract_if(|method, _| method.def.is_dead()) {
            self.bytes.fetch_sub(copy.size, Relaxed);
        }
    }

    pub fn copies(&self) -> Vec<&'static Code> {
        self.copies.lock().values().copied().collect()
    }
}

impl Thread {
    /// Counts a call of a method that is not hot yet, and returns its way into the shared code.
    #[inline]
    pub(super) fn count_call(&self, method: Method) -> Option<&'static Entry> {
        // Racing threads may lose a count, which only delays the copy.
        let left = method.calls_left.load(Relaxed);
        (left > 1).then(|| method.calls_left.store(left - 1, Relaxed))?;
        method.data().detour.get()
    }

    /// The entry for a call of an instantiation that has `shared` code, and whose class is initialised.
    pub(super) fn start_sharing(&self, method: Method, shared: &'static Code) -> &'static Entry {
        let specializer = &self.vm.specializer;
        let is_within_budget =
            specializer.bytes.load(Relaxed) < BUDGET + self.vm.bodies.bytes.load(Relaxed) / 4;
        match specializer.mode {
            Specialization::Always => self.specialize(method, shared),
            Specialization::WhenHot if shared.would_gain_from_types && is_within_budget => {
                if method.calls_left.load(Relaxed) == 1 {
                    return self.specialize(method, shared);
                }
                let detour = self.detour(method, shared);
                let calls = if self.vm.compiler.options.heats_quickly {
                    STRESS_CALLS
                } else if shared.has_loop {
                    HOT_CALLS_WITH_LOOP
                } else {
                    HOT_CALLS
                };
                method.calls_left.store(calls, Relaxed);
                detour
            }
            _ => self.publish(method, shared),
        }
    }

    fn specialize(&self, method: Method, shared: &'static Code) -> &'static Entry {
        method.is_hot.store(true, Relaxed);
        // The shared code meets whatever stopped the compiler only if it needs to.
        let Ok(Some(copy)) = self.body_of(method) else { return self.publish(method, shared) };
        let specializer = &self.vm.specializer;
        if specializer.copies.lock().insert(method, copy).is_none() {
            specializer.bytes.fetch_add(copy.size, Relaxed);
        }
        self.publish(method, copy)
    }
}
