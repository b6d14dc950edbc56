//! Sizes and offsets that depend on a hole for any type, and so come from the context.

use crate::ir::{Address, Alias, BinaryOp, Cond, Value};
use crate::jit::emitter::Place;
use crate::jit::import::importer::Importer;
use crate::jit::import::state::item::Item;
use crate::loader::{Field, Result, Type};
use crate::sharing::{LayoutWord, SlotKey};

impl Importer<'_> {
    /// The size of a variable of type `ty`, as a word.
    pub fn size_from_context(&mut self, ty: Type) -> Result<Value> {
        let (word, shift) = (self.handle(SlotKey::Layout(ty))?, self.ir.i32(LayoutWord::SIZE_SHIFT as i32));
        Ok(self.ir.binary(BinaryOp::ShrU, word, shift))
    }

    /// Pushes whether the [`LayoutWord`] of `ty` has this flag.
    pub fn push_layout_flag(&mut self, ty: Type, flag: usize) -> Result<()> {
        let (word, mask, zero) = (self.handle(SlotKey::Layout(ty))?, self.ir.word(flag), self.ir.word(0));
        let bit = self.ir.binary(BinaryOp::And, word, mask);
        let is_set = self.ir.compare(Cond::Ne, bit, zero);
        self.push(Item::I32(is_set))
    }

    /// A field of the object or the value at `start`. With its offset unknown, it may overlap anything.
    pub fn field_from_context(&mut self, start: Place, field: Field) -> Result<Place> {
        let index = Some((self.handle(SlotKey::Offset(field))?, 1));
        let address = Address { index, ..Address::at(self.ir.pointer_to(start), -1) };
        Ok(Place { address, alias: Alias::Any })
    }
}
