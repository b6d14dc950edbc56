//! Making a delegate for a method that a program has chosen at run time.

use super::error::{Result, raise};
use crate::loader::{DelegateKind, Method, Storage, Type, TypeKind};
use crate::vm::{Fault, Object, Thread, delegates};

/// A delegate of type `ty` for the method. If they do not fit, it `throws` or is null.
pub fn create<'t>(
    thread: &'t Thread,
    ty: Type,
    target: Option<Object<'t>>,
    declared: Method,
    throws: bool,
) -> Result<Option<Object<'t>>> {
    let refuse = |why: &str| {
        let message = format!("Cannot bind to the target method, because {why}.");
        if throws { Err(raise(Fault::Argument, message)) } else { Ok(None) }
    };
    if !declared.is_closed() || !ty.is_closed() {
        return refuse("it or the delegate has generic parameters");
    } else if !fits(ty, target, declared)? {
        return refuse("its signature is not compatible with that of the delegate type");
    }
    Ok(Some(delegates::new(thread, ty, target, method_for(thread, target, declared)?)?))
}

/// What a delegate for `declared` runs on its target.
pub fn method_for(thread: &Thread, target: Option<Object>, declared: Method) -> Result<Method> {
    Ok(match target {
        Some(target) if declared.def.is_virtual() && !declared.def.is_static() => {
            thread.resolve_virtual(target.ty(), declared)?
        }
        _ => declared,
    })
}

/// Whether a delegate of type `ty` can pass its arguments on to `method` as they are, and its result back
/// (ECMA-335 II.14.6.1). A library's own test may let a value stand for a reference, though a delegate boxes nothing.
pub fn fits(ty: Type, target: Option<Object>, method: Method) -> Result<bool> {
    use DelegateKind::{Closed, ClosedOverValue, Open, OpenVirtual};
    let (given, wanted, owner) = (ty.delegate_invoke()?.signature()?, method.signature()?, method.owner);
    let first_fits = match (DelegateKind::of(ty, method)?, wanted.has_this) {
        (Some(Closed | ClosedOverValue), true) => {
            target.map_or(Ok(true), |target| target.ty().is_subtype_of(owner))?
        }
        (Some(Open), false) => target.is_none(),
        (Some(Closed), false) => {
            let first = wanted.params[0];
            first.is_reference() && target.map_or(Ok(true), |target| target.is_instance_of(first))?
        }
        (Some(Open | OpenVirtual), true) if target.is_none() => {
            passes_as(given.params[0], if owner.is_reference() { owner } else { owner.by_ref()? })?
        }
        _ => false,
    };
    let mut all_fit = first_fits && passes_as(wanted.ret, given.ret)?;
    for (&from, &to) in given.params.iter().rev().zip(wanted.params.iter().rev()) {
        all_fit = all_fit && passes_as(from, to)?;
    }
    Ok(all_fit)
}

/// Whether every value of one type is, bit for bit, a value of the other.
fn passes_as(from: Type, to: Type) -> Result<bool> {
    Ok(match (from.storage, to.storage) {
        _ if from == to => true,
        (Storage::Reference, Storage::Reference) => from.is_subtype_of(to)?,
        (Storage::Primitive(one), Storage::Primitive(other)) => {
            let are_pointers = matches!((from.kind, to.kind), (TypeKind::Pointer(_), TypeKind::Pointer(_)));
            one == other && (from.is_enum() || to.is_enum() || are_pointers)
        }
        _ => false,
    })
}
