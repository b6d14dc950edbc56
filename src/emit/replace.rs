//! Replaceable methods.
//!
//! Such a method's own body never changes, so callers, vtables, delegates, tiers and shared or specialised code
//! need know nothing. It reads the `replacement` word of the instantiation that is running, and makes a tail
//! call through it. Each body is another definition, which is compiled and shared like any method.
//!
//! The word is zero or points to the current body: it is set and cleared only under the lock that guards that
//! body. A call that finds zero asks Rust for the pointer.
//!
//! A body is a [unit](crate::loader::Unit), so it is freed once it has been replaced and its calls have returned.

use std::mem::offset_of;
use std::sync::atomic::Ordering::SeqCst;

use hashbrown::HashMap;
use once_cell::sync::OnceCell;
use parking_lot::Mutex;

use super::code::Definition;
use super::encoder::Encoder;
use super::{invalid, require};
use crate::api::callback::Closure;
use crate::api::convert::{Load, Store};
use crate::api::link::{Call, Step};
use crate::api::{self, Callback, Parameters, Result, Value, members, natives};
use crate::loader::description::HandleForm;
use crate::loader::{
    Convention, Known, Member, Method, MethodData, MethodDef, Operand, Primitive, Signature, Type,
};
use crate::metadata::cil::OpCode;
use crate::vm::{MethodEntry, Root};

/// One runtime's replaceable methods.
#[derive(Default)]
struct Replaceables {
    by_definition: Mutex<HashMap<&'static MethodDef, &'static Mutex<Replaceable>>>,
    /// The internal call that takes an instantiation's address, and sets and returns its word.
    resolver: OnceCell<Method>,
}

#[derive(Default)]
struct Replaceable {
    current: Option<Implementation>,
    /// The instantiations whose words are set.
    resolved: Vec<Method>,
    /// The internal call that runs whichever closure is current.
    native: Option<&'static MethodDef>,
}

enum Implementation {
    Cil { def: &'static MethodDef, _keeper: Root },
    Closure(Closure),
}

impl api::Method {
    /// Makes a closure the body of a [replaceable](super::MethodSpec::replaceable) method, in all its
    /// instantiations, from their next call on. Calls in progress finish in the old body.
    ///
    /// The closure takes `this` first, and an [`Object`](crate::Object) for a value of a generic parameter's type.
    pub fn replace<P: Parameters, R: Value>(&self, closure: impl Callback<P, R>) -> Result<()> {
        self.0.enter(|call, method| {
            members::check_definition::<P, R>(Definition::of(method.def)?.method)?;
            // SAFETY: that has just been checked.
            replace(call, method.def, Implementation::Closure(unsafe { Closure::typed(call, closure) }))
        })
    }
}

fn find(call: Call<'_>, def: &'static MethodDef) -> Step<&'static Mutex<Replaceable>> {
    let found = call.thread.vm.state::<Replaceables>().by_definition.lock().get(&def).copied();
    found.ok_or_else(|| invalid(format!("'{def}' was not declared replaceable.")))
}

pub fn check_takes_body(call: Call<'_>, def: &'static MethodDef) -> Step<()> {
    require!(def.awaits_body() || find(call, def).is_ok(), "'{def}' awaits no body, and is not replaceable.");
    Ok(())
}

/// Gives a declared method its body, or a replaceable one its next.
pub fn install(call: Call<'_>, def: &'static MethodDef, out: Encoder, locals: Vec<Type>) -> Step<()> {
    let thread = call.thread;
    if find(call, def).is_ok() {
        let keeper = thread.new_object(call.loader().basics().object)?;
        // SAFETY: the implementation roots the keeper, and once that is replaced only anchored code is left.
        let unit = unsafe { thread.vm.units.create(thread, keeper) };
        let body = def.alternative(Some((out.finish(&unit.arena, locals), unit)))?;
        return replace(call, def, Implementation::Cil { def: body, _keeper: Root::new(thread, keeper) });
    }
    let body = out.finish(def.arena(), locals);
    require!(def.define(body), "'{def}' has been given a body already, and is not replaceable.");
    Ok(())
}

