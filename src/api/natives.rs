//! The methods that closures implement: the host's internal calls, and those behind its delegates.
//!
//! Compiled code refers to a [`Site`], which finds the closure at each call. So a method can be bound, or bound
//! anew, after its callers have been compiled.
//!
//! A call takes no lock and counts no reference. It puts the closure's address among its thread's pins, before its next
//! safepoint. A closure that has been replaced is dropped once a stop of all threads finds it in no such list.

use std::ptr::null_mut;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use std::sync::atomic::{AtomicBool, AtomicPtr};

use hashbrown::HashMap;
use parking_lot::Mutex;

use super::callback::{Closure, Incoming};
use super::link::{Call, Step};
use super::owned::Owned;
use super::{Error, Object, panics};
use crate::icalls::Bindings;
use crate::jit::Native;
use crate::loader::{self, LoadError, LoadErrorKind, Method, MethodDef, Signature, Type, Types};
use crate::metadata::flags::ImplFlags;
use crate::vm::glue::helper;
use crate::vm::{self, Natives, Thread, Vm};

/// The class library's native methods, and the host's.
pub struct HostNatives;

/// One runtime's sites.
#[derive(Default)]
struct Sites {
    by_method: Mutex<HashMap<Method, &'static Site>>,
    by_delegate_type: Mutex<HashMap<Type, Method>>,
    /// For a generic internal call, what binds an instantiation that is called and has no closure.
    binders: Mutex<HashMap<&'static MethodDef, Closure>>,
    /// The closures of delegates, which their targets own.
    delegates: Owned<Box<Closure>>,
    unbound: Mutex<Unbound>,
}

impl Drop for Sites {
    fn drop(&mut self) {
        self.binders.get_mut().drain().for_each(panics::drop_quietly);
    }
}

/// Closures that have been replaced, and may still be running.
#[derive(Default)]
struct Unbound {
    /// Each with the count when it came.
    slots: Vec<(u64, Slot)>,
    count: u64,
}

struct Site {
    method: Method,
    /// The types of `this` and the parameters.
    parameters: Box<[Type]>,
    result: Type,
    source: Source,
}

enum Source {
    Bound(Bound),
    /// The first argument is the target of a delegate, and stands for its closure.
    Target(&'static Sites),
}

/// An internal call.
struct Bound {
    closure: Slot,
    /// Whether a binder has chosen the closure.
    is_inherited: AtomicBool,
    /// What to throw while there is none.
    missing: LoadError,
}

/// A `Box<Closure>`, or null.
struct Slot(AtomicPtr<Closure>);

impl Drop for Slot {
    fn drop(&mut self) {
        let closure = *self.0.get_mut();
        if !closure.is_null() {
            // SAFETY: it came from a box. A slot is dropped with its runtime, or once no call has its closure.
            panics::drop_quietly(unsafe { Box::from_raw(closure) });
        }
    }
}

impl Natives for HostNatives {
    fn find(&self, vm: &'static Vm, method: Method) -> loader::Result<Native> {
        let native =
            |site| Native::Listed(helper!(call_site), std::ptr::from_ref::<Site>(site).expose_provenance());
        if let Some(site) = vm.state::<Sites>().by_method.lock().get(&method) {
            return Ok(native(site));
        }
        match Bindings.find(vm, method) {
            Err(missing) if method.is_closed() && is_for_host(method.def) => {
                site_of(vm, method, missing).map(native)
            }
            found => found,
        }
    }

    fn unmanaged_call(
        &self,
        vm: &'static Vm,
        caller: Method,
        signature: &Signature,
    ) -> loader::Result<Native> {
        Bindings.unmanaged_call(vm, caller, signature)
    }

    fn unmanaged_entry(&self, vm: &'static Vm, method: Method) -> loader::Result<usize> {
        Bindings.unmanaged_entry(vm, method)
    }

    fn failed_cast_message(&self, class: crate::loader::Type, target: crate::loader::Type) -> Option<String> {
        Bindings.failed_cast_message(class, target)
    }

