//! What outlasts a compilation: the options, the installed code, and what has been learnt about the program.

use std::ops::Range;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;

use super::code::CodeMap;
use super::code_heap::{Block, CodeHeap};
use super::finals::Finals;
use super::profile::Profile;
use super::stubs::DelegateFields;
use crate::arch;
use crate::arch::Trampolines;
use crate::ir::Level;
use crate::loader::{LoadError, Loader, Method, Result, Unit};
use crate::sharing::Contexts;

/// How to compile.
#[derive(Clone, Copy)]
pub struct Options {
    pub level: Level,
    /// Leave a method unoptimised until it is hot.
    pub is_tiered: bool,
    /// The stress mode in which a few calls, or turns of a loop, make code hot.
    pub heats_quickly: bool,
    /// Give generic code a [tally](super::Tally).
    pub records: bool,
    /// Use the extensions of the IR, which the processor has: vectors, rounding and counts of bits.
    pub uses_extensions: bool,
    pub target: arch::Options,
}

/// Where optimised code takes over from quick code.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Continuation {
    /// The head of a loop.
    pub offset: u32,
    /// Whether something may hold the address of a variable of the quick frame.
    pub keeps_addresses: bool,
}

/// One runtime's compiler, and the code that it has made.
pub struct Compiler {
    pub(super) loader: &'static Loader,
    pub(super) contexts: &'static Contexts,
    pub options: Options,
    heap: CodeHeap,
    /// The code that goes with a unit.
    blocks: Mutex<Vec<(&'static Unit, Block)>>,
    pub trampolines: Trampolines,
    pub delegates: DelegateFields,
    pub code: CodeMap,
    pub(super) profile: Profile,
    pub(super) finals: Finals,
    /// Whether code outside the class library makes an unmanaged pointer of a managed one that it was given.
    /// From then on, a variable that has been passed by reference may be pointed to from anywhere.
    pub(super) pins_references: AtomicBool,
}

impl Compiler {
    /// The trampolines are in `heap`.
    pub fn new(
        loader: &'static Loader,
        contexts: &'static Contexts,
        heap: CodeHeap,
        trampolines: Trampolines,
        options: Options,
    ) -> Result<Self> {
        let delegates = DelegateFields::load(loader)?;
        let (code, profile) = (CodeMap::default(), Profile::new());
        let (blocks, finals, pins_references) = Default::default();
        Ok(Self {
            loader,
            contexts,
            options,
            heap,
            blocks,
            trampolines,
            delegates,
            code,
            profile,
            finals,
            pins_references,
        })
    }

    /// Where to take over at `offset`, from quick code that itself `keeps_addresses` or not.
    pub fn continuation_at(&self, offset: u32, keeps_addresses: bool) -> Continuation {
        Continuation { offset, keeps_addresses: keeps_addresses || self.pins_references.load(Relaxed) }
    }

    /// Installs code that makes no frame, and returns its address.
    pub fn install(&self, code: &[u8]) -> Result<usize> {
        self.heap.install(code).map_err(|_| LoadError::out_of_memory())
    }

    /// The same, for as long as a unit. This returns all the addresses that the code may have.
    pub fn install_in(&self, unit: &'static Unit, code: &[u8]) -> Result<Range<usize>> {
        self.install_block(unit, code, |_, _| {})
    }

    /// Installs a function for as long as its unit, or else for good.
    pub(super) fn install_linked(
        &self,
        unit: Option<&'static Unit>,
        compiled: &arch::Compiled,
    ) -> Result<usize> {
        let (code, link) = (&compiled.code, |copy: &mut [u8], start| compiled.link(copy, start));
        match unit {
            Some(unit) => Ok(self.install_block(unit, code, link)?.start),
            None => {
                self.heap.install_with(code, compiled.alignment, link).map_err(|_| LoadError::out_of_memory())
            }
        }
    }

    fn install_block(
        &self,
        unit: &'static Unit,
        code: &[u8],
        link: impl FnOnce(&mut [u8], usize),
    ) -> Result<Range<usize>> {
        let block = self.heap.install_block(code, link).map_err(|_| LoadError::out_of_memory())?;
        let range = block.range();
        self.blocks.lock().push((unit, block));
        Ok(range)
    }

    /// Keeps optimised code from guessing at a method that will be freed. Call this before a delegate has it.
    pub fn never_guess(&self, method: Method) {
        self.profile.exclude(method);
    }

    /// # Safety
    /// No thread is in the code of a dead unit, and none will get there.
    pub unsafe fn free_dead_code(&self) {
        self.profile.forget_dead_methods();
        for (_, block) in self.blocks.lock().extract_if(.., |(unit, _)| unit.is_dead()) {
            self.code.remove(block.range().start);
            // SAFETY: the caller's promise.
            unsafe { self.heap.free(block) };
        }
    }
}
