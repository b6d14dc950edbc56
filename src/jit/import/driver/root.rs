//! The three kinds of function that the importer makes, each from its prologue to its end.

use crate::ir::{Call, Callee, Site, Terminator};
use crate::jit::import::body::clauses::try_range;
use crate::jit::import::body::flow::Flow;
use crate::jit::import::body::operands::argument_types;
use crate::jit::import::driver::continuations;
use crate::jit::import::errors::invalid;
use crate::jit::import::importer::{Attempt, Imported, Importer};
use crate::jit::import::state::blocks::Blocks;
use crate::jit::import::state::cursor::Cursor;
use crate::jit::import::state::handover::Handover;
use crate::jit::import::state::item::Item;
use crate::jit::import::state::regions::Regions;
use crate::jit::import::state::root::is_marked_synchronized;
use crate::jit::probes::Debugged;
use crate::jit::{Continuation, Prototype};
use crate::loader::queries::triggers_initialization;
use crate::loader::{Body, Result, Type};
use crate::sharing::{ContextSource, SlotKey};

/// An exact method or a shape.
pub fn method(attempt: Attempt<'_>, may_be_quick: bool) -> Result<Imported> {
    let method = attempt.method;
    let (signature, body) = (Prototype::of(method.signature()?)?.lower(), method.def.body()?);
    let (mut importer, types) = (Importer::new(attempt, signature, body), argument_types(method)?);
    importer.stack = importer.root.receive_arguments(&mut importer.ir, &types)?;
    importer.initialize_own_class()?;
    if !importer.expand_runtime_method(method, false)? {
        match body {
            Some(body) => importer.import_body(body, &types, may_be_quick)?,
            None => importer.import_bodiless(&types)?,
        }
    }
    if importer.blocks.is_reachable() {
        importer.return_from_method()?;
    }
    importer.finish()
}

/// What remains of a call that is in one of its loops.
pub fn continuation(attempt: Attempt<'_>, from: Continuation) -> Result<Imported> {
    let method = attempt.method;
    let signature = continuations::signature(method)?;
    let body = method.def.body()?.ok_or_else(|| invalid("the method has no body"))?;
    let (mut importer, types) = (Importer::new(attempt, signature, Some(body)), argument_types(method)?);
    importer.is_continuation = true;
    importer.root.receive_result_buffer(&mut importer.ir, 2);
    importer.initialize_own_class()?;
    importer.start_body(body, Flow::new(body, types.len(), from.offset)?)?;
    importer.take_over_variables(body, &types, from)?;
    importer.open_regions(|clause| try_range(clause).contains(&from.offset))?;
    importer.import_blocks()?;
    importer.finish()
}

/// For a shape that was refused: passes each call on to the instantiation of its `this`.
pub fn forwarder(attempt: Attempt<'_>) -> Result<Imported> {
    let signature = Prototype::of(attempt.method.signature()?)?.lower();
    let mut importer = Importer::new(attempt, signature.clone(), None);
    let callee = Callee::Entry(importer.handle(SlotKey::Entry(attempt.method))?);
    let args = (0..signature.params.len()).map(|index| importer.ir.param(index)).collect();
    let call = Call { callee, args, results: signature.results };
    importer.ir.terminate(Terminator::TailCall(Box::new(call), Site::PROLOGUE));
    importer.finish()
}

impl Importer<'_> {
    /// An exact entry is published only once its class is initialised. A shared constructor is also called
    /// through the entry of its shape, so it tests for itself.
    fn initialize_own_class(&mut self) -> Result<()> {
        let method = self.root.method;
        if method.has_holes()
            && ContextSource::of(method) == ContextSource::This
            && triggers_initialization(method)?
        {
            self.initialize_class(method.owner)?;
        }
        self.root.assume_own_class_initialized()
    }

    fn import_body(&mut self, body: &'static Body, types: &[Type], may_be_quick: bool) -> Result<()> {
        let (method, args) = (self.root.method, self.stack.take());
        let mut flow = Flow::new(body, types.len(), 0)?;
        self.debugged = self.ir.host.probes(method.def).map(|probes| Debugged { probes, homes: Vec::new() });
        // `jmp` and `arglist` use arguments without naming them.
        for usage in &mut flow.arguments {
            usage.is_used |= flow.uses_its_frame || self.debugged.is_some();
        }
        let is_synchronized = is_marked_synchronized(method);
        let may_get_stuck = flow.has_loop && (is_synchronized || !continuations::are_possible(body, &flow));
        if may_be_quick && !may_get_stuck {
            self.make_quick(flow.has_loop);
        } else if may_be_quick || self.sharing.is_hot() {
            self.sharing.make_hot(&self.cursor)?;
        }
        self.make_room_for(&flow);
        self.start_body(body, flow)?;
        if is_synchronized {
            let object = match args.items().first() {
                _ if method.def.is_static() => self.handle(SlotKey::Reflection(method.owner))?,
                Some(&Item::Ref(this, _)) => this,
                _ => return Err(method.owner.unloadable(&format!("a value has no lock for '{method}'"))),
            };
            self.root.lock(&mut self.ir, object);
        }
        self.bind_variables(body, types, args)?;
        self.pin_variables();
        self.import_blocks()?;
        self.blocks.end_path();
        Ok(())
    }

    fn make_quick(&mut self, has_loop: bool) {
        self.is_quick = true;
        self.inliner.keep_to_accessors();
        if has_loop {
            self.handover = Some(Handover::new(&mut self.ir, self.compiler.options.heats_quickly));
            self.sharing.keep_context_arguments(&mut self.ir);
        }
    }

    /// Growing these lists step by step would be a large part of the time that quick code takes.
    fn make_room_for(&mut self, flow: &Flow) {
        let (instructions, blocks) = (flow.instructions.len(), flow.blocks.len());
        self.positions.reserve(instructions * 3 / 2 + blocks);
        self.ir.function.insts.reserve(2 * instructions);
        self.ir.function.blocks.reserve(2 * blocks);
    }

    fn start_body(&mut self, body: &'static Body, flow: Flow) -> Result<()> {
        self.cursor = Cursor::root(self.root.method, body, flow)?;
        if self.compiler.options.is_tiered && self.inliner.is_thorough() {
            self.cursor.consult_counts();
        }
        self.blocks = Blocks::new(self.cursor.flow.clone());
        self.regions = Regions::new(self.cursor.clauses);
        Ok(())
    }

    fn import_bodiless(&mut self, types: &[Type]) -> Result<()> {
        let method = self.root.method;
        if method.owner == self.basics.string && method.def.name == ".ctor" {
            return Err(invalid(format!("it stands for '{}', and needs newobj", method.string_factory()?)));
        }
        self.call_native(self.ir.host.native(method)?, types, method.signature()?.ret)
    }

    fn finish(mut self) -> Result<Imported> {
        self.finish_handover()?;
        Ok(Imported {
            regions: self.close_regions(),
            function: self.ir.builder.function,
            positions: self.positions,
            inlined: self.inliner.into_inlined(),
            depends_on_shape: self.sharing.depends_on_shape(),
            keys: self.sharing.into_keys(),
            is_quick: self.is_quick,
            has_loop: self.cursor.flow.has_loop,
            failure: self.failure,
            debugged: self.debugged,
        })
    }
}
