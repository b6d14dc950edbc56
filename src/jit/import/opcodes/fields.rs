//! Instance fields. Their instructions may name a static one too.

use smallvec::smallvec;

use crate::ir::{Alias, BinaryOp, Lane, Ty, Value, VectorOp};
use crate::jit::convention::Repr;
use crate::jit::emitter::Place;
use crate::jit::import::errors::invalid;
use crate::jit::import::importer::Importer;
use crate::jit::import::state::item::Item;
use crate::loader::{Field, Result, Storage, Type};
use crate::metadata::cil::Prefixes;

impl Importer<'_> {
    pub fn load_field(&mut self, field: Field, prefixes: &Prefixes) -> Result<()> {
        let (holder, ty) = (self.pop()?, field.ty()?);
        let place = match holder {
            _ if field.def.is_static() => self.static_place(field)?,
            Item::I64(_) if field.owner.storage == Storage::Struct => self.field_place(&holder, field)?,
            Item::Struct(..) | Item::I32(_) | Item::I64(_) | Item::Float(_)
                if !field.owner.is_reference() =>
            {
                let Item::Struct(owner, values) = self.conform(holder.clone(), field.owner)? else {
                    // The one field of a primitive or an enum is its value.
                    return self.push(holder);
                };
                let item = match values[..] {
                    [vector] if self.ir.ty(vector) == Ty::V128 && ty.size()? == 8 => {
                        Item::of(ty, smallvec![self.half_of(vector, field.offset()? != 0)])
                    }
                    _ => select_parts(owner, &values, field.offset()? as i32, ty)?,
                };
                return self.push(item);
            }
            Item::Block(..) => self.spill(field.owner, holder)?.plus(field.offset()? as i32),
            _ => self.field_place(&holder, field)?,
        };
        self.push_from(place.with(prefixes), ty)
    }

    pub fn store_field(&mut self, field: Field, prefixes: &Prefixes) -> Result<()> {
        self.note_store(field)?;
        let (value, holder) = (self.pop()?, self.pop()?);
        let place = self.field_place(&holder, field)?;
        self.store(place.with(prefixes), field.ty()?, value)
    }

    pub fn field_address(&mut self, field: Field) -> Result<()> {
        self.note_change(field);
        let item = match self.pop()? {
            // An unmanaged pointer may be null here: that is how programs find a field's offset.
            Item::Native(pointer) if !field.def.is_static() => {
                let offset = self.ir.word(field.offset()? as usize);
                Item::Native(self.ir.binary(BinaryOp::Add, pointer, offset))
            }
            holder => Item::Address(self.field_place(&holder, field)?),
        };
        self.push(item)
    }

    fn half_of(&mut self, vector: Value, is_upper: bool) -> Value {
        if is_upper && !self.compiler.options.uses_extensions {
            // To extract any lane but the first is an extension.
            let lowered = self.ir.vector(VectorOp::InterleaveHigh, Lane::I64, &[vector, vector]);
            return self.ir.vector(VectorOp::Extract(0), Lane::I64, &[lowered]);
        }
        self.ir.vector(VectorOp::Extract(is_upper.into()), Lane::I64, &[vector])
    }

    fn field_place(&mut self, holder: &Item, field: Field) -> Result<Place> {
        if field.def.is_static() {
            return self.static_place(field);
        }
        let is_measured = field.owner.lacks_layout();
        let offset = if is_measured { 0 } else { field.offset()? as i32 };
        let start = match *holder {
            Item::Ref(object, class) if field.owner.is_reference() => {
                self.guard(object, class, field.owner)?;
                self.ir.check_not_null(object);
                Place::new(object, 0, Alias::Field)
            }
            // The address of an object will do, and so will a zero.
            Item::I32(_) | Item::Native(_) if field.owner.is_reference() => self.dereference(holder)?,
            _ if field.owner.is_reference() => return Err(holder.mismatch("an object")),
            _ => self.dereference(holder)?,
        };
        if is_measured { self.field_from_context(start, field) } else { Ok(start.plus(offset)) }
    }
}

/// The field of type `ty` at `offset` in a struct that is held as scalars.
fn select_parts(owner: Type, values: &[Value], offset: i32, ty: Type) -> Result<Item> {
    let range = offset..offset + ty.size()? as i32;
    let repr = Repr::of(owner)?;
    let inside = repr.parts().iter().zip(values).filter(|(part, _)| range.contains(&part.offset));
    match Item::of(ty, inside.map(|(_, &value)| value).collect()) {
        Item::Struct(..) if ty.storage != Storage::Struct => Err(invalid("the field is not in the value")),
        item => Ok(item),
    }
}
