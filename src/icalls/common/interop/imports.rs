//! The ways from managed code to C: platform invokes, `calli`, and delegates made from function pointers.
//!
//! Nothing is looked up or planned until the first call, so a failure is an exception there, and no library's
//! initialiser runs inside the compiler. Code that is compiled after that call may go straight to the function.

use hashbrown::HashMap;
use once_cell::sync::OnceCell;
use parking_lot::Mutex;

use super::directive::{Encoding, Options};
use super::plan::Plan;
use super::refusal::Planned;
use super::{callbacks, libraries};
use crate::abi::WORD;
use crate::icalls::common::permission::PlatformInvoke;
use crate::icalls::common::pointer::Pointer;
use crate::icalls::common::records::{Handle, handle_of};
use crate::jit::Native;
use crate::loader::{self, Assembly, Convention, LoadError, Method, MethodDef, Signature, Type};
use crate::vm::glue::helper;
use crate::vm::{Fault, Object, Result, Thread, Vm, delegates, last_error};

/// The data of a [`Native::Listed`]: what is called, and what its first call has found out.
struct Site<Callee, Linked> {
    callee: Callee,
    linked: OnceCell<Linked>,
}

type Import = Site<Method, (Pointer, Plan)>;
type VariadicImport = Site<Method, Variadic>;
type Wrapped = Site<Method, (Pointer, &'static Plan)>;
type Indirect = Site<(&'static Assembly, Signature), Plan>;

impl<Callee: Send + Sync + 'static, Linked: Send + Sync + 'static> Site<Callee, Linked> {
    fn new(vm: &Vm, callee: Callee) -> &'static Self {
        vm.loader.arena.alloc(Self { callee, linked: OnceCell::new() })
    }

    /// What is called, and what `link` has found out about it, now or before.
    fn link(
        &'static self,
        link: impl FnOnce(&Callee) -> Result<Linked>,
    ) -> Result<(&'static Callee, &'static Linked)> {
        // Linking may run managed code, so no thread waits for another to do it.
        let linked = match self.linked.get() {
            Some(linked) => linked,
            None => link(&self.callee).map(|linked| self.linked.get_or_init(|| linked))?,
        };
        Ok((&self.callee, linked))
    }
}

fn planned<T>(thread: &Thread, plan: Planned<T>) -> Result<T> {
    plan.map_err(|refusal| refusal.thrown(thread, Fault::MarshalDirective))
}

/// Where the list of a [`Native::Listed`] says that an argument is.
fn listed(list: Pointer, index: usize) -> Pointer {
    // No entry is null.
    list.plus(index * WORD).target().unwrap_or(list)
}

/// What implements a method that is marked as a platform invoke.
pub fn platform_invoke(vm: &Vm, method: Method) -> Native {
    let is_variadic = |signature: &Signature| matches!(signature.convention, Convention::VarArg { .. });
    if method.owner.is_delegate() {
        return Native::Listed(helper!(call_wrapped), handle_of(Wrapped::new(vm, method)));
    } else if method.signature().is_ok_and(is_variadic) {
        return Native::Listed(helper!(call_variadic), handle_of(VariadicImport::new(vm, method)));
    }
    let imports = vm.state::<Mutex<HashMap<Method, &'static Import>>>();
    let site = *imports.lock().entry(method).or_insert_with(|| Import::new(vm, method));
    match site.linked.get() {
        Some((function, plan)) if plan.is_direct(vm) => Native::C(Some(function.address())),
        _ => Native::Listed(helper!(call_import), handle_of(site)),
    }
}

fn call_import(thread: &Thread, Handle(site): Handle<Import>, list: Pointer) -> Result<()> {
    let (_, (function, plan)) = site.link(|&method: &Method| link(thread, method))?;
    plan.call(thread, *function, |index| listed(list, index))
}

/// A platform invoke with `__arglist`, and a plan for each list of further types that it has been called with.
struct Variadic {
    function: Pointer,
    options: Options,
    plans: Mutex<HashMap<Vec<Type>, &'static Plan>>,
}

fn call_variadic(thread: &Thread, Handle(site): Handle<VariadicImport>, list: Pointer) -> Result<()> {
    let (&method, variadic) = site.link(|&method: &Method| {
        let (function, plan) = link(thread, method)?;
        Ok(Variadic { function, options: plan.options, plans: Mutex::default() })
    })?;
    // After the fixed arguments comes a list: the number of further ones, then the type and the address of each.
    let fixed = thread.load(method.signature())?.params.len();
    let further = listed(list, fixed).target().ok_or_else(|| thread.fault(Fault::NullReference))?;
    let entry = |index: usize| further.plus((1 + 2 * index) * WORD);
    let types: Vec<Type> =
        (0..further.get()).filter_map(|index| entry(index).get::<Option<Type>>()).collect();
    let known = variadic.plans.lock().get(&types).copied();
    let plan = match known {
        Some(plan) => plan,
        None => {
            let plan = planned(thread, Plan::of_call(method, &types, variadic.options))?;
            *variadic.plans.lock().entry(types.clone()).or_insert_with(|| thread.vm.loader.arena.alloc(plan))
        }
    };
    plan.call(thread, variadic.function, |index| match index.checked_sub(fixed) {
        None => listed(list, index),
        Some(index) if index < types.len() => listed(entry(index), 1),
        Some(_) => listed(list, fixed + 1),
    })
}

/// The library, the entry point and the flags of a platform invoke.
fn import_of(method: &MethodDef) -> loader::Result<(&'static str, &'static str, u16)> {
    let row = method.owner.assembly.image.import_of(method.token)?.filter(|_| method.is_static());
    let row =
        row.ok_or_else(|| LoadError::bad_image(format!("'{method}' is not a valid platform invoke.")))?;
    let name = if row.entry_point.is_empty() { method.name } else { row.entry_point };
    Ok((row.library, name, row.flags))
}

/// Finds the function of a platform invoke, and plans its calls.
pub fn link(thread: &Thread, method: Method) -> Result<(Pointer, Plan)> {
    const EXACT_SPELLING: u16 = 0x1;
    let assembly = method.def.owner.assembly;
    let (library, name, flags) = thread.load(import_of(method.def))?;
    if !assembly.is_library {
        PlatformInvoke::check(thread, method.def)?;
    } else if assembly.loader.library.interop.runtime_libraries.contains(&library) {
        return Err(thread.throw(Fault::EntryPointNotFound, &format!("rgctx does not implement '{name}'.")));
    }
    let options = planned(thread, Options::of_import(method.def, flags))?;
    let (library, name) = libraries::mapped(assembly, library, name);
    // The program may have set `errno` for this call, and the search may run managed code.
    let errno = last_error::system();
    let found = libraries::of_import(thread, method.def, library)?;
    last_error::set_system(errno);
    // A library that has both spellings gives the plain one to its narrow function.
    let spellings = match options.encoding {
        _ if flags & EXACT_SPELLING != 0 => vec![name.to_owned()],
        Encoding::Utf8 => vec![name.to_owned(), format!("{name}A")],
        Encoding::Utf16 => vec![format!("{name}W"), name.to_owned()],
    };
    let function = thread.mutator.blocking(|| spellings.iter().find_map(|name| found.symbol(name)));
    // SAFETY: the program vouches for the function.
    let function = function.and_then(|address| unsafe { Pointer::new(address) }).ok_or_else(|| {
        let message = format!("Unable to find an entry point named '{name}' in shared library '{library}'.");
        thread.throw(Fault::EntryPointNotFound, &message)
    })?;
    Ok((function, planned(thread, Plan::of_call(method, &[], options))?))
}

/// What implements a `calli` with an unmanaged signature. The function comes after the arguments.
pub fn indirect_call(vm: &Vm, caller: &'static Assembly, signature: &Signature) -> Native {
    let is_allowed = caller.is_library || vm.state::<PlatformInvoke>().is_allowed();
    if is_allowed && plan_indirect(caller, signature).is_ok_and(|plan| plan.is_direct(vm)) {
        return Native::C(None);
    }
    Native::Listed(helper!(call_indirect), handle_of(Indirect::new(vm, (caller, signature.clone()))))
}

fn plan_indirect(caller: &'static Assembly, signature: &Signature) -> Planned<Plan> {
    Plan::of_signature(signature, Options::of_assembly(caller)?)
}

fn call_indirect(thread: &Thread, Handle(site): Handle<Indirect>, list: Pointer) -> Result<()> {
    let ((_, signature), plan) = site.link(|(caller, signature): &(&'static Assembly, Signature)| {
        if !caller.is_library {
            PlatformInvoke::check(thread, signature)?;
        }
        planned(thread, plan_indirect(caller, signature))
    })?;
    let count = signature.params.len();
    let function = listed(list, count).target().ok_or_else(|| thread.fault(Fault::NullReference))?;
    plan.call(thread, function, |index| listed(list, index + usize::from(index == count)))
}

/// The static methods that delegates to C functions are bound to. There is one for each delegate type and function,
/// so such delegates have no target, and are equal if their functions are.
#[derive(Default)]
struct Wrappers {
    methods: HashMap<(Type, usize), Method>,
    functions: HashMap<Method, Pointer>,
    plans: HashMap<Type, &'static Plan>,
}

fn wrappers(vm: &Vm) -> &Mutex<Wrappers> {
    vm.state()
}

fn wrapper_of(vm: &Vm, ty: Type, function: Pointer) -> loader::Result<Method> {
    let mut wrappers = wrappers(vm).lock();
    if let Some(&wrapper) = wrappers.methods.get(&(ty, function.address())) {
        return Ok(wrapper);
    }
    let invoke = ty.delegate_invoke()?;
    let signature = Signature { has_this: false, ..invoke.signature()?.clone() };
    let wrapper = MethodDef::synthesize_native(invoke.def.owner, invoke.def.name, signature).on(ty)?;
    wrappers.methods.insert((ty, function.address()), wrapper);
    wrappers.functions.insert(wrapper, function);
    Ok(wrapper)
}

fn link_wrapper(thread: &Thread, wrapper: Method) -> Result<(Pointer, &'static Plan)> {
    let (ty, wrappers) = (wrapper.owner, wrappers(thread.vm));
    PlatformInvoke::check(thread, ty)?;
    let function = wrappers.lock().functions.get(&wrapper).copied();
    let function = function.ok_or_else(|| thread.fault(Fault::MissingMethod))?;
    if let Some(&plan) = wrappers.lock().plans.get(&ty) {
        return Ok((function, plan));
    }
    let plan = planned(thread, Plan::of_invoke(thread.load(ty.delegate_invoke())?))?;
    Ok((function, *wrappers.lock().plans.entry(ty).or_insert_with(|| thread.vm.loader.arena.alloc(plan))))
}

fn call_wrapped(thread: &Thread, Handle(site): Handle<Wrapped>, list: Pointer) -> Result<()> {
    let (_, (function, plan)) = site.link(|&wrapper: &Method| link_wrapper(thread, wrapper))?;
    plan.call(thread, *function, |index| listed(list, index))
}

/// A delegate that calls a C function. A function that was made for a delegate gives that one back.
pub fn delegate_for(thread: &Thread, function: Pointer, ty: Type) -> Result<Object<'_>> {
    if let Some(original) = callbacks::delegate_of(thread, function.address())
        && thread.load(original.is_instance_of(ty))?
    {
        return Ok(original);
    }
    delegates::new(thread, ty, None, thread.load(wrapper_of(thread.vm, ty, function))?)
}

/// A C function that calls a delegate. A delegate that was made for a function gives that one back.
pub fn pointer_for(thread: &Thread, delegate: Object) -> Result<usize> {
    if let Some(method) = delegates::method_of(thread, delegate)
        && method.owner == delegate.ty()
        && let Some(function) = wrappers(thread.vm).lock().functions.get(&method)
    {
        return Ok(function.address());
    }
    callbacks::function_of(thread, delegate)
}
