//! The method that is being compiled: its arguments, its context, and the ways out of it.

use std::cell::Cell;
use std::rc::Rc;

use crate::abi::vtable;
use crate::ir::{Address, Alias, BlockId, KeptContext, Mem, Site, Terminator, Value, Values};
use crate::jit::convention::Repr;
use crate::jit::emitter::Emitter;
use crate::jit::import::body::flow::{Flow, try_range};
use crate::jit::import::opcodes::exceptions::Regions;
use crate::jit::import::opcodes::variables::Name;
use crate::jit::import::{
    Cursor, Imported, Importer, Item, Place, Position, Widenings, driver::continuations, invalid,
};
use crate::jit::{Compiler, Continuation, Host, Prototype, Service};
use crate::loader::queries::{is_initialized_eagerly, triggers_initialization};
use crate::loader::{Body, Convention, Method, Result, Type, known};
use crate::metadata::flags::ImplFlags;
use crate::sharing::{ContextSource, Refusal, SlotKey};

/// What belongs to the whole function.
pub struct Root {
    pub method: Method,
    pub has_handlers: bool,
    pub is_continuation: bool,
    /// The class whose static constructor has at least started whenever this code runs.
    pub initialized: Option<Type>,
    /// The generic context, once something has asked for it.
    context: Option<Kept>,
    /// What a continuation needs to find that context.
    context_arguments: Option<[Kept; 2]>,
    result_buffer: Option<Kept>,
    /// The copies of blocks that the caller passed, with their types. They outlive this frame.
    block_arguments: Vec<(Kept, Type)>,
    /// The object that a synchronised method locks.
    monitor: Option<Kept>,
}

/// A word from the prologue that is available everywhere, handlers included.
#[derive(Clone, Copy)]
enum Kept {
    Value(Value),
    InFrame(Place),
}

impl<'a> Importer<'a> {
    pub fn new(
        compiler: &'a Compiler,
        host: &'a dyn Host,
        method: Method,
        may_inline: bool,
        refusal: &'a Cell<Option<Refusal>>,
        widenings: &'a Widenings,
    ) -> Result<Self> {
        let (context, result_buffer, block_arguments, monitor) = Default::default();
        Ok(Self {
            compiler,
            basics: compiler.loader.basics(),
            ir: Emitter::new(host, Prototype::of(method.signature()?)?.lower()),
            root: Root {
                method,
                has_handlers: false,
                is_continuation: false,
                initialized: None,
                context_arguments: None,
                context,
                result_buffer,
                block_arguments,
                monitor,
            },
            cursor: Cursor::new(method, None, Rc::default()),
            reachable: true,
            may_inline,
            depends_on_shape: false,
            is_quick: false,
            handover: None,
            has_raw_addresses: false,
            keys: Vec::new(),
            looked_up: Vec::new(),
            positions: vec![Position::PROLOGUE],
            inlined: Vec::new(),
            regions: Regions::default(),
            refusal,
            widenings,
        })
    }

    pub fn import_root(mut self, may_be_quick: bool) -> Result<Imported> {
        let method = self.root.method;
        let (body, types) = (self.begin()?, Self::argument_types(method)?);
        self.receive_arguments(&types)?;
        self.initialize_own_class()?;
        if !self.expand_runtime_method(method, false)? {
            match body {
                Some(body) => self.import_body(body, &types, may_be_quick)?,
                None => self.import_bodiless(&types)?,
            }
        }
        if self.reachable {
            self.return_from_method()?;
        }
        self.finish()
    }

    pub fn import_continuation(mut self, from: Continuation) -> Result<Imported> {
        let method = self.root.method;
        self.root.is_continuation = true;
        self.ir = Emitter::new(self.ir.host, continuations::signature(method)?);
        let body = self.begin()?.ok_or_else(|| invalid("the method has no body"))?;
        let types = Self::argument_types(method)?;
        if self.ir.function.signature.params.len() > 2 {
            self.root.result_buffer = Some(self.keep(self.ir.param(2)));
        }
        self.initialize_own_class()?;
        self.cursor = Cursor::new(method, Some(body), Rc::new(Flow::new(body, types.len(), from.offset)?));
        self.regions = Regions::new(body)?;
        self.take_over_variables(body, &types, from)?;
        self.open_regions(|clause| try_range(clause).contains(&from.offset))?;
        self.import_blocks()?;
        self.finish()
    }

