//! The types in which the library passes its arguments.

use crate::abi::Cell;
use crate::icalls::common::pointer::Pointer;
use crate::loader::{Method, Type, dotnet};
use crate::vm::glue::{FromCell, Kind, Returned};
use crate::vm::{ByRef, Fault, Object, Result, Str, Thread, handles};

/// A `TypeHandle` or a `MethodTable*`, as an argument or a result.
#[derive(Clone, Copy)]
pub struct TypeHandle(pub Type);

impl FromCell<'_> for TypeHandle {
    const KIND: Kind = Kind::Word;
    unsafe fn from_cell(cell: Cell) -> Option<Self> {
        // SAFETY: the caller's promise.
        (cell != 0).then(|| Self(unsafe { handles::type_in_record(cell as usize) }))
    }
}

impl Returned for TypeHandle {
    const KIND: Kind = Kind::Word;
    fn finish(self, thread: &Thread) -> Result<Option<Cell>> {
        Ok(Some(thread.load(thread.vm.type_handle(self.0))? as Cell))
    }
}

/// A `RuntimeType`, or a `RuntimeTypeHandle`, which is one.
#[derive(Clone, Copy)]
pub struct RuntimeType(pub Type);

impl FromCell<'_> for RuntimeType {
    const KIND: Kind = Kind::Object;
    unsafe fn from_cell(cell: Cell) -> Option<Self> {
        // SAFETY: the caller's promise.
        let handle =
            unsafe { Object::from_cell(cell) }?.field::<usize>(dotnet::RuntimeType::m_handle).ok()?.get();
        // SAFETY: only the runtime fills that field.
        unsafe { TypeHandle::from_cell(handle as Cell) }.map(|TypeHandle(ty)| Self(ty))
    }
}

/// A `QCallTypeHandle`, a `QCallModule` or a `QCallAssembly`, as the handle that is its second word.
#[derive(Clone, Copy)]
pub struct QCall<T>(pub T);

/// A `QCallTypeHandle`.
pub type QCallType = QCall<TypeHandle>;

impl<'t, T: FromCell<'t>> FromCell<'t> for QCall<T> {
    const KIND: Kind = Kind::ByRef(2 * size_of::<usize>());
    unsafe fn from_cell(cell: Cell) -> Option<Self> {
        // SAFETY: a struct of two words comes as a pointer to a copy.
        unsafe {
            T::from_cell(std::ptr::with_exposed_provenance::<usize>(cell as usize).add(1).read() as Cell)
        }
        .map(Self)
    }
}

/// An `ObjectHandleOnStack` or a `StringHandleOnStack`: a variable of the caller's, for an argument or a result.
#[derive(Clone, Copy)]
pub struct OnStack<'t>(ByRef<'t, Option<Object<'t>>>);

impl<'t> FromCell<'t> for OnStack<'t> {
    const KIND: Kind = Kind::Word;
    unsafe fn from_cell(cell: Cell) -> Option<Self> {
        // SAFETY: the caller's promise.
        unsafe { ByRef::from_cell(cell) }.map(Self)
    }
}

impl<'t> OnStack<'t> {
    pub fn get(self) -> Option<Object<'t>> {
        self.0.get()
    }

    /// The object, which must not be null.
    pub fn object(self, thread: &Thread) -> Result<Object<'t>> {
        self.get().ok_or_else(|| thread.fault(Fault::NullReference))
    }

    pub fn string(self, thread: &Thread) -> Result<Str<'t>> {
        self.object(thread)?.as_str().ok_or_else(|| thread.fault(Fault::InvalidCast))
    }

    pub fn set(self, thread: &Thread, object: impl Into<Option<Object<'t>>>) {
        self.0.set(thread, object.into());
    }

    pub fn set_text(self, thread: &'t Thread, text: &str) -> Result<()> {
        self.set(thread, *thread.new_string(text)?);
        Ok(())
    }
}

/// A `BOOL`, which has four bytes.
#[derive(Clone, Copy)]
pub struct Bool(pub bool);

impl FromCell<'_> for Bool {
    const KIND: Kind = Kind::Integer(4);
    unsafe fn from_cell(cell: Cell) -> Option<Self> {
        Some(Self(cell as u32 != 0))
    }
}

impl crate::vm::glue::IntoCell for Bool {
    fn cell(&self) -> Cell {
        self.0.into()
    }
}

/// The text of a `char*` that ends in a NUL.
pub fn wide_text(text: Pointer) -> String {
    String::from_utf16_lossy(&text.wide_string())
}

/// The `IRuntimeMethodInfo` that the library turns into a `MethodBase`.
pub fn method_stub(thread: &Thread, method: Method) -> Result<Object<'_>> {
    let stub = thread.new_object(thread.known(dotnet::RuntimeMethodInfoStub)?)?;
    stub.set(thread, dotnet::RuntimeMethodInfoStub::m_value, Some(method))?;
    let keeper = method.def.unit.and_then(|unit| thread.vm.units.keeper(thread, unit));
    stub.set(thread, dotnet::RuntimeMethodInfoStub::m_keepalive, keeper)?;
    Ok(stub)
}
