//! The compiler: from a method's CIL to installed machine code.
//!
//! It takes no lock while it works and runs no managed code. Two threads may compile one method at once; the
//! virtual machine keeps the first result.

mod code;
pub mod code_heap;
mod convention;
mod emitter;
mod finals;
mod host;
mod import;
mod inspect;
mod profile;
mod stubs;

use std::ops::Range;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use code::Protection;
pub use code::{Code, CodeMap, Position, Selector};
use code_heap::{Block, CodeHeap};
pub use convention::{Prototype, mem_of};
use finals::Finals;
pub use host::{FinalValue, Host, Native, Service};
use import::Imported;
pub use import::supplies;
pub use inspect::Inspection;
use parking_lot::Mutex;
use profile::Profile;
pub use stubs::{DelegateFields, Stub};

use crate::arch::{self, Trampolines};
use crate::ir::{self, Cfg, Function, Level, LookupForm, Op};
use crate::loader::{LoadError, Loader, Method, Result, Unit};
use crate::sharing::{ContextSource, Contexts, Owner, SlotKey};

/// How to compile.
#[derive(Clone, Copy)]
pub struct Options {
    pub level: Level,
    /// Leave a method unoptimised until it is hot.
    pub is_tiered: bool,
    /// The stress mode in which a few calls, or turns of a loop, make code hot.
    pub heats_quickly: bool,
    /// Call each instantiation through its own entry, so that the virtual machine sees which ones run.
    pub exact_entries: bool,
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
    loader: &'static Loader,
    contexts: &'static Contexts,
    pub options: Options,
    heap: CodeHeap,
    /// The code that goes with a unit.
    blocks: Mutex<Vec<(&'static Unit, Block)>>,
    pub trampolines: Trampolines,
    pub delegates: DelegateFields,
    pub code: CodeMap,
    profile: Profile,
    finals: Finals,
    /// Whether code outside the class library makes an unmanaged pointer of a managed one that it was given.
    /// From then on, a variable that has been passed by reference may be pointed to from anywhere.
    pins_references: AtomicBool,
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

    /// Compiles an exact method or a shape. `None` means that the shape has been refused.
    pub fn compile(
        &self,
        host: &dyn Host,
        method: Method,
        may_be_quick: bool,
    ) -> Result<Option<&'static Code>> {
        import::import(self, host, method, may_be_quick && self.options.is_tiered)?
            .map(|imported| self.translate(method, imported))
            .transpose()
    }

    /// Compiles what the entry of a refused shape runs: a jump to the instantiation that `this` has.
    pub fn compile_forwarder(&self, host: &dyn Host, shape: Method) -> Result<&'static Code> {
        self.translate(shape, import::import_forwarder(self, host, shape)?)
    }

    /// Compiles the rest of a call whose quick code is in one of its loops.
    pub fn compile_continuation(
        &self,
        host: &dyn Host,
        method: Method,
        from: Continuation,
    ) -> Result<&'static Code> {
        self.translate(method, import::import_continuation(self, host, method, from)?)
    }

    fn translate(&self, method: Method, imported: Imported) -> Result<&'static Code> {
        let Imported {
            mut function,
            keys,
            positions,
            inlined,
            regions,
            depends_on_shape,
            is_quick,
            has_loop,
        } = imported;
        ir::optimize(&mut function, if is_quick { Level::None } else { self.options.level });
        let has_lookups = !keys.is_empty() && self.assign_slots(method, &mut function, &keys, is_quick)?;
        let (compiled, code) = self.assemble(function, method.def.unit)?;

        let address = |handler: usize| code.start + compiled.handlers[handler] as usize;
        let protections = regions.into_iter().map(|region| Protection {
            selector: match region.selector {
                Selector::Filter(handler) => Selector::Filter(address(handler)),
                other => other,
            },
            landing: address(region.landing),
            ..region
        });
        let position = |site: ir::Site| positions.get(site.index()).copied().unwrap_or(Position::PROLOGUE);
        Ok(self.register(Code {
            method: Some(method),
            context: method.has_holes().then(|| ContextSource::of(method)),
            is_quick,
            would_gain_from_types: has_lookups || depends_on_shape,
            has_loop,
            sites: compiled.sites.iter().map(|&(offset, site)| (offset, position(site))).collect(),
            inlined: inlined.into(),
            protections: protections.collect(),
            ..code
        }))
    }

    pub fn compile_stub(&self, host: &dyn Host, stub: Stub, prototype: &Prototype) -> Result<&'static Code> {
        let mut function = stubs::build(host, &self.delegates, stub, prototype);
        ir::optimize(&mut function, self.options.level);
        Ok(self.register(self.assemble(function, None)?.1))
    }

    /// Installs code that makes no frame, and returns its address.
    pub fn install(&self, code: &[u8]) -> Result<usize> {
        self.heap.install(code).map_err(|_| LoadError::out_of_memory())
    }

    /// The same, for as long as a unit. This returns all the addresses that the code may have.
    pub fn install_in(&self, unit: &'static Unit, code: &[u8]) -> Result<Range<usize>> {
        self.install_block(unit, code, |_, _| {})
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

    /// Gives a slot to each lookup that optimisation has left, and says whether there is one.
    fn assign_slots(
        &self,
        method: Method,
        function: &mut Function,
        keys: &[SlotKey],
        is_quick: bool,
    ) -> Result<bool> {
        let (layout, mut has_lookups) = (self.contexts.layout(Owner::of(method))?, false);
        for &block in Cfg::new(function).order() {
            for value in &function.blocks[block.index()].insts {
                if let Op::Lookup(lookup) = &mut function.insts[value.index()].op {
                    let slot = layout.slot(keys[lookup.key.index()]);
                    lookup.slot = slot.0;
                    lookup.form = match layout.is_in_every_table(slot) {
                        _ if is_quick => LookupForm::Compact,
                        true => LookupForm::Unchecked,
                        false => LookupForm::Checked,
                    };
                    has_lookups = true;
                }
            }
        }
        Ok(has_lookups)
    }

    fn generate(&self, function: Function) -> Result<arch::Compiled> {
        arch::compile(function, &self.trampolines, self.options.target)
            .map_err(|error| LoadError::invalid_program(error.to_string()))
    }

    fn assemble(&self, function: Function, unit: Option<&'static Unit>) -> Result<(arch::Compiled, Code)> {
        let compiled = self.generate(function)?;
        let (link, size) = (|copy: &mut [u8], start| compiled.link(copy, start), compiled.code.len());
        let start = match unit {
            Some(unit) => self.install_block(unit, &compiled.code, link)?.start,
            None => self.heap.install_with(&compiled.code, link).map_err(|_| LoadError::out_of_memory())?,
        };
        let code = Code { start, size, frame_size: compiled.frame_size, ..Code::default() };
        Ok((compiled, code))
    }

    fn register(&self, code: Code) -> &'static Code {
        let code = code.method.map_or(self.loader.arena, |method| method.def.arena()).alloc(code);
        self.code.insert(code);
        code
    }
}
