//! Continuations: how a long-running loop gets out of quick code.
//!
//! Quick code keeps its variables in the frame, and counts the turns of its loops. When a call has made
//! enough, it calls a *continuation* and returns what that returns. The continuation is the same method,
//! optimised, but entered at the head of the loop and with the addresses of the variables as its argument. It
//! has the method's handlers too; the quick frame under it takes no further part.

use std::sync::atomic::Ordering::Relaxed;

use crate::abi::WORD;
use crate::ir::{
    self, Address, Alias, BinaryOp, BlockId, Callee, Cond, Mem, SymbolKind, Terminator, Ty, Values,
};
use crate::jit::convention::Repr;
use crate::jit::import::body::flow::{Flow, filter_range, handler_range};
use crate::jit::import::{Importer, Place, Position};
use crate::jit::{Continuation, Service};
use crate::loader::{Body, Method, Primitive, Result, Signature, Storage, Type, TypeKind};

/// The turns after which an outermost loop is continued. They take about as long as the compiler then does.
const OUTER_TURNS: i32 = 20_000;
/// The same for an inner loop. Entering in the middle of a nest makes worse code, so the outer one is preferred.
const INNER_TURNS: i32 = 10 * OUTER_TURNS;
/// How much sooner a loop is continued when code heats quickly.
const STRESS_DIVISOR: i32 = 10_000;

/// What quick code with a loop needs to hand over.
#[derive(Clone, Copy)]
pub struct Handover {
    turns: Place,
    /// The offset of the loop that is being left.
    offset: Place,
    block: BlockId,
}

/// A continuation takes `this` for its context, the list of addresses, and the method's result buffer.
pub fn signature(method: Method) -> Result<ir::Signature> {
    let result = Repr::of(method.signature()?.ret)?;
    let params = std::iter::repeat_n(Ty::WORD, 2 + usize::from(result.is_block())).collect();
    Ok(ir::Signature { params, results: result.results() })
}

/// Whether each loop of a body could be continued.
pub fn are_possible(body: &Body, flow: &Flow) -> bool {
    let handlers = || body.clauses.iter().flat_map(|clause| [handler_range(clause), filter_range(clause)]);
    let mut heads = flow.blocks.iter().filter(|block| block.is_loop_header);
    !flow.uses_its_frame && heads.all(|head| handlers().all(|handler| !handler.contains(&head.offset)))
}

/// Whether a variable of this type may hold the address of another.
pub fn may_hold_address(ty: Type) -> Result<bool> {
    let is_address =
        |storage| matches!(storage, Storage::ByRef | Storage::Primitive(Primitive::I | Primitive::U));
    Ok(match &ty.value_layout()?.scalars {
        Some(scalars) => scalars.iter().any(|scalar| is_address(scalar.storage)),
        None => ty.is_by_ref_like()?,
    })
}

