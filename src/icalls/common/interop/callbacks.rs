//! C functions that call delegates and static methods, from any thread.
//!
//! A function works for as long as its delegate lives, and is then used again for another of the same type.
//! An exception stops at the function, which returns zero to C.

use std::panic::{AssertUnwindSafe, catch_unwind};

use hashbrown::HashMap;
use once_cell::sync::OnceCell;
use parking_lot::Mutex;

use super::escape::Escape;
use super::plan::CallbackPlan;
use super::refusal::Refusal;
use crate::arch::CValues;
use crate::gc::{Handle, HandleKind};
use crate::loader::{self, LoadError, Method, Type};
use crate::vm::{Fault, Halt, Object, Report, Result, Thread, Vm};

struct Callback {
    vm: &'static Vm,
    ty: Type,
    plan: &'static CallbackPlan,
    /// A weak handle, which stays empty for a static method.
    delegate: Handle,
    code: OnceCell<usize>,
}

impl Callback {
    fn delegate<'t>(&self, thread: &'t Thread) -> Option<Object<'t>> {
        Object::of_handle(thread, self.delegate)
    }

    fn run(&self, thread: &Thread, values: &mut CValues) -> Result<()> {
        let collected = || {
            let message = format!("C called a delegate of type '{}' that has been collected.", self.ty);
            thread.throw(Fault::InvalidOperation, &message)
        };
        let is_static = self.plan.invoke.def.is_static();
        self.plan.run(
            thread,
            (!is_static).then(|| self.delegate(thread).ok_or_else(collected)).transpose()?,
            values,
        )
    }

    /// The address of the C function.
    fn function(&'static self) -> loader::Result<usize> {
        let install = || {
            let address = std::ptr::from_ref(self).expose_provenance();
            let plan = &self.plan.plan;
            let stub = plan.c_signature.callback_stub(handle, address, plan.options.callee_pops);
            let code = self.vm.compiler.install(&stub)?;
            self.vm.state::<Callbacks>().0.lock().by_code.insert(code, self);
            Ok(code)
        };
        self.code.get_or_try_init(install).copied()
    }
}

/// What every callback stub calls.
unsafe extern "C" fn handle(callback: usize, image: *mut usize) {
    // SAFETY: the stub was made with the address of a callback, and both live as long as the runtime.
    let callback = unsafe { &*std::ptr::with_exposed_provenance::<Callback>(callback) };
    let work = |values: &mut CValues| {
        let run = || Escape::guard(callback.vm, |thread| callback.run(thread, values));
        if catch_unwind(AssertUnwindSafe(run)).is_err() {
            let reason = "The runtime panicked in a call from C.";
            callback.vm.threads.halt(Halt::Unhandled(Report::fatal(reason)));
        }
    };
    // SAFETY: the stub is that of the plan's signature.
    unsafe { callback.plan.plan.c_signature.answer(image, work) }
}

#[derive(Default)]
struct Callbacks(Mutex<Tables>);

#[derive(Default)]
struct Tables {
    plans: HashMap<Type, &'static CallbackPlan>,
    /// By the address of the delegate, which is fixed but may have died since.
    used: HashMap<usize, &'static Callback>,
    spare: HashMap<Type, Vec<&'static Callback>>,
    of_methods: HashMap<Method, &'static Callback>,
    by_code: HashMap<usize, &'static Callback>,
    /// The size of `used` at which it is next searched for dead delegates.
    sweep_at: usize,
}

impl Tables {
    fn retire(&mut self, callback: &'static Callback) {
        self.spare.entry(callback.ty).or_default().push(callback);
    }

    fn sweep(&mut self) {
        let dead: Vec<_> =
            self.used.extract_if(|_, callback| !callback.vm.heap.has_target(callback.delegate)).collect();
        for (_, callback) in dead {
            self.retire(callback);
        }
        self.sweep_at = 2 * self.used.len();
    }

    fn callback_of(
        &mut self,
        thread: &Thread,
        delegate: Object,
        plan: &'static CallbackPlan,
    ) -> &'static Callback {
        match self.used.get(&delegate.address()) {
            Some(&callback) if callback.delegate(thread) == Some(delegate) => return callback,
            _ if self.used.len() >= self.sweep_at => self.sweep(),
            _ => {}
        }
        let (vm, ty) = (thread.vm, delegate.ty());
        let callback = self.spare.get_mut(&ty).and_then(Vec::pop).unwrap_or_else(|| {
            let delegate = vm.heap.new_handle(HandleKind::WeakTrackingResurrection, None);
            vm.loader.arena.alloc(Callback { vm, ty, plan, delegate, code: OnceCell::new() })
        });
        vm.heap.fix(delegate.0);
        vm.heap.set_handle_target(callback.delegate, Some(delegate.0));
        if let Some(dead) = self.used.insert(delegate.address(), callback) {
            self.retire(dead);
        }
        callback
    }
}

fn plan_of(thread: &Thread, ty: Type) -> Result<&'static CallbackPlan> {
    let tables = &thread.vm.state::<Callbacks>().0;
    if let Some(plan) = tables.lock().plans.get(&ty) {
        return Ok(plan);
    }
    let plan = CallbackPlan::new(thread.load(ty.delegate_invoke())?);
    let plan = thread
        .vm
        .loader
        .arena
        .alloc(plan.map_err(|refusal| refusal.thrown(thread, Fault::MarshalDirective))?);
    tables.lock().plans.insert(ty, plan);
    Ok(plan)
}

/// The address of the C function that calls `delegate`.
pub fn function_of(thread: &Thread, delegate: Object) -> Result<usize> {
    let (vm, plan) = (thread.vm, plan_of(thread, delegate.ty())?);
    let callback = vm.state::<Callbacks>().0.lock().callback_of(thread, delegate, plan);
    thread.load(callback.function())
}

/// The address of the C function that calls a static method.
pub fn function_of_method(vm: &'static Vm, method: Method) -> loader::Result<usize> {
    let plan = CallbackPlan::new(method).map_err(|refusal| match refusal {
        Refusal::Load(error) => error,
        Refusal::Unsupported(message) => LoadError::invalid_program(message),
    })?;
    let callback = *vm.state::<Callbacks>().0.lock().of_methods.entry(method).or_insert_with(|| {
        let (arena, delegate) =
            (vm.loader.arena, vm.heap.new_handle(HandleKind::WeakTrackingResurrection, None));
        arena.alloc(Callback {
            vm,
            ty: method.owner,
            plan: arena.alloc(plan),
            delegate,
            code: OnceCell::new(),
        })
    });
    callback.function()
}

/// The delegate that a C function calls, if the function is one of these.
pub fn delegate_of(thread: &Thread, function: usize) -> Option<Object<'_>> {
    thread.vm.state::<Callbacks>().0.lock().by_code.get(&function)?.delegate(thread)
}
