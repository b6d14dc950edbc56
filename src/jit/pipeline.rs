//! The stages of a compilation: import, optimise, give lookups their slots, generate code, and install it.

use super::code::{NativeCode, Position, Protection, Selector};
use super::compiler::{Compiler, Continuation};
use super::convention::Prototype;
use super::host::{Host, Stub};
use super::import::{Goal, Imported};
use super::tally::Tally;
use super::{import, stubs};
use crate::ir::{Cfg, Function, Level, LookupForm, Op};
use crate::loader::{LoadError, Method, Result, Unit};
use crate::sharing::{ContextSource, Heat, Owner, SlotKey};
use crate::{arch, ir};

/// What a piece of code does for its method.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Body,
    Continuation,
    Forwarder,
}

impl Compiler {
    /// Compiles an exact method or a shape. `None` means that the shape has been refused.
    pub fn compile(
        &self,
        host: &dyn Host,
        method: Method,
        may_be_quick: bool,
    ) -> Result<Option<&'static NativeCode>> {
        import::import(self, host, method, self.goal(may_be_quick))?
            .map(|imported| self.translate(host, method, Role::Body, imported))
            .transpose()
    }

    /// Without tiers nothing tells which code is hot, so all of it is shared as cold code is.
    pub(super) fn goal(&self, may_be_quick: bool) -> Goal {
        match (self.options.is_tiered, may_be_quick) {
            (false, _) => Goal::Optimized(Heat::Cold),
            (true, true) => Goal::Quick,
            (true, false) => Goal::Optimized(Heat::Hot),
        }
    }

    /// Compiles what the entry of a refused shape runs: a jump to the instantiation that `this` has.
    pub fn compile_forwarder(&self, host: &dyn Host, shape: Method) -> Result<&'static NativeCode> {
        self.translate(host, shape, Role::Forwarder, import::import_forwarder(self, host, shape)?)
    }

    /// Compiles the rest of a call whose quick code is in one of its loops. The shape of a hot one may be refused.
    pub fn compile_continuation(
        &self,
        host: &dyn Host,
        method: Method,
        heat: Heat,
        from: Continuation,
    ) -> Result<Option<&'static NativeCode>> {
        import::import_continuation(self, host, method, heat, from)?
            .map(|imported| self.translate(host, method, Role::Continuation, imported))
            .transpose()
    }

    pub fn compile_stub(
        &self,
        host: &dyn Host,
        stub: Stub,
        prototype: &Prototype,
    ) -> Result<&'static NativeCode> {
        let mut function = stubs::build(host, &self.delegates, stub, prototype);
        ir::optimize(&mut function, self.options.level);
        Ok(self.register(self.assemble(self.generate(function, false)?, None, |_| Position::PROLOGUE)?.1))
    }

    fn translate(
        &self,
        host: &dyn Host,
        method: Method,
        role: Role,
        imported: Imported,
    ) -> Result<&'static NativeCode> {
        let Imported {
            mut function,
            keys,
            positions,
            inlined,
            regions,
            depends_on_shape,
            is_quick,
            has_loop,
            debugged,
            ..
        } = imported;
        ir::optimize(
            &mut function,
            if is_quick || debugged.is_some() { Level::None } else { self.options.level },
        );
        let has_lookups = !keys.is_empty() && self.assign_slots(method, &mut function, &keys, is_quick)?;
        let position = |site: ir::Site| positions.get(site.index()).copied().unwrap_or(Position::PROLOGUE);
        let (mut tally, mut plain_size) = (None, None);
        if self.options.records && role != Role::Forwarder && Owner::of(method).args().next().is_some() {
            let origin = |site| {
                let Position { body, offset } = position(site);
                let inlinee = inlined.get((body as usize).wrapping_sub(1));
                (inlinee.map_or(method, |inlinee| inlinee.method).def, offset)
            };
            plain_size = Some(self.generate(function.clone(), is_quick)?.code.len());
            tally =
                Some(Tally::add_to(&mut function, host, method, role == Role::Continuation, &keys, origin));
        }
        let (compiled, code) =
            self.assemble(self.generate(function, is_quick)?, method.def.unit, position)?;
        let size = plain_size.unwrap_or(code.size);

        let address = |handler: usize| code.start + compiled.handlers[handler] as usize;
        // The optimiser keeps all the handlers, or none.
        let regions = if compiled.handlers.is_empty() { Vec::new() } else { regions };
        let protections = regions.into_iter().map(|region| Protection {
            selector: match region.selector {
                Selector::Filter(handler) => Selector::Filter(address(handler)),
                other => other,
            },
            landing: address(region.landing),
            ..region
        });
        Ok(self.register(NativeCode {
            method: Some(method),
            size,
            counting_size: code.size.saturating_sub(size) as u32,
            tally,
            context: method.has_holes().then(|| ContextSource::of(method)),
            is_quick,
            would_gain_from_types: (has_lookups || depends_on_shape) && debugged.is_none(),
            has_loop,
            inlined: inlined.into(),
            protections: protections.collect(),
            debug_info: debugged.map(|debugged| debugged.locate(&compiled)),
            ..code
        }))
    }

    /// Gives a slot to each lookup that optimisation has left, and says whether there is one.
    pub(super) fn assign_slots(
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
                    let slot = layout.slot(keys[lookup.key.index()])?;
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

    pub(super) fn generate(&self, function: Function, is_quick: bool) -> Result<arch::Compiled> {
        arch::compile(
            function,
            &self.trampolines,
            arch::Options { pads_loops: !is_quick, ..self.options.target },
        )
        .map_err(|error| LoadError::invalid_program(error.to_string()))
    }

    fn assemble(
        &self,
        mut compiled: arch::Compiled,
        unit: Option<&'static Unit>,
        position: impl Fn(ir::Site) -> Position,
    ) -> Result<(arch::Compiled, NativeCode)> {
        let frame_map = compiled.frame_map.take();
        let (start, size) = (self.install_linked(unit, &compiled)?, compiled.code.len());
        let sites = compiled.sites.iter().zip(&compiled.safepoints);
        let sites = sites.map(|(&(offset, site), &safepoint)| (offset, position(site), safepoint)).collect();
        let code = NativeCode {
            start,
            size,
            frame_size: compiled.frame_size,
            frame_map,
            sites,
            ..NativeCode::default()
        };
        Ok((compiled, code))
    }

    fn register(&self, code: NativeCode) -> &'static NativeCode {
        let code = code.method.map_or(self.loader.arena, |method| method.def.arena()).alloc(code);
        self.code.insert(code);
        code
    }
}