    fn is_marked_synchronized(&self) -> bool {
        self.root.method.def.impl_flags.contains(ImplFlags::SYNCHRONIZED)
    }

    fn begin(&mut self) -> Result<Option<&'static Body>> {
        let method = self.root.method;
        let body = method.def.body()?;
        self.root.has_handlers =
            body.is_some_and(|body| self.is_marked_synchronized() || !body.clauses.is_empty());
        self.open_function();
        Ok(body)
    }

    pub fn open_function(&mut self) {
        let method = self.root.method;
        self.ir.function.kept_context = method.has_holes().then(|| match ContextSource::of(method) {
            ContextSource::This => KeptContext::FirstParam,
            ContextSource::Hidden => KeptContext::Hidden,
        });
        // The context is fetched there, if it is needed.
        self.ir.leave_entry_open();
    }

    pub fn finish(mut self) -> Result<Imported> {
        self.finish_handover()?;
        let (regions, has_loop) = (self.close_regions()?, self.cursor.flow.has_loop);
        let Self { ir, keys, positions, inlined, depends_on_shape, is_quick, .. } = self;
        Ok(Imported {
            function: ir.builder.function,
            keys,
            positions,
            inlined,
            regions,
            depends_on_shape,
            is_quick,
            has_loop,
        })
    }

    /// Puts the arguments on the stack.
    fn receive_arguments(&mut self, types: &[Type]) -> Result<()> {
        let mut next = 0;
        for &ty in types {
            let repr = Repr::of(ty)?;
            let values: Values =
                (next..next + repr.argument_count()).map(|index| self.ir.param(index)).collect();
            next += values.len();
            let item = match repr {
                Repr::Scalars(_) => Item::of(ty, values),
                Repr::Block { .. } => {
                    let kept = self.keep(values[0]);
                    self.root.block_arguments.push((kept, ty));
                    Item::Block(ty, Place::new(values[0], 0, Alias::Any))
                }
            };
            self.push(item)?;
        }
        if next < self.ir.function.signature.params.len() {
            self.root.result_buffer = Some(self.keep(self.ir.param(next)));
        }
        Ok(())
    }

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
        if method.def.name == ".cctor" || is_initialized_eagerly(method.owner)? {
            self.root.initialized = Some(method.owner);
        }
        Ok(())
    }

    fn import_body(&mut self, body: &'static Body, types: &[Type], may_be_quick: bool) -> Result<()> {
        let is_synchronized = self.is_marked_synchronized();
        let (method, args) = (self.root.method, std::mem::take(&mut self.cursor.stack));
        let mut flow = Flow::new(body, types.len(), 0)?;
        // `jmp` and `arglist` use arguments without naming them.
        flow.arguments.iter_mut().for_each(|usage| usage.is_used |= flow.uses_its_frame);
        let may_get_stuck = flow.has_loop && (is_synchronized || !continuations::are_possible(body, &flow));
        self.is_quick = may_be_quick && !may_get_stuck;
        if self.is_quick && flow.has_loop {
            self.prepare_handover();
            self.keep_context_arguments();
        }
        self.make_room_for(&flow);
        let flow = Rc::new(flow);
        self.cursor = Cursor::new(method, Some(body), flow.clone());
        self.regions = Regions::new(body)?;
        if is_synchronized {
            let object = match args.first() {
                _ if method.def.is_static() => self.handle(SlotKey::Reflection(method.owner))?,
                Some(&Item::Ref(this, _)) => this,
                _ => return Err(method.owner.unloadable(&format!("a value has no lock for '{method}'"))),
            };
            self.root.monitor = Some(self.keep(object));
            self.ir.service(Service::EnterMonitor, &[object]);
        }
        for ((&ty, item), &usage) in types.iter().zip(args).zip(&flow.arguments) {
            self.bind_argument(ty, item, usage)?;
        }
        self.create_locals(body)?;
        self.import_blocks()?;
        self.reachable = false;
        Ok(())
    }

    /// Growing these lists step by step would be a large part of the time that quick code takes.
    fn make_room_for(&mut self, flow: &Flow) {
        let (instructions, blocks) = (flow.instructions.len(), flow.blocks.len());
        self.positions.reserve(instructions * 3 / 2 + blocks);
        self.ir.function.insts.reserve(2 * instructions);
        self.ir.function.blocks.reserve(2 * blocks);
    }

    fn import_bodiless(&mut self, types: &[Type]) -> Result<()> {
        let method = self.root.method;
        if method.owner == self.basics.string && method.def.name == ".ctor" {
            return Err(invalid(format!("it stands for '{}', and needs newobj", method.string_factory()?)));
        }
        self.call_native(self.ir.host.native(method)?, types, method.signature()?.ret)
    }

    fn keep(&mut self, value: Value) -> Kept {
        if self.root.has_handlers { Kept::InFrame(self.ir.variable(value)) } else { Kept::Value(value) }
    }

    fn fetch(&mut self, kept: Kept) -> Value {
        match kept {
            Kept::Value(value) => value,
            Kept::InFrame(place) => self.ir.read(Mem::WORD, place),
        }
    }

    /// The generic context of the instantiation that is running.
    pub fn context(&mut self) -> Result<Value> {
        if let Some(kept) = self.root.context {
            return Ok(self.fetch(kept));
        }
        let (method, resume) = (self.root.method, (self.ir.block, self.ir.site));
        let depth = method.owner.ancestors()?.len() as u32;
        (self.ir.block, self.ir.site) = (BlockId::ENTRY, Site::PROLOGUE);
        let context = match ContextSource::of(method) {
            ContextSource::Hidden => self.ir.hidden(),
            ContextSource::This => {
                let this = self.ir.param(0);
                self.ir.check_not_null_on_entry(this);
                let vtable = self.ir.vtable_of(this);
                self.ir.address_of(Address::at(vtable, vtable::context_offset(depth)))
            }
        };
        let kept = self.keep(context);
        self.root.context = Some(kept);
        (self.ir.block, self.ir.site) = resume;
        Ok(self.fetch(kept))
    }

    fn keep_context_arguments(&mut self) {
        let nothing = self.ir.word(0);
        let words = match self.ir.function.kept_context {
            Some(KeptContext::Hidden) => [self.ir.hidden(), nothing],
            Some(KeptContext::FirstParam) => [nothing, self.ir.param(0)],
            None => [nothing; 2],
        };
        self.root.context_arguments = Some(words.map(|word| Kept::InFrame(self.ir.variable(word))));
    }

    /// The hidden argument and `this`, each as it came if the context is in it, and else zero.
    pub fn context_arguments(&mut self) -> [Value; 2] {
        let nothing = Kept::Value(self.ir.word(0));
        self.root.context_arguments.unwrap_or([nothing; 2]).map(|kept| self.fetch(kept))
    }

    pub fn result_buffer(&mut self) -> Option<Value> {
        self.root.result_buffer.map(|buffer| self.fetch(buffer))
    }

    /// The address and the type of each block that this method was passed.
    pub fn block_arguments(&mut self) -> Vec<(Value, Type)> {
        self.root.block_arguments.clone().into_iter().map(|(kept, ty)| (self.fetch(kept), ty)).collect()
    }

    /// `arglist`
    pub fn argument_list(&mut self) -> Result<()> {
        if self.root.method.signature()?.convention == Convention::Managed {
            return Err(invalid("the method takes no further arguments"));
        }
        self.load_variable(Name::Argument(self.cursor.arguments.len() as u16 - 1))?;
        let list = self.pop_index()?;
        let handle = self.wrap_word(known::RuntimeArgumentHandle, list)?;
        self.push(handle)
    }

    /// Leaves the monitor, and says whether the method is synchronised.
    pub fn release_monitor(&mut self) -> bool {
        let Some(monitor) = self.root.monitor else { return false };
        let object = self.fetch(monitor);
        self.ir.service(Service::ExitMonitor, &[object]);
        true
    }

    pub fn is_synchronized(&self) -> bool {
        self.root.monitor.is_some()
    }

    pub fn return_from_root(&mut self, result: Option<Item>) -> Result<()> {
        self.require_outside_regions()?;
        let values = match (result, self.root.result_buffer) {
            (Some(Item::Block(ty, from)), Some(buffer)) => {
                let to = Place::new(self.fetch(buffer), 0, Alias::Any);
                // The buffer is in the caller's frame, so it needs no barrier.
                self.ir.copy(to, from, ty.size()?, &[]);
                Values::new()
            }
            (result, _) => result.map(|item| self.flatten(&item)).unwrap_or_default(),
        };
        self.ir.site = Site::PROLOGUE;
        self.release_monitor();
        self.ir.terminate(Terminator::Return(values));
        Ok(())
    }
}
