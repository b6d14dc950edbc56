//! The evaluation stack, as the importer models it.

use smallvec::{SmallVec, smallvec};

use crate::ir::{Alias, BinaryOp, Cond, Ty, Value, Values};
use crate::jit::convention::Repr;
use crate::jit::import::{Importer, Place, invalid};
use crate::loader::queries::has_no_subtypes;
use crate::loader::{LoadError, Method, Primitive, Result, Storage, Type};

pub type Items = SmallVec<[Item; 4]>;

/// What is known about the class of an object, if the reference is not null.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum KnownClass {
    /// Nothing: the reference is null.
    Null,
    Unknown,
    AtLeast(Type),
    Exactly(Type),
}

/// An entry of the stack.
#[derive(Clone)]
pub enum Item {
    I32(Value),
    I64(Value),
    Native(Value),
    /// Of either precision.
    Float(Value),
    Ref(Value, KnownClass),
    /// A managed pointer that may be null.
    Pointer(Value),
    /// A managed pointer to a known kind of memory.
    Address(Place),
    /// A struct, as its scalars.
    Struct(Type, Values),
    /// A struct, in memory that nothing else changes before the item is used.
    Block(Type, Place),
    Deferred(Deferred),
}

/// A value that is made only if its consumer cannot do without.
#[derive(Clone)]
pub enum Deferred {
    /// The box of a value, whose type is not `Nullable`.
    Box(Type, Box<Item>),
    /// A `RuntimeTypeHandle`.
    Token(Type),
    /// The `System.Type` of a type.
    TypeOf(Type),
    /// The `System.Type` of the class with this vtable.
    TypeOfVTable(Value),
    /// A pointer to a method.
    Function(Method),
    /// A pointer to what this entry runs.
    FunctionOfEntry(Value),
}

impl KnownClass {
    /// What a declared type says.
    pub fn declared(ty: Type) -> Self {
        if has_no_subtypes(ty) { KnownClass::Exactly(ty) } else { KnownClass::AtLeast(ty) }
    }

    pub fn ty(self) -> Option<Type> {
        match self {
            KnownClass::AtLeast(ty) | KnownClass::Exactly(ty) => Some(ty),
            KnownClass::Null | KnownClass::Unknown => None,
        }
    }

    pub fn is_string(self) -> bool {
        self.ty().is_some_and(|ty| ty == ty.loader.basics().string)
    }

    /// What is known if this or `other` holds.
    pub fn or(self, other: KnownClass) -> KnownClass {
        match (self, other) {
            (KnownClass::Null, known) | (known, KnownClass::Null) => known,
            _ if self == other => self,
            _ => {
                self.ty().filter(|_| self.ty() == other.ty()).map_or(KnownClass::Unknown, KnownClass::AtLeast)
            }
        }
    }

    /// What is known of a reference that is also declared to be a `ty`.
    pub fn and_declared(self, ty: Type) -> KnownClass {
        match self {
            KnownClass::Null | KnownClass::Exactly(_) => self,
            KnownClass::AtLeast(known) if known == ty || ty == ty.loader.basics().object => self,
            KnownClass::AtLeast(known)
                if !known.is_interface() && known.is_subtype_of(ty).unwrap_or(false) =>
            {
                self
            }
            _ => KnownClass::declared(ty),
        }
    }
}

impl Item {
    /// The item that a scalar of this storage is pushed as.
    pub fn scalar(storage: Storage, value: Value) -> Self {
        use Primitive::*;
        match storage {
            Storage::Primitive(I8 | U8) => Item::I64(value),
            Storage::Primitive(I | U) => Item::Native(value),
            Storage::Primitive(R4 | R8) => Item::Float(value),
            Storage::Primitive(_) => Item::I32(value),
            Storage::Reference => Item::Ref(value, KnownClass::Unknown),
            _ => Item::Pointer(value),
        }
    }

    /// The item that a value of type `ty` with these parts is pushed as.
    pub fn of(ty: Type, parts: Values) -> Self {
        match (ty.storage, &parts[..]) {
            (Storage::Reference, &[value]) => Item::Ref(value, KnownClass::declared(ty)),
            (Storage::Primitive(_) | Storage::ByRef, &[value]) => Item::scalar(ty.storage, value),
            _ => Item::Struct(ty, parts),
        }
    }

