//! Pushing, and popping an operand as what an instruction needs. A deferred item is made when it is popped here.

use crate::ir::{Alias, BinaryOp, Cond, Ty, Value};
use crate::jit::emitter::{Emitter, Place};
use crate::jit::import::importer::Importer;
use crate::jit::import::state::item::{Deferred, Item, KnownClass};
use crate::loader::{Primitive, Result, Storage};

impl Importer<'_> {
    pub fn push(&mut self, item: Item) -> Result<()> {
        self.stack.push(item);
        Ok(())
    }

    pub fn push_deferred(&mut self, deferred: Deferred) -> Result<()> {
        self.push(Item::Deferred(deferred))
    }

    pub fn push_bool(&mut self, value: bool) -> Result<()> {
        let value = self.ir.i32(value.into());
        self.push(Item::I32(value))
    }

    pub fn pop(&mut self) -> Result<Item> {
        let item = self.stack.pop()?;
        self.materialize(item)
    }

    pub fn pop_ref(&mut self) -> Result<(Value, KnownClass)> {
        match self.pop()? {
            Item::Ref(value, class) => Ok((value, class)),
            zero if zero.is_zero(&self.ir) => Ok((self.ir.word(0), KnownClass::Null)),
            other => Err(other.mismatch("an object")),
        }
    }

    /// Pops a reference, and throws if it is null.
    pub fn pop_object(&mut self) -> Result<(Value, KnownClass)> {
        let (object, class) = self.pop_ref()?;
        self.ir.check_not_null(object);
        Ok((object, class))
    }

    /// Pops an `int32` or a native integer, as it is.
    pub fn pop_index(&mut self) -> Result<Value> {
        match self.pop()? {
            Item::I32(value) | Item::Native(value) => Ok(value),
            // Mono takes an int64 too, and so does .NET where it is native.
            Item::I64(value) => Ok(self.ir.narrow_index(value)),
            other => Err(other.mismatch("an int32 or a native int")),
        }
    }

    /// Pops a number of bytes, as a word. It has no sign.
    pub fn pop_size(&mut self) -> Result<Value> {
        match self.pop()? {
            Item::I32(size) => Ok(self.ir.resize(size, Ty::WORD, false)),
            other => self.scalar(&other, Storage::Primitive(Primitive::U)),
        }
    }

    /// Pops a value of a type that is no struct.
    pub fn pop_scalar(&mut self, storage: Storage) -> Result<Value> {
        let item = self.pop()?;
        self.scalar(&item, storage)
    }

    /// Pops a pointer, and throws if it is null.
    pub fn pop_place(&mut self) -> Result<Place> {
        let item = self.pop()?;
        self.dereference(&item)
    }

    pub fn dereference(&mut self, item: &Item) -> Result<Place> {
        if let Item::Address(place) = item {
            return Ok(*place);
        }
        let pointer =
            if item.is_zero(&self.ir) { self.ir.word(0) } else { self.scalar(item, Storage::ByRef)? };
        self.ir.check_not_null(pointer);
        Ok(Place::new(pointer, 0, Alias::Any))
    }

    pub fn materialize(&mut self, item: Item) -> Result<Item> {
        match item {
            Item::Deferred(Deferred::Box(ty, value)) => self.allocate_box(ty, *value),
            Item::Deferred(deferred) => self.make_handle(deferred),
            other => Ok(other),
        }
    }

    pub fn duplicate_top(&mut self) -> Result<()> {
        let item = self.pop()?;
        let copy = item.private_copy(&mut self.ir)?;
        self.push(item)?;
        self.push(copy)
    }
}

impl Emitter<'_> {
    /// An index as an `I32`. One that no array or table can reach stays so.
    pub fn narrow_index(&mut self, index: Value) -> Value {
        if self.ty(index) == Ty::I32 {
            return index;
        }
        let (zero, limit) = (self.i32(0), self.int(Ty::I64, i32::MAX.into()));
        let is_beyond = self.compare(Cond::GtU, index, limit);
        let mask = self.binary(BinaryOp::Sub, zero, is_beyond);
        let low = self.resize(index, Ty::I32, true);
        self.binary(BinaryOp::Or, low, mask)
    }
}
