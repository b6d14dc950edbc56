//! Filling in a delegate. `jit::stubs` says how one is called.

use crate::abi::Entry;
use crate::jit::{Prototype, Stub};
use crate::loader::{DelegateKind, Method, Type};
use crate::vm::{ByRef, Fault, Object, Result, Storable, Thread};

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
        DelegateKind::Closed => route(thread, delegate, entry, target.map_or(0, Object::address)),
        DelegateKind::ClosedOverValue => {
            route(thread, delegate, entry, target.map_or(0, |target| target.value().address()));
        }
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
    field(delegate, fields.method).set(thread, Some(method));
    field(delegate, fields.target).set(thread, target);
    Ok(())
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

fn route_through(thread: &Thread, delegate: Object, stub: Stub) -> Result<()> {
    let prototype =
        thread.load(delegate.ty().delegate_invoke().and_then(Method::signature).and_then(Prototype::of))?;
    route(thread, delegate, thread.vm.stub(stub, prototype), delegate.address());
    Ok(())
}

fn route(thread: &Thread, delegate: Object, entry: &'static Entry, first_argument: usize) {
    let fields = thread.vm.compiler.delegates;
    field(delegate, fields.entry).set(thread, std::ptr::from_ref(entry) as usize);
    field(delegate, fields.first_argument).set(thread, first_argument);
}

/// If `copy` is a delegate that passed its original to a stub, makes it pass itself.
pub(in crate::vm) fn adopt_clone(thread: &Thread, original: Object, copy: Object) {
    if copy.ty().is_delegate() {
        let first_argument = field::<usize>(copy, thread.vm.compiler.delegates.first_argument);
        if first_argument.get() == original.address() {
            first_argument.set(thread, copy.address());
        }
    }
}
