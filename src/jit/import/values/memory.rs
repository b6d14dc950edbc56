//! Moving values between the stack and memory.

use crate::abi::{Trap, WORD};
use crate::ir::{Alias, Cond, Mem, Op, Ty};
use crate::jit::Service;
use crate::jit::convention::{Repr, mem_of};
use crate::jit::emitter::Place;
use crate::jit::import::errors::invalid;
use crate::jit::import::importer::Importer;
use crate::jit::import::state::item::Item;
use crate::loader::{Primitive, Result, Storage, Type};
use crate::metadata::cil::{OpCode, Prefixes};

impl Place {
    /// The place as an instruction with these prefixes accesses it.
    pub fn with(self, prefixes: &Prefixes) -> Self {
        if prefixes.volatile { Self { alias: Alias::Volatile, ..self } } else { self }
    }
}

impl Importer<'_> {
    /// Pushes the value at `place`, as the last thing that the current instruction does.
    pub fn push_from(&mut self, place: Place, ty: Type) -> Result<()> {
        use OpCode::*;
        let is_consumed = ty.storage == Storage::Struct
            && place.alias != Alias::Volatile
            && self.cursor.is_followed_by(&[Stloc, Starg, Stfld, Stobj, Stelem, Ldfld, Pop]);
        let item = if is_consumed {
            Item::borrow(&mut self.ir, place, ty)?
        } else {
            Item::load(&mut self.ir, place, ty)?
        };
        self.push(item)
    }

    pub fn store(&mut self, place: Place, ty: Type, item: Item) -> Result<()> {
        let item = self.materialize(item)?;
        let item = item.reinterpret(&mut self.ir, ty.storage);
        if let (&Item::Ref(object, class), true) = (&item, ty.is_reference()) {
            self.guard(object, class, ty)?;
        }
        if let Some(mem) = mem_of(ty.storage) {
            // The store itself narrows.
            let wide = if mem.size() < 4 { Storage::Primitive(Primitive::I4) } else { ty.storage };
            let value = self.scalar(&item, wide)?;
            self.ir.write(mem, place, value);
            return Ok(());
        }
        match (self.conform(item, ty)?, Repr::of(ty)?) {
            (Item::Block(_, from), Repr::Block { size, references }) => {
                self.ir.copy(place, from, size, references)
            }
            (item, repr) => {
                let values = item.flatten(&mut self.ir);
                self.ir.write_parts(repr.parts(), place, &values);
            }
        }
        Ok(())
    }

    /// Memory that holds `item` and that may be changed.
    pub fn spill(&mut self, ty: Type, item: Item) -> Result<Place> {
        match self.conform(item, ty)? {
            Item::Block(_, place) => {
                self.ir.set_transient(place, false);
                Ok(place)
            }
            item => {
                let place = self.ir.temporary(ty.size()?);
                self.store(place, ty, item)?;
                Ok(place)
            }
        }
    }

    /// `ldind` and `ldobj`.
    pub fn load_indirect(&mut self, ty: Type, prefixes: &Prefixes) -> Result<()> {
        let place = self.pop_place()?;
        self.push_from(place.with(prefixes), ty)
    }

    /// `stind` and `stobj`.
    pub fn store_indirect(&mut self, ty: Type, prefixes: &Prefixes) -> Result<()> {
        let item = self.pop()?;
        let place = self.pop_place()?;
        self.store(place.with(prefixes), ty, item)
    }

    pub fn copy_object(&mut self, ty: Type) -> Result<()> {
        let (from, to) = (self.pop_place()?, self.pop_place()?);
        let item = Item::borrow(&mut self.ir, from, ty)?;
        self.store(to, ty, item)
    }

    pub fn init_object(&mut self, ty: Type) -> Result<()> {
        let place = self.pop_place()?;
        self.ir.clear(&Repr::of(ty)?, place);
        Ok(())
    }

    pub fn size_of(&mut self, ty: Type) -> Result<()> {
        if ty.lacks_value_layout() {
            let size = self.size_from_context(ty)?;
            let size = self.ir.resize(size, Ty::I32, false);
            return self.push(Item::I32(size));
        }
        let size = if ty.storage == Storage::Void { 1 } else { ty.size()? };
        let size = self.ir.i32(size as i32);
        self.push(Item::I32(size))
    }

    /// `cpblk` and `initblk`.
    pub fn block_operation(&mut self, service: Service) -> Result<()> {
        let (size, source, to) = (self.pop_size()?, self.pop()?, self.pop()?);
        let source = source.reinterpret(&mut self.ir, Storage::Primitive(Primitive::U));
        let source = self.scalar(&source, Storage::Primitive(Primitive::U))?;
        let to = if to.is_zero(&self.ir) { self.ir.word(0) } else { self.scalar(&to, Storage::ByRef)? };
        let zero = self.ir.word(0);
        self.ir.when(Cond::Ne, size, zero, |ir| {
            ir.check(Cond::Eq, to, zero, Trap::NullReference);
            if service == Service::CopyBytes {
                ir.check(Cond::Eq, source, zero, Trap::NullReference);
            }
            match (service, ir.as_const(size)) {
                // These are too short for a reference, which would need the barrier.
                (Service::CopyBytes, Some(size @ (1 | 2 | 4))) if (size as usize) < WORD => {
                    let mem = [Mem::U8, Mem::U16, Mem::I32][size.ilog2() as usize];
                    let bits = ir.read(mem, Place::new(source, 0, Alias::Any));
                    ir.write(mem, Place::new(to, 0, Alias::Any), bits);
                }
                _ => ir.service(service, &[to, source, size]),
            }
        });
        Ok(())
    }

    pub fn allocate_on_stack(&mut self) -> Result<()> {
        let size = self.pop_size()?;
        self.cursor.clauses.require_outside_handlers(self.cursor.offset())?;
        // `mcs` leaves the closure there when a lambda captures the pointer.
        let is_captured = self.stack.len() == 1 && self.cursor.is_followed_by(&[OpCode::Stfld]);
        if !self.stack.is_empty() && !is_captured {
            return Err(invalid("the stack has more than the size"));
        }
        let pointer = self.ir.value(Op::StackAlloc(size), Ty::WORD);
        self.push(Item::Native(pointer))
    }
}
