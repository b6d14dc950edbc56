//! Branches, comparisons and switches.

use crate::ir::{Alias, Cond, Mem, Terminator, Value};
use crate::jit::import::importer::Importer;
use crate::jit::import::state::item::{Deferred, Item, KnownClass};
use crate::loader::Result;

impl Importer<'_> {
    /// `ceq` and its kin.
    pub fn compare(&mut self, cond: Cond) -> Result<()> {
        let (cond, left, right) = self.pop_comparison(cond)?;
        let result = self.ir.compare(cond, left, right);
        self.push(Item::I32(result))
    }

    /// `beq` and its kin.
    pub fn branch_if(&mut self, cond: Cond, target: u32, next: u32) -> Result<()> {
        let comparison = self.pop_comparison(cond)?;
        self.branch(comparison, target, next)
    }

    /// `brtrue` and `brfalse`.
    pub fn branch_on_zero(&mut self, cond: Cond, target: u32, next: u32) -> Result<()> {
        let value = match self.stack.pop()? {
            Item::Deferred(_) => self.ir.i32(1),
            // Arithmetic on a pointer may give null.
            Item::Address(place) if place.alias == Alias::Any && !place.is_in_frame() => {
                self.ir.pointer_to(place)
            }
            Item::Address(_) => self.ir.i32(1),
            Item::I32(value) | Item::I64(value) | Item::Native(value) | Item::Float(value) => value,
            Item::Ref(value, _) | Item::Pointer(value) => value,
            other => return Err(other.mismatch("a number or a pointer")),
        };
        let ty = self.ir.ty(value);
        let zero = self.ir.zero(Mem::of(ty));
        self.branch((cond, value, zero), target, next)
    }

    pub fn switch(&mut self, offsets: &[u32], next: u32) -> Result<()> {
        let index = self.pop_index()?;
        let index = self.ir.narrow_index(index);
        if let Some(known) = self.ir.as_const(index) {
            return self.go_to(offsets.get(known as u32 as usize).copied().unwrap_or(next));
        }
        let mut edges = hashbrown::HashMap::new();
        let mut edge = |offset: u32| match edges.get(&offset) {
            Some(&edge) => Ok(edge),
            None => {
                let index = self.successor(offset)?;
                Ok(*edges.entry(offset).or_insert(self.edge_to(index)?))
            }
        };
        let targets = offsets.iter().map(|&offset| edge(offset)).collect::<Result<_>>()?;
        let default = edge(next)?;
        self.ir.terminate(Terminator::Switch { index, targets, default });
        self.blocks.end_path();
        Ok(())
    }

    fn branch(&mut self, (cond, left, right): (Cond, Value, Value), target: u32, next: u32) -> Result<()> {
        if let Some(taken) = self.ir.decide(cond, left, right) {
            return self.go_to(if taken { target } else { next });
        }
        let (target, next) = (self.successor(target)?, self.successor(next)?);
        let (then, otherwise) = (self.edge_to(target)?, self.edge_to(next)?);
        self.ir.branch(cond, left, right, then, otherwise);
        self.blocks.end_path();
        Ok(())
    }

    fn pop_comparison(&mut self, cond: Cond) -> Result<(Cond, Value, Value)> {
        let (right, left) = (self.stack.pop()?, self.stack.pop()?);
        if matches!(cond, Cond::Eq | Cond::Ne)
            && let Some((left, right)) = self.type_comparison(&left, &right)?
        {
            return Ok((cond, left, right));
        }
        let (left, right) = (self.comparand(left)?, self.comparand(right)?);
        let (left, right) = match (&left, &right) {
            (&Item::Ref(left, _), &Item::Ref(right, _)) => (left, right),
            _ => self.unify(&left, &right, true)?,
        };
        // Compilers write "is not zero" as `cgt.un`.
        let is_zero_test = cond == Cond::GtU && self.ir.as_const(right) == Some(0);
        Ok((if is_zero_test { Cond::Ne } else { cond }, left, right))
    }

    /// A new box equals no other reference, so an address that no object has will do for it. Two of them
    /// are told apart by their sites.
    fn comparand(&mut self, item: Item) -> Result<Item> {
        match item {
            Item::Deferred(Deferred::Box(..)) => {
                let odd = self.ir.function.insts.len() * 2 + 1;
                Ok(Item::Ref(self.ir.word(odd), KnownClass::Unknown))
            }
            other => self.materialize(other),
        }
    }
}