impl Importer<'_> {
    /// Notes that a managed pointer, to `place` if that is known, is used as `storage`.
    pub fn note_pointer(&mut self, place: Option<Place>, storage: Storage) {
        match place {
            _ if storage == Storage::ByRef => {}
            Some(place) if place.is_in_frame() => self.has_raw_addresses = true,
            Some(place) if !matches!(place.alias, Alias::Any | Alias::Volatile) => {}
            _ => self.note_pinned_reference(),
        }
    }

    /// Notes a call. C may keep what it is passed by reference, and `Unsafe.AsPointer` returns it.
    pub fn note_call(&self, signature: &Signature, is_unmanaged: bool) {
        let may_pin = is_unmanaged || matches!(signature.ret.kind, TypeKind::Pointer(_));
        if may_pin && signature.params.iter().any(|param| param.storage == Storage::ByRef) {
            self.note_pinned_reference();
        }
    }

    /// The class library keeps no such pointer beyond the call that made it.
    fn note_pinned_reference(&self) {
        if !self.cursor.method.def.is_of_library() {
            self.compiler.pins_references.store(true, Relaxed);
        }
    }

    pub fn prepare_handover(&mut self) {
        let zero = self.ir.i32(0);
        let (turns, offset) = (self.ir.variable(zero), self.ir.variable(zero));
        self.handover = Some(Handover { turns, offset, block: self.ir.new_cold_block() });
    }

    /// At the head of a loop: counts a turn, for this call and for the method.
    pub fn count_turn(&mut self) {
        let head = &self.cursor.flow.blocks[self.cursor.block];
        let is_countable = head.is_loop_header && self.cursor.depth == 0 && self.cursor.stack.is_empty();
        let Some(handover) = self.handover.filter(|_| is_countable) else { return };
        let (offset, limit) = (head.offset, if head.loop_depth > 1 { INNER_TURNS } else { OUTER_TURNS });
        let limit = if self.compiler.options.heats_quickly { limit / STRESS_DIVISOR } else { limit };
        let total =
            self.ir.address(SymbolKind::Counter, self.root.method.tier.turns.as_ptr().expose_provenance());
        let [_, turns] = [Place::new(total, 0, Alias::Static), handover.turns].map(|counter| {
            let (count, one) = (self.ir.read(Mem::I32, counter), self.ir.i32(1));
            let count = self.ir.binary(BinaryOp::Add, count, one);
            self.ir.assign(counter, count);
            count
        });
        let (leave, stay, limit) = (self.ir.new_cold_block(), self.ir.new_block(), self.ir.i32(limit));
        self.ir.branch(Cond::Gt, turns, limit, leave, stay);
        self.ir.block = leave;
        let offset = self.ir.i32(offset as i32);
        self.ir.assign(handover.offset, offset);
        self.ir.jump(handover.block);
        self.ir.block = stay;
    }

    /// Emits the call of a continuation, once the whole body has been seen.
    pub fn finish_handover(&mut self) -> Result<()> {
        let Some(handover) = self.handover else { return Ok(()) };
        self.ir.block = handover.block;
        self.move_to(Position::CONTINUED.offset);
        let variables = self.stored_variables();
        let list = self.ir.temporary(((variables.len() + 1) * WORD) as u32);
        let mut keeps_addresses = self.has_raw_addresses;
        for (index, (ty, place)) in variables.into_iter().enumerate() {
            keeps_addresses |= may_hold_address(ty)?;
            let address = self.ir.pointer_to(place);
            self.ir.assign(list.plus((index * WORD) as i32), address);
        }
        let [hidden, this] = self.context_arguments();
        let method = self.root.method;
        let (record, offset) =
            (self.ir.address(SymbolKind::Entry, method.address()), self.ir.read(Mem::I32, handover.offset));
        let request = [record, offset, self.ir.i32(keeps_addresses.into()), hidden];
        let entry = self.ir.service_value(Service::Continue, &request, Ty::WORD);
        let mut args = Values::from_slice(&[this, self.ir.pointer_to(list)]);
        args.extend(self.result_buffer());
        let results = self.ir.call(Callee::Entry(entry), &args, &signature(method)?.results);
        self.ir.terminate(Terminator::Return(results));
        Ok(())
    }

    /// Gives a continuation the variables of the quick frame. They are copied, so that they can live in
    /// registers, unless something may still point to them.
    pub fn take_over_variables(&mut self, body: &Body, types: &[Type], from: Continuation) -> Result<()> {
        let (flow, list) = (self.cursor.flow.clone(), self.ir.param(1));
        let mut used = 0;
        for (index, usage) in flow.arguments.iter().chain(&flow.locals).enumerate() {
            let local = index.checked_sub(types.len()).map(|index| body.locals[index]);
            let mut variable = None;
            if usage.is_used {
                let ty = local.map_or_else(|| Ok(types[index]), |local| self.local_type(local.ty))?;
                let address = self.ir.load(Mem::WORD, Address::at(list, used * WORD as i32), Alias::Any);
                used += 1;
                // A pinned variable must go on showing the collector what it holds.
                let stays =
                    usage.is_addressed && from.keeps_addresses || local.is_some_and(|local| local.pinned);
                variable = Some((ty, Place::new(address, 0, Alias::Any), stays));
            }
            self.adopt_variable(variable, local.is_some())?;
        }
        Ok(())
    }
}
