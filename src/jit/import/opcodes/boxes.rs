//! Boxing and unboxing. A box is allocated only when something needs the object.

use crate::abi::{object, vtable};
use crate::ir::{Address, Alias, Cond, Failure, Mem, Ty, Value};
use crate::jit::emitter::{Emitter, Place};
use crate::jit::import::errors::{invalid, invalid_in};
use crate::jit::import::importer::Importer;
use crate::jit::import::state::item::{Deferred, Item, KnownClass};
use crate::loader::{LoadError, Nullable, Primitive, Result, Storage, Type};
use crate::metadata::Token;
use crate::metadata::cil::OpCode;

fn stays_on_stack(ty: Type) -> LoadError {
    invalid(format!("'{ty}' is a ref struct, and cannot be boxed"))
}

impl Importer<'_> {
    /// `box`. A ref struct may only be tested or unboxed again, which takes no object. Where it is a type argument,
    /// only the path that needs the object fails.
    pub fn box_instruction(&mut self, token: Token) -> Result<()> {
        use OpCode::{Brfalse, Brtrue, Isinst, UnboxAny};
        let ty = self.cursor.ty(token)?;
        if ty.is_by_ref_like()?
            && self.cursor.scope.ty(token)?.def().is_some()
            && !self.cursor.is_followed_by(&[Brtrue, Brfalse, Isinst, UnboxAny])
        {
            return Err(stays_on_stack(ty));
        }
        self.box_value(ty)
    }

    pub fn box_value(&mut self, ty: Type) -> Result<()> {
        if let Some(nullable) = ty.as_nullable() {
            if self.tests_for_null_next() {
                return self.push_presence(nullable);
            }
            return self.call_expanded(nullable.boxing()?);
        } else if ty.is_reference() {
            // A deferred item that is a reference can stay so.
            return self.stack.index_under(0).map(drop);
        } else if ty.storage == Storage::ByRef {
            return Err(invalid("a managed pointer cannot be boxed"));
        }
        self.sharing.require_layout(&self.cursor, ty)?;
        let value = self.pop()?;
        let value = self.conform(value, ty)?;
        self.push_deferred(Deferred::Box(ty, Box::new(value)))
    }

    fn tests_for_null_next(&self) -> bool {
        use OpCode::{Beq, BneUn, Brfalse, Brtrue, Ceq, CgtUn, Ldnull};
        let mut opcodes = self.cursor.following().iter().map(|next| next.opcode);
        matches!(
            (opcodes.next(), opcodes.next()),
            (Some(Brtrue | Brfalse), _) | (Some(Ldnull), Some(Ceq | CgtUn | Beq | BneUn))
        )
    }

    /// Replaces a nullable value with a stand-in for its box, which is good only for a comparison with null.
    fn push_presence(&mut self, nullable: Nullable) -> Result<()> {
        let value = self.pop()?;
        let place = self.spill(nullable.ty, value)?;
        self.push(Item::Address(place))?;
        self.call_expanded(nullable.has_value()?)?;
        let has_value = self.pop_scalar(Storage::Primitive(Primitive::I4))?;
        let word = self.ir.resize(has_value, Ty::WORD, false);
        self.push(Item::Ref(word, KnownClass::Unknown))
    }

    pub fn allocate_box(&mut self, ty: Type, value: Item) -> Result<Item> {
        if ty.is_by_ref_like()? {
            self.raise(invalid_in(self.cursor.method, &stays_on_stack(ty)));
            self.blocks.resume_nowhere(&mut self.ir);
        }
        let object = self.allocate(ty)?;
        self.store(Place::new(object, object::FIELDS, Alias::Field), ty, value)?;
        Ok(Item::Ref(object, KnownClass::Exactly(ty)))
    }

    /// `unbox`
    pub fn unbox_address(&mut self, ty: Type) -> Result<()> {
        let place = if ty.nullable_value().is_some() {
            self.unbox_any(ty)?;
            let value = self.pop()?;
            self.spill(ty, value)?
        } else {
            self.pop_box(ty)?
        };
        self.push(Item::Address(place))
    }

    pub fn unbox_any(&mut self, ty: Type) -> Result<()> {
        if ty.is_reference() {
            return self.cast(ty);
        }
        match (self.stack.pop()?, ty.as_nullable()) {
            (Item::Deferred(Deferred::Box(own, value)), _) if own.unboxes_as(ty) => self.push(*value),
            (other, Some(nullable)) => {
                self.push(other)?;
                // A nullable enum, unlike a bare one, is not unboxed from its underlying type.
                self.cast(ty)?;
                self.call_expanded(nullable.unboxing()?)
            }
            (other, None) => {
                self.push(other)?;
                let place = self.pop_box(ty)?;
                self.push_from(place, ty)
            }
        }
    }

    /// Pops a box of `ty`, and returns where its value is.
    fn pop_box(&mut self, ty: Type) -> Result<Place> {
        if ty.is_reference() || ty.storage == Storage::ByRef {
            return Err(invalid(format!("'{ty}' is no value type")));
        }
        self.sharing.require_layout(&self.cursor, ty)?;
        self.sharing.require_exact_box(&self.cursor, &self.stack, ty)?;
        let (object, class) = self.pop_object()?;
        let place = Place::new(object, object::FIELDS, Alias::Field);
        if matches!(class, KnownClass::Exactly(known) if known.unboxes_as(ty)) {
            return Ok(place);
        }
        let actual = self.ir.vtable_of(object);
        let failure = |target| Failure::Cast { class: actual, target };
        match ty.storage {
            // The hole may be filled with a primitive, an enum, or a struct that wraps one.
            Storage::Primitive(_) if ty.is_value_hole() => {
                let expected = self.vtable(ty)?;
                self.ir.rarely_when(Cond::Ne, actual, expected, |ir| {
                    let (own, wanted, none) = (ir.underlying(actual), ir.underlying(expected), ir.i32(0));
                    ir.check(Cond::Eq, wanted, none, failure(expected));
                    ir.check(Cond::Ne, own, wanted, failure(expected));
                });
            }
            Storage::Primitive(primitive) => {
                let (own, wanted) =
                    (self.ir.underlying(actual), self.ir.i32(primitive.element_type().into()));
                // An enum in a generic class is not worth a lookup, so the message names its underlying type.
                let named =
                    self.vtable(if ty.has_holes() { self.basics.primitive(primitive) } else { ty })?;
                self.ir.check(Cond::Ne, own, wanted, failure(named));
            }
            _ => {
                let expected = self.vtable(ty)?;
                self.ir.check(Cond::Ne, actual, expected, failure(expected));
            }
        }
        Ok(place)
    }
}

impl Emitter<'_> {
    /// The element type of the primitive or enum with this vtable, or zero for any other type.
    fn underlying(&mut self, vtable: Value) -> Value {
        self.load(Mem::U8, Address::at(vtable, vtable::UNDERLYING), Alias::Immutable)
    }
}