    fn type_record(&self, vm: &Vm, ty: loader::Type) -> loader::Result<usize> {
        Bindings.type_record(vm, ty)
    }
}

fn is_for_host(def: &MethodDef) -> bool {
    def.impl_flags.contains(ImplFlags::INTERNAL_CALL) && !def.owner.assembly.is_core
}

impl Site {
    fn new(method: Method, source: Source) -> loader::Result<Self> {
        let signature = method.signature()?;
        let mut parameters = Types::from_iter(signature.has_this.then(|| method.this_type()).transpose()?);
        parameters.extend_from_slice(&signature.params);
        Ok(Self { method, parameters: parameters.into_boxed_slice(), result: signature.ret, source })
    }
}

/// The one site of an internal call.
fn site_of(vm: &'static Vm, method: Method, missing: LoadError) -> loader::Result<&'static Site> {
    let bound = Bound { closure: Slot(AtomicPtr::default()), is_inherited: AtomicBool::new(false), missing };
    let site = Site::new(method, Source::Bound(bound))?;
    Ok(vm.state::<Sites>().by_method.lock().entry(method).or_insert_with(|| vm.loader.arena.alloc(site)))
}

fn call_site(thread: &Thread, site: usize, list: usize) -> vm::Result<()> {
    // SAFETY: `HostNatives::find` gave the compiler the address of a site.
    let site = unsafe { &*std::ptr::with_exposed_provenance::<Site>(site) };
    let list = std::ptr::with_exposed_provenance(list);
    // SAFETY: the list points to variables of the signature's types.
    let incoming = unsafe { Incoming::new(site.method, &site.parameters, site.result, list) };
    match &site.source {
        Source::Bound(bound) => bound.call(thread, &incoming),
        Source::Target(sites) => sites.call_delegate(thread, &incoming),
    }
}

/// Drops the closures that have been replaced, except those that are still running. The last call of such a one does this.
#[cold]
pub fn drop_unbound(thread: &Thread) {
    let unbound = &thread.vm.state::<Sites>().unbound;
    let Some(newest) = unbound.lock().slots.last().map(|&(number, _)| number) else { return };
    let running = thread.mutator.all_pins();
    let is_idle =
        |(number, slot): &mut (u64, Slot)| *number <= newest && !running.contains(&slot.0.get_mut().addr());
    let idle: Vec<_> = unbound.lock().slots.extract_if(.., is_idle).collect();
    panics::shielded(thread, || drop(idle));
}

impl Bound {
    #[inline(always)]
    fn call(&self, thread: &Thread, incoming: &Incoming<'_>) -> vm::Result<()> {
        let mut closure = self.closure.0.load(Acquire);
        if closure.is_null() {
            closure = self.inherit(thread, incoming)?;
        }
        let pins = thread.mutator.pins();
        pins.add(closure.addr());
        // SAFETY: the pin keeps the closure.
        let outcome = unsafe { &*closure }.run(thread, incoming);
        drop(pins);
        if self.closure.0.load(Relaxed) != closure {
            drop_unbound(thread);
        }
        outcome
    }

    /// The closure, once the binder of the method's definition has had its turn.
    #[cold]
    fn inherit(&self, thread: &Thread, incoming: &Incoming<'_>) -> vm::Result<*mut Closure> {
        let binder = thread.vm.state::<Sites>().binders.lock().get(&incoming.method.def).cloned();
        if let Some(binder) = binder {
            let outcome = binder.run(thread, incoming);
            self.is_inherited.store(true, Relaxed);
            panics::shielded(thread, || drop(binder));
            outcome?;
        }
        let closure = self.closure.0.load(Acquire);
        if closure.is_null() { Err(thread.load_failure(&self.missing)) } else { Ok(closure) }
    }

    fn set(&self, sites: &Sites, closure: Option<Closure>) {
        let closure = closure.map_or(null_mut(), |closure| Box::into_raw(Box::new(closure)));
        self.is_inherited.store(false, Relaxed);
        let previous = self.closure.0.swap(closure, AcqRel);
        if !previous.is_null() {
            let Unbound { slots, count } = &mut *sites.unbound.lock();
            *count += 1;
            slots.push((*count, Slot(previous.into())));
        }
    }
}

impl Call<'_> {
    /// What a call of the method throws while it is not bound. It is an error if a host cannot bind it.
    fn unbound_failure(self, method: Method) -> Step<LoadError> {
        let missing = is_for_host(method.def).then(|| Bindings.find(self.thread.vm, method).err()).flatten();
        let refusal = || Error::Mismatch(format!("'{method}' is not an internal call that a host can bind."));
        Ok(missing.filter(|error| error.kind() == LoadErrorKind::MissingMethod).ok_or_else(refusal)?)
    }

    /// Binds one instantiation or, if the method has no type arguments, each that has no closure of its own.
    pub(crate) fn bind_internal_call(self, method: Method, closure: Closure) -> Step<()> {
        if !method.is_closed() {
            let bind =
                move |call: Call<'_>, it: &Incoming<'_>| call.bind_internal_call(it.method, closure.clone());
            return self.bind_binder(method, Closure::new(self, bind));
        }
        self.set_closure(method, self.unbound_failure(method)?, closure)?;
        drop_unbound(self.thread);
        Ok(())
    }

    /// Has `binder` run before each call of an instantiation that has no closure.
    pub(crate) fn bind_binder(self, method: Method, binder: Closure) -> Step<()> {
        self.unbound_failure(method)?;
        if method != method.def.on(method.def.owner.as_type()?)? {
            return Err(
                Error::Mismatch(format!("'{method}' must have all its type arguments, or none.")).into()
            );
        }
        let sites = self.thread.vm.state::<Sites>();
        let previous = sites.binders.lock().insert(method.def, binder);
        for site in sites.by_method.lock().values().filter(|site| site.method.def == method.def) {
            if let Source::Bound(bound) = &site.source
                && bound.is_inherited.load(Relaxed)
            {
                bound.set(sites, None);
            }
        }
        self.discard(previous);
        drop_unbound(self.thread);
        Ok(())
    }

    /// Binds an internal call that was made at run time. This reaches no safepoint, so the closure that it had is
    /// left for [`drop_unbound`].
    pub(crate) fn bind_synthesized(self, method: Method, closure: Closure) -> Step<()> {
        self.set_closure(method, LoadError::invalid_program("no closure is bound"), closure)
    }

    fn set_closure(self, method: Method, missing: LoadError, closure: Closure) -> Step<()> {
        if let Source::Bound(bound) = &site_of(self.thread.vm, method, missing)?.source {
            bound.set(self.thread.vm.state(), Some(closure));
        }
        Ok(())
    }

    pub(crate) fn new_delegate(self, ty: Type, closure: Closure) -> Step<Object> {
        let (thread, sites) = (self.thread, self.thread.vm.state::<Sites>());
        let target = thread.new_object(self.loader().basics().object)?;
        let delegate = vm::delegates::new(thread, ty, Some(target), sites.delegate_method(ty)?)?;
        let rooted = self.root(delegate)?;
        sites.delegates.insert(thread, target, Box::new(closure))?;
        self.discard(sites.delegates.sweep(thread));
        Ok(rooted)
    }
}

impl Sites {
    #[inline(never)]
    fn call_delegate(&self, thread: &Thread, incoming: &Incoming<'_>) -> vm::Result<()> {
        let no_target = || thread.fault(vm::Fault::Argument);
        let (target, pins) = (incoming.argument(0).reference().ok_or_else(no_target)?, thread.mutator.pins());
        pins.add(target.address());
        let closure =
            self.delegates.with(thread, target, |closure| &raw const **closure).ok_or_else(no_target)?;
        // SAFETY: the pin keeps the target, which owns the closure.
        unsafe { &*closure }.run(thread, &incoming.without_first())
    }

    /// The static method that the host's delegates of this type call.
    fn delegate_method(&'static self, ty: Type) -> loader::Result<Method> {
        if let Some(&method) = self.by_delegate_type.lock().get(&ty) {
            return Ok(method);
        }
        let (loader, mut signature) = (ty.loader, ty.delegate_invoke()?.signature()?.clone());
        signature.has_this = false;
        signature.params.insert(0, loader.basics().object);
        let owner = loader.core().require_type("System", "Delegate")?;
        let method = MethodDef::synthesize_internal_call(owner, "HostClosure", signature)?;
        let site = loader.arena.alloc(Site::new(method, Source::Target(self))?);
        self.by_method.lock().insert(method, site);
        Ok(*self.by_delegate_type.lock().entry(ty).or_insert(method))
    }
}
