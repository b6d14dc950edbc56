//! Filling in a delegate. `jit::stubs` says how one is called.

use super::{ByRef, Fault, Object, Result, Storable, Thread};
use crate::abi::Entry;
use crate::jit::{Prototype, Stub};
use crate::loader::Method;

/// The field of a delegate at one of the offsets of `DelegateFields`.
fn field<T: Storable>(delegate: Object, offset: i32) -> ByRef<T> {
    // SAFETY: the object is a delegate, and each caller names the type of its field.
    unsafe { ByRef::new(delegate.address() + offset as usize) }
}

impl Thread {
    /// Makes a delegate call `method`: with `target` as its first argument if it takes one more than `Invoke`,
    /// else with the arguments of `Invoke` alone, and then virtually if the method is virtual.
    pub fn bind_delegate(&self, delegate: Object, target: Option<Object>, method: Method) -> Result<()> {
        let fields = self.vm.compiler.delegates;
        let invoke = self.load(delegate.ty().delegate_invoke().and_then(Method::signature))?;
        let signature = self.load(method.signature())?;
        match (signature.params.len() + usize::from(signature.has_this)).checked_sub(invoke.params.len()) {
            Some(1) => {
                let is_boxed = signature.has_this && method.owner.is_value_type();
                let first = target
                    .map_or(0, |target| if is_boxed { target.value().address() } else { target.address() });
                self.route(delegate, &method.data().entry, first);
            }
            Some(0) if signature.has_this && method.def.is_virtual() && method.owner.is_reference() => {
                self.route_through(delegate, Stub::OpenVirtualDelegate)?;
            }
            Some(0) => self.route_through(delegate, Stub::OpenDelegate)?,
            _ => {
                return Err(
                    self.throw(Fault::Argument, &format!("'{method}' does not fit '{}'.", delegate.ty()))
                );
            }
        }
        if let Some(unit) = method.def.unit {
            // The keeper of a dynamic method is its `MethodInfo`.
            delegate.set(self, "method_info", self.vm.keeper_of(unit))?;
        }
        field(delegate, fields.method).set(self, Some(method));
        field(delegate, fields.target).set(self, target);
        Ok(())
    }

    /// A delegate of the same type that calls each in its list, which is still to be set.
    pub fn new_multicast_delegate(&self, like: Object) -> Result<Object> {
        let delegate = self.allocate(like.vtable(), 0)?;
        self.route_through(delegate, Stub::MulticastDelegate)?;
        Ok(delegate)
    }

    fn route_through(&self, delegate: Object, stub: Stub) -> Result<()> {
        let prototype =
            self.load(delegate.ty().delegate_invoke().and_then(Method::signature).and_then(Prototype::of))?;
        self.route(delegate, self.vm.stub(stub, prototype), delegate.address());
        Ok(())
    }

    fn route(&self, delegate: Object, entry: &'static Entry, first_argument: usize) {
        let fields = self.vm.compiler.delegates;
        field(delegate, fields.invoke_impl).set(self, std::ptr::from_ref(entry) as usize);
        field(delegate, fields.extra_arg).set(self, first_argument);
    }

    /// If `copy` is a delegate that passed its original to a stub, makes it pass itself.
    pub(super) fn adopt_cloned_delegate(&self, original: Object, copy: Object) {
        if copy.ty().is_delegate() {
            let first_argument = field::<usize>(copy, self.vm.compiler.delegates.extra_arg);
            if first_argument.get() == original.address() {
                first_argument.set(self, copy.address());
            }
        }
    }
}
