//! The method that is being compiled: what its caller has passed it, and the ways out of it.

use crate::ir::{Alias, Site, Terminator, Value, Values};
use crate::jit::Service;
use crate::jit::convention::Repr;
use crate::jit::emitter::{Emitter, Place};
use crate::jit::import::state::item::Item;
use crate::jit::import::state::kept::Kept;
use crate::jit::import::state::stack::Stack;
use crate::loader::queries::is_initialized_eagerly;
use crate::loader::{Body, Method, Result, Type};
use crate::metadata::flags::ImplFlags;

/// What belongs to the whole function, whichever body is being read.
pub struct Root {
    pub method: Method,
    has_handlers: bool,
    /// The class whose static constructor has at least started whenever this code runs.
    initialized: Option<Type>,
    result_buffer: Option<Kept>,
    /// The copies of blocks that the caller passed, with their types. They outlive this frame.
    block_arguments: Vec<(Kept, Type)>,
    /// The object that a synchronised method locks.
    monitor: Option<Kept>,
}

pub fn is_marked_synchronized(method: Method) -> bool {
    method.def.impl_flags.contains(ImplFlags::SYNCHRONIZED)
}

impl Root {
    pub fn new(method: Method, body: Option<&Body>) -> Self {
        let has_handlers =
            body.is_some_and(|body| is_marked_synchronized(method) || !body.clauses.is_empty());
        let (initialized, result_buffer, block_arguments, monitor) = Default::default();
        Self { method, has_handlers, initialized, result_buffer, block_arguments, monitor }
    }

    pub fn has_handlers(&self) -> bool {
        self.has_handlers
    }

    /// The arguments, which have these types.
    pub fn receive_arguments(&mut self, ir: &mut Emitter<'_>, types: &[Type]) -> Result<Stack> {
        let (mut stack, mut next) = (Stack::default(), 0);
        for &ty in types {
            let repr = Repr::of(ty)?;
            let values: Values = (next..next + repr.argument_count()).map(|index| ir.param(index)).collect();
            next += values.len();
            let item = match repr {
                Repr::Scalars(_) => Item::of(ty, values),
                Repr::Block { .. } => {
                    let kept = Kept::new(ir, values[0], self.has_handlers);
                    self.block_arguments.push((kept, ty));
                    Item::Block(ty, Place::new(values[0], 0, Alias::Any))
                }
            };
            stack.push(item);
        }
        self.receive_result_buffer(ir, next);
        Ok(stack)
    }

    /// Keeps the parameter with this index, if there is one, as the address for a result that is a block.
    pub fn receive_result_buffer(&mut self, ir: &mut Emitter<'_>, index: usize) {
        if index < ir.function.signature.params.len() {
            self.result_buffer = Some(Kept::new(ir, ir.param(index), self.has_handlers));
        }
    }

    /// Notes that the static constructor of the method's class has started, if the call of the method says so.
    pub fn assume_own_class_initialized(&mut self) -> Result<()> {
        if self.method.def.name == ".cctor" || is_initialized_eagerly(self.method.owner)? {
            self.initialized = Some(self.method.owner);
        }
        Ok(())
    }

    /// Whether the static constructor of `ty` has at least started whenever this code runs.
    pub fn has_initialized(&self, ty: Type) -> bool {
        self.initialized == Some(ty)
    }

    /// Enters the monitor of a synchronised method.
    pub fn lock(&mut self, ir: &mut Emitter<'_>, object: Value) {
        self.monitor = Some(Kept::new(ir, object, self.has_handlers));
        ir.service(Service::EnterMonitor, &[object]);
    }

    pub fn is_synchronized(&self) -> bool {
        self.monitor.is_some()
    }

    pub fn result_buffer(&self, ir: &mut Emitter<'_>) -> Option<Value> {
        self.result_buffer.map(|buffer| buffer.fetch(ir))
    }

    /// The address and the type of each block that this method was passed.
    pub fn block_arguments(&self, ir: &mut Emitter<'_>) -> Vec<(Value, Type)> {
        self.block_arguments.iter().map(|&(kept, ty)| (kept.fetch(ir), ty)).collect()
    }

    /// Leaves the monitor, if the method is synchronised.
    pub fn release_monitor(&self, ir: &mut Emitter<'_>) {
        let Some(monitor) = self.monitor else { return };
        let object = monitor.fetch(ir);
        ir.service(Service::ExitMonitor, &[object]);
    }

    /// Ends the current block with a return.
    pub fn leave(&self, ir: &mut Emitter<'_>, result: Option<Item>) -> Result<()> {
        let values = match (result, self.result_buffer) {
            (Some(Item::Block(ty, from)), Some(buffer)) => {
                let to = Place::new(buffer.fetch(ir), 0, Alias::Any);
                // The buffer is in the caller's frame, so it needs no barrier.
                ir.copy(to, from, ty.size()?, &[]);
                Values::new()
            }
            (result, _) => result.map(|item| item.flatten(ir)).unwrap_or_default(),
        };
        ir.site = Site::PROLOGUE;
        self.release_monitor(ir);
        ir.terminate(Terminator::Return(values));
        Ok(())
    }
}
