//! The evaluation stack, as the importer models it.

use smallvec::{SmallVec, smallvec};

use super::{Importer, Place, invalid};
use crate::ir::{Alias, BinaryOp, Cond, Conversion, Mem, Ty, Value, Values};
use crate::jit::convention::{Repr, mem_of};
use crate::jit::types::has_no_subtypes;
use crate::loader::{LoadError, Method, Primitive, Result, Storage, Type};

pub type Items = SmallVec<[Item; 4]>;

/// What is known about the class of an object, if the reference is not null.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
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
    Ref(Value, Class),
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

impl Class {
    /// What a declared type says.
    pub fn declared(ty: Type) -> Self {
        if has_no_subtypes(ty) { Class::Exactly(ty) } else { Class::AtLeast(ty) }
    }

    pub fn ty(self) -> Option<Type> {
        match self {
            Class::AtLeast(ty) | Class::Exactly(ty) => Some(ty),
            Class::Null | Class::Unknown => None,
        }
    }

    fn is_string(self) -> bool {
        self.ty().is_some_and(|ty| ty == ty.loader.basics().string)
    }

    /// What is known if this or `other` holds.
    pub fn or(self, other: Class) -> Class {
        match (self, other) {
            (Class::Null, known) | (known, Class::Null) => known,
            _ if self == other => self,
            _ => self.ty().filter(|_| self.ty() == other.ty()).map_or(Class::Unknown, Class::AtLeast),
        }
    }

    /// What is known of a reference that is also declared to be a `ty`.
    pub fn and_declared(self, ty: Type) -> Class {
        match self {
            Class::Null | Class::Exactly(_) => self,
            Class::AtLeast(known) if known == ty || ty == ty.loader.basics().object => self,
            Class::AtLeast(known) if !known.is_interface() && known.is_subtype_of(ty).unwrap_or(false) => {
                self
            }
            _ => Class::declared(ty),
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
            Storage::Reference => Item::Ref(value, Class::Unknown),
            _ => Item::Pointer(value),
        }
    }

