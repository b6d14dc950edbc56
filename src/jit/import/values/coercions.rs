//! What an item becomes when it is passed, stored or returned (ECMA-335 III.1.6).
//!
//! .NET takes more than the standard lists, and compilers and hand-written CIL rely on that. An `int64` is its
//! native integer on AMD64, so the three integer types mix here on every target. An `int32` is always sign-extended.

use crate::ir::{Conversion, Ty, Value};
use crate::jit::convention::{Repr, is_laid_out_alike, mem_of};
use crate::jit::import::importer::Importer;
use crate::jit::import::state::item::{Item, KnownClass};
use crate::loader::{Result, Storage, Type};

impl Importer<'_> {
    /// The value that `item` becomes as a `storage`, which is no struct.
    pub fn scalar(&mut self, item: &Item, storage: Storage) -> Result<Value> {
        let mem = mem_of(storage).ok_or_else(|| item.mismatch("a struct"))?;
        let is_integer = matches!(storage, Storage::Primitive(_)) && !mem.ty().is_float();
        let takes_address = is_integer || storage == Storage::ByRef;
        let value = match *item {
            Item::Ref(value, _) if storage == Storage::Reference => return Ok(value),
            // C++/CLI gets at the characters of a string so.
            Item::Ref(value, class)
                if storage == Storage::ByRef && (class.is_string() || class == KnownClass::Null) =>
            {
                value
            }
            Item::Float(value) if mem.ty().is_float() => return Ok(self.ir.resize_float(value, mem.ty())),
            Item::I32(value) if is_integer => value,
            Item::I64(value) | Item::Native(value) if takes_address => value,
            Item::Pointer(value) if takes_address && mem.size() >= Ty::WORD.size() => {
                self.pins.note_pointer(self.cursor.method, None, storage);
                value
            }
            Item::Address(place) if takes_address && mem.size() >= Ty::WORD.size() => {
                self.pins.note_pointer(self.cursor.method, Some(place), storage);
                self.ir.pointer_to(place)
            }
            _ => return Err(item.mismatch(describe_storage(storage))),
        };
        let value = self.ir.resize(value, mem.ty(), true);
        Ok(if mem.size() < 4 { self.ir.convert(Conversion::Narrow(mem), value, Ty::I32) } else { value })
    }

    /// `item` as a value of type `ty`, with what was known about it.
    pub fn conform(&mut self, item: Item, ty: Type) -> Result<Item> {
        match (self.materialize(item)?, ty.storage) {
            (Item::Ref(value, class), Storage::Reference) => {
                self.guard(value, class, ty)?;
                Ok(Item::Ref(value, class.and_declared(ty)))
            }
            (address @ Item::Address(_), Storage::ByRef) => Ok(address),
            (Item::Struct(own, parts), Storage::Struct) if same_repr(own, ty)? => Ok(Item::Struct(ty, parts)),
            (Item::Block(own, place), Storage::Struct) if same_repr(own, ty)? => Ok(Item::Block(ty, place)),
            (item @ (Item::Struct(own, _) | Item::Block(own, _)), Storage::Struct)
                if is_laid_out_alike(own, ty)? =>
            {
                let place = self.spill(own, item)?;
                Item::borrow(&mut self.ir, place, ty)
            }
            (other, Storage::Struct) => {
                // A hole for any type may yet be filled with a reference.
                self.sharing.require_layout(&self.cursor, ty)?;
                Err(other.mismatch(&format!("a {}", ty.short_name())))
            }
            (other, storage) => Ok(Item::scalar(storage, self.scalar(&other, storage)?)),
        }
    }
}

fn same_repr(a: Type, b: Type) -> Result<bool> {
    Ok(a == b || Repr::of(a)? == Repr::of(b)?)
}

fn describe_storage(storage: Storage) -> &'static str {
    match storage {
        Storage::Primitive(primitive) => primitive.keyword(),
        Storage::Reference => "an object",
        _ => "a pointer",
    }
}
