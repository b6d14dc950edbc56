//! The methods that closures implement: the host's internal calls, and those behind its delegates.
//!
//! Compiled code refers to a [`Site`], which finds the closure at each call. So a method can be bound, or bound
//! anew, after its callers have been compiled.

use hashbrown::HashMap;
use parking_lot::{Mutex, RwLock};
use smallvec::SmallVec;

use super::callback::Closure;
use super::convert::Variable;
use super::link::{Call, Step};
use super::{Error, Object};
use crate::gc::{Handle, HandleKind, Heap};
use crate::icalls::Bindings;
use crate::jit::Native;
use crate::loader::{self, LoadError, LoadErrorKind, Method, MethodDef, Signature, Storage, Type};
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
    delegates: RwLock<Delegates>,
}

struct Site {
    method: Method,
    source: Source,
}

enum Source {
    /// An internal call, and what to throw while it has no closure.
    Bound(RwLock<Option<Closure>>, LoadError),
    /// The first argument is the target of a delegate, and stands for its closure.
    Target(&'static Sites),
}

/// The closures of delegates, by the address of a target that is held weakly.
#[derive(Default)]
struct Delegates {
    closures: HashMap<usize, (Handle, Closure)>,
    /// The number at which to look for dead targets next.
    sweep_at: usize,
}

impl Natives for HostNatives {
    fn find(&self, vm: &'static Vm, method: Method) -> loader::Result<Native> {
        let native =
            |site| Native::Listed(helper!(call_site), std::ptr::from_ref::<Site>(site).expose_provenance());
        if let Some(site) = vm.state::<Sites>().by_method.lock().get(&method) {
            return Ok(native(site));
        }
        Bindings.find(vm, method).or_else(|missing| internal_call(vm, method, missing).map(native))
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

/// The site of an internal call that the runtime does not implement, if the host can.
fn internal_call(vm: &'static Vm, method: Method, missing: LoadError) -> loader::Result<&'static Site> {
    let (def, is_plain) = (method.def, method.args.is_empty() && method.owner.args().is_empty());
    if !is_plain || !def.impl_flags.contains(ImplFlags::INTERNAL_CALL) || def.owner.assembly.is_core {
        return Err(missing);
    }
    let site = || vm.loader.arena.alloc(Site { method, source: Source::Bound(RwLock::new(None), missing) });
    Ok(vm.state::<Sites>().by_method.lock().entry(method).or_insert_with(site))
}

fn call_site(thread: &Thread, site: usize, list: usize) -> vm::Result<()> {
    // SAFETY: `HostNatives::find` gave the compiler the address of a site.
    let Site { method, source } = unsafe { &*std::ptr::with_exposed_provenance::<Site>(site) };
    let signature = thread.load(method.signature())?;
    let word = |address: usize, index: usize| {
        // SAFETY: the list has a word for each argument and for the result, and so has each reference in it.
        unsafe { std::ptr::with_exposed_provenance::<usize>(address).add(index).read() }
    };
    let this = signature.has_this.then_some(method.owner);
    let types = this.iter().chain(&signature.params).chain([&signature.ret]);
    let variable = |(index, &ty): (usize, &Type)| {
        let is_indirect = index == 0 && this.is_some_and(Type::is_value_type);
        let address = match ty.storage {
            Storage::Void => list,
            _ if is_indirect => word(word(list, 0), 0),
            _ => word(list, index),
        };
        // SAFETY: the list points to variables of the signature's types. That of `void` is never touched.
        unsafe { Variable::at(ty, address) }
    };
    let variables: SmallVec<[_; 8]> = types.enumerate().map(variable).collect();
    let (arguments, result) = (&variables[..variables.len() - 1], variables[variables.len() - 1]);
    match source {
        Source::Bound(closure, missing) => {
            let closure = closure.read().clone();
            closure.ok_or_else(|| thread.load_failure(missing))?.run(thread, arguments, result)
        }
        Source::Target(sites) => {
            let closure = sites.delegates.read().find(&thread.vm.heap, word(arguments[0].address(), 0));
            closure.ok_or_else(|| thread.fault(vm::Fault::Argument))?.run(thread, &arguments[1..], result)
        }
    }
}

impl Delegates {
    fn find(&self, heap: &Heap, target: usize) -> Option<Closure> {
        let (handle, closure) = self.closures.get(&target)?;
        heap.has_target(*handle).then(|| closure.clone())
    }

    /// Adds a closure, and returns some whose delegates are gone.
    fn insert(&mut self, heap: &Heap, target: vm::Object, closure: Closure) -> Vec<Closure> {
        heap.fix(target.0);
        let handle = heap.new_handle(HandleKind::WeakTrackingResurrection, Some(target.0));
        let mut dead = Vec::from_iter(self.closures.insert(target.address(), (handle, closure)));
        if self.closures.len() >= self.sweep_at {
            let gone = self.closures.extract_if(|_, (handle, _)| !heap.has_target(*handle));
            dead.extend(gone.map(|(_, entry)| entry));
            self.sweep_at = 2 * self.closures.len();
        }
        for (handle, _) in &dead {
            heap.free_handle(*handle);
        }
        dead.into_iter().map(|(_, closure)| closure).collect()
    }
}

impl Call<'_> {
    pub(crate) fn bind_internal_call(self, method: Method, closure: Closure) -> Step<()> {
        let vm = self.thread.vm;
        let is_internal = method.def.impl_flags.contains(ImplFlags::INTERNAL_CALL);
        let missing = is_internal.then(|| Bindings.find(vm, method).err()).flatten();
        let site = missing.filter(|error| error.kind() == LoadErrorKind::MissingMethod);
        let Some(Ok(Site { source: Source::Bound(current, _), .. })) =
            site.map(|e| internal_call(vm, method, e))
        else {
            return Err(
                Error::Mismatch(format!("'{method}' is not an internal call that a host can bind.")).into()
            );
        };
        let previous = current.write().replace(closure);
        self.in_host(|| drop(previous));
        Ok(())
    }

    /// Binds an internal call that was made at run time, and returns the closure that it had.
    pub(crate) fn bind_synthesized(self, method: Method, closure: Closure) -> Option<Closure> {
        let source = || Source::Bound(RwLock::new(None), LoadError::invalid_program("no closure is bound"));
        let site = || self.loader().arena.alloc(Site { method, source: source() });
        match &self.thread.vm.state::<Sites>().by_method.lock().entry(method).or_insert_with(site).source {
            Source::Bound(current, _) => current.write().replace(closure),
            Source::Target(_) => None,
        }
    }

    pub(crate) fn new_delegate(self, ty: Type, closure: Closure) -> Step<Object> {
        let (thread, sites) = (self.thread, self.thread.vm.state::<Sites>());
        let target = thread.new_object(self.loader().basics().object)?;
        let delegate = vm::delegates::new(thread, ty, Some(target), sites.delegate_method(ty)?)?;
        let rooted = self.root(delegate)?;
        let dead = sites.delegates.write().insert(&thread.vm.heap, target, closure);
        self.in_host(|| drop(dead));
        Ok(rooted)
    }
}

impl Sites {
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
        let site = loader.arena.alloc(Site { method, source: Source::Target(self) });
        self.by_method.lock().insert(method, site);
        Ok(*self.by_delegate_type.lock().entry(ty).or_insert(method))
    }
}
