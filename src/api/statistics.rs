//! What a runtime has compiled and collected, and what that has cost.

use std::sync::atomic::Ordering::Relaxed;

use serde::Serialize;

use super::Runtime;

/// A runtime's counters.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Statistics {
    /// The bodies compiled from CIL. Stubs are not counted.
    pub methods_compiled: usize,
    /// The size of their machine code.
    pub native_code_bytes: usize,
    /// How many methods were ready at their first call, because [an earlier run](super::Config::cache) had needed them.
    pub methods_compiled_ahead: usize,
    /// How many of those bodies were compiled a second time, with optimisation, when they became hot.
    pub methods_recompiled: usize,
    /// How many loops ran so long that optimised code was compiled to take over from the middle of a call.
    pub loops_continued: usize,
    /// How many of those bodies are copies of shared code, made for one instantiation.
    pub methods_specialized: usize,
    /// The size of those copies.
    pub specialized_code_bytes: usize,
    /// The time that all threads have spent compiling, in milliseconds.
    pub jit_ms: f64,
    /// The generic types and methods that have been given type arguments.
    pub instantiations: usize,
    /// The slots of generic contexts that hold a value.
    pub rgctx_slots_filled: usize,
    /// The size of all slot tables, outgrown ones included.
    pub rgctx_bytes: usize,
    /// How often a slot table was replaced by a longer one.
    pub rgctx_tables_grown: usize,
    /// The size of all the objects ever allocated.
    pub bytes_allocated: u64,
    /// The number of garbage collections, of any kind.
    pub collections: u64,
    /// How many of those were of the young objects alone.
    pub minor_collections: u64,
    /// How many were of the whole heap, in one pause or while the program ran.
    pub full_collections: u64,
    /// The longest that the program has waited for the collector at one time, in milliseconds.
    pub longest_pause_ms: f64,
    /// The sum of those waits.
    pub total_pause_ms: f64,
    /// The size of the objects that the last full collection left, and of those that have grown old since.
    pub bytes_alive: usize,
    /// The memory that the heap has taken from the system for objects, free or not.
    pub bytes_committed: usize,
}

impl Runtime {
    /// The counters as they stand.
    pub fn statistics(&self) -> Statistics {
        let vm = self.vm();
        let _units = vm.units.hold();
        let mut bodies = vm.bodies.all();
        bodies.retain(|code| code.method.is_some_and(|method| matches!(method.def.body(), Ok(Some(_)))));
        let (retired, continuations) = (vm.bodies.retired(), vm.bodies.continuations());
        let copies = vm.tiers.specializer.copies();
        let (tables, heap) = (&vm.contexts.statistics, vm.heap.statistics());
        Statistics {
            methods_compiled: bodies.len(),
            methods_compiled_ahead: vm.ahead.adopted.load(Relaxed),
            loops_continued: continuations.len(),
            methods_recompiled: retired.len(),
            native_code_bytes: bodies
                .iter()
                .chain(&retired)
                .chain(&continuations)
                .map(|code| code.size)
                .sum(),
            methods_specialized: copies.len(),
            specialized_code_bytes: copies.iter().map(|code| code.size).sum(),
            jit_ms: vm.bodies.jit_nanoseconds.load(Relaxed) as f64 / 1e6,
            instantiations: vm.loader.instantiations(),
            rgctx_slots_filled: tables.slots_filled.load(Relaxed),
            rgctx_bytes: tables.bytes.load(Relaxed),
            rgctx_tables_grown: tables.growths.load(Relaxed),
            bytes_allocated: heap.bytes_allocated,
            collections: heap.collections(),
            minor_collections: heap.minor_collections,
            full_collections: heap.full_collections,
            longest_pause_ms: heap.longest_pause.as_secs_f64() * 1e3,
            total_pause_ms: heap.total_pause.as_secs_f64() * 1e3,
            bytes_alive: heap.bytes_alive,
            bytes_committed: heap.bytes_committed,
        }
    }
}
