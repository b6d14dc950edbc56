//! Starting and stopping a virtual machine.

use std::mem::ManuallyDrop;
use std::ptr::NonNull;
use std::sync::Arc;
use std::time::Duration;

use super::threading::live_words;
use super::threading::watchdog::Watchdog;
use super::{Report, Settings, Vm, dispatch, services};
use crate::abi::Arena;
use crate::arch::Trampolines;
use crate::gc::{Heap, HeapConfig};
use crate::jit::Compiler;
use crate::jit::code_heap::CodeHeap;
use crate::loader::{LoadError, Loader, Result};
use crate::sharing::Contexts;

/// How long dropping a machine waits for a thread that is stuck in native code.
const PATIENCE: Duration = Duration::from_secs(5);

/// Why managed code has been stopped. No handler of the program catches this, and no `finally` of it runs.
#[derive(Clone, Debug)]
pub enum Halt {
    /// The program called `Environment.Exit`.
    Exit(i32),
    /// An exception ended a thread.
    Unhandled(Arc<Report>),
    /// The machine is being dropped.
    Shutdown,
    /// The host has stopped one call. Unlike the reasons above, this ends with the call.
    Interrupted,
    /// So has the time limit.
    TimedOut,
}

/// The owner of a virtual machine and of all its memory.
pub struct Machine {
    vm: &'static Vm,
    arena: Option<OwnedArena>,
}

/// An arena that hands out `'static` references, and is freed nonetheless.
struct OwnedArena(NonNull<Arena>);

// SAFETY: this is a `Box<Arena>`, and an arena is `Send` and `Sync`.
unsafe impl Send for OwnedArena {}
// SAFETY: as above.
unsafe impl Sync for OwnedArena {}

impl Drop for OwnedArena {
    fn drop(&mut self) {
        // SAFETY: the pointer came from a box. Its owner has seen to it that nothing uses the arena any more.
        drop(unsafe { Box::from_raw(self.0.as_ptr()) });
    }
}

impl Machine {
    pub fn new(settings: Settings) -> Result<Self> {
        // SAFETY: `Machine` drops it after its threads have ended, and what `vm` gives does not outlive a machine.
        let owned = OwnedArena(NonNull::from(Box::leak(Box::new(unsafe { Arena::new() }))));
        // SAFETY: the arena is freed only with the machine, or below if there is none.
        let arena: &'static Arena = unsafe { owned.0.as_ref() };
        let no_memory = |_| LoadError::out_of_memory();
        let code = CodeHeap::new().map_err(no_memory)?;
        let trampolines =
            Trampolines::new(&services::helpers(), |bytes| code.install(bytes)).map_err(no_memory)?;
        let loader = Loader::new(arena, settings.library, trampolines.lazy_compile)?;
        loader.set_editing(settings.editing);
        let contexts = arena.alloc(Contexts::new(loader, settings.policy, settings.minimal_tables));
        let vm = arena.alloc(Vm {
            loader,
            contexts,
            compiler: Compiler::new(loader, contexts, code, trampolines, settings.jit)?,
            heap: Arc::new(
                Heap::new(HeapConfig { stack_reader: Some(live_words::read), ..settings.heap })
                    .map_err(no_memory)?,
            ),
            natives: settings.natives,
            dispatch: dispatch::DispatchTables::new(arena)?,
            bodies: super::code::bodies::Bodies::new(settings.perf_map),
            tiers: super::code::tiers::Tiers::new(
                settings.specialization,
                settings.jit.heats_quickly,
                settings.has_optimizer_thread,
            ),
            ahead: super::code::ahead::Ahead::new(settings.method_list),
            entries: Default::default(),
            threads: Default::default(),
            units: Default::default(),
            debugging: Default::default(),
            reloading: Default::default(),
            guests: Default::default(),
            watchdog: Watchdog::new(settings.timeout),
            receivers: Default::default(),
            vtables: Default::default(),
            statics: Default::default(),
            initializers: Default::default(),
            strings: Default::default(),
            immortals: Default::default(),
            monitors: Default::default(),
            finalizer: Default::default(),
            reserved: Default::default(),
            states: Default::default(),
        });
        let machine = Self { vm, arena: Some(owned) };
        vm.ahead.start(vm);
        if settings.timeout.is_none() || vm.watchdog.start(vm) {
            Ok(machine)
        } else {
            Err(LoadError::out_of_memory())
        }
    }

    /// The machine. Nothing that is reached through it may outlive `self`.
    #[inline]
    pub fn vm(&self) -> &'static Vm {
        self.vm
    }

    /// Halts all managed code for good and, unless the caller is in a call, waits for the runtime's threads.
    pub fn stop(&self) {
        self.vm.threads.halt(Halt::Shutdown);
        if !self.vm.is_in_call() {
            self.vm.threads.join_all(PATIENCE);
        }
    }
}

impl Drop for Machine {
    fn drop(&mut self) {
        // The arena stays unless all threads end: one may yet come back from native code.
        let (vm, arena) = (self.vm, ManuallyDrop::new(self.arena.take()));
        let free = move |patience| {
            if vm.threads.join_all(patience) {
                // SAFETY: a host thread calls only while it holds the machine.
                unsafe { vm.dismiss_guests() };
                drop(ManuallyDrop::into_inner(arena));
            }
        };
        vm.threads.halt(Halt::Shutdown);
        vm.heap.dismiss_thread();
        if vm.is_in_call() {
            // This is one of the runtime's own threads, which cannot wait for itself.
            drop(std::thread::Builder::new().spawn(move || free(PATIENCE)));
        } else {
            free(PATIENCE);
        }
    }
}