fn replace(call: Call<'_>, def: &'static MethodDef, implementation: Implementation) -> Step<()> {
    let previous = {
        let mut state = find(call, def)?.lock();
        for method in state.resolved.drain(..) {
            method.replacement.store(0, SeqCst);
        }
        state.current.replace(implementation)
    };
    call.in_host(|| drop(previous));
    Ok(())
}

/// Sets and returns the word of an instantiation.
fn resolve(call: Call<'_>, method: Method) -> Step<usize> {
    let mut guard = find(call, method.def)?.lock();
    let state = &mut *guard;
    let target = match &state.current {
        Some(Implementation::Cil { def, .. }) => def.instantiate(method.owner, method.args)?,
        Some(Implementation::Closure(closure)) => {
            let native = state.native.map_or_else(|| method.def.alternative(None), Ok)?;
            state.native = Some(native);
            let target = native.instantiate(method.owner, method.args)?;
            call.bind_synthesized(target, closure.clone())?;
            target
        }
        None => {
            drop(guard);
            return Err(call.thread.load_failure(&method.def.missing_body()).into());
        }
    };
    let pointer = call.thread.vm.binding_stub(MethodEntry::of(target));
    if let Ok(pointer) = pointer
        && method.replacement.swap(pointer, SeqCst) == 0
    {
        state.resolved.push(method);
    }
    drop(guard);
    natives::drop_unbound(call.thread);
    Ok(pointer?)
}

fn new_resolver(call: Call<'_>) -> Step<Method> {
    let (owner, word) = (call.loader().core().type_def(1)?, call.loader().basics().primitive(Primitive::U));
    let signature =
        Signature { convention: Convention::Managed, has_this: false, ret: word, params: [word][..].into() };
    let resolver = MethodDef::synthesize_internal_call(owner, "FindCurrentBody", signature)?;
    let closure = Closure::new(call, |call, incoming| {
        // SAFETY: only forwarding code calls this, with the address of its own method.
        let method = unsafe { Method::from_address(usize::load(call, incoming.argument(0))?) };
        resolve(call, method)?.store(call, incoming.result())
    });
    call.bind_synthesized(resolver, closure)?;
    Ok(resolver)
}

/// Gives a declared method the body that forwards.
pub fn make_replaceable(call: Call<'_>, def: &'static MethodDef) -> Step<()> {
    use OpCode::*;
    let (loader, all) = (call.loader(), call.thread.vm.state::<Replaceables>());
    let resolver = *all.resolver.get_or_try_init(|| new_resolver(call))?;
    let definition = Definition::of(def)?;
    let this_method = definition.positional(Member::Method(definition.method))?;
    let (unwrap, address) = match loader.library.handles.form {
        HandleForm::Address { method } => (Ldfld, Member::Field(method.resolve(loader)?)),
        HandleForm::Object { method_address, .. } => (Call, Member::Method(method_address.resolve(loader)?)),
    };
    let signature = def.signature()?;

    let mut out = Encoder::default();
    out.member(Ldtoken, this_method).member(unwrap, address);
    out.int32(offset_of!(MethodData, replacement) as i32).op(Add).op(Volatile).op(LdindI);
    let is_set = out.op(Dup).op(Stloc0).jump(Brtrue);
    out.member(Ldtoken, this_method)
        .member(unwrap, address)
        .member(Call, Member::Method(resolver))
        .op(Stloc0);
    out.land(is_set);
    for index in 0..signature.params.len() + usize::from(signature.has_this) {
        out.variable(Ldarg, index as u16);
    }
    out.op(Ldloc0).op(Tail).with(Calli, Operand::Signature(signature.clone())).op(Ret);

    all.by_definition.lock().insert(def, loader.arena.alloc(Mutex::default()));
    def.define(out.finish(loader.arena, [loader.basics().primitive(Primitive::U)]));
    Ok(())
}
