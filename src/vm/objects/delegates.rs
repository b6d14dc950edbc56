//! Filling in a delegate. `jit::stubs` says how one is called.

use crate::abi::{Cell, Entry};
use crate::jit::{Prototype, Stub};
use crate::loader::{self, DelegateKind, Method, Type};
use crate::vm::glue::FromCell;
use crate::vm::{ByRef, Fault, MethodEntry, Object, Result, Storable, Thread};

/// The field of a delegate at one of the offsets of `DelegateFields`.
fn field<'t, T: Storable<'t>>(delegate: Object<'t>, offset: i32) -> ByRef<'t, T> {
    // SAFETY: the object is a delegate, and each caller names the type of its field.
    unsafe { ByRef::new(delegate.address() + offset as usize) }
}

/// Makes a delegate call `method`: with `target` as its first argument if it takes one more than `Invoke`,
/// else with the arguments of `Invoke` alone, and then virtually if the method is virtual.
pub fn bind(thread: &Thread, delegate: Object, target: Option<Object>, method: Method) -> Result<()> {
    let fields = thread.vm.compiler.delegates;
    let Some(kind) = thread.load(DelegateKind::of(delegate.ty(), method))? else {
        return Err(thread.throw(Fault::Argument, &format!("'{method}' does not fit '{}'.", delegate.ty())));
    };
    let entry = &method.data().entry;
    match kind {
        DelegateKind::Closed => route(thread, delegate, entry, target),
        DelegateKind::ClosedOverValue => route(thread, delegate, thread.vm.entry_for_objects(method), target),
        DelegateKind::Open => route_through(thread, delegate, Stub::OpenDelegate)?,
        DelegateKind::OpenVirtual => route_through(thread, delegate, Stub::OpenVirtualDelegate)?,
    }
    if let Some(unit) = method.def.unit {
        delegate.set(
            thread,
            thread.vm.loader.library.delegate.keeper,
            thread.vm.units.keeper(thread, unit),
        )?;
    }
    if fields.target.is_some() || matches!(kind, DelegateKind::Open | DelegateKind::OpenVirtual) {
        field(delegate, fields.method).set(thread, Some(method));
    }
    if let Some(offset) = fields.target {
        field(delegate, offset).set(thread, target);
    }
    Ok(())
}

/// The method of a delegate that is bound, and is not multicast.
pub fn method_of(thread: &Thread, delegate: Object) -> Option<Method> {
    let fields = thread.vm.compiler.delegates;
    if !delegate.ty().is_delegate() {
        return None;
    }
    let named: Option<Method> = field(delegate, fields.method).get();
    if named.is_some() || fields.target.is_some() {
        return named;
    }
    // SAFETY: such a delegate has the entry of its method, or the one that unboxes for it.
    unsafe { MethodEntry::from_cell(field::<usize>(delegate, fields.entry).get() as Cell) }
        .map(MethodEntry::method)
}

/// What a multicast delegate of type `ty` has for its entry.
pub fn multicast_entry(thread: &Thread, ty: Type) -> Result<&'static Entry> {
    stub_for(thread, ty, Stub::MulticastDelegate)
}

/// A new delegate of type `ty`, which is [bound](bind) to `method`.
pub fn new<'t>(
    thread: &'t Thread,
    ty: Type,
    target: Option<Object<'t>>,
    method: Method,
) -> Result<Object<'t>> {
    let delegate = thread.new_object(ty)?;
    bind(thread, delegate, target, method)?;
    Ok(delegate)
}

/// A delegate of the same type that calls each in its list, which is still to be set.
pub fn new_multicast<'t>(thread: &'t Thread, like: Object<'t>) -> Result<Object<'t>> {
    let delegate = thread.allocate(like.vtable(), 0)?;
    route_through(thread, delegate, Stub::MulticastDelegate)?;
    Ok(delegate)
}

fn stub_for(thread: &Thread, ty: Type, stub: Stub) -> Result<&'static Entry> {
    let find = || {
        let prototype = Prototype::of(invoke_of(thread, ty)?.signature()?)?;
        loader::Result::Ok(std::ptr::from_ref(thread.vm.stub(stub, prototype)).expose_provenance())
    };
    let address = thread.load(thread.vm.entries.of_delegates.get([ty.address(), 1 + stub as usize], find))?;
    // SAFETY: under such a key there is the address of a stub's entry.
    Ok(unsafe { &*std::ptr::with_exposed_provenance(address) })
}

/// The `Invoke` of a delegate type.
pub fn invoke_of(thread: &Thread, ty: Type) -> loader::Result<Method> {
    let address = thread
        .vm
        .entries
        .of_delegates
        .get([ty.address(), 0], || ty.delegate_invoke().map(|invoke| invoke.address()))?;
    // SAFETY: under such a key there is the address of a method.
    Ok(unsafe { Method::from_address(address) })
}

fn route_through(thread: &Thread, delegate: Object, stub: Stub) -> Result<()> {
    route(thread, delegate, stub_for(thread, delegate.ty(), stub)?, Some(delegate));
    Ok(())
}

fn route(thread: &Thread, delegate: Object, entry: &'static Entry, first_argument: Option<Object>) {
    let fields = thread.vm.compiler.delegates;
    field(delegate, fields.entry).set(thread, std::ptr::from_ref(entry) as usize);
    field(delegate, fields.first_argument).set(thread, first_argument);
}

/// If `copy` is a delegate that passed its original to a stub, makes it pass itself.
pub(in crate::vm) fn adopt_clone(thread: &Thread, original: Object, copy: Object) {
    if copy.ty().is_delegate() {
        let first_argument = field::<Option<Object>>(copy, thread.vm.compiler.delegates.first_argument);
        if first_argument.get() == Some(original) {
            first_argument.set(thread, Some(copy));
        }
    }
}
