//! An item of the evaluation stack: its values in the IR, and what is known about it.

use smallvec::{SmallVec, smallvec};

use crate::ir::{Value, Values};
use crate::jit::convention::Repr;
use crate::jit::emitter::{Emitter, Place};
use crate::jit::import::errors::invalid;
use crate::loader::queries::has_no_subtypes;
use crate::loader::{LoadError, Method, Primitive, Result, Storage, Type};
use crate::sharing::SlotKey;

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
    /// A `RuntimeMethodHandle` or a `RuntimeFieldHandle`, for the call that comes next.
    MemberToken(SlotKey),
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

    /// The default value of a type.
    pub fn default_of(ir: &mut Emitter<'_>, ty: Type) -> Result<Item> {
        Ok(match Repr::of(ty)? {
            Repr::Scalars(parts) => Item::of(ty, parts.iter().map(|part| ir.zero(part.mem)).collect()),
            block => {
                let place = ir.temporary(ty.size()?);
                ir.clear(&block, place);
                Item::Block(ty, place)
            }
        })
    }

    /// The value at `place`. A block is not copied, so it must be used before anything else is written.
    pub fn borrow(ir: &mut Emitter<'_>, place: Place, ty: Type) -> Result<Item> {
        match Repr::of(ty)? {
            _ if ty.storage == Storage::Void => Err(invalid("void has no values")),
            Repr::Scalars(parts) => Ok(Item::of(ty, ir.read_parts(&parts, place))),
            Repr::Block { .. } => Ok(Item::Block(ty, place)),
        }
    }

    /// The value at `place`.
    pub fn load(ir: &mut Emitter<'_>, place: Place, ty: Type) -> Result<Item> {
        match Item::borrow(ir, place, ty)? {
            block @ Item::Block(..) => block.private_copy(ir),
            scalars => Ok(scalars),
        }
    }

    /// The values that it is passed as. It is not deferred.
    pub fn flatten(&self, ir: &mut Emitter<'_>) -> Values {
        match *self {
            Item::I32(value)
            | Item::I64(value)
            | Item::Native(value)
            | Item::Float(value)
            | Item::Ref(value, _)
            | Item::Pointer(value) => smallvec![value],
            Item::Address(place) | Item::Block(_, place) => smallvec![ir.pointer_to(place)],
            Item::Struct(_, ref parts) => parts.clone(),
            Item::Deferred(_) => Values::new(),
        }
    }

    /// An equal item that does not share memory with this one.
    pub fn private_copy(&self, ir: &mut Emitter<'_>) -> Result<Item> {
        Ok(match *self {
            Item::Block(ty, place) => Item::Block(ty, ir.duplicate(place, ty.size()?)),
            _ => self.clone(),
        })
    }

    /// Whether it is an integer that stands for null.
    pub fn is_zero(&self, ir: &Emitter<'_>) -> bool {
        matches!(*self, Item::I32(value) | Item::Native(value) if ir.as_const(value) == Some(0))
    }

    /// What a store, a return or an operator makes of an address that is of another kind than `storage`. A call
    /// takes no such argument.
    pub fn reinterpret(self, ir: &mut Emitter<'_>, storage: Storage) -> Item {
        use Primitive::{I, I4, I8, U, U4, U8};
        match (&self, storage) {
            (_, Storage::Reference | Storage::ByRef) if self.is_zero(ir) => {
                Item::Ref(ir.word(0), KnownClass::Null)
            }
            (Item::Ref(_, KnownClass::Null), Storage::Primitive(I4 | U4)) => Item::I32(ir.i32(0)),
            (&Item::Native(address), Storage::Reference) => Item::Ref(address, KnownClass::Unknown),
            (&Item::Ref(address, _), Storage::ByRef | Storage::Primitive(I | U | I8 | U8)) => {
                Item::Native(address)
            }
            _ => self,
        }
    }
}
