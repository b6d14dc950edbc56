//! The managed object for each kind of record, and the way back.

use hashbrown::HashMap;
use parking_lot::RwLock;

use super::native::Handle;
use super::{Result, raise};
use crate::abi::Cell;
use crate::loader::{Method, MethodDef, Primitive, Type};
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
        // Starting the search at `System.Type` skips the many constants of `RuntimeType`.
        let class = object.ty().ancestors().ok()?.get(2)?;
        object.start().field::<Option<Type>>(*class, "_impl").ok()?.get().map(Info)
    }
}

impl FromCell for Info<Method> {
    const KIND: Kind = Kind::Object;
    unsafe fn from_cell(cell: Cell) -> Option<Self> {
        // SAFETY: the caller's promise.
        unsafe { Object::from_cell(cell) }?.field::<Option<Method>>("mhandle").ok()?.get().map(Info)
    }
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

/// An array of the core library's class of this name, with the object for each item.
pub fn array_of<T: Reflect>(
    thread: &Thread,
    class: &str,
    items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
) -> Result<Array> {
    vector(thread, thread.core_type(class)?, items, |item| item.reflect(thread))
}

pub fn type_array(thread: &Thread, types: &[Type]) -> Result<Array> {
    array_of(thread, "System.Type", types.iter().copied())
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
struct Known(RwLock<HashMap<[usize; 3], Root>>);

/// The one object with this key. If there is none, `make` supplies it.
pub fn cached(thread: &Thread, key: [usize; 3], make: impl FnOnce() -> Result<Object>) -> Result<Object> {
    let known = &thread.vm.state::<Known>().0;
    if let Some(root) = known.read().get(&key) {
        return Ok(root.get(thread)?);
    }
    let root = Root::new(thread, make()?);
    Ok(known.write().entry(key).or_insert(root).get(thread)?)
}

/// The one object of the core library's class `class` for `record`. If there is none, `fill` sets one up.
pub fn unique(
    thread: &Thread,
    class: &'static &'static str,
    record: usize,
    reflected: Option<Type>,
    fill: impl FnOnce(Object) -> Result<()>,
) -> Result<Object> {
    cached(thread, [std::ptr::from_ref(class).addr(), record, reflected.map_or(0, |ty| ty.address())], || {
        let object = thread.new_object(thread.core_type(class)?)?;
        fill(object).map(|()| object)
    })
}

/// The record whose handle an object keeps in this field. Only the runtime fills such a field.
pub fn record_in<T>(object: Object, field: &str) -> Result<&'static T> {
    let handle = object.field::<usize>(field)?.get();
    // SAFETY: each caller names the kind of record that the runtime puts in that field.
    let record = unsafe { Handle::from_cell(handle.cell()) };
    record
        .map(|Handle(record)| record)
        .ok_or_else(|| raise(Fault::NotSupported, "The object was not made by the runtime."))
}

/// The fields of an object or a struct, by name.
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

    pub fn of_struct(thread: &'a Thread, class: &str, start: ByRef<()>) -> Result<Self> {
        Ok(Self { thread, class: thread.core_type(class)?, start })
    }

    pub fn get<T: Storable>(&self, name: &str) -> Result<T> {
        Ok(self.start.field(self.class, name)?.get())
    }

    pub fn set<T: Storable>(&self, name: &str, value: T) -> Result<()> {
        self.start.field(self.class, name)?.set(self.thread, value);
        Ok(())
    }

    pub fn reflect(&self, name: &str, value: impl Reflect) -> Result<()> {
        self.set(name, value.reflect(self.thread)?)
    }
}

pub fn is_constructor(def: &MethodDef) -> bool {
    matches!(def.name, ".ctor" | ".cctor")
}

/// The object for a method as a member of `reflected`.
pub fn method_object(thread: &Thread, method: Method, reflected: Type) -> Result<Object> {
    static METHOD: &str = "System.Reflection.RuntimeMethodInfo";
    static CONSTRUCTOR: &str = "System.Reflection.RuntimeConstructorInfo";
    let method = method.original()?;
    let class = if is_constructor(method.def) { &CONSTRUCTOR } else { &METHOD };
    if let Some(keeper) = method.def.unit.and_then(|unit| thread.vm.keeper_of(unit)) {
        return Ok(keeper);
    }
    unique(thread, class, method.address(), Some(reflected), |object| {
        describe_method(thread, object, method, reflected)
    })
}

/// Fills in a new object for a method.
pub fn describe_method(thread: &Thread, object: Object, method: Method, reflected: Type) -> Result<()> {
    object.set(thread, "mhandle", Some(method))?;
    object.set(thread, "name", method.def.name.reflect(thread)?)?;
    Ok(object.set(thread, "reftype", reflected.reflect(thread)?)?)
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
