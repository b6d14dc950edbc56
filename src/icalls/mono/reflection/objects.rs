//! How a binding turns a record into an object, and reads and writes the fields of such objects.

use crate::abi::Cell;
use crate::icalls::common::pointer::Referent;
use crate::icalls::common::records::Handle;
use crate::icalls::common::reflection::caches::cached;
use crate::icalls::common::reflection::error::{Result, raise, vector};
use crate::loader::{KnownField, KnownType, Primitive, Type, known, mono};
use crate::vm::glue::{FromCell, IntoCell, Kind, Returned};
use crate::vm::{self, Array, ByRef, Fault, Object, Storable, Thread, Variable};

/// A value that managed code sees as an object.
pub trait Reflect: Sized {
    const KIND: Kind = Kind::Object;
    fn reflect(self, thread: &Thread) -> Result<Option<Object<'_>>>;
}

/// As a binding's argument or result, the object that stands for a `T`.
#[derive(Clone, Copy)]
pub struct Info<T>(pub T);

impl<T: Reflect> Returned for Info<T> {
    const KIND: Kind = T::KIND;
    fn finish(self, thread: &Thread) -> vm::Result<Option<Cell>> {
        Ok(Some(self.0.reflect(thread).map_err(|error| error.into_thrown(thread))?.cell()))
    }
}

impl FromCell<'_> for Info<Type> {
    const KIND: Kind = Kind::Object;
    unsafe fn from_cell(cell: Cell) -> Option<Self> {
        // SAFETY: the caller's promise.
        let object = unsafe { Object::from_cell(cell) }?;
        object.field::<Option<Type>>(mono::Type::_impl).ok()?.get().map(Info)
    }
}

/// Of some fields that unrelated classes have for one purpose, that of the object's class, or else the first.
pub fn own_field<const COUNT: usize>(object: Object, fields: [KnownField; COUNT]) -> KnownField {
    fields.into_iter().find(|field| field.class.is(object.ty())).unwrap_or(fields[0])
}

impl<T: Reflect> Reflect for Option<T> {
    const KIND: Kind = T::KIND;
    fn reflect(self, thread: &Thread) -> Result<Option<Object<'_>>> {
        self.map_or(Ok(None), |value| value.reflect(thread))
    }
}

impl Reflect for &str {
    const KIND: Kind = Kind::String;
    fn reflect(self, thread: &Thread) -> Result<Option<Object<'_>>> {
        Ok(Some(*thread.new_string(self)?))
    }
}

impl Reflect for String {
    const KIND: Kind = Kind::String;
    fn reflect(self, thread: &Thread) -> Result<Option<Object<'_>>> {
        self.as_str().reflect(thread)
    }
}

impl Reflect for &[u8] {
    const KIND: Kind = Kind::Array;
    fn reflect(self, thread: &Thread) -> Result<Option<Object<'_>>> {
        let array = thread.new_vector(thread.vm.loader.basics().primitive(Primitive::U1), self.len())?;
        array.with_bytes(|bytes| bytes.copy_from_slice(self));
        Ok(Some(*array))
    }
}

impl Reflect for Type {
    fn reflect(self, thread: &Thread) -> Result<Option<Object<'_>>> {
        Ok(Some(thread.type_object(self)?))
    }
}

/// An array of this class, with the object for each item.
pub fn array_of<T: Reflect>(
    thread: &Thread,
    class: KnownType,
    items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
) -> Result<Array<'_>> {
    vector(thread, thread.known(class)?, items, |item| item.reflect(thread))
}

pub fn type_array<'t>(thread: &'t Thread, types: &[Type]) -> Result<Array<'t>> {
    array_of(thread, known::Type, types.iter().copied())
}

/// The one object of this class for `record`. If there is none, `fill` sets one up.
pub fn unique<'t>(
    thread: &'t Thread,
    class: KnownType,
    record: usize,
    reflected: Option<Type>,
    fill: impl FnOnce(Object<'t>) -> Result<()>,
) -> Result<Object<'t>> {
    let class = thread.known(class)?;
    cached(thread, [class.address(), record, reflected.map_or(0, |ty| ty.address())], || {
        let object = thread.new_object(class)?;
        fill(object).map(|()| object)
    })
}

/// The record whose handle an object keeps in this field. Only the runtime fills such a field.
///
/// # Safety
/// The field is one in which the runtime puts the address of a `T`.
pub unsafe fn record_in<T>(object: Object, field: KnownField) -> Result<&'static T> {
    let handle = object.field::<usize>(field)?.get();
    // SAFETY: the caller's promise.
    let record = unsafe { Handle::from_cell(handle.cell()) };
    record
        .map(|Handle(record)| record)
        .ok_or_else(|| raise(Fault::NotSupported, "The object was not made by the runtime."))
}

/// The fields of an object or a struct.
pub struct Fields<'t> {
    thread: &'t Thread,
    class: Type,
    /// An instance of the class is here.
    start: ByRef<'t, ()>,
}

impl<'t> Fields<'t> {
    pub fn of_object(thread: &'t Thread, object: Object<'t>) -> Self {
        Self { thread, class: object.ty(), start: object.base() }
    }

    /// No field is found unless the variable is a struct.
    pub fn of_value(thread: &'t Thread, value: Variable<'t>) -> Self {
        let class = if value.ty().is_value_type() { value.ty() } else { thread.vm.loader.basics().object };
        Self { thread, class, start: value.place() }
    }

    pub fn of_struct(thread: &'t Thread, class: KnownType, Referent(start): Referent) -> vm::Result<Self> {
        Ok(Self::of_value(thread, start.of_type(thread.known(class)?)))
    }

    fn field<T: Storable<'t>>(&self, field: KnownField) -> Result<ByRef<'t, T>> {
        // SAFETY: each constructor sees to it.
        Ok(unsafe { self.start.field(self.class, field) }?)
    }

    pub fn get<T: Storable<'t>>(&self, field: KnownField) -> Result<T> {
        Ok(self.field(field)?.get())
    }

    pub fn set<T: Storable<'t>>(&self, field: KnownField, value: T) -> Result<()> {
        self.field(field)?.set(self.thread, value);
        Ok(())
    }

    pub fn reflect(&self, field: KnownField, value: impl Reflect) -> Result<()> {
        self.set(field, value.reflect(self.thread)?)
    }
}
