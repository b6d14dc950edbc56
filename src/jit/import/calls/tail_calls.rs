//! Calls that give up the frame (ECMA-335 III.2.4).
//!
//! A block travels as a pointer to a copy, which therefore cannot be in this frame. It goes into the memory of one
//! that this method was passed, or else into a box that only the callee's pointer keeps alive.

use crate::abi::object;
use crate::ir::{Alias, Call, Callee, Mem, Terminator, Value, Values};
use crate::jit::convention::Repr;
use crate::jit::emitter::Place;
use crate::jit::import::importer::Importer;
use crate::jit::import::state::item::Item;
use crate::jit::import::state::pins::may_hold_address;
use crate::loader::{Result, Type};

/// Whether what a callee returns is, as it stands, the result of its caller.
fn is_returned_as(theirs: &Repr, ours: &Repr) -> bool {
    let is_widened = matches!(theirs.parts(), [part] if part.mem.ty() == Mem::I32.ty());
    theirs == ours || is_widened && *ours == Repr::scalar(Mem::I32)
}

/// Whether a block of type `ty` can be put where one of type `old` was passed. That may be in a box, which the
/// collector takes for an `old`, unless `old` can only be on the stack.
fn can_replace(ty: Type, old: Type) -> Result<bool> {
    let (new_layout, old_layout) = (ty.layout()?, old.layout()?);
    let is_traced_alike = new_layout.references == old_layout.references && !ty.is_by_ref_like()?;
    Ok(new_layout.size <= old_layout.size && (is_traced_alike || old.is_by_ref_like()?))
}

fn may_be_address(item: &Item) -> bool {
    match *item {
        Item::Native(_) | Item::Pointer(_) | Item::Address(_) => true,
        Item::Struct(ty, _) | Item::Block(ty, _) => may_hold_address(ty).unwrap_or(true),
        _ => false,
    }
}

impl Importer<'_> {
    /// Ends the method with a call, unless the callee or its result needs this frame. Returns whether it did.
    pub fn tail_call(&mut self, callee: Callee, args: &[Item], result: &Repr) -> Result<bool> {
        self.require_outside_regions()?;
        self.stack.require_empty()?;
        let is_in_frame = |item: &Item| matches!(item, Item::Address(place) if place.is_in_frame());
        let passes_address = args.iter().any(may_be_address);
        if self.root.is_synchronized()
            || args.iter().any(is_in_frame)
            || passes_address && self.cursor.flow.allocates
            || !is_returned_as(result, &Repr::of(self.root.method.signature()?.ret)?)
        {
            return Ok(false);
        }
        let Some(homes) = self.homes_of_blocks(args, passes_address)? else { return Ok(false) };
        let mut values = Values::new();
        for (arg, home) in args.iter().zip(homes) {
            let Item::Block(ty, _) = *arg else {
                values.extend(arg.flatten(&mut self.ir));
                continue;
            };
            let place = match home {
                Some(pointer) => Place::new(pointer, 0, Alias::Any),
                None => Place::new(self.allocate(ty)?, object::FIELDS, Alias::Any),
            };
            self.store(place, ty, arg.clone())?;
            values.push(self.ir.pointer_to(place));
        }
        values.extend(self.root.result_buffer(&mut self.ir));
        let (call, site) = (Call { callee, args: values, results: result.results() }, self.ir.site);
        self.ir.terminate(Terminator::TailCall(Box::new(call), site));
        self.blocks.end_path();
        Ok(true)
    }

    /// For each argument that is a block, the incoming one whose memory it takes, if there is one. `None` if a
    /// block has none and cannot be boxed.
    fn homes_of_blocks(&mut self, args: &[Item], passes_address: bool) -> Result<Option<Vec<Option<Value>>>> {
        let is_pointed_to =
            passes_address && self.cursor.flow.arguments.iter().any(|usage| usage.is_addressed);
        let mut free = if is_pointed_to { Vec::new() } else { self.root.block_arguments(&mut self.ir) };
        let mut homes = vec![None; args.len()];
        for (arg, home) in args.iter().zip(&mut homes) {
            let Item::Block(ty, _) = *arg else { continue };
            match free.iter().position(|&(_, old)| can_replace(ty, old).unwrap_or(false)) {
                Some(at) => *home = Some(free.remove(at).0),
                None if ty.is_by_ref_like()? => return Ok(None),
                None => {}
            }
        }
        Ok(Some(homes))
    }
}