    /// Its stack type, for a message.
    pub fn describe(&self) -> String {
        match self {
            Item::I32(_) => "an int32".into(),
            Item::I64(_) => "an int64".into(),
            Item::Native(_) => "a native int".into(),
            Item::Float(_) => "a float".into(),
            Item::Ref(..) => "an object".into(),
            Item::Pointer(_) | Item::Address(_) => "a managed pointer".into(),
            Item::Struct(ty, _) | Item::Block(ty, _) => format!("a {}", ty.short_name()),
            Item::Deferred(_) => "a value".into(),
        }
    }

    pub fn mismatch(&self, wanted: &str) -> LoadError {
        invalid(format!("the stack has {} where {wanted} is needed", self.describe()))
    }
}

impl Importer<'_> {
    pub fn push(&mut self, item: Item) -> Result<()> {
        self.cursor.stack.push(item);
        Ok(())
    }

    pub fn push_deferred(&mut self, deferred: Deferred) -> Result<()> {
        self.push(Item::Deferred(deferred))
    }

    pub fn push_bool(&mut self, value: bool) -> Result<()> {
        let value = self.ir.i32(value.into());
        self.push(Item::I32(value))
    }

    /// The index of the item that has `above` items over it.
    pub fn stack_index(&self, above: usize) -> Result<usize> {
        self.cursor.stack.len().checked_sub(above + 1).ok_or_else(underflow)
    }

    /// The top item, which may be deferred.
    pub fn pop_raw(&mut self) -> Result<Item> {
        self.cursor.stack.pop().ok_or_else(underflow)
    }

    pub fn pop(&mut self) -> Result<Item> {
        let item = self.pop_raw()?;
        self.materialize(item)
    }

    pub fn pop_ref(&mut self) -> Result<(Value, KnownClass)> {
        match self.pop()? {
            Item::Ref(value, class) => Ok((value, class)),
            zero if self.is_zero(&zero) => Ok((self.ir.word(0), KnownClass::Null)),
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
            Item::I64(value) => Ok(self.narrow_index(value)),
            other => Err(other.mismatch("an int32 or a native int")),
        }
    }

    /// An index as an `I32`. One that no array or table can reach stays so.
    pub fn narrow_index(&mut self, index: Value) -> Value {
        if self.ir.ty(index) == Ty::I32 {
            return index;
        }
        let (zero, limit) = (self.ir.i32(0), self.ir.int(Ty::I64, i32::MAX.into()));
        let is_beyond = self.ir.compare(Cond::GtU, index, limit);
        let mask = self.ir.binary(BinaryOp::Sub, zero, is_beyond);
        let low = self.ir.resize(index, Ty::I32, true);
        self.ir.binary(BinaryOp::Or, low, mask)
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
        let pointer = if self.is_zero(item) { self.ir.word(0) } else { self.scalar(item, Storage::ByRef)? };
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

    /// The values that an item is passed as. It is not deferred.
    pub fn flatten(&mut self, item: &Item) -> Values {
        match *item {
            Item::I32(value)
            | Item::I64(value)
            | Item::Native(value)
            | Item::Float(value)
            | Item::Ref(value, _)
            | Item::Pointer(value) => smallvec![value],
            Item::Address(place) | Item::Block(_, place) => smallvec![self.ir.pointer_to(place)],
            Item::Struct(_, ref parts) => parts.clone(),
            Item::Deferred(_) => Values::new(),
        }
    }

    /// The default value of a type.
    pub fn default_value(&mut self, ty: Type) -> Result<Item> {
        Ok(match Repr::of(ty)? {
            Repr::Scalars(parts) => Item::of(ty, parts.iter().map(|part| self.ir.zero(part.mem)).collect()),
            block => {
                let place = self.ir.temporary(ty.size()?);
                self.ir.clear(&block, place);
                Item::Block(ty, place)
            }
        })
    }

    pub fn duplicate_top(&mut self) -> Result<()> {
        let item = self.pop()?;
        let copy = self.private_copy(&item)?;
        self.push(item)?;
        self.push(copy)
    }

    /// An equal item that does not share memory with `item`.
    pub fn private_copy(&mut self, item: &Item) -> Result<Item> {
        Ok(match *item {
            Item::Block(ty, place) => Item::Block(ty, self.ir.duplicate(place, ty.size()?)),
            _ => item.clone(),
        })
    }
}

fn underflow() -> LoadError {
    invalid("the stack is empty")
}
