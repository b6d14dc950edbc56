//! Continuations: how a long-running loop gets out of quick code.
//!
//! Quick code keeps its variables in the frame, and counts the turns of its loops. When a call has made
//! enough, it asks for a *continuation*, calls it once it is there, and returns what that returns. The continuation is the same method,
//! optimised, but entered at the head of the loop and with the addresses of the variables as its argument. It
//! has the method's handlers too; the quick frame under it takes no further part.

use crate::abi::WORD;
use crate::ir;
use crate::ir::{Address, Alias, Callee, Mem, SymbolKind, Terminator, Ty, Value, Values};
use crate::jit::code::Position;
use crate::jit::convention::Repr;
use crate::jit::emitter::Place;
use crate::jit::import::body::clauses::{filter_range, handler_range};
use crate::jit::import::body::flow::Flow;
use crate::jit::import::importer::Importer;
use crate::jit::import::state::item::Item;
use crate::jit::import::state::pins::may_hold_address;
use crate::jit::import::state::variables::{Variable, has_references};
use crate::jit::{Continuation, Service};
use crate::loader::{Body, Method, Result, Storage, Type};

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

impl Importer<'_> {
    /// At the start of a block: counts a turn, if a continuation could start here.
    pub fn count_turn(&mut self) {
        if let Some(handover) = &mut self.handover
            && self.cursor.block().is_loop_header
            && !self.cursor.is_inlined()
            && self.stack.is_empty()
        {
            handover.count_turn(&mut self.ir, self.root.method, self.cursor.block());
        }
    }

    /// Emits the call of a continuation, once the whole body has been seen.
    pub fn finish_handover(&mut self) -> Result<()> {
        let Some(handover) = self.handover.take() else { return Ok(()) };
        self.move_to(Position::CONTINUED.offset);
        let (method, variables) = (self.root.method, self.variables.in_frame());
        let mut keeps_addresses = self.pins.has_raw_addresses();
        for &(ty, _) in &variables {
            keeps_addresses |= may_hold_address(ty)?;
        }
        let entry = handover.leave_loops(&mut self.ir, |ir, offset| {
            let (record, [hidden, _]) =
                (ir.address(SymbolKind::Entry, method.address()), self.sharing.context_arguments(ir));
            let request = [record, ir.i32(offset as i32), ir.i32(keeps_addresses.into()), hidden];
            ir.service_value(Service::Continue, &request, Ty::WORD)
        });
        let list = self.ir.temporary(((variables.len() + 1) * WORD) as u32);
        for (index, (_, place)) in variables.into_iter().enumerate() {
            let address = self.ir.pointer_to(place);
            self.ir.assign(list.plus((index * WORD) as i32), address);
        }
        let [_, this] = self.sharing.context_arguments(&mut self.ir);
        let mut args = Values::from_slice(&[this, self.ir.pointer_to(list)]);
        args.extend(self.root.result_buffer(&mut self.ir));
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
            let mut variable = Variable::Unused;
            if usage.is_used {
                let ty = local.map_or_else(|| Ok(types[index]), |local| self.cursor.local_type(local.ty))?;
                let address = self.ir.load(Mem::WORD, Address::at(list, used * WORD as i32), Alias::Any);
                used += 1;
                // A pinned variable must go on showing the collector what it holds.
                let stays =
                    usage.is_addressed && from.keeps_addresses || local.is_some_and(|local| local.pinned);
                variable = self.adopt(ty, address, stays)?;
            }
            match local {
                Some(_) => self.variables.add_local(variable),
                None => self.variables.add_argument(variable),
            }
        }
        Ok(())
    }

    /// A variable of the quick frame at `address`, which stays there or is copied.
    fn adopt(&mut self, ty: Type, address: Value, stays: bool) -> Result<Variable> {
        if stays {
            return Ok(Variable::Inherited(ty, self.ir.variable(address)));
        }
        let place = self.ir.temporary(ty.size()?);
        let original = Place::new(address, 0, Alias::Any);
        let value = Item::borrow(&mut self.ir, original, ty)?;
        self.store(place, ty, value)?;
        if has_references(ty)? || ty.storage == Storage::ByRef {
            // The quick frame would keep what the variable held, for as long as the loop runs.
            self.ir.clear(&Repr::of(ty)?, original);
            if self.has_lasting_locals() {
                self.ir.pin(place);
            }
        }
        Ok(Variable::stored(ty, place))
    }
}
