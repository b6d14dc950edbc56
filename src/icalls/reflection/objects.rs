//! The managed object for each kind of record, and the way back.

use hashbrown::HashMap;
use parking_lot::RwLock;

use super::native::Handle;
use super::{Result, raise};
use crate::abi::Cell;
use crate::loader::{self, KnownField, KnownType, Method, MethodDef, Primitive, Type, known, mono};
use crate::vm::glue::{FromCell, IntoCell, Kind, Returned};
use crate::vm::{self, Array, ByRef, Fault, Object, Root, Storable, Thread};

/// A value that managed code sees as an object.
pub trait Reflect: Sized {
    const KIND: Kind = Kind::Object;
    fn reflect(self, thread: &Thread) -> Result<Option<Object>>;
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

impl FromCell for Info<Type> {
    const KIND: Kind = Kind::Object;
    unsafe fn from_cell(cell: Cell) -> Option<Self> {
        // SAFETY: the caller's promise.
        let object = unsafe { Object::from_cell(cell) }?;
        object.field::<Option<Type>>(mono::Type::_impl).ok()?.get().map(Info)
    }
}

impl FromCell for Info<Method> {
    const KIND: Kind = Kind::Object;
    unsafe fn from_cell(cell: Cell) -> Option<Self> {
        // SAFETY: the caller's promise.
        method_in(unsafe { Object::from_cell(cell) }?).ok()?.map(Info)
    }
}

/// Of some fields that unrelated classes have for one purpose, that of the object's class, or else the first.
pub fn own_field<const COUNT: usize>(object: Object, fields: [KnownField; COUNT]) -> KnownField {
    fields.into_iter().find(|field| field.class.is(object.ty())).unwrap_or(fields[0])
}

/// The method that a `MethodBase` stands for. One that a program is building has none.
pub fn method_in(object: Object) -> loader::Result<Option<Method>> {
    let fields = [
        mono::RuntimeMethodInfo::mhandle,
        mono::RuntimeConstructorInfo::mhandle,
        mono::DynamicMethod::mhandle,
        mono::MethodBuilder::mhandle,
        mono::ConstructorBuilder::mhandle,
        mono::MonoArrayMethod::mhandle,
    ];
    Ok(object.field(own_field(object, fields))?.get())
}

impl<T: Reflect> Reflect for Option<T> {
    const KIND: Kind = T::KIND;
    fn reflect(self, thread: &Thread) -> Result<Option<Object>> {
        self.map_or(Ok(None), |value| value.reflect(thread))
    }
}

impl Reflect for &str {
    const KIND: Kind = Kind::String;
    fn reflect(self, thread: &Thread) -> Result<Option<Object>> {
        Ok(Some(*thread.new_string(self)?))
    }
}

impl Reflect for String {
    const KIND: Kind = Kind::String;
    fn reflect(self, thread: &Thread) -> Result<Option<Object>> {
        self.as_str().reflect(thread)
    }
}

impl Reflect for &[u8] {
    const KIND: Kind = Kind::Array;
    fn reflect(self, thread: &Thread) -> Result<Option<Object>> {
        let array = thread.new_vector(thread.vm.loader.basics().primitive(Primitive::U1), self.len())?;
        array.with_bytes(|bytes| bytes.copy_from_slice(self));
        Ok(Some(*array))
    }
}

impl Reflect for Type {
    fn reflect(self, thread: &Thread) -> Result<Option<Object>> {
        Ok(Some(thread.type_object(self)?))
    }
}

impl Reflect for Method {
    fn reflect(self, thread: &Thread) -> Result<Option<Object>> {
        method_object(thread, self, self.owner).map(Some)
    }
}

/// An array of this class, with the object for each item.
pub fn array_of<T: Reflect>(
    thread: &Thread,
    class: KnownType,
    items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
) -> Result<Array> {
    vector(thread, thread.known(class)?, items, |item| item.reflect(thread))
}

pub fn type_array(thread: &Thread, types: &[Type]) -> Result<Array> {
    array_of(thread, known::Type, types.iter().copied())
}

/// An array of references, with an element made from each item.
pub fn vector<I>(
    thread: &Thread,
    element: Type,
    items: impl IntoIterator<Item = I, IntoIter: ExactSizeIterator>,
    mut make: impl FnMut(I) -> Result<Option<Object>>,
) -> Result<Array> {
    Ok(thread.vector_of(element, items, |item| make(item).map_err(|error| error.into_thrown(thread)))?)
}

/// The objects that have been made, by the addresses of their class, their record and their reflected type.
#[derive(Default)]
struct Objects(RwLock<HashMap<[usize; 3], Root>>);

/// The one object with this key. If there is none, `make` supplies it.
pub fn cached(thread: &Thread, key: [usize; 3], make: impl FnOnce() -> Result<Object>) -> Result<Object> {
    let known = &thread.vm.state::<Objects>().0;
    if let Some(root) = known.read().get(&key) {
        return Ok(root.get(thread)?);
    }
    let root = Root::new(thread, make()?);
    Ok(known.write().entry(key).or_insert(root).get(thread)?)
}

/// The one object of this class for `record`. If there is none, `fill` sets one up.
pub fn unique(
    thread: &Thread,
    class: KnownType,
    record: usize,
    reflected: Option<Type>,
    fill: impl FnOnce(Object) -> Result<()>,
) -> Result<Object> {
    let class = thread.known(class)?;
    cached(thread, [class.address(), record, reflected.map_or(0, |ty| ty.address())], || {
        let object = thread.new_object(class)?;
        fill(object).map(|()| object)
    })
}

/// The record whose handle an object keeps in this field. Only the runtime fills such a field.
pub fn record_in<T>(object: Object, field: KnownField) -> Result<&'static T> {
    let handle = object.field::<usize>(field)?.get();
    // SAFETY: each caller names the kind of record that the runtime puts in that field.
    let record = unsafe { Handle::from_cell(handle.cell()) };
    record
        .map(|Handle(record)| record)
        .ok_or_else(|| raise(Fault::NotSupported, "The object was not made by the runtime."))
}

