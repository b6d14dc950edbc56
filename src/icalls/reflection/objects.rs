//! The managed object for each kind of record, and the way back.

use hashbrown::HashMap;
use parking_lot::RwLock;

use super::Result;
use crate::abi::Cell;
use crate::loader::{Method, Type};
use crate::vm::glue::{FromCell, IntoCell, Kind, Returned};
use crate::vm::{self, Array, Object, Root, Thread};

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

/// The one object of the core library's class `class` for `record`. If there is none, `fill` sets one up.
pub fn unique(
    thread: &Thread,
    class: &'static &'static str,
    record: usize,
    reflected: Option<Type>,
    fill: impl FnOnce(Object) -> Result<()>,
) -> Result<Object> {
    let known = &thread.vm.state::<Known>().0;
    let key = [std::ptr::from_ref(class).addr(), record, reflected.map_or(0, |ty| ty.address())];
    if let Some(root) = known.read().get(&key) {
        return Ok(root.get(thread)?);
    }
    let object = thread.new_object(thread.core_type(class)?)?;
    fill(object)?;
    let root = Root::new(thread, object);
    Ok(known.write().entry(key).or_insert(root).get(thread)?)
}

pub fn is_constructor(method: Method) -> bool {
    matches!(method.def.name, ".ctor" | ".cctor")
}

/// The object for a method as a member of `reflected`.
pub fn method_object(thread: &Thread, method: Method, reflected: Type) -> Result<Object> {
    static METHOD: &str = "System.Reflection.RuntimeMethodInfo";
    static CONSTRUCTOR: &str = "System.Reflection.RuntimeConstructorInfo";
    let class = if is_constructor(method) { &CONSTRUCTOR } else { &METHOD };
    unique(thread, class, method.address(), Some(reflected), |object| {
        object.set(thread, "mhandle", Some(method))?;
        object.set(thread, "name", method.def.name.reflect(thread)?)?;
        Ok(object.set(thread, "reftype", reflected.reflect(thread)?)?)
    })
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