    /// The item that a value of type `ty` with these parts is pushed as.
    pub fn of(ty: Type, parts: Values) -> Self {
        match (ty.storage, &parts[..]) {
            (Storage::Reference, &[value]) => Item::Ref(value, Class::declared(ty)),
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
    pub(super) fn push(&mut self, item: Item) -> Result<()> {
        self.frame.stack.push(item);
        Ok(())
    }

    pub(super) fn push_deferred(&mut self, deferred: Deferred) -> Result<()> {
        self.push(Item::Deferred(deferred))
    }

    pub(super) fn push_bool(&mut self, value: bool) -> Result<()> {
        let value = self.ir.i32(value.into());
        self.push(Item::I32(value))
    }

    /// The index of the item that has `above` items over it.
    pub(super) fn stack_index(&self, above: usize) -> Result<usize> {
        self.frame.stack.len().checked_sub(above + 1).ok_or_else(underflow)
    }

    /// The top item, which may be deferred.
    pub(super) fn pop_raw(&mut self) -> Result<Item> {
        self.frame.stack.pop().ok_or_else(underflow)
    }

    pub(super) fn pop(&mut self) -> Result<Item> {
        let item = self.pop_raw()?;
        self.materialize(item)
    }

    pub(super) fn pop_ref(&mut self) -> Result<(Value, Class)> {
        match self.pop()? {
            Item::Ref(value, class) => Ok((value, class)),
            other => Err(other.mismatch("an object")),
        }
    }

    /// Pops a reference, and throws if it is null.
    pub(super) fn pop_object(&mut self) -> Result<(Value, Class)> {
        let (object, class) = self.pop_ref()?;
        self.ir.check_not_null(object);
        Ok((object, class))
    }

    /// Pops an `int32` or a native integer, as it is.
    pub(super) fn pop_index(&mut self) -> Result<Value> {
        match self.pop()? {
            Item::I32(value) | Item::Native(value) => Ok(value),
            // Mono takes an int64 too, and so does .NET where it is native. One that no array can reach becomes -1.
            Item::I64(value) => {
                let (zero, limit) = (self.ir.i32(0), self.ir.int(Ty::I64, i32::MAX.into()));
                let is_beyond = self.ir.compare(Cond::GtU, value, limit);
                let mask = self.ir.binary(BinaryOp::Sub, zero, is_beyond);
                let low = self.ir.resize(value, Ty::I32, true);
                Ok(self.ir.binary(BinaryOp::Or, low, mask))
            }
            other => Err(other.mismatch("an int32 or a native int")),
        }
    }

    /// Pops a value of a type that is no struct.
    pub(super) fn pop_scalar(&mut self, storage: Storage) -> Result<Value> {
        let item = self.pop()?;
        self.scalar(&item, storage)
    }

    /// Pops a pointer, and throws if it is null.
    pub(super) fn pop_place(&mut self) -> Result<Place> {
        let item = self.pop()?;
        self.dereference(&item)
    }

    pub(super) fn dereference(&mut self, item: &Item) -> Result<Place> {
        if let Item::Address(place) = item {
            return Ok(*place);
        }
        let pointer = self.scalar(item, Storage::ByRef)?;
        self.ir.check_not_null(pointer);
        Ok(Place::new(pointer, 0, Alias::Any))
    }

    pub(super) fn materialize(&mut self, item: Item) -> Result<Item> {
        match item {
            Item::Deferred(Deferred::Box(ty, value)) => self.allocate_box(ty, *value),
            Item::Deferred(deferred) => self.make_handle(deferred),
            other => Ok(other),
        }
    }

    /// The value that `item` becomes when it is stored or passed (ECMA-335 III.1.6).
    pub(super) fn scalar(&mut self, item: &Item, storage: Storage) -> Result<Value> {
        use Primitive::{I, U};
        let mem = mem_of(storage).ok_or_else(|| item.mismatch("a struct"))?;
        let is_word = matches!(storage, Storage::ByRef | Storage::Primitive(I | U));
        let is_integer = matches!(storage, Storage::Primitive(_)) && !mem.ty().is_float();
        let value = match *item {
            Item::Ref(value, _) if storage == Storage::Reference => return Ok(value),
            // C++/CLI gets at the characters of a string so.
            Item::Ref(text, class) if storage == Storage::ByRef && class.is_string() => return Ok(text),
            Item::Float(value) if mem.ty().is_float() => return Ok(self.resize_float(value, mem.ty())),
            Item::Native(value) if is_word => return Ok(value),
            Item::Pointer(value) if is_word => {
                self.note_pointer(None, storage);
                return Ok(value);
            }
            Item::Address(place) if is_word => {
                self.note_pointer(Some(place), storage);
                return Ok(self.ir.pointer_to(place));
            }
            Item::I64(value) if is_integer && mem == Mem::I64 => return Ok(value),
            Item::I32(value) if is_integer && (is_word || mem != Mem::I64) => value,
            Item::Native(value) if is_integer => value,
            _ => return Err(item.mismatch(describe_storage(storage))),
        };
        let value = self.ir.resize(value, mem.ty(), storage != Storage::Primitive(U));
        Ok(if mem.size() < 4 { self.ir.convert(Conversion::Narrow(mem), value, Ty::I32) } else { value })
    }

    /// `item` as a value of type `ty`, with what was known about it.
    pub(super) fn conform(&mut self, item: Item, ty: Type) -> Result<Item> {
        match (self.materialize(item)?, ty.storage) {
            (Item::Ref(value, class), Storage::Reference) => {
                self.guard(value, class, ty)?;
                Ok(Item::Ref(value, class.and_declared(ty)))
            }
            (address @ Item::Address(_), Storage::ByRef) => Ok(address),
            (Item::Struct(own, parts), Storage::Struct) if same_repr(own, ty)? => Ok(Item::Struct(ty, parts)),
            (Item::Block(own, place), Storage::Struct) if same_repr(own, ty)? => Ok(Item::Block(ty, place)),
            (other, Storage::Struct) => Err(other.mismatch(&format!("a {}", ty.short_name()))),
            (other, storage) => Ok(Item::scalar(storage, self.scalar(&other, storage)?)),
        }
    }

    /// The values that an item is passed as. It is not deferred.
    pub(super) fn flatten(&mut self, item: &Item) -> Values {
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
    pub(super) fn default_value(&mut self, ty: Type) -> Result<Item> {
        Ok(match Repr::of(ty)? {
            Repr::Scalars(parts) => Item::of(ty, parts.iter().map(|part| self.ir.zero(part.mem)).collect()),
            block => {
                let place = self.ir.temporary(ty.size()?);
                self.ir.clear(&block, place);
                Item::Block(ty, place)
            }
        })
    }

    pub(super) fn duplicate_top(&mut self) -> Result<()> {
        let item = self.pop()?;
        let copy = self.private_copy(&item)?;
        self.push(item)?;
        self.push(copy)
    }

    /// An equal item that does not share memory with `item`.
    pub(super) fn private_copy(&mut self, item: &Item) -> Result<Item> {
        Ok(match *item {
            Item::Block(ty, place) => Item::Block(ty, self.ir.duplicate(place, ty.size()?)),
            _ => item.clone(),
        })
    }
}

fn underflow() -> LoadError {
    invalid("the stack is empty")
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
