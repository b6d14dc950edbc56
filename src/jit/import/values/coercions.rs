//! What an item becomes when it is passed, stored or returned (ECMA-335 III.1.6).
//!
//! .NET takes more than the standard lists, and compilers and hand-written CIL rely on that. An `int64` is its
//! native integer on AMD64, so the three integer types mix here on every target. An `int32` is always sign-extended.

use crate::ir::{Conversion, Ty, Value};
use crate::jit::convention::{Repr, mem_of};
use crate::jit::import::{Importer, Item, KnownClass};
use crate::loader::{Primitive, Result, Storage, Type};

impl Importer<'_> {
    /// Whether `item` is an integer that stands for null.
    pub fn is_zero(&self, item: &Item) -> bool {
        matches!(*item, Item::I32(value) | Item::Native(value) if self.ir.as_const(value) == Some(0))
    }

    /// What a store, a return or an operator makes of an address that is of another kind than `storage`. A call
    /// takes no such argument.
    pub fn reinterpret(&mut self, item: Item, storage: Storage) -> Item {
        use Primitive::{I, I4, I8, U, U4, U8};
        match (&item, storage) {
            (_, Storage::Reference | Storage::ByRef) if self.is_zero(&item) => {
                Item::Ref(self.ir.word(0), KnownClass::Null)
            }
            (Item::Ref(_, KnownClass::Null), Storage::Primitive(I4 | U4)) => Item::I32(self.ir.i32(0)),
            (&Item::Native(address), Storage::Reference) => Item::Ref(address, KnownClass::Unknown),
            (&Item::Ref(address, _), Storage::ByRef | Storage::Primitive(I | U | I8 | U8)) => {
                Item::Native(address)
            }
            _ => item,
        }
    }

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
            Item::Float(value) if mem.ty().is_float() => return Ok(self.resize_float(value, mem.ty())),
            Item::I32(value) if is_integer => value,
            Item::I64(value) | Item::Native(value) if takes_address => value,
            Item::Pointer(value) if takes_address && mem.size() >= Ty::WORD.size() => {
                self.note_pointer(None, storage);
                value
            }
            Item::Address(place) if takes_address && mem.size() >= Ty::WORD.size() => {
                self.note_pointer(Some(place), storage);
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
                self.borrow(place, ty)
            }
            (other, Storage::Struct) => Err(other.mismatch(&format!("a {}", ty.short_name()))),
            (other, storage) => Ok(Item::scalar(storage, self.scalar(&other, storage)?)),
        }
    }
}

fn same_repr(a: Type, b: Type) -> Result<bool> {
    Ok(a == b || Repr::of(a)? == Repr::of(b)?)
}

/// Whether the bytes of one struct can be taken for the other.
pub fn is_laid_out_alike(a: Type, b: Type) -> Result<bool> {
    let (a, b) = (a.layout()?, b.layout()?);
    Ok(a.size == b.size && a.references == b.references)
}

fn describe_storage(storage: Storage) -> &'static str {
    match storage {
        Storage::Primitive(primitive) => primitive.keyword(),
        Storage::Reference => "an object",
        _ => "a pointer",
    }
}