/// The fields of an object or a struct.
pub struct Fields<'a> {
    thread: &'a Thread,
    class: Type,
    start: ByRef<()>,
}

impl<'a> Fields<'a> {
    pub fn new(thread: &'a Thread, class: Type, start: ByRef<()>) -> Self {
        Self { thread, class, start }
    }

    pub fn of_object(thread: &'a Thread, object: Object) -> Self {
        Self { thread, class: object.ty(), start: object.start() }
    }

    pub fn of_struct(thread: &'a Thread, class: KnownType, start: ByRef<()>) -> Result<Self> {
        Ok(Self { thread, class: thread.known(class)?, start })
    }

    pub fn get<T: Storable>(&self, field: KnownField) -> Result<T> {
        Ok(self.start.field(self.class, field)?.get())
    }

    pub fn set<T: Storable>(&self, field: KnownField, value: T) -> Result<()> {
        self.start.field(self.class, field)?.set(self.thread, value);
        Ok(())
    }

    pub fn reflect(&self, field: KnownField, value: impl Reflect) -> Result<()> {
        self.set(field, value.reflect(self.thread)?)
    }
}

pub fn is_constructor(def: &MethodDef) -> bool {
    matches!(def.name, ".ctor" | ".cctor")
}

/// The object for a method as a member of `reflected`.
pub fn method_object(thread: &Thread, method: Method, reflected: Type) -> Result<Object> {
    let method = method.original()?;
    let class =
        if is_constructor(method.def) { mono::RuntimeConstructorInfo } else { mono::RuntimeMethodInfo };
    if let Some(keeper) = method.def.unit.and_then(|unit| thread.vm.keeper_of(unit)) {
        return Ok(keeper);
    }
    unique(thread, class, method.address(), Some(reflected), |object| {
        describe_method(thread, object, method, reflected)
    })
}

/// Fills in a new object for a method.
pub fn describe_method(thread: &Thread, object: Object, method: Method, reflected: Type) -> Result<()> {
    use mono::{RuntimeConstructorInfo as Constructor, RuntimeMethodInfo as Other};
    object.set(thread, own_field(object, [Other::mhandle, Constructor::mhandle]), Some(method))?;
    object.set(
        thread,
        own_field(object, [Other::name, Constructor::name]),
        method.def.name.reflect(thread)?,
    )?;
    Ok(object.set(
        thread,
        own_field(object, [Other::reftype, Constructor::reftype]),
        reflected.reflect(thread)?,
    )?)
}

struct Records<T: 'static>(RwLock<HashMap<usize, &'static T>>);

impl<T> Default for Records<T> {
    fn default() -> Self {
        Self(RwLock::default())
    }
}

/// The one `T` that belongs to the loader's record at `owner`. It lasts as long as the runtime.
pub fn record<T: Send + Sync>(
    thread: &Thread,
    owner: usize,
    make: impl FnOnce() -> Result<T>,
) -> Result<&'static T> {
    let records = &thread.vm.state::<Records<T>>().0;
    if let Some(&known) = records.read().get(&owner) {
        return Ok(known);
    }
    let made = thread.vm.loader.arena.alloc(make()?);
    Ok(records.write().entry(owner).or_insert(made))
}
